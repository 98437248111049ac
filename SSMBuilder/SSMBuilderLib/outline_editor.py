"""The outline as a segmentation node, kept in step with the drawing and with the study."""

from collections.abc import Callable
from typing import Any

import numpy as np
import slicer
from scipy.ndimage import binary_erosion
from slicer.i18n import tr as _

from SSMBuilderLib.display import OUTLINE, Display, pin
from ssmkit.errors import InputError
from ssmkit.geometry.image import Image
from ssmkit.scene.controls import delay
from ssmkit.scene.segments import (
    add_segment,
    add_segmentation,
    mask_of,
    own_mask,
    segment_names,
    set_mask,
)
from ssmkit.scene.views import unclip
from ssmkit.segmentation.outlining import Contour, Drawing, Outliner
from ssmkit.study.drawing import SavedOutline
from ssmkit.study.layout import Layout
from ssmkit.study.outline import LEAST_INSIDE, share_inside

COLOUR = (0.2, 0.75, 0.55)
SAVE_AFTER_MS = 400  # a brush stroke in the Segment Editor is many changes
EDITS = ("SourceRepresentationModified", "SegmentAdded", "SegmentRemoved")


class OutlineEditor:
    """`onEdited` follows each change, by any tool, and is to call `save` when that is safe."""

    def __init__(
        self, layout: Layout, display: Display, onEdited: Callable[[], object], blank: bool = False
    ) -> None:
        self.saved, self._display, self._onEdited = SavedOutline(layout), display, onEdited
        self.mean, self.problem = self.saved.mean, ""
        self._savedMask, self._savedDrawing = self.saved.blank(), Drawing()
        try:
            if not blank:
                self._savedMask = self.saved.mask()
                self._savedDrawing = self.saved.drawing()
        except InputError as error:
            self.problem = str(error)
        self.outliner = Outliner(self.mean, self._savedDrawing)
        self._replaced, self._segmentId = False, ""
        self._timer = delay(SAVE_AFTER_MS, onEdited)
        self._addNode(self._savedMask)
        self.node.SetDisplayVisibility(False)  # the views may hold another module's scan

    @property
    def drawing(self) -> Drawing:
        return self.outliner.drawing

    @property
    def isFlat(self) -> bool:
        """Whether one drawn slice is all there is, which would make a model of wafers."""
        isOne = len(self.drawing.slices(self.mean.grid)) == 1
        return isOne and not binary_erosion(self._savedMask.voxels).any()

    def mask(self) -> Image:
        """What the node holds now. Other segments are scratch, unless the outline's own is gone."""
        ids = list(segment_names(self.node))
        if self._segmentId and self._segmentId not in ids:
            self._startOver()
            self._segmentId = ""
        self._segmentId = self._segmentId or next(iter(ids), "")
        return mask_of(self.node, self._segmentId, self.mean.grid) if ids else self.saved.blank()

    def restoreNode(self) -> None:
        """Deleting the node from the scene does not delete the outline."""
        if not self.node.GetScene():
            mask = self.mask()
            self.close()
            self._addNode(mask)

    def add(self, contour: Contour) -> None:
        mask = self.mask()
        self._show(self.outliner.add(contour, mask))

    def delete(self, contour: Contour) -> None:
        mask = self.mask()
        self._show(self.outliner.change(self.drawing.without(contour), mask))

    def undo(self) -> None:
        mask = self.mask()
        self._show(self.outliner.undo(mask))

    def redo(self) -> None:
        mask = self.mask()
        self._show(self.outliner.redo(mask))

    def clear(self) -> None:
        self._replace(self.saved.blank())

    def useSegment(self, node: Any, segmentId: str) -> None:
        """Make a copy of a segment that was drawn on the mean image the outline."""
        inside = share_inside(own_mask(node, segmentId), self.mean.grid)
        mask = mask_of(node, segmentId, self.mean.grid)
        if inside < LEAST_INSIDE or not mask.voxels.any():
            raise InputError(
                _(
                    "That segment does not lie on the mean image. If it was drawn on a subject's "
                    'scan, choose that subject under "Drawn on".'
                )
            )
        self._replace(mask)

    def save(self) -> None:
        """Write the outline to the study, if it has changed."""
        self._timer.stop()
        mask = self.mask()
        same = np.array_equal(mask.voxels > 0, self._savedMask.voxels > 0)
        if self._replaced or not same or self.drawing != self._savedDrawing:
            self.saved.save(mask, self.drawing, self._replaced)
            self._savedMask, self._savedDrawing, self._replaced = mask, self.drawing, False

    def close(self) -> None:
        self._timer.stop()
        for tag in self._tags:
            self.node.RemoveObserver(tag)

    def _replace(self, mask: Image) -> None:
        self.save()  # so that the copy which the study keeps has the latest edits
        self._startOver()
        self._show(mask)

    def _startOver(self) -> None:
        self.outliner, self._replaced, self.problem = Outliner(self.mean), True, ""

    def _show(self, mask: Image) -> None:
        self.restoreNode()
        if self._segmentId:
            set_mask(self.node, self._segmentId, mask)
        else:
            self._segmentId = add_segment(self.node, mask, _("Structure"), COLOUR)
        self.node.CreateClosedSurfaceRepresentation()
        unclip()
        self._timer.stop()
        self._onEdited()

    def _addNode(self, mask: Image) -> None:
        node = add_segmentation(_("Outline"), self._display.meanNode(self.mean))
        self.node = pin(self._display.nodes.put(OUTLINE, node))
        self._segmentId = add_segment(node, mask, _("Structure"), COLOUR)
        node.CreateClosedSurfaceRepresentation()
        node.GetDisplayNode().SetOpacity2DFill(0.25)  # the edges under it must stay visible
        self._tags = [
            node.AddObserver(getattr(slicer.vtkSegmentation, edit), lambda *_: self._timer.start())
            for edit in EDITS
        ]
