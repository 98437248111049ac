"""Colouring a model by a value at each vertex, with a legend."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Self

import numpy as np
import slicer

from ssmkit.geometry.arrays import Array
from ssmkit.scene.captions import literal
from ssmkit.scene.models import set_scalars
from ssmkit.scene.views import three_d_view

ARRAY = "Shown"
STEPS = 255  # odd, so that zero has a colour of its own
ROUND_LIMITS = np.array([1, 1.2, 1.6, 2, 3, 4, 6, 8, 10])  # whose quarters are round too
LEGEND_PIXELS = 66


class Palette(Enum):
    """Evenly spaced colours, none of which asks the eye to tell red from green."""

    AMOUNT = (255, 248, 215), (253, 196, 110), (238, 118, 70), (178, 48, 112), (84, 22, 120)
    SIGNED = (28, 84, 168), (128, 176, 220), (242, 242, 242), (245, 168, 96), (176, 66, 8)
    ON_SCAN = (0, 150, 255), (120, 215, 230), (255, 235, 60), (255, 160, 20), (255, 80, 0)


@dataclass(frozen=True)
class Scale:
    """`title` heads the legend, and should name the unit."""

    title: str
    palette: Palette
    low: float
    high: float

    @classmethod
    def reaching(cls, title: str, palette: Palette, values: Array | float) -> Self:
        """From zero, or evenly about it, to the next round number that covers `values`."""
        largest = float(np.abs(values).max()) or 1.0
        limits = ROUND_LIMITS * 10.0 ** np.floor(np.log10(largest))
        limit = float(limits[np.searchsorted(limits[:-1], largest)])
        return cls(title, palette, -limit if palette is Palette.SIGNED else 0, limit)


def colour_by(node: Any, values: Array, scale: Scale, legend: bool = True) -> None:
    """Colour a model by `values` (n,). The legend shows in 3D, where it hides no scan."""
    display = node.GetDisplayNode()
    with slicer.util.NodeModify(display):
        display.SetAndObserveColorNodeID(_colour_node(scale.palette).GetID())
        display.SetScalarRangeFlag(display.UseManualScalarRange)
        display.SetScalarRange(scale.low, scale.high)
        recolour(node, values)
    if legend:
        _show_legend(node, scale.title)


def recolour(node: Any, values: Array) -> None:
    """New values on the same scale, which is quick enough to follow the mouse."""
    set_scalars(node, ARRAY, values)


def uncolour(node: Any) -> None:
    node.GetDisplayNode().SetScalarVisibility(False)
    if legend := slicer.modules.colors.logic().GetColorLegendDisplayNode(node):
        legend.SetVisibility(False)


def _show_legend(node: Any, title: str) -> None:
    legend = slicer.modules.colors.logic().AddDefaultColorLegendDisplayNode(node)
    with slicer.util.NodeModify(legend):
        legend.SetTitleText(literal(title))
        legend.SetLabelFormat("%5.3g")
        legend.SetNumberOfLabels(5)
        # Slicer makes the text as large as the legend's width allows.
        legend.SetSize(min(LEGEND_PIXELS / three_d_view().width, 0.25), 0.5)
        legend.SetPosition(0.98, 0.5)
        for text in (legend.GetTitleTextProperty(), legend.GetLabelTextProperty()):
            text.SetColor(0, 0, 0)
            text.SetShadow(False)
        legend.SetViewNodeIDs([three_d_view().mrmlViewNode().GetID()])
        legend.SetVisibility(True)


def _colour_node(palette: Palette) -> Any:
    name = f"ssmkit {palette.name.lower()}"
    if node := slicer.mrmlScene.GetFirstNode(name, "vtkMRMLColorTableNode"):
        return node
    node = slicer.vtkMRMLColorTableNode()
    node.SetName(name)
    node.SetTypeToUser()
    node.SetNumberOfColors(STEPS)
    stops, places = np.array(palette.value) / 255, np.linspace(0, len(palette.value) - 1, STEPS)
    channels = (np.interp(places, range(len(stops)), channel) for channel in stops.T)
    for index, colour in enumerate(zip(*channels, strict=True)):
        node.SetColor(index, str(index), *colour, 1.0)
    return slicer.mrmlScene.AddNode(node)
