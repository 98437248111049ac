"""A model in the 3D view: the paper's Figures 2 and 3."""

import colorsys
from enum import Enum

import numpy as np
from slicer.i18n import tr as _

from ssmkit.geometry.arrays import Array
from ssmkit.inference.model import Model
from ssmkit.scene.dots import Dots
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.models import add_model, move_vertices
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.views import look_at

SURFACE, LANDMARKS = "ModelSurface", "ModelLandmarks"
GOLDEN = (5**0.5 - 1) / 2  # steps round the hues that never come back to one
LIFT = 0.1  # of an edge's length: a straight edge would sink into a curved surface
EDGE_COLOUR = np.array([0.1, 0.1, 0.15])


class Figure(Enum):
    PARTICLES = _("The points on each training surface")
    SPREAD = _("Their spread across the subjects")
    GRAPH = _("The graph of neighbours")


def pointColours(count: int) -> Array:
    """(count, 3), the same for a point on every subject."""
    return np.array([colorsys.hsv_to_rgb(k * GOLDEN % 1, 0.9, 1 - k % 2 / 4) for k in range(count)])


class ModelPicture:
    def __init__(self, nodes: OwnedNodes, model: Model) -> None:
        self._nodes, self._model = nodes, model
        self._colours = pointColours(model.particles.shape[1])
        self.balls, self.spread, self.edges = Dots(9, balls=True), Dots(5), Dots(1.5)
        look = nodes.put(SURFACE, add_model(model.surface(), _("Model surface"))).GetDisplayNode()
        look.SetColor(0.92, 0.92, 0.9)
        look.SetVisibility2D(False)
        places = model.surface().vertices
        if model.landmarks is not None:
            marks = nodes.put(LANDMARKS, add_marks(_("Model landmarks"), (1, 0.9, 0.2)))
            set_marks(marks, model.landmarks, [str(k + 1) for k in range(len(model.landmarks))])
            marks.GetDisplayNode().SetVisibility2D(False)
            places = np.vstack([places, model.landmarks])
        look_at(places)

    def show(self, figure: Figure, subject: int) -> None:
        model = self._model
        points = model.particles[subject] if figure is Figure.PARTICLES else model.shape.means
        if surface := self._nodes.get(SURFACE):
            move_vertices(surface, model.surface(points))
            # Half of each spread lies inside the mean surface.
            surface.GetDisplayNode().SetOpacity(0.6 if figure is Figure.SPREAD else 1)
        length_mm = np.linalg.norm(model.shape.graph.offsets, axis=1).mean()
        lifted = points + LIFT * length_mm * model.shape.frame.normals
        self.balls.show(lifted if figure is Figure.GRAPH else points, self._colours)
        self.spread.show(model.particles, self._colours)
        self.edges.show(lifted, EDGE_COLOUR, model.edges)
        self.balls.setVisible(figure is not Figure.SPREAD)
        self.spread.setVisible(figure is Figure.SPREAD)
        self.edges.setVisible(figure is Figure.GRAPH)

    def remove(self) -> None:
        self._nodes.remove(SURFACE, LANDMARKS)
        for dots in (self.balls, self.spread, self.edges):
            dots.remove()
