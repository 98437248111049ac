"""Taking the outline from a segmentation that the user has already."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.cohort_panel import IMAGE_FILES
from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.scene.controls import combo_box, fill
from ssmkit.scene.form import Fold
from ssmkit.scene.segments import load_segmentation, segment_names


class ExistingPanel(Fold):
    def __init__(self, column: Any, logic: SSMBuilderLogic, mayReplace: Callable[[], bool]) -> None:
        tip = _("Take the outline from a segmentation in the scene or in a file")
        Fold.__init__(self, column, _("Use an existing segmentation"), tip)
        self.logic, self._mayReplace = logic, mayReplace
        self.button(_("Load a segmentation file..."), _("A label image or .seg.nrrd"), self._load)
        self.source = combo_box(_("A segmentation in the scene"))
        self.segment = combo_box(_("The segment that is the structure"))
        self.drawnOn = combo_box(
            _("The image that it was drawn on. From a subject, it is carried to the mean image.")
        )
        form = qt.QFormLayout()
        form.addRow(_("Segmentation:"), self.source)
        form.addRow(_("Segment:"), self.segment)
        form.addRow(_("Drawn on:"), self.drawnOn)
        self.column.addLayout(form)
        self.user = self.button(_("Use this segment"), _("A copy becomes the outline"), self._use)
        for signal in (self.source.activated, self.drawnOn.activated, self.header.clicked):
            signal.connect(self.slot(self.refresh))

    def refresh(self) -> None:
        logic = self.logic
        nodes = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
        fill(self.source, [(n.GetName(), n.GetID()) for n in nodes if n not in logic.display.nodes])
        names = segment_names(node) if (node := self._node()) else {}
        fill(self.segment, [(name, segmentId) for segmentId, name in names.items()])
        subjects = [(name, name) for name in logic.snapshot.subjects]
        fill(self.drawnOn, [(_("The mean image"), ""), *subjects])
        blocked = logic.meanReason() if self.drawnOn.currentData else logic.outlineReason()
        self.user.setBlocked(blocked or ("" if names else _("Load a segmentation first.")))

    def _node(self) -> Any:
        return slicer.mrmlScene.GetNodeByID(self.source.currentData or "")

    def _load(self) -> None:
        kinds = _("Segmentations ({patterns})").format(patterns=IMAGE_FILES)
        if path := qt.QFileDialog.getOpenFileName(self.contents, _("Choose a file"), "", kinds):
            with slicer.util.WaitCursor():
                node = load_segmentation(Path(path))
            self.refresh()
            self.source.setCurrentIndex(self.source.findData(node.GetID()))
            self.refresh()

    def _use(self) -> None:
        node, segmentId = self._node(), self.segment.currentData
        if node is None:
            self.refresh()
        elif self._mayReplace():
            self.logic.useSegment(node, segmentId, self.drawnOn.currentData)
            node.SetDisplayVisibility(False)  # or it would pass for part of the outline
