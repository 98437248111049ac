"""Each point's cloud or ellipsoid, in 3D and in the slices: the paper's Figures 5 and 7."""

from enum import Enum
from typing import Any

import numpy as np
import vtk
from scipy.special import chdtri
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.fit_nodes import scaleOf
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import from_polydata
from ssmkit.inference.calibration import LEVEL, REACH_SD
from ssmkit.inference.fit import Fit
from ssmkit.scene.colours import colour_by
from ssmkit.scene.controls import delay
from ssmkit.scene.dots import Dots
from ssmkit.scene.models import add_model, set_mesh
from ssmkit.scene.overlay import Overlay, Pen
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.slice_input import SliceInput
from ssmkit.scene.slices import plane_of
from ssmkit.scene.views import slice_widgets, three_d_view

ELLIPSOIDS = "Ellipsoids"
SAMPLES, MOST_SAMPLES = 1000, 256_000  # of one point, as in the paper; and of all together
THINNING = 12  # while things move, one sample in so many is drawn
REST_MS = 250
SLAB = 0.2  # of the points' spacing, on either side of a slice
MOST_IN_SLICE = 2500  # more would hide the edge that the dots are to be compared with
ELLIPSOID_SD = float(np.sqrt(chdtri(3, 1 - LEVEL)))
SHADE = 0.72  # of the surface's colour: a cloud stands out from it, and still tells the same
CHOSEN_COLOUR, HELD_COLOUR = (1.0, 0.2, 0.9), (1.0, 1.0, 1.0)
CLOUD_PEN = Pen((1.0, 0.95, 0.6), 1, dots=True, opacity=0.4)
CHOSEN_CLOUD_PEN = Pen(CHOSEN_COLOUR, 1, dots=True, opacity=0.7)
HELD_PEN, CHOSEN_PEN = Pen(HELD_COLOUR, 7, dots=True), Pen(CHOSEN_COLOUR, 2)
DRAG_PEN = Pen(HELD_COLOUR, 2)
RING_PIXELS = 11


class Look(Enum):
    CLOUDS = _("Clouds of samples")
    ELLIPSOIDS = _("{level:.0%} ellipsoids").format(level=LEVEL)
    NOTHING = _("The surface alone")


def ellipsoids(centres: Array, covariances: Array) -> Mesh:
    """Each holds its point nine times in ten."""
    source = vtk.vtkSphereSource()
    source.SetRadius(ELLIPSOID_SD)
    source.SetThetaResolution(10)
    source.SetPhiResolution(9)
    source.Update()
    ball = from_polydata(source.GetOutput())
    vertices = centres[:, None] + ball.vertices @ np.linalg.cholesky(covariances).mT
    faces = ball.faces + len(ball.vertices) * np.arange(len(centres))[:, None, None]
    return Mesh(vertices.reshape(-1, 3), faces.reshape(-1, 3))


class Clouds:
    """Drawn until `remove`. `samples` (n, count, 3) are those on show, and always calibrated."""

    def __init__(self, nodes: OwnedNodes, fit: Fit, look: Look) -> None:
        self._nodes, self._look, self._iteration = nodes, look, -1
        self._chosen: int | None = None
        self._inSlices = True
        self._drag: list[Array] = []
        self._overlays: dict[str, Overlay] = {}
        self.all, self.few = Dots(1), Dots(2)
        self._chosenDots, self._heldDots = Dots(11, balls=True), Dots(8, balls=True)
        self._rest = delay(REST_MS, self._drawAll)
        self._slices = SliceInput({}, self._drawSlice)
        self.setFit(fit)
        self._slices.start()
        self._camera = three_d_view().cameraNode().GetCamera()
        self._viewpoint = self._camera.GetPosition()
        self._tag = self._camera.AddObserver("ModifiedEvent", self._onCamera)

    def setFit(self, fit: Fit, chosen: int | None = None) -> None:
        self._fit, self._thinned = fit, dict[int, Array]()
        self._count = min(SAMPLES, MOST_SAMPLES // len(fit.points))
        self._slab_mm = SLAB * np.sqrt(fit.surface.area_mm2 / len(fit.points))
        self._held = fit.points[[hold.point for hold in fit.holds]]
        self._heldDots.show(self._held, np.array(HELD_COLOUR))
        self.setChosen(chosen)

    def setLook(self, look: Look) -> None:
        self._look = look
        self._draw()

    def setIteration(self, iteration: int) -> None:
        self._iteration = iteration
        self._draw()

    def setChosen(self, point: int | None) -> None:
        self._chosen = point
        chosen = self._fit.points[[] if point is None else [point]]
        self._chosenDots.show(chosen, np.array(CHOSEN_COLOUR))
        self._draw()

    def setInSlices(self, shown: bool) -> None:
        self._inSlices = shown
        if node := self._nodes.get(ELLIPSOIDS):
            node.GetDisplayNode().SetVisibility2D(shown)
        self._drawSlices()

    def setDrag(self, *ends: Array) -> None:
        """A line from a point to the mouse, or with no `ends`, none."""
        self._drag = [np.array(ends)] if ends else []
        self._drawSlices()

    def remove(self) -> None:
        self._rest.stop()
        self._slices.stop()
        self._camera.RemoveObserver(self._tag)
        self._nodes.remove(ELLIPSOIDS)
        for drawn in (self.all, self.few, self._chosenDots, self._heldDots):
            drawn.remove()
        for overlay in self._overlays.values():
            overlay.remove()

    def _draw(self) -> None:
        if self._iteration not in self._thinned:
            count = max(self._count // THINNING, 24)
            self._thinned[self._iteration] = self._fit.clouds(count, self._iteration)
        self.samples, self._isWhole = self._thinned[self._iteration], False
        self.few.show(self.samples, self._colours())
        self._thin()
        if self._look is Look.ELLIPSOIDS:
            self._drawEllipsoids()
        else:
            self._nodes.remove(ELLIPSOIDS)
        self._drawSlices()

    def _colours(self) -> Array:
        scale, reach = scaleOf(self._fit), REACH_SD * self._fit.sd_normal_mm
        stops = SHADE * np.array(scale.palette.value) / 255
        places = np.linspace(scale.low, scale.high, len(stops))
        colours = np.transpose([np.interp(reach, places, channel) for channel in stops.T])
        if self._chosen is not None:
            colours[self._chosen] = CHOSEN_COLOUR
        return np.asarray(colours[:, None])

    def _thin(self) -> None:
        self.all.setVisible(False)
        self.few.setVisible(self._look is Look.CLOUDS)
        self._rest.start()

    def _onCamera(self, *_: Any) -> None:
        # Drawing itself touches the camera, for the clipping range.
        before, self._viewpoint = self._viewpoint, self._camera.GetPosition()
        if before != self._viewpoint and self._look is Look.CLOUDS:
            self._thin()

    def _drawAll(self) -> None:
        if self._look is not Look.CLOUDS:
            return
        if not self._isWhole:
            self.samples, self._isWhole = self._fit.clouds(self._count, self._iteration), True
            self.all.show(self.samples, self._colours())
            self._drawSlices()
        self.all.setVisible(True)
        self.few.setVisible(False)

    def _drawEllipsoids(self) -> None:
        fit = self._fit
        centres, covariances = fit.points, fit.covariances
        if self._iteration not in (-1, len(fit.variances_mm2) - 1):
            centres = self.samples.mean(axis=1)
            offsets = self.samples - centres[:, None]
            covariances = offsets.mT @ offsets / (offsets.shape[1] - 1)
        mesh = ellipsoids(centres, covariances)
        if node := self._nodes.get(ELLIPSOIDS):
            set_mesh(node, mesh)
        else:
            node = self._nodes.put(ELLIPSOIDS, add_model(mesh, Look.ELLIPSOIDS.value))
            node.GetDisplayNode().SetSliceIntersectionThickness(1)
            node.GetDisplayNode().SetVisibility2D(self._inSlices)
        reach = REACH_SD * fit.sd_normal_mm.repeat(len(mesh.vertices) // len(centres))
        colour_by(node, reach, scaleOf(fit), legend=False)

    def _drawSlices(self) -> None:
        for widget in slice_widgets() if self._slices.started else ():
            self._drawSlice(widget)

    def _drawSlice(self, widget: Any) -> None:
        plane, name = plane_of(widget.mrmlSliceNode()), widget.mrmlSliceNode().GetLayoutName()

        def near(points: Array) -> Array:
            close = np.abs(points @ plane.normal - plane.origin @ plane.normal) < self._slab_mm
            return np.asarray(points[close])

        strokes = {HELD_PEN: [near(self._held)], DRAG_PEN: self._drag}
        if self._look is Look.CLOUDS:
            dots = near(self.samples)
            strokes[CLOUD_PEN] = [dots[:: len(dots) // MOST_IN_SLICE + 1]]
        if self._chosen is not None:
            turn = np.linspace(0, 2 * np.pi, 25)[:, None]
            ring = np.cos(turn) * plane.right + np.sin(turn) * plane.up
            centres = near(self._fit.points[[self._chosen]])
            strokes[CHOSEN_PEN] = [c + RING_PIXELS * plane.pixel_mm * ring for c in centres]
            if self._look is Look.CLOUDS:
                strokes[CHOSEN_CLOUD_PEN] = [near(self.samples[self._chosen, :: THINNING // 3])]
        if name not in self._overlays:
            self._overlays[name] = Overlay(widget)
        self._overlays[name].draw(strokes if self._inSlices else {})
