"""Why one point is where it is: the paper's Figure 4, as curves and as shading on the slices."""

from enum import Enum

import numpy as np
from slicer.i18n import tr as _

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.inference.explanation import Explanation
from ssmkit.inference.fit import Fit
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.plots import BLUE, GREY, ORANGE, Chart, Series
from ssmkit.scene.views import slice_widgets
from ssmkit.scene.volumes import add_volume, set_image

DENSITY = "Density"
CURVE_STEPS = 241
FAINTEST = 0.05  # of the peak; less is left clear
OPACITY = 0.55


class Shading(Enum):
    NOTHING = _("Nothing")
    PRIOR = _("Prior: where the model expects it")
    LIKELIHOOD = _("Likelihood: where the scan looks right")
    JOINT = _("Prior times likelihood")
    POSTERIOR = _("Posterior: with its neighbours heard")

    def of(self, explanation: Explanation) -> Image:
        image: Image = getattr(explanation, self.name.lower())
        return image


def curves(fit: Fit, point: int, explanation: Explanation) -> Chart:
    """Along the line across the surface, which is the one that the likelihood varies on."""
    reach_mm = explanation.prior.grid.extent_mm.min() / 2
    across = np.linspace(-reach_mm, reach_mm, CURVE_STEPS)
    places = (fit.points[point] + across[:, None] * fit.normals[point]).T

    def series(name: str, values: Array, colour: tuple[float, float, float]) -> Series:
        return Series(name, across, values / (values.max() or 1), colour, True, "none")

    # The posterior can be narrower than a voxel of its image.
    posterior = np.exp(-((across / fit.sd_normal_mm[point]) ** 2) / 2)
    return Chart(
        _("Point {number}").format(number=point + 1),
        _("Inward (-) or outward (+), mm"),
        _("Share of the peak"),
        [
            series(_("Prior"), explanation.prior.at(places), GREY),
            series(_("Likelihood"), explanation.likelihood.at(places), ORANGE),
            series(_("Posterior, calibrated"), posterior, BLUE),
        ],
        including=[(0, 0), (0, 1.35)],  # room for the legend
    )


def shade(nodes: OwnedNodes, density: Image) -> None:
    if node := nodes.get(DENSITY):
        set_image(node, density)
    else:
        node = nodes.put(DENSITY, add_volume(density, _("Density")))
        node.SetHideFromEditors(True)
        look = node.GetDisplayNode()
        look.SetAndObserveColorNodeID("vtkMRMLColorTableNodeMagenta")
        look.SetAutoWindowLevel(False)
        look.SetWindowLevelMinMax(-0.3, 1)
        look.SetThreshold(FAINTEST, 2)
        look.SetApplyThreshold(True)
    for widget in slice_widgets():
        widget.mrmlSliceCompositeNode().SetForegroundVolumeID(node.GetID())
        widget.mrmlSliceCompositeNode().SetForegroundOpacity(OPACITY)
