"""Outlining by hand: the live wire, and the solid through the slices it is drawn on."""

from ssmkit.segmentation.outlining.drawing import Contour, Drawing, Mode
from ssmkit.segmentation.outlining.outliner import Outliner
from ssmkit.segmentation.outlining.plane import Plane
from ssmkit.segmentation.outlining.solid import mask_of
from ssmkit.segmentation.outlining.trace import Trace
from ssmkit.segmentation.outlining.tracer import Tracer

__all__ = ["Contour", "Drawing", "Mode", "Outliner", "Plane", "Trace", "Tracer", "mask_of"]
