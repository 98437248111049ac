"""Everything that the module does, without a widget."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.display import MEAN, MESH, MODEL, OUTLINE, Display
from SSMBuilderLib.outline_editor import OutlineEditor
from SSMBuilderLib.snapshot import Snapshot
from ssmkit.errors import InputError
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.images import read_grid
from ssmkit.scene.event import Event
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.owned_nodes import discard
from ssmkit.scene.segments import own_mask
from ssmkit.scene.volumes import image_of
from ssmkit.scene.working import WorkingLogic, require
from ssmkit.study.build import Standing
from ssmkit.study.cohort import Images
from ssmkit.study.drawing import MeanChangedError
from ssmkit.study.imported import import_label, import_scan
from ssmkit.study.settings import Stage
from ssmkit.study.study import Study

FOLDER = "StudyFolder"  # the parameter by which a saved scene finds its study


class Task(Enum):
    """What a job is for."""

    DEMO = auto()
    MEAN = auto()
    OUTLINE = auto()
    BUILD = auto()
    FOLLOW = auto()  # a build in the background, after a review
    QUESTION = auto()
    EXPORT = auto()


class SSMBuilderLogic(WorkingLogic[Task]):
    """The study folder is the truth, and the nodes are views of it. Mistakes raise InputError.

    logic.newStudy("lumbar"); logic.addScans("scans/"); logic.makeMean(); logic.wait()
    """

    def __init__(self) -> None:
        super().__init__()
        self.switched: Event[[]] = Event()  # to another study, or to none
        self.study: Study | None = None
        self.outline: OutlineEditor | None = None
        self.result: Result | None = None
        self.snapshot, self.display = Snapshot(), Display(self.getParameterNode)

    def cleanup(self) -> None:
        super().cleanup()
        if self.outline:
            self.outline.close()

    # Why something cannot be done now, or nothing if it can

    @property
    def isRemaking(self) -> bool:
        """Whether the running job may replace any surface."""
        return self.task in (Task.DEMO, Task.MEAN, Task.OUTLINE, Task.BUILD)

    def changeReason(self) -> str:
        return self.busyReason() if self.study else str(_("Start a new study, or open one."))

    def meanReason(self) -> str:
        tooFew = len(self.snapshot.subjects) < 2
        if self.snapshot.needsSize and not self.snapshot.settings.size_mm:
            return self.changeReason() or str(_("Give the structure's width in the Cohort step."))
        return self.changeReason() or (str(_("Add at least two scans first.")) if tooFew else "")

    def outlineReason(self) -> str:
        return self.changeReason() or ("" if self.outline else str(_("Make the mean image first.")))

    def buildReason(self) -> str:
        if not self.snapshot.outlined:
            return self.meanReason() or str(_("Outline the structure first."))
        isFlat = self.outline and self.outline.isFlat
        return self.meanReason() or (str(_("Outline more than one slice first.")) if isFlat else "")

    # The study

    def newStudy(self, folder: Path | str) -> None:
        """A folder that is a study already is opened as it is."""
        require(self.busyReason())
        self.openStudy(Study.create(folder).layout.folder)

    def openStudy(self, folder: Path | str) -> None:
        require(self.busyReason())
        study = Study(folder)
        if not study.layout.state.is_file():
            text = _("There is no study in {folder}. Choose the folder that holds study.json.")
            raise InputError(text.format(folder=study.layout.folder))
        self._saveOutline()
        snapshot = Snapshot().renewed(study.layout)
        self._close()
        for stray in self.display.nodes.strays():
            discard(stray)
        self.study, self.snapshot = study, snapshot
        self.getParameterNode().SetParameter(FOLDER, study.layout.folder.as_posix())
        try:
            self.refresh()
        finally:
            self.switched.emit()

    def loadDemo(self, folder: Path | str) -> None:
        require(self.busyReason())
        self._demoFolder = Path(folder)
        self.run(Task.DEMO, ["demo", folder, "--scans-only"])

    def followScene(self) -> None:
        """Open the study that a loaded scene names. Its files overrule the scene's copies."""
        folder = self.getParameterNode().GetParameter(FOLDER)
        isOpen = self.study and self.study.layout.folder.as_posix() == folder
        if folder and (not isOpen or self.display.nodes.strays()):
            self.abandon()
            self.reporting(lambda: self.openStudy(folder))

    def refresh(self) -> None:
        """Save the outline, and read the study again. While a job has it, neither is safe."""
        try:
            if self.study and not self.task:
                self.reporting(self._saveOutline)
                self.snapshot = self.snapshot.renewed(self.study.layout)
                self._loadOutline(self.study)
        finally:
            self.changed.emit()

    # The cohort

    def addScans(self, images: Images) -> None:
        """Folders, files or cohort tables."""
        self.idleStudy().add_subjects(images)
        self.refresh()

    def addVolume(self, node: Any) -> str:
        """Copy a volume into the study, where the views show it. Gives its neutral id."""
        subject = import_scan(self.idleStudy(), image_of(node), node.GetName())
        self.refresh()
        return subject

    def removeSubjects(self, ids: Iterable[str]) -> None:
        self.idleStudy().remove_subjects(ids)
        self.refresh()

    def setMirrored(self, ids: Iterable[str], mirrored: bool) -> None:
        for name in ids:
            self.idleStudy().change_subject(name, mirrored=mirrored)
        self.refresh()

    def setBox(self, name: str, box: tuple[float, ...] | None) -> None:
        """`box` is as `Subject` has it."""
        study, subject = self.idleStudy(), self.snapshot.subjects[name]
        if box and not _overlaps(box, read_grid(subject.path)):
            raise InputError(_("The box misses the scan. Drag it back over the structure."))
        study.change_subject(name, box=box)
        self.refresh()

    def setPoint(self, name: str, point: tuple[float, ...] | None) -> None:
        """One LPS point inside the structure, in place of a box."""
        self.idleStudy().change_subject(name, point=point)
        self.refresh()

    def configure(self, **settings: Any) -> None:
        try:
            self.idleStudy().configure(**settings)
        finally:
            self.refresh()

    # Long work, in a child process

    def makeMean(self, remake: bool = False) -> None:
        """An outlined mean image stays as it is, unless it is to be remade."""
        require(self.meanReason())
        self._build(Task.MEAN, Stage.MEAN, *["--rebuild-mean"] * remake)

    def useLabel(self, subject: str, label: Path) -> None:
        """Make the outline from a label that was drawn on one subject's scan."""
        require(self.meanReason())
        self._build(Task.OUTLINE, Stage.MEAN, f"--label={subject}={label}")

    def useSegment(self, node: Any, segmentId: str, subject: str = "") -> None:
        """Make the outline from a segment drawn on `subject`'s scan, or else on the mean image."""
        if subject:
            label = import_label(self.idleStudy(), subject, own_mask(node, segmentId))
            self.useLabel(subject, label)
        else:
            self.idleOutline().useSegment(node, segmentId)

    def build(self, until: Stage = Stage.MODEL, task: Task = Task.BUILD) -> None:
        """Do whatever is missing or stale, up to and with `until`."""
        self.refresh()
        require(self.buildReason())
        self._build(task, until)

    # The views

    def showSubject(self, name: str) -> Image:
        assert self.study
        isMeshed = self.snapshot.hasSurfaces and name not in self.snapshot.due and not self.task
        mesh = self.study.mesh(name) if isMeshed and self.study.layout.mesh(name).exists() else None
        return self.display.showSubject(self.snapshot.subjects[name], mesh)

    def showMean(self) -> None:
        if self.outline:
            self.outline.restoreNode()
            self.display.showMean(self.outline.mean, self.outline.mask())

    def showModel(self) -> None:
        self.showMean()
        if self.study and self.snapshot.standings[Stage.MODEL] is Standing.DONE and not self.task:
            self.display.showModel(self.study.model().mean)

    def idleOutline(self) -> OutlineEditor:
        require(self.outlineReason())
        assert self.outline
        return self.outline

    def idleStudy(self) -> Study:
        require(self.changeReason())
        assert self.study
        return self.study

    def _build(self, task: Task, until: Stage, *options: str) -> None:
        folder = self.idleStudy().layout.folder
        self.run(task, ["build", folder, "--until", until, f"--jobs={self.jobs}", *options])

    def run(self, task: Task, arguments: Sequence[str | Path], script: Path | None = None) -> None:
        self._saveOutline()
        self.result = None
        self.launch(task, arguments, lambda result: self._takeUp(task, result), script)

    def _takeUp(self, task: Task, result: Result) -> None:
        self.result = result
        if task is Task.DEMO and result.outcome is Outcome.DONE:
            self.reporting(lambda: self.openStudy(self._demoFolder))
        self.refresh()

    def _loadOutline(self, study: Study) -> None:
        snapshot = self.snapshot
        if snapshot.standings[Stage.MODEL] is not Standing.DONE:
            self.display.nodes.remove(MODEL)
        if not snapshot.hasSurfaces or self.display.subject in snapshot.due:
            self.display.nodes.remove(MESH)
        if self.outline and not (snapshot.hasMean and self.outline.saved.is_current):
            self._dropOutline()
        if snapshot.hasMean and not self.outline:
            self.outline = OutlineEditor(
                study.layout,
                self.display,
                lambda: self.reporting(self.refresh),
                blank=snapshot.awaitsCarrying,
            )

    def _saveOutline(self) -> None:
        try:
            if self.outline:
                self.outline.save()
        except MeanChangedError:
            self._dropOutline()
            raise

    def _dropOutline(self) -> None:
        if self.outline:
            self.outline.close()
        self.outline = None
        self.display.nodes.remove(OUTLINE, MEAN)

    def abandon(self) -> None:
        """Stop the job with no more ado, and then save what was edited while it ran."""
        super().abandon()
        self.reporting(self._saveOutline)

    def _close(self) -> None:
        self._dropOutline()
        self.display.clear()
        self.study, self.snapshot, self.result = None, Snapshot(), None

    def forgetScene(self) -> None:
        self._close()
        self.changed.emit()
        self.switched.emit()


def _overlaps(box: tuple[float, ...], grid: Grid) -> bool:
    low, high = grid.corners.min(axis=0), grid.corners.max(axis=0)
    return bool((np.maximum(box[:3], low) < np.minimum(box[3:], high)).all())
