"""What the panels need to know of a study, read once after each change."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ssmkit.study import mean_stage, outline_stage
from ssmkit.study.build import Standing, standings
from ssmkit.study.layout import Layout
from ssmkit.study.quality import Verdict, verdicts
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
    hasMean: bool = False
    meanIsCurrent: bool = False
    meanMembers: tuple[str, ...] = ()
    outlined: bool = False
    awaitsCarrying: bool = False  # the mean image was remade, and the outline has yet to follow
    hashes: dict[str, Any] = field(default_factory=dict)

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
            hasMean=hasMean,
            meanIsCurrent=mean_stage.mean_is_current(state),
            meanMembers=tuple(state.records["mean"]["members"]) if hasMean else (),
            outlined=outlined,
            awaitsCarrying=outlined and neverCarried and outline_stage.outline_is_stale(state),
            hashes=state.hashes,
        )
