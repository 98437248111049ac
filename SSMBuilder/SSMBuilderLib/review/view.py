"""A subject's surface on its own scan."""

from enum import StrEnum

import numpy as np
import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.display import MESH, SURFACE_COLOUR, pin
from SSMBuilderLib.review.reviewer import Reviewer
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.scene.colours import Palette, Scale, colour_by, uncolour
from ssmkit.scene.layouts import PLANES
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.models import add_model, move_vertices, set_mesh
from ssmkit.scene.slices import frame_slices, slide_to
from ssmkit.scene.views import face, look_at, show_only_in, slice_widgets, three_d_widget

BEFORE, SPOT = "Unrefined", "Spot"
SCAN_VIEWS = tuple(PLANES)
PINK = (1.0, 0.45, 1.0)  # in no palette, and no grey
SCALE_VOXELS = 3  # the same scale for every subject, so that their colours can be compared


class Measure(StrEnum):
    DOUBT = "doubt"
    TRAVEL = "travel"
    ERROR = "error"


class ReviewView:
    def __init__(self, reviewer: Reviewer) -> None:
        self.reviewer, self._display = reviewer, reviewer.logic.display
        self._nodes = self._display.nodes
        self.measure, self.showsBefore, self.showsSurface = Measure.DOUBT, False, True
        self.scan: Image | None = None
        self._spot = 0

    def showSubject(self) -> None:
        """The surface shows even if the scan cannot be read."""
        subject, self.scan = self.reviewer.logic.snapshot.subjects[self.reviewer.subject], None
        with slicer.util.RenderBlocker():
            try:
                self.scan = self._display.showScan(subject, SCAN_VIEWS)
            finally:
                self.showSurface()

    def showSurface(self, isNew: bool = True) -> None:
        """Only a new surface moves the views."""
        case = self.reviewer.case
        if isNew:
            self._spot = 0
            self._nodes.remove(SPOT)
        if not case:
            self._nodes.remove(MESH, BEFORE)
            return
        self._setModel(MESH, case.mesh, _("Surface"))
        self.restyle()
        if isNew:
            frame_slices(case.mesh.vertices, SCAN_VIEWS)
            look_at(case.mesh.vertices)

    def preview(self, mesh: Mesh) -> None:
        if node := self._nodes.get(MESH):
            move_vertices(node, mesh)

    def restyle(self) -> None:
        case, node = self.reviewer.case, self._nodes.get(MESH)
        if not (case and node):
            return
        node.GetDisplayNode().SetVisibility2D(self.showsSurface)
        if (values := self.values()) is None:
            uncolour(node)
        else:
            colour_by(node, values, self._scale())
        if self.showsBefore and self.showsSurface:
            self._setModel(BEFORE, case.warped, _("Before refinement"))
            look = self._nodes.get(BEFORE).GetDisplayNode()
            look.SetColor(*PINK)
            look.SetSliceIntersectionThickness(2)
            look.SetVisibility3D(False)
        else:
            self._nodes.remove(BEFORE)

    def values(self) -> Array | None:
        if not (case := self.reviewer.case):
            return None
        if self.measure is Measure.TRAVEL:
            return case.travel_mm
        return case.doubt if self.measure is Measure.DOUBT else case.errors_mm

    def jumpToWorst(self) -> None:
        """Each further call goes to the next worst spot."""
        case, values = self.reviewer.case, self.values()
        if case and values is not None:
            spots = case.spots(values)
            spot, self._spot = spots[self._spot % len(spots)], self._spot + 1
            cross = self._nodes.put(SPOT, add_marks(_("Worst spot"), PINK, size=14))
            cross.GetDisplayNode().SetGlyphType(cross.GetDisplayNode().CrossDot2D)
            set_marks(cross, spot[None])
            slide_to(spot, SCAN_VIEWS)
            face(spot)

    def remove(self) -> None:
        self._nodes.remove(MESH, BEFORE, SPOT)

    def _scale(self) -> Scale:
        if self.measure is Measure.DOUBT:
            return Scale(_("Doubt"), Palette.ON_SCAN, 0, 1)
        outline = self.reviewer.logic.outline
        voxel_mm = float(np.min(outline.mean.grid.spacing_mm)) if outline else 1
        title = _("Error (mm)") if self.measure is Measure.ERROR else _("Moved (mm)")
        return Scale.reaching(title, Palette.ON_SCAN, SCALE_VOXELS * voxel_mm)

    def _setModel(self, role: str, mesh: Mesh, name: str) -> None:
        if node := self._nodes.get(role):
            set_mesh(node, mesh)
        else:
            node = pin(self._nodes.put(role, add_model(mesh, name)))
            node.GetDisplayNode().SetColor(*SURFACE_COLOUR)
            node.GetDisplayNode().SetSliceIntersectionThickness(3)
            show_only_in(node, [*slice_widgets(SCAN_VIEWS), three_d_widget()])
