"""A cohort, and everything made from it, in one folder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.transform import Transform
from ssmkit.io.arrays import read_array
from ssmkit.io.files import PARTIAL
from ssmkit.io.images import Segments, read_image, segment_choice
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import read_model
from ssmkit.io.transforms import read_transform
from ssmkit.shape.effects import Effect
from ssmkit.shape.model import ShapeModel
from ssmkit.study.build import Standing, build, standings
from ssmkit.study.cohort import Images
from ssmkit.study.edits import Edits
from ssmkit.study.given import given_outline
from ssmkit.study.keys import file_key
from ssmkit.study.layout import Layout
from ssmkit.study.lock import locked
from ssmkit.study.progress import Monitor
from ssmkit.study.quality import Verdict, doubt, verdicts
from ssmkit.study.reviews import Decision, Pin, Review, changing_reviews
from ssmkit.study.settings import Settings, Stage
from ssmkit.study.state import State
from ssmkit.study.statistics import study_effect
from ssmkit.study.subject import Subject
from ssmkit.study.subject_stage import require_scans
from ssmkit.study.workers import running


class Study:
    """Holds nothing in memory but its folder, so it always shows what is on the disk.

    study = Study.create("lumbar", images="scans/")
    model = study.build(segmentation="outline.seg.nrrd")
    """

    def __init__(self, folder: Path | str) -> None:
        self.layout = Layout(folder)
        self.failures: dict[str, str] = {}

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        study = cls(folder)
        State.load(study.layout)
        return study

    @classmethod
    def create(cls, folder: Path | str, images: Images = (), **settings: Any) -> Self:
        """A study of `images`: folders, files, cohort tables or `Subject`s.

        If the folder is a study already, it is kept, and takes this cohort and these settings.
        """
        study, edits = cls(folder), Edits(images, settings=settings)
        if study.layout.state.exists():
            study._edit(edits)
        else:
            edits.apply(state := State(study.layout))
            _require_room(study.layout)
            study.layout.folder.mkdir(parents=True, exist_ok=True)
            with locked(study.layout):
                state.save()
        return study

    @property
    def subjects(self) -> list[Subject]:
        return State.load(self.layout).subjects

    @property
    def settings(self) -> Settings:
        return State.load(self.layout).settings

    def configure(self, **settings: Any) -> None:
        """Change some of the `Settings`."""
        self._edit(Edits(settings=settings))

    def add_subjects(self, images: Images) -> None:
        self._edit(Edits(add=images))

    def remove_subjects(self, ids: str | Iterable[str]) -> None:
        self._edit(Edits(remove=[ids] if isinstance(ids, str) else list(ids)))

    def change_subject(self, name: str, **changes: Any) -> None:
        """Set a subject's `mirrored`, `columns`, and `box` or `point`, which replace each other."""
        self._edit(Edits(changes={name: changes}))

    def build(
        self,
        segmentation: Path | str | None = None,
        labels: Mapping[str, Path | str] | None = None,
        *,
        segments: Segments = (),
        until: Stage | str = Stage.MODEL,
        rebuild_mean: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        monitor: Monitor | None = None,
        edits: Edits | None = None,
    ) -> ShapeModel | None:
        """Do what is missing or stale, and give the model if the build got that far.

        The outline is a `segmentation` drawn on the mean image, or `labels` by subject id; the
        study remembers it. `segments` chooses among its names or label values. With no outline, the
        build stops after the mean image. Why any subject could not be done is left in `failures`.
        `edits` are made first, and only if all that is given is sound.
        """
        if until not in list(Stage):
            raise InputError(f"A stage is one of {', '.join(Stage)}, not {until}.")
        monitor = monitor or Monitor()
        chosen = list(segment_choice(segments))
        with locked(self.layout):
            state = State.load(self.layout)
            (edits or Edits()).apply(state, monitor.message)
            given = given_outline(state, segmentation, labels or {}, chosen, monitor.message)
            require_scans(state, bool(given.files) and given.key != state.records.get("given"))
            with running(jobs, scheduler, monitor, (s.path for s in state.subjects)) as runner:
                for leftover in self.layout.folder.rglob(f"{PARTIAL}*"):
                    leftover.unlink()
                self.failures = runner.failures
                try:
                    reached = build(state, runner, given, Stage(until), rebuild_mean)
                finally:
                    state.save()
        return self.model() if reached is Stage.MODEL else None

    def standings(self) -> dict[Stage, Standing]:
        """Whether each stage is to do, stale or done."""
        return standings(State.load(self.layout))

    def effect(self, column: str, covariates: Sequence[str] = (), **options: Any) -> Effect:
        """How shape depends on a column of the cohort table, with a permutation test."""
        return study_effect(State.load(self.layout), column, covariates, **options)

    def verdicts(self) -> list[Verdict]:
        """The rows of qa.csv, worst first."""
        return verdicts(State.load(self.layout))

    def review(self, subject: str) -> Review:
        """The `decision`, `note` and `pins` that hold for the subject's present scan."""
        state = State.load(self.layout)
        found = state.subject(subject)
        review = state.reviews.get(found.id, Review())
        return replace(review, decision=state.decision(found), pins=state.pins(found))

    def set_review(
        self,
        subject: str,
        decision: Decision | str | None = None,
        note: str | None = None,
        pins: Iterable[Pin] | None = None,
    ) -> None:
        """Change what is given, also while a build runs. The next build follows it."""
        if decision is not None and decision not in list(Decision):
            raise InputError(f"A decision is one of {', '.join(Decision)}, not {decision}.")
        state = State.load(self.layout)
        found = state.subject(subject)
        subject, scan = found.id, state.scan_hash(found)
        with changing_reviews(self.layout) as reviews:
            review = reviews.get(subject, Review())
            if decision is not None:
                review = replace(review, decision=Decision(decision), decided_on_scan=scan)
            if pins is not None:
                mean = file_key(state, self.layout.mean)
                review = replace(review, pins=tuple(pins), pinned_on_scan=scan, pinned_on_mean=mean)
            reviews[subject] = review if note is None else replace(review, note=note)

    def set_references(self, folder: Path | str) -> None:
        """True labels, named as the subjects are. Builds then measure the meshes against them."""
        self._edit(Edits(references=folder))

    def doubt(self, subject: str) -> Array:
        """(n,) from 0 to 1, how doubtful each vertex of the subject's mesh is."""
        return doubt(State.load(self.layout), subject)

    def errors(self, subject: str) -> Array:
        """(n,) mm from each vertex of the subject's mesh to its reference label."""
        return read_array(self.layout.errors(subject))

    def mean_image(self) -> Image:
        return read_image(self.layout.mean)

    def transform(self, subject: str) -> Transform:
        """From the mean image to the subject."""
        return read_transform(self.layout.transform(subject))

    def mesh(self, subject: str) -> Mesh:
        """The final surface, in the subject's own space."""
        return read_mesh(self.layout.mesh(subject))

    def model(self) -> ShapeModel:
        return read_model(self.layout.model)

    def _edit(self, edits: Edits) -> None:
        with locked(self.layout):
            edits.apply(state := State.load(self.layout))
            state.save()


def _require_room(layout: Layout) -> None:
    """A study must not take over files that are not its own."""
    if layout.folder.is_file():
        raise InputError(f"{layout.folder} is a file. Name a folder for the study.")
    folders = (path("any").parent for path in (layout.transform, layout.warped, layout.mesh))
    for path in (
        layout.template,
        layout.doubts.parent,
        layout.model,
        layout.qa,
        layout.scores,
        layout.report,
        layout.sources,
        layout.reviews,
        *folders,
    ):
        if path.exists():
            raise InputError(
                f"{layout.folder} is not a study, yet holds {path.name}, which a study would "
                "write over. Choose a new folder."
            )
