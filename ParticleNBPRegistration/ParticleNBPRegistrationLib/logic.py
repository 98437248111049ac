"""Everything that the module does, without a widget."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib import scans
from ParticleNBPRegistrationLib.fit_nodes import SCAN, FitNodes
from ParticleNBPRegistrationLib.open_fit import OpenFit
from ParticleNBPRegistrationLib.results import Results
from ssmkit.errors import InputError
from ssmkit.fitting import demo
from ssmkit.fitting.model import ParticleModel
from ssmkit.inference.fit import Fit
from ssmkit.io.files import digest, fingerprint
from ssmkit.io.images import read_grid, read_image
from ssmkit.scene.event import Event
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.markups import points_of
from ssmkit.scene.volumes import add_volume
from ssmkit.scene.working import WorkingLogic, require

# The parameters by which a saved scene finds its files.
MODEL_FILE, RESULTS_FOLDER, FIT_MARK = "ModelFile", "ResultsFolder", "FitMark"
DEMO_SCAN = "DemoScan"
DEFAULT_FOLDER = "ssmkit-fits"  # in the home folder, since corrections must last
WENT_WELL = Outcome.DONE, Outcome.SOME_FAILED


class Task(Enum):
    """What a job is for."""

    DEMO = auto()
    TRAIN = auto()
    FIT = auto()


class ParticleNBPRegistrationLogic(WorkingLogic[Task]):
    """The files are the truth, and the nodes are views of them. Mistakes raise InputError.

    logic.openModel("lumbar.npz"); logic.fitVolume(volume); logic.wait()
    logic.correct(logic.fit.next_point, (12.5, -40, 7))  # in LPS millimetres
    """

    def __init__(self) -> None:
        WorkingLogic.__init__(self)
        self.modelOpened: Event[[]] = Event()
        self.fitOpened: Event[[]] = Event()
        self.corrected: Event[[int]] = Event()  # with the point that was held or let go
        self.display = FitNodes(self.getParameterNode)
        self.model: ParticleModel | None = None
        self.modelPath: Path | None = None
        self.opened: OpenFit | None = None
        self.asked: list[str] = []  # the ids of the scans that were last asked for
        self.results = Results(Path.home() / DEFAULT_FOLDER)

    @property
    def fit(self) -> Fit | None:
        return self.opened.fit if self.opened else None

    # Why something cannot be done now, or nothing if it can

    def modelReason(self) -> str:
        return self.busyReason() or ("" if self.model else str(_("Open or train a model first.")))

    def volumeReason(self, volume: Any, landmarks: Any = None) -> str:
        if reason := self.modelReason():
            return reason
        if volume is None:
            return str(_("Load a scan into the scene first."))
        placed = len(points_of(landmarks)) if landmarks else 0
        if placed != self.landmarkCount:
            text = _("This model needs {wanted} landmarks on the scan, and {placed} are placed.")
            return str(text.format(wanted=self.landmarkCount, placed=placed))
        return ""

    def fitReason(self) -> str:
        return "" if self.opened else str(_("Fit a scan first."))

    def undoReason(self) -> str:
        return "" if self.fit and self.fit.holds else str(_("There is no correction to undo."))

    def redoReason(self) -> str:
        return "" if self.opened and self.opened.undone else str(_("Nothing has been undone."))

    # The model

    @property
    def landmarkCount(self) -> int:
        return 0 if not self.model or self.model.landmarks is None else len(self.model.landmarks)

    def openModel(self, path: Path | str) -> None:
        require(self.busyReason())
        path = Path(path).expanduser().absolute()
        self.model, self.modelPath = ParticleModel.load(path), path
        self.getParameterNode().SetParameter(MODEL_FILE, path.as_posix())
        self.changed.emit()
        self.modelOpened.emit()

    def saveModel(self, path: Path | str) -> None:
        require(self.modelReason())
        assert self.model
        self.model.save(path)
        self.openModel(path)

    def trainFromStudy(self, study: Path | str, points: int | None = None) -> None:
        """The model is saved in the study's folder, beside any earlier one."""
        names = (f"particle_model{f'_{n}' * (n > 1)}.npz" for n in count(1))
        path = next(Path(study, name) for name in names if not Path(study, name).exists())
        self._train(path, study=study, points=points)

    def trainFromFolders(
        self,
        path: Path | str,
        images: Path | str,
        surfaces: Path | str,
        landmarks: Path | str | None = None,
        points: int | None = None,
    ) -> None:
        """`surfaces` holds meshes or segmentations, named as the scans. `path` is for the model."""
        self._train(path, images=images, surfaces=surfaces, landmarks=landmarks, points=points)

    def recalibrate(
        self, images: Path | str, surfaces: Path | str, landmarks: Path | str | None = None
    ) -> None:
        """Measure the open model's uncertainty afresh, against outlines that people drew."""
        require(self.modelReason())
        assert self.modelPath
        given = {"images": images, "surfaces": surfaces, "landmarks": landmarks}
        self._train(self.modelPath, "--recalibrate", **given)

    def loadDemo(self) -> None:
        """Its model is trained the first time, and kept in the results' folder."""
        folder = self.results.folder / "demo"

        def takeUp(result: Result) -> None:
            if result.outcome is Outcome.DONE:
                if not self.demoScan():
                    scan = add_volume(read_image(folder / demo.SCAN), _("Demo scan"))
                    self.getParameterNode().SetNodeReferenceID(DEMO_SCAN, scan.GetID())
                self.openModel(folder / demo.MODEL)

        self.start(Task.DEMO, ["demofit", folder], takeUp)

    def demoScan(self) -> Any:
        return self.getParameterNode().GetNodeReference(DEMO_SCAN)

    # Fitting

    def setResultsFolder(self, folder: Path | str) -> None:
        require(self.busyReason())
        self._closeFit()
        self.results = Results(folder)
        self._remember("")
        self.changed.emit()

    def fitVolume(
        self, volume: Any, *, box: Any = None, landmarks: Any = None, mirror: bool = False
    ) -> None:
        """Where its parent transforms put it. `box` is an ROI node, `landmarks` a point list."""
        require(self.volumeReason(volume, landmarks))
        scan = scans.fromVolume(self.results, volume, box, landmarks, self._options(mirror))
        self._fit([scan], mirror)

    def fitFolder(
        self, folder: Path | str, *, landmarks: Path | None = None, mirror: bool = False
    ) -> None:
        require(self.modelReason())
        assert self.model
        self.model.normaliser.require(landmarks is not None)
        found = scans.fromFolder(self.results, Path(folder), landmarks, self._options(mirror))
        self._fit(found, mirror)

    def openFit(self, name: str) -> None:
        entry = self.results.entries().get(name)
        if entry is None:
            raise InputError(_("There is no fit {name} among the results.").format(name=name))
        opened = OpenFit(self.results, entry)
        if not self.results.scanPath(entry).exists():
            text = _("The scan of {name} is no longer where it was. Put it back to see the fit.")
            raise InputError(text.format(name=name))
        if not read_grid(self.results.scanPath(entry)).matches(opened.fit.grid):
            text = _("The scan of {name} has changed since it was fitted. Fit it again.")
            raise InputError(text.format(name=name))
        scan = read_image(self.results.scanPath(entry))
        self.opened = opened
        self.display.show(name, scan, opened.fit)
        self._remember(entry.mark)
        self.changed.emit()
        self.fitOpened.emit()

    def keepCopy(self) -> list[Any]:
        """A model, a segmentation and two tables, which stay when another fit is opened."""
        return self.display.copy(self._opened().fit)

    # Correcting

    def correct(self, point: int, position: ArrayLike) -> None:
        """Hold a point (counted from 0) at an LPS position, and let the others follow."""
        if (scan := self.display.nodes.get(SCAN)) and scan.GetTransformNodeID():
            raise InputError(_("The scan has been moved. Take it out of its transform first."))
        self._opened().hold(point, position)
        self._showCorrected(point)

    def undo(self) -> None:
        require(self.undoReason())
        self._showCorrected(self._opened().undo())

    def redo(self) -> None:
        require(self.redoReason())
        self._showCorrected(self._opened().redo())

    # The scene

    def followScene(self) -> None:
        self.display.dropPassing()
        parameters = self.getParameterNode()
        model, folder, mark = map(parameters.GetParameter, (MODEL_FILE, RESULTS_FOLDER, FIT_MARK))
        if model and Path(model) != self.modelPath:
            self.abandon()
            self.reporting(lambda: self.openModel(model))
        isOpen = self.opened and self.opened.entry.mark == mark
        if mark and (not isOpen or self.display.nodes.strays()):
            self.abandon()
            self.reporting(lambda: self._reopen(Results(folder), mark))
        self.changed.emit()

    def forgetScene(self) -> None:
        self.model = self.modelPath = None
        self._closeFit()

    def _reopen(self, results: Results, mark: str) -> None:
        self._closeFit()
        try:
            name = next((e.id for e in results.entries().values() if e.mark == mark), None)
            if name is None:
                text = _("The scene's fit is no longer in {folder}, so it cannot be corrected.")
                raise InputError(text.format(folder=results.folder))
            self.results = results
            self.openFit(name)
        except (InputError, OSError):
            # The scene's nodes may be all that is left of the fit, so they become the user's.
            self.getParameterNode().RemoveNodeReferenceIDs(None)
            self._remember("")
            raise

    def _remember(self, mark: str) -> None:
        self.getParameterNode().SetParameter(RESULTS_FOLDER, self.results.folder.as_posix())
        self.getParameterNode().SetParameter(FIT_MARK, mark)

    def _closeFit(self) -> None:
        self.opened = None
        self.display.clear()

    def _opened(self) -> OpenFit:
        require(self.fitReason())
        assert self.opened
        return self.opened

    def _showCorrected(self, point: int) -> None:
        self.display.update(self._opened().fit)
        self.corrected.emit(point)
        self.changed.emit()
        self._opened().updateTable()

    def _options(self, mirror: bool) -> str:
        assert self.modelPath
        if not self.modelPath.is_file():
            raise InputError(_("The model's file has gone. Save a copy of the model, or open it."))
        return digest(fingerprint(self.modelPath), mirror)

    def _train(self, path: Path | str, *flags: str, **options: object) -> None:
        def takeUp(result: Result) -> None:
            if result.outcome in WENT_WELL:
                self.openModel(path)

        given = [f"--{name}={value}" for name, value in options.items() if value]
        self.start(Task.TRAIN, ["train", Path(path).absolute(), *flags, *given], takeUp)

    def _fit(self, wanted: Sequence[scans.Scan], mirror: bool) -> None:
        """What is fitted already is left as it is, with its corrections."""

        def takeUp(result: Result | None = None) -> None:
            if result is None or result.outcome in WENT_WELL:
                finished = self.results.summaries()
                self.openFit(next(name for name in self.asked if name in finished))

        assert self.modelPath
        self.asked, finished = [scan.entry.id for scan in wanted], self.results.summaries()
        if missing := [scan for scan in wanted if scan.entry.id not in finished]:
            arguments = [*scans.jobArguments(self.results, missing), *["--mirror"] * mirror]
            self.start(Task.FIT, ["fit", self.modelPath, *arguments], takeUp)
        else:
            takeUp()
