"""Placing landmark pairs: the mean image in the upper row of views, and the scan in the lower."""

from collections.abc import Callable
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.display import MESH, SURFACE_COLOUR, pin
from SSMBuilderLib.review.fixes import Landmarks
from SSMBuilderLib.review.view import BEFORE, PINK, SCAN_VIEWS, SPOT, ReviewView
from ssmkit.geometry.arrays import Array
from ssmkit.scene.captions import Caption
from ssmkit.scene.form import Action
from ssmkit.scene.layouts import THREE_D, slice_view, split
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.models import add_model
from ssmkit.scene.picking import PointPicker
from ssmkit.scene.slices import frame_slices, slide_to
from ssmkit.scene.views import (
    look_at,
    show_only_in,
    show_volume,
    slice_widgets,
    three_d_widget,
    view_of,
)

TEMPLATE, ON_MEAN, ON_SCAN = "Template", "LandmarksOnMean", "LandmarksOnScan"
MEAN_VIEWS = tuple(f"{name}+" for name in SCAN_VIEWS)
TWO_ROWS = split(
    "vertical",
    split("horizontal", *map(slice_view, MEAN_VIEWS), THREE_D),
    split("horizontal", *map(slice_view, SCAN_VIEWS)),
)
WIDEST_VIEW = 2.5  # times the structure: the right one is a neighbour at most, and large enough


class LandmarkTool:
    """Holds the views from when it is made until `close`. The layout must be TWO_ROWS."""

    def __init__(
        self, draft: Landmarks, view: ReviewView, attempt: Callable[[Action], None]
    ) -> None:
        logic = view.reviewer.logic
        assert logic.outline
        self.draft, self._nodes = draft, logic.display.nodes
        upper, self._lower = (
            [*slice_widgets(MEAN_VIEWS), three_d_widget()],
            slice_widgets(SCAN_VIEWS),
        )
        # The wrong surface would only mislead.
        self._nodes.remove(MESH, BEFORE, SPOT)
        show_volume(logic.display.meanNode(logic.outline.mean), MEAN_VIEWS)
        template = pin(self._nodes.put(TEMPLATE, add_model(draft.template, _("Template"))))
        template.GetDisplayNode().SetColor(*SURFACE_COLOUR)
        template.GetDisplayNode().SetSliceIntersectionThickness(1)
        show_only_in(template, upper)
        for role, widgets in ((ON_MEAN, upper), (ON_SCAN, self._lower)):
            show_only_in(self._nodes.put(role, add_marks(_("Landmarks"), PINK, 2)), widgets)
        self._upperCaptions = [Caption(view_of(widget)) for widget in upper]
        self._lowerCaptions = [Caption(view_of(widget)) for widget in self._lower]
        frame_slices(draft.template.vertices, MEAN_VIEWS, margin=1.1)
        look_at(draft.template.vertices)
        if view.scan:
            corners, case = view.scan.grid.corners, view.reviewer.case
            centre = case.mesh.vertices.mean(axis=0) if case else view.scan.grid.centre
            reach_mm = WIDEST_VIEW / 2 * np.ptp(draft.template.vertices, axis=0).max()
            frame_slices(corners.clip(centre - reach_mm, centre + reach_mm), SCAN_VIEWS, margin=1)
        self._picker = PointPicker(lambda: draft.template)
        self._picker.picked.connect(lambda widget, at: attempt(lambda: self._place(widget, at)))
        self._picker.input.start()

    def advice(self) -> str:
        draft, number = self.draft, len(self.draft.onMean)
        if draft.awaitsScan:
            text = _("Now click the same point, {n}, on the scan in the lower row.")
            if draft.subject.mirrored:
                text += " " + _("This scan is mirrored, so left and right are swapped.")
        elif number:
            text = _(
                "Compare the rows, and click the scan again to move point {n}. Then add a pair "
                "far from it in the upper row, or apply. Three or four pairs are plenty."
            )
        else:
            text = _(
                "In the upper row, click a point that you will know again, such as a tip of the "
                "3D shape. The wheel moves through the slices."
            )
        return str(text.format(n=number))

    def redraw(self) -> None:
        draft, number = self.draft, len(self.draft.onScan) + 1
        for role, points in ((ON_MEAN, draft.onMean), (ON_SCAN, draft.onScan)):
            if node := self._nodes.get(role):
                labels = [str(k + 1) for k in range(len(points))]
                set_marks(node, np.reshape(points, (-1, 3)), labels)
        asking = "\n" + _("click point {n}").format(n=number)
        for caption in self._upperCaptions:
            caption.setText(_("Mean image") + asking * (not draft.awaitsScan))
        for caption in self._lowerCaptions:
            caption.setText(_("This scan") + asking * draft.awaitsScan)

    def close(self) -> None:
        self._picker.input.stop()
        for caption in self._upperCaptions + self._lowerCaptions:
            caption.remove()
        self._nodes.remove(TEMPLATE, ON_MEAN, ON_SCAN)

    def _place(self, widget: Any, point: Array) -> None:
        if widget in self._lower:
            self.draft.placeOnScan(point)
            slide_to(point, SCAN_VIEWS)
        else:
            self.draft.placeOnMean(point)
            slide_to(point, MEAN_VIEWS)
