"""Step 1: open or train a model, and look at what it has learnt."""

import qt
import slicer
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.logic import Task
from ParticleNBPRegistrationLib.model_picture import Figure, ModelPicture
from ParticleNBPRegistrationLib.panel import FitterPanel, choiceOf
from ParticleNBPRegistrationLib.stage import Stage
from ParticleNBPRegistrationLib.train_panel import TrainPanel
from ssmkit.inference.calibration import LEVEL
from ssmkit.inference.model import Model
from ssmkit.scene.controls import file_to_save, plain_tip
from ssmkit.scene.form import Part
from ssmkit.scene.sliders import ValueSlider


def account(model: Model) -> str:
    scans, points, _xyz = model.particles.shape
    tried = model.validation
    lines = [
        _(
            "{points} points, learnt from {scans} scans. Tried on {tried} scans, each unseen, it "
            "was {error:.2f} mm from the true surface on average. Its {level:.0%} ranges held "
            "the truth at {coverage:.0%} of the points."
        ).format(
            points=points,
            scans=scans,
            tried=tried.scans,
            error=tried.error_mm,
            level=LEVEL,
            coverage=tried.coverage,
        )
    ]
    if model.landmarks is not None:
        text = _("It needs {count} landmarks on each scan, numbered as in the 3D view.")
        lines.append(text.format(count=len(model.landmarks)))
    return "\n\n".join(lines)


class ModelPanel(FitterPanel):
    def __init__(self, number: int, stage: Stage) -> None:
        FitterPanel.__init__(self, number, _("Model"), stage)
        self.picture: ModelPicture | None = None
        self.title = self.label()
        self.opener, self.saver, self.demo = self.buttons(
            (_("Open model..."), _("Choose a model that was trained earlier"), self._onOpen),
            (_("Save a copy..."), _("Save the open model under another name"), self._onSave),
            (
                _("Demo"),
                _("Load a model of generated aortic arches, and a scan to fit it to"),
                self.logic.loadDemo,
            ),
        )
        self.details = Part(self.column)
        self.account = self.details.label()
        tip = _("A point has the same colour on every subject. Position and size are normalised.")
        self.figure = choiceOf(self.details, Figure, _("Show"), tip, lambda _figure: self._draw())
        self.subject = ValueSlider(_("Subject"), _("The training surface on show"), 1, 1, 0)
        self.subject.moved.connect(lambda _number: self._draw())
        self.details.column.addWidget(self.subject)
        self.training = TrainPanel(self.column, self.logic)

    def refresh(self) -> None:
        logic, path = self.logic, self.logic.modelPath
        self.showState(logic.task in (Task.TRAIN, Task.DEMO), bool(logic.model))
        idle = _("A model finds one structure in new scans. Open one, train one, or try the demo.")
        self.title.setText(_("Model: {name}").format(name=path.name) if path else idle)
        self.title.setToolTip(plain_tip(str(path)) if path else "")
        self.opener.setBlocked(logic.busyReason())
        self.demo.setBlocked(logic.busyReason())
        self.saver.setBlocked(logic.modelReason())
        self.details.contents.setVisible(bool(logic.model))
        if logic.model:
            self.account.setText(account(logic.model))
            self.subject.setLimits(1, len(logic.model.particles))
        self.training.refresh()

    def enter(self) -> None:
        FitterPanel.enter(self)
        if self.logic.model:
            self.stage.hideFit()
            self.stage.layout.use(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUp3DView)
            self.picture = ModelPicture(self.stage.nodes, self.logic.model)
            self._draw()

    def exit(self) -> None:
        FitterPanel.exit(self)
        if self.picture:
            self.picture.remove()
        self.picture = None

    def _draw(self) -> None:
        figure = list(Figure)[self.figure.currentIndex]
        self.subject.setVisible(figure is Figure.PARTICLES)
        if self.picture:
            self.picture.show(figure, round(self.subject.box.value) - 1)

    def _onOpen(self) -> None:
        window, kinds = slicer.util.mainWindow(), _("Models") + " (*.npz)"
        if path := qt.QFileDialog.getOpenFileName(window, _("Open a model"), "", kinds):
            self.logic.openModel(path)

    def _onSave(self) -> None:
        if path := file_to_save(_("Save a copy of the model"), _("Models"), "particle_model.npz"):
            self.logic.saveModel(path)
