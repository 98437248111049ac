"""The order of a build, which does what is missing or stale and nothing else."""

from enum import StrEnum

from ssmkit.study import keys, mean_stage, model_stage, outline_stage
from ssmkit.study.given import Given
from ssmkit.study.report import make_report
from ssmkit.study.reviews import Decision
from ssmkit.study.runner import Runner
from ssmkit.study.scores import write_scores
from ssmkit.study.settings import Stage
from ssmkit.study.state import State
from ssmkit.study.subject_stage import make_subjects


class Standing(StrEnum):
    TO_DO = "to do"
    STALE = "stale"
    DONE = "done"


def build(state: State, runner: Runner, given: Given, until: Stage, rebuild_mean: bool) -> Stage:
    """Gives the last stage reached, which is the mean image if there is no outline."""
    count, outlined = len(state.subjects), mean_stage.is_outlined(state)
    # A segmentation that is given was drawn on the mean image as it is now.
    frozen = mean_stage.has_mean(state) and (outlined or "segmentation" in given.files)
    new_mean = (rebuild_mean or not frozen) and not (
        mean_stage.mean_is_current(state)
        and state.records["mean"].get("excluded", []) == mean_stage.excluded(state)
    )
    labels = sum(name != "segmentation" for name in given.files or state.outline)
    goes_on = until is not Stage.MEAN and bool(given.files or state.outline or outlined)
    runner.expect(
        new_mean * count * mean_stage.WORK_PER_SUBJECT
        + goes_on * (labels * outline_stage.WORK_PER_LABEL + count)
    )
    if given.files and not state.layout.segmentation.exists():
        outline_stage.adopt(state, given)  # now, so that a build that is stopped remembers it
    state.save()
    if new_mean:
        mean_stage.make_mean(state, runner)
    elif not mean_stage.mean_is_current(state):
        runner.monitor.message(
            "The mean image is kept as it was outlined, though the cohort or the metric has "
            "changed. --rebuild-mean makes it again and carries the outline over."
        )
    outline_stage.make_outline(state, runner, given)
    outline_stage.tell_unused(state, runner)
    _tell_twins(state, runner)
    if until is Stage.MEAN or not state.layout.segmentation.exists():
        if not new_mean and mean_stage.mean_is_current(state):
            for name, reason in state.records["mean"].get("failures", {}).items():
                runner.skip(name, reason)
        return Stage.MEAN
    if not outline_stage.surface_is_current(state):
        outline_stage.make_surface(state, runner)
    if until.reaches(Stage.REGISTRATION):
        make_subjects(state, runner, until)
    if until is Stage.MODEL:
        model_stage.make_model(state, runner)
        write_scores(state)
        make_report(state, runner)
    return until


def _tell_twins(state: State, runner: Runner) -> None:
    first: dict[str, str] = {}
    for subject in state.subjects:
        twin = first.setdefault(keys.scan_key(state, subject), subject.id)
        if (
            twin != subject.id
            and subject.path.exists()
            and state.decision(subject) is Decision.NONE
        ):
            runner.monitor.message(f"{subject.id} and {twin} are the same scan. Exclude one.")


def standings(state: State) -> dict[Stage, Standing]:
    layout, stale = state.layout, keys.stale_stages(state)
    frozen = mean_stage.has_mean(state) and mean_stage.is_outlined(state)
    usable = [name for name in stale if "error" not in state.results.get(name, {})]
    begun = {
        Stage.MEAN: layout.mean.exists(),
        Stage.SURFACE: layout.surface.exists(),
        **{s: any(s in result for result in state.results.values()) for s in keys.SUBJECT_STAGES},
        Stage.MODEL: layout.model.exists(),
    }
    current = {
        Stage.MEAN: frozen or mean_stage.mean_is_current(state),
        Stage.SURFACE: outline_stage.surface_is_current(state)
        and not outline_stage.outline_is_stale(state),
        **{s: not any(s in stale[name] for name in usable) for s in keys.SUBJECT_STAGES},
        Stage.MODEL: model_stage.model_is_current(state),
    }
    result, fresh = {}, True
    for stage in Stage:
        fresh = fresh and begun[stage] and current[stage]
        result[stage] = (
            Standing.DONE if fresh else Standing.STALE if begun[stage] else Standing.TO_DO
        )
    return result
