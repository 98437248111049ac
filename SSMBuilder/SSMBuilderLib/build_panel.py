"""Step 4: from the outline to every subject's surface, and the model."""

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.panel import STATES, BuilderPanel
from SSMBuilderLib.statuses import leftOut, sizeWords
from ssmkit.scene.controls import plain_tip, show_text
from ssmkit.scene.form import Fold
from ssmkit.scene.guarded_button import GuardedButton
from ssmkit.shape.merit import compactness
from ssmkit.study.build import Standing
from ssmkit.study.settings import Stage
from ssmkit.study.study import Study

MODES_TOLD = 3


class BuildPanel(BuilderPanel):
    task = Task.BUILD

    def __init__(self, number: int, logic: SSMBuilderLogic) -> None:
        BuilderPanel.__init__(self, number, _("Build"), logic)
        self.summary = self.label()
        self.builder = self.button(
            _("Build the model"), _("Do every stage that is missing or out of date"), logic.build
        )
        self.opener = self.button(
            _("Open the study folder"), _("Show the results' files"), self._onOpenFolder
        )
        self.fold = Fold(self.column, _("One stage at a time"), _("Run the stages separately"))
        self._stages: dict[Stage, tuple[str, GuardedButton]] = {}
        for stage, name, tip in (
            (Stage.REGISTRATION, _("Register"), _("Match the mean image to every scan")),
            (Stage.WARPING, _("Warp"), _("Carry the outline's surface to every scan")),
            (Stage.REFINEMENT, _("Refine"), _("Move each surface onto its scan's edges")),
            (Stage.MODEL, _("Model"), _("Find the mean shape and its modes of variation")),
        ):
            self._addStage(stage, name, tip)

    def standing(self) -> Standing:
        return self.logic.snapshot.standings[Stage.MODEL]

    def isRunning(self) -> bool:
        return self.logic.task in (Task.BUILD, Task.FOLLOW)

    def refresh(self) -> None:
        BuilderPanel.refresh(self)
        logic = self.logic
        blocked, isDone = logic.buildReason(), self.standing() is Standing.DONE
        self.builder.setBlocked(blocked)
        for stage, (name, button) in self._stages.items():
            state = STATES[logic.snapshot.standings[stage]]
            button.button.setText(f"{name} ({state.value[0].lower()})")
            button.setBlocked(blocked)
        self.opener.setVisible(isDone)
        if logic.study:
            self.opener.button.setToolTip(plain_tip(str(logic.study.layout.folder)))
        if not self.step.isExpanded():
            return  # the account reads the model's file
        if logic.study and isDone and not logic.task:
            study = logic.study
            self.tolerate(lambda: show_text(self.summary, self._account(study)))
        elif self.standing() is Standing.STALE and not logic.task:
            self.summary.setText(_("The model is out of date. Build it again."))
        else:
            self.summary.setText(_("Carries your outline to every scan, and makes the model."))

    def enter(self) -> None:
        self.refresh()
        self.tolerate(self.logic.showModel)

    def _addStage(self, stage: Stage, name: str, tip: str) -> None:
        tip = _("{what}, after any earlier stage that is not done").format(what=tip)
        (button,) = self.fold.buttons((name, tip, lambda: self.logic.build(stage)))
        self._stages[stage] = name, button

    def _account(self, study: Study) -> str:
        model = study.model()
        made = _("Built a shape model of {count} subjects. The 3D view shows their mean shape.")
        lines = [made.format(count=len(model.subjects))]
        if told := min(model.mode_count, MODES_TOLD):
            modes = _("Modes of variation: {modes}. The first {told} explain {share:.0%} of it.")
            share = compactness(model)[told - 1]
            size = sizeWords(model.scaled)
            lines.append(f"{modes.format(modes=model.mode_count, told=told, share=share)} {size}")
        if out := leftOut(self.logic.snapshot.verdicts.values()):
            lines.append(out)
        where = _(
            'The study folder "{name}" holds the model (model.npz), each subject\'s surface '
            "(meshes) and how well each matched (qa.csv). Next, check the surfaces in Review."
        )
        return "\n\n".join([*lines, where.format(name=study.layout.folder.name)])

    def _onOpenFolder(self) -> None:
        if self.logic.study:
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self.logic.study.layout.folder)))
