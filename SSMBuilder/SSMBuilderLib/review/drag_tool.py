"""Dragging points of a subject's surface to where they belong."""

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.review.fixes import Drags
from SSMBuilderLib.review.view import PINK, ReviewView
from ssmkit.geometry.arrays import Array
from ssmkit.scene.form import Action
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.picking import SurfaceDragger

MARKS = "DraggedPoints"


class DragTool:
    """Holds the mouse from when it is made until `close`."""

    def __init__(self, draft: Drags, view: ReviewView, onDropped: Action) -> None:
        self.draft, self._view, self._nodes = draft, view, view.reviewer.logic.display.nodes
        self._nodes.put(MARKS, add_marks(_("Dragged points"), PINK))
        self._dragger = SurfaceDragger(lambda: draft.preview)
        self._dragger.dragged.connect(self._onDragged)
        self._dragger.dropped.connect(draft.move)
        self._dragger.dropped.connect(lambda vertex, place: onDropped())
        self._dragger.input.start()

    def advice(self) -> str:
        return str(
            _(
                "In a slice, drag the outline onto the true edge, at as many places as need it. "
                "When you apply, the surface is fitted again through those points."
            )
        )

    def redraw(self) -> None:
        self._view.preview(self.draft.preview)
        if node := self._nodes.get(MARKS):
            set_marks(node, np.reshape(list(self.draft.places.values()), (-1, 3)))

    def close(self) -> None:
        self._dragger.input.stop()
        self._nodes.remove(MARKS)

    def _onDragged(self, vertex: int, place: Array) -> None:
        self.draft.move(vertex, place)
        self.redraw()
