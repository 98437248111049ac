"""What the panels need to know of a study, read once after each change."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ssmkit.study import mean_stage, outline_stage
from ssmkit.study.build import Standing, standings
from ssmkit.study.keys import stale_stages
from ssmkit.study.layout import Layout
from ssmkit.study.quality import Status, Verdict, verdicts
from ssmkit.study.settings import Settings, Stage
from ssmkit.study.state import State
from ssmkit.study.subject import Subject


class _Glance(State):
    """Does not read a scan that no build has read, which can be the source of nothing yet."""

    def hash_of(self, name: str, path: Path) -> str | None:
        isNew = name.startswith("scan/") and name not in self.hashes
        return None if isNew else super().hash_of(name, path)


@dataclass(frozen=True)
class Snapshot:
    """The defaults are those of no study at all."""

    subjects: dict[str, Subject] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    standings: dict[Stage, Standing] = field(
        default_factory=lambda: dict.fromkeys(Stage, Standing.TO_DO)
    )
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    due: frozenset[str] = frozenset()  # subjects whose surface is missing or out of date
    hasMean: bool = False
    meanIsCurrent: bool = False
    meanMembers: tuple[str, ...] = ()
    outlined: bool = False
    awaitsCarrying: bool = False  # the mean image was remade, and the outline has yet to follow
    hashes: dict[str, Any] = field(default_factory=dict)

    @property
    def hasSurfaces(self) -> bool:
        """Whether the study is built, but for a few subjects and the model."""
        isOutlined = self.standings[Stage.SURFACE] is Standing.DONE
        made = (v for v in self.verdicts.values() if v.status is not Status.FAILED)
        return isOutlined and any(verdict.subject not in self.due for verdict in made)

    @property
    def needsSize(self) -> bool:
        """Whether the mean image is to be made from points, with no crop to give its size."""
        marked = sum(bool(subject.point) for subject in self.subjects.values())
        isFrozen = self.hasMean and self.outlined
        return bool(marked) and len(self.subjects) - marked < 2 and not isFrozen

    def reviewed(self, layout: Layout) -> Self:
        """After a decision or a fix. What a running job is making keeps its last verdict."""
        state = _Glance.load(layout)
        state.hashes |= self.hashes
        fresh = {v.subject: v for v in verdicts(state) if v.subject in self.subjects}
        stale = self.standings | {Stage.MODEL: Standing.STALE}
        return replace(
            self, verdicts=self.verdicts | fresh, due=self.due | _due(state), standings=stale
        )

    def renewed(self, layout: Layout) -> Self:
        """The study as it is now. Files that were fingerprinted for this one are not read again."""
        state = _Glance.load(layout)
        state.hashes |= self.hashes
        subjects = {subject.id: subject for subject in state.subjects}
        # A removed subject's results stay until the next build, but no longer count.
        state.results = {name: found for name, found in state.results.items() if name in subjects}
        outlined, hasMean = layout.segmentation.exists(), mean_stage.has_mean(state)
        neverCarried = "key" not in state.records.get("outline", {})
        return type(self)(
            subjects=subjects,
            settings=state.settings,
            standings=standings(state),
            verdicts={verdict.subject: verdict for verdict in verdicts(state)},
            due=_due(state),
            hasMean=hasMean,
            meanIsCurrent=mean_stage.mean_is_current(state),
            meanMembers=tuple(state.records["mean"]["members"]) if hasMean else (),
            outlined=outlined,
            awaitsCarrying=outlined and neverCarried and outline_stage.outline_is_stale(state),
            hashes=state.hashes,
        )


def _due(state: State) -> frozenset[str]:
    """A failed subject has no surface to wait for."""
    stale = (name for name, stages in stale_stages(state).items() if stages)
    return frozenset(name for name in stale if "error" not in state.results.get(name, {}))
