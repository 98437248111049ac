"""Step 3: the structure's outline on the mean image."""

import qt
import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.contour_list import ContourList
from SSMBuilderLib.display import MEAN
from SSMBuilderLib.existing_panel import ExistingPanel
from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.outline_editor import OutlineEditor
from SSMBuilderLib.panel import BuilderPanel
from SSMBuilderLib.wire_tool import WireTool
from ssmkit.scene.controls import confirmed, row, show_text
from ssmkit.scene.form import Fold
from ssmkit.segmentation.outlining import Mode
from ssmkit.study.build import Standing
from ssmkit.study.demo import FIRST, demo_labels


class OutlinePanel(BuilderPanel):
    task = Task.OUTLINE

    def __init__(self, number: int, logic: SSMBuilderLogic) -> None:
        BuilderPanel.__init__(self, number, _("Outline"), logic)
        self._editor: OutlineEditor | None = None
        self._entered = False
        self.wire = WireTool(logic, self, self.refresh)
        self.advice = self.label()
        self.tools = {
            Mode.ADD: self._tool(_("Add"), _("Clicks in a slice outline the structure")),
            Mode.SUBTRACT: self._tool(_("Subtract"), _("Clicks in a slice outline a hole in it")),
            None: self._tool(_("Only look"), _("Clicks in a slice draw nothing")),
        }
        self.tools[Mode.ADD].setChecked(True)
        self.column.addLayout(row(*self.tools.values()))
        self.undoer, self.redoer, self.clearer = self.buttons(
            (_("Undo"), _("Take back the last point or contour (Ctrl+Z)"), self.wire.undo),
            (_("Redo"), _("Bring back what was undone (Ctrl+Y)"), self.wire.redo),
            (_("Start again..."), _("Empty the outline. The study keeps a copy."), self._clear),
        )
        self.contours = ContourList(self, logic, self.refresh)
        self.ready = self.button(
            _("Use the demo's ready outline"),
            _("Skip the drawing: carry the true shape of one phantom to the mean image"),
            self._useReady,
        )
        self._addKeys()
        self.existing = ExistingPanel(self.column, logic, self.mayReplace)
        (self.handOver,) = self.buttons(
            (
                _("Touch up in the Segment Editor"),
                _("Paint, erase or smooth the outline there. Those edits are saved too."),
                self._openSegmentEditor,
            )
        )

    def standing(self) -> Standing:
        snapshot = self.logic.snapshot
        if snapshot.awaitsCarrying:
            return Standing.STALE
        isFlat = self.logic.outline and self.logic.outline.isFlat
        return Standing.DONE if snapshot.outlined and not isFlat else Standing.TO_DO

    def refresh(self) -> None:
        BuilderPanel.refresh(self)
        logic, wire = self.logic, self.wire
        if logic.outline is not self._editor:
            self._editor, wire.tracer = logic.outline, None
            if self._entered:
                self.tolerate(logic.showMean)
        unready = logic.outlineReason()
        carry = _("Carry the outline over to the new mean image first, in the Mean image step.")
        blocked = unready or (carry if logic.snapshot.awaitsCarrying else "")
        mode = next(mode for mode, tool in self.tools.items() if tool.checked)
        wire.enabled, wire.mode = bool(mode) and not blocked, mode or Mode.ADD
        for tool in self.tools.values():
            tool.setEnabled(not blocked)
        show_text(self.advice, blocked or self._advice())
        self.undoer.setBlocked(blocked or ("" if wire.canUndo else _("There is nothing to undo.")))
        self.redoer.setBlocked(blocked or ("" if wire.canRedo else _("There is nothing to redo.")))
        isEmpty = not logic.snapshot.outlined
        self.clearer.setBlocked(unready or (_("The outline is empty.") if isEmpty else ""))
        self.contours.refresh(blocked)
        self.ready.setVisible(self._isDemo())
        self.ready.setBlocked(logic.meanReason())
        self.existing.refresh()
        hasEditor = hasattr(slicer.modules, "segmenteditor")
        self.handOver.setVisible(hasEditor)
        self.handOver.setBlocked(blocked)
        wire.picture.selected = self.contours.selected
        wire.refresh()

    def enter(self) -> None:
        self._entered = True
        self.tolerate(self.logic.showMean)
        self.wire.start()
        self.refresh()

    def exit(self) -> None:
        self._entered = False
        self.wire.stop()

    def mayReplace(self) -> bool:
        question = _(
            "Replace the present outline? A copy is kept in the study folder, under "
            "template/earlier."
        )
        return not self.logic.snapshot.outlined or confirmed(question, _("Replace"))

    def _advice(self) -> str:
        if self._editor and self._editor.problem:
            return self._editor.problem
        return str(
            _(
                "Click along the structure's edge in a slice, and right-click to close. Draw its "
                "first and last slice and every few between, with all its parts on each; the rest "
                "is filled in. Your work is saved as you go."
            )
        )

    def _tool(self, text: str, tip: str) -> qt.QRadioButton:
        tool = qt.QRadioButton(text)
        tool.setToolTip(tip)
        tool.clicked.connect(self.slot(self.refresh))
        return tool

    def _addKeys(self) -> None:
        fold = Fold(self.column, _("Mouse and keys"), _("How to draw"))
        fold.label(
            _(
                "Click: add a point, which snaps to the edge\n"
                "Hold Ctrl (Cmd on a Mac): a straight line\n"
                "Drag a point: move it\n"
                "x or Backspace: remove the last point\n"
                "Right-click, double-click, a or Enter: close\n"
                "Esc: drop the unfinished contour\n"
                "Wheel or arrow keys: change slice"
            )
        )
        self.cooling = fold.checkBox(
            _("Add points automatically as the line settles"),
            _("Fix the part of the line that stays put while you move along the edge"),
            lambda wanted: setattr(self.wire, "cooling", wanted),
        )
        self.cooling.setChecked(self.wire.cooling)
        fold.column.addWidget(self.cooling)

    def _isDemo(self) -> bool:
        study = self.logic.study
        return bool(
            study and FIRST in self.logic.snapshot.subjects and demo_labels(study)[FIRST].exists()
        )

    def _useReady(self) -> None:
        if self.logic.study and self.mayReplace():
            self.logic.useLabel(FIRST, demo_labels(self.logic.study)[FIRST])

    def _clear(self) -> None:
        question = _(
            "Empty the outline and start again? A copy is kept in the study folder, under "
            "template/earlier."
        )
        if confirmed(question, _("Start again")):
            self.wire.abandon()
            self.logic.idleOutline().clear()

    def _openSegmentEditor(self) -> None:
        self.logic.showMean()
        slicer.util.selectModule("SegmentEditor")
        editor = slicer.util.getModuleWidget("SegmentEditor").editor
        editor.setSegmentationNode(self.logic.idleOutline().node)
        editor.setSourceVolumeNode(self.logic.display.nodes.get(MEAN))
