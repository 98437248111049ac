"""What each result depends on. A result is stale when its key is not the one recorded with it."""

from dataclasses import astuple
from pathlib import Path

from ssmkit.io.files import digest as digest
from ssmkit.study.settings import Stage
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

SUBJECT_STAGES = (Stage.REGISTRATION, Stage.WARPING, Stage.REFINEMENT)


def file_key(state: State, path: Path) -> str | None:
    """Of a file of the study's own."""
    name = path.relative_to(state.layout.folder).as_posix()
    return state.hash_of(name, path) if path.exists() else None


def scan_key(state: State, subject: Subject) -> str:
    return digest(state.scan_hash(subject), subject.box, subject.mirrored, subject.point)


def mean_key(state: State) -> str:
    scans = [scan_key(state, subject) for subject in state.subjects]
    return digest(scans, state.settings.metric, float(state.settings.size_mm))


def outline_key(state: State) -> str:
    """Of the making of the segmentation from the files that `state.outline` names."""
    files = {name: state.hash_of(name, path) for name, path in sorted(state.outline.items())}
    if "segmentation" in files:
        return digest(files, file_key(state, state.layout.mean), *state.segments)
    scans = [scan_key(state, s) for s in state.subjects if f"label/{s.id}" in files]
    return digest(
        files, scans, file_key(state, state.layout.mean), state.settings.metric, *state.segments
    )


def template_key(state: State) -> str:
    layout = state.layout
    return digest([file_key(state, p) for p in (layout.mean, layout.segmentation, layout.shares)])


def surface_key(state: State) -> str:
    return digest(template_key(state), state.settings.vertices)


def subject_keys(state: State) -> dict[str, dict[Stage, str]]:
    template, surface, settings = template_key(state), surface_key(state), state.settings
    keys = {}
    for subject in state.subjects:
        pins = list(map(astuple, state.pins(subject)))
        registration = digest(template, scan_key(state, subject), settings.metric, pins)
        warping = digest(registration, surface)
        in_order = (registration, warping, digest(warping, settings.refine))
        keys[subject.id] = dict(zip(SUBJECT_STAGES, in_order, strict=True))
    return keys


def subject_files(state: State, subject: str, stage: Stage) -> list[Path]:
    layout = state.layout
    kinds = ([layout.transform], [layout.warped], [layout.mesh, layout.signs])
    return [kind(subject) for kind in kinds[SUBJECT_STAGES.index(stage)]]


def stale_stages(state: State) -> dict[str, list[Stage]]:
    """For each subject, the stages whose files are missing or out of date."""
    return {
        subject: [
            stage
            for stage, key in keys.items()
            if state.results.get(subject, {}).get(stage) != key
            or not all(path.exists() for path in subject_files(state, subject, stage))
        ]
        for subject, keys in subject_keys(state).items()
    }


def meshes_key(state: State, names: list[str], *more: object) -> str:
    return digest({name: file_key(state, state.layout.mesh(name)) for name in names}, *more)
