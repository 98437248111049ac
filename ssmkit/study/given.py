"""The outline that a build is given, checked before anything is changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.geometry.grid import Grid
from ssmkit.io.files import digest, fingerprint
from ssmkit.io.images import content_hash, read_grid, read_labels
from ssmkit.study.keys import file_key
from ssmkit.study.mean_stage import has_mean, outline_is_edited
from ssmkit.study.outline import archive, earlier_means, placed, require_on_scan
from ssmkit.study.state import State


@dataclass(frozen=True)
class Given:
    """`files` as `State.outline` names them, the `segments` to take of each, and a key of both."""

    files: dict[str, Path] = field(default_factory=dict)
    segments: list[str] = field(default_factory=list)
    key: str = ""


def given_outline(
    state: State,
    segmentation: Path | str | None,
    labels: Mapping[str, Path | str],
    segments: list[str],
    tell: Callable[[str], None],
) -> Given:
    if segmentation and labels:
        raise InputError("Give either a segmentation of the mean image or labels, not both.")
    named = {f"label/{state.subject(name).id}": path for name, path in labels.items()}
    named = {"segmentation": segmentation} if segmentation else named
    files = {name: Path(path).expanduser().resolve() for name, path in named.items()}
    if segments and not files:
        raise InputError("Give the segmentation or the labels again, with the segments to use.")
    if (
        files.get("segmentation") == state.layout.segmentation
        and state.layout.segmentation.exists()
    ):
        if not (segments and outline_is_edited(state)):
            return Given()
        files["segmentation"] = archive(state.layout) / state.layout.segmentation.name
    if not files:
        return Given()
    _check(state, files, segments, tell)
    key = digest({name: content_hash(path) for name, path in sorted(files.items())}, segments)
    if state.outline and state.layout.segmentation.exists() and state.records.get("given") == key:
        if outline_is_edited(state):
            tell(
                "The outline has been edited since it was made from these files, and is kept. To "
                "start again from them, delete template/segmentation.nrrd."
            )
        if outline_is_edited(state) or "earlier" in state.outline:
            return Given()
    return Given(files, segments, key)


def tell_merged(names: list[str], tell: Callable[[str], None]) -> None:
    if len(names) > 1:
        tell(
            f"The outline is all of these together: {', '.join(names)}. "
            "--segment chooses among them."
        )


def mean_under(state: State, path: Path) -> Path:
    """The mean image that a segmentation was drawn on: the present one, or one that it replaced."""
    layout, drawn_on = state.layout, state.records.setdefault("drawn_on", {})
    means = earlier_means(layout) | {file_key(state, layout.mean) or "": layout.mean}
    if (own := content_hash(path)) not in drawn_on:
        grid, saved = read_grid(path), path.stat().st_mtime
        history = [(key, made) for key, made in state.records.get("means", []) if key in means]
        # One with the same grid if there is any, and of those the last to be made before the file.
        history = [e for e in history if read_grid(means[e[0]]).matches(grid)] or history
        older = [key for key, made in history if made <= saved] or [key for key, _ in history]
        drawn_on[own] = older[-1] if older else fingerprint(layout.mean)
    if drawn_on[own] not in means:
        raise InputError(
            f"{path.name} was drawn on a mean image that is no longer in the study. Check it on "
            "template/mean.nrrd, and save it as template/segmentation.nrrd."
        )
    return means[drawn_on[own]]


def require_on_mean(state: State, path: Path, mean: Grid) -> None:
    grid = read_grid(path)
    members = set() if grid.matches(mean) else set(state.records["mean"]["members"])
    for subject in state.subjects:
        if (
            subject.id in members
            and subject.path.exists()
            and grid.matches(read_grid(subject.path))
        ):
            raise InputError(
                f"{path.name} lies on a subject's scan, such as that of {subject.id}, and not on "
                "the mean image. Give it as --label ID=FILE."
            )


def _check(
    state: State, files: dict[str, Path], segments: list[str], tell: Callable[[str], None]
) -> None:
    merged: dict[str, None] = {}
    for name, path in files.items():
        found = read_labels(path)
        mask = found.mask(segments)
        merged |= dict.fromkeys(found.names if len(found.names) > 1 and not segments else [])
        if name != "segmentation":
            subject = state.subject(name.removeprefix("label/"))
            if not subject.path.exists() and files != state.outline:
                raise InputError(
                    f"The scan of {subject.id} is no longer where it was. Give it again."
                )
            require_on_scan(mask, path, subject)
        elif has_mean(state):
            mean = read_grid(mean_under(state, path))
            require_on_mean(state, path, mean)
            placed(path, mean, segments)
    tell_merged(list(merged), tell)
