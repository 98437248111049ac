"""Makes a study's mean image, and keeps it still once someone has drawn on it."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.geometry.image import Image
from ssmkit.io.images import image_name, write_image
from ssmkit.registration.mean import ROUNDS, mean_image
from ssmkit.registration.similarity import Metric
from ssmkit.study.keys import file_key, mean_key, scan_key
from ssmkit.study.outline import archive
from ssmkit.study.reviews import Decision
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

KEPT_SCANS, KEPT_BYTES = 48, 2**20  # by a worker: reading a small scan costs as much as using it
WORK_PER_TASK = 0.12
WORK_PER_SUBJECT = WORK_PER_TASK * (1 + 2 * ROUNDS)


def other_images(state: State) -> list[Path]:
    layout = state.layout
    return [p for p in sorted(layout.template.glob("[!.]*")) if p != layout.mean and image_name(p)]


def is_outlined(state: State) -> bool:
    """Any other image beside the mean is taken for an outline, whatever it is called."""
    return bool(other_images(state))


def has_mean(state: State) -> bool:
    return "mean" in state.records and state.layout.mean.exists()


def mean_is_current(state: State) -> bool:
    return has_mean(state) and state.records["mean"]["key"] == mean_key(state)


def excluded(state: State) -> list[str]:
    return [s.id for s in state.subjects if state.decision(s) is Decision.EXCLUDE]


def outline_is_edited(state: State) -> bool:
    """Whether the segmentation is other than the build last wrote it."""
    present = file_key(state, state.layout.segmentation)
    return present is not None and present != state.records.get("outline", {}).get("written")


def labels_are_at_hand(state: State) -> bool:
    """Whether the outline came from labels, and all of them and their scans can still be read."""
    scans = {f"label/{subject.id}": subject.path for subject in state.subjects}
    at_hand = (n in scans and scans[n].exists() and p.exists() for n, p in state.outline.items())
    return bool(state.outline) and all(at_hand)


def make_mean(state: State, runner: Runner) -> None:
    if len(state.subjects) < 2:
        count = f"only one, {state.subjects[0].id}" if state.subjects else "none"
        raise InputError(f"A shape model needs at least two images, and the study has {count}.")
    _require_old_mean(state)
    left_out = excluded(state)
    subjects, size_mm = [s for s in state.subjects if s.id not in left_out], state.settings.size_mm
    # A crop is centred on the structure and a point only lies in it, so the two do not mix.
    cropped = [subject for subject in subjects if not subject.has_only_point]
    if len(cropped) < 2 <= len(subjects) and not size_mm:
        raise InputError(
            "The scans have points but no boxes, so the size of the structure is not known. Give "
            "--size-mm, the width of a cube about each point that holds it."
        )
    scans = {
        s.id: _Scan(scan_key(state, s), s, size_mm)
        for s in (cropped if len(cropped) >= 2 else subjects)
    }
    each = partial(runner.each, "Mean image", WORK_PER_TASK)
    try:
        mean = mean_image(scans, Metric(state.settings.metric), each)
    except InputError as error:
        raise InputError(" ".join([str(error), *list(runner.failures.values())[:3]])) from None
    _set_outline_aside(state, runner)
    state.records.pop("mean", None)
    state.save()
    write_image(mean.image, state.layout.mean)
    state.records["mean"] = {
        "key": mean_key(state),
        "excluded": left_out,
        "failures": dict(runner.failures),
        "members": mean.members,
        "changes": mean.changes,
        "drifts_mm": mean.drifts_mm,
    }
    made = [file_key(state, state.layout.mean), state.layout.mean.stat().st_mtime]
    state.records["means"] = [*state.records.get("means", []), made]
    state.save()
    for name in mean.unlike:
        runner.monitor.message(f"{name} is unlike the other scans, and is not in the mean image.")


@dataclass(frozen=True)
class _Scan:
    """Loads a subject for the mean image, which takes seven looks at each."""

    key: str
    subject: Subject = field(compare=False)
    size_mm: float

    def __call__(self) -> Image:
        kept = _kept(self)
        image = kept[0] if kept else self.subject.centred(self.size_mm).tidied()
        if not kept and image.voxels.nbytes <= KEPT_BYTES:
            kept.append(image)
        return image


@lru_cache(maxsize=KEPT_SCANS)
def _kept(scan: _Scan) -> list[Image]:
    return []


def _require_old_mean(state: State) -> None:
    layout, record = state.layout, state.records.get("mean")
    would_differ = record and not layout.mean.exists() and record["key"] != mean_key(state)
    is_drawn = outline_is_edited(state) or not labels_are_at_hand(state)
    if would_differ and layout.segmentation.exists() and is_drawn:
        raise InputError(
            "template/mean.nrrd is missing, and the outline was drawn on it. Restore it, or build "
            "with the cohort as it was, which makes the same image."
        )


def _set_outline_aside(state: State, runner: Runner) -> None:
    """Labels can be carried to the new mean afresh; a drawn outline is carried from the old one."""
    layout = state.layout
    if not has_mean(state):
        return
    folder = archive(layout)  # also with no outline here, as one may have been drawn elsewhere
    if not layout.segmentation.exists():
        return
    if outline_is_edited(state) or not labels_are_at_hand(state):
        state.outline = {"earlier": folder / layout.segmentation.name}
        runner.monitor.message("The outline is carried over to the new mean image. Check it there.")
    state.records["outline"] = {"written": file_key(state, layout.segmentation)}
    runner.monitor.message(f"The earlier mean image and its outline are kept in {folder}.")
