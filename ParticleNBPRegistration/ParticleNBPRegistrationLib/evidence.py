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
CURVE_STEPS, TAIL_SD = 121, 3.5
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


def curves(fit: Fit, point: int) -> Chart:
    """Across the surface, which is the one direction in which the likelihood varies."""
    shape, evidence = fit.shape, fit.free.posterior.evidence
    heights = np.linspace(evidence.heights_mm[0], evidence.heights_mm[-1], CURVE_STEPS)
    base, normal = shape.frame.bases[point], shape.frame.normals[point]
    places = fit.free.transform.apply(base + heights[:, None] * normal)
    across = (places - fit.points[point]) @ fit.normals[point]
    expected = (shape.means[point] - base) @ normal
    prior = -((heights - expected) ** 2) / (2 * normal @ shape.covariances[point] @ normal)
    likelihood = np.interp(heights, evidence.heights_mm, evidence.logs[point])
    scores = np.linspace(-TAIL_SD, TAIL_SD, CURVE_STEPS)

    def series(name: str, x: Array, logs: Array, colour: tuple[float, float, float]) -> Series:
        return Series(name, x, np.exp(logs - logs.max()), colour, joined=True, marker="none")

    sd_mm = fit.sd_normal_mm[point]
    return Chart(
        _("Point {number}").format(number=point + 1),
        _("Inward (-) or outward (+), mm"),
        _("Share of the peak"),
        [
            series(_("Prior"), across, prior, GREY),
            series(_("Likelihood"), across, likelihood, ORANGE),
            series(_("Posterior, calibrated"), sd_mm * scores, -(scores**2) / 2, BLUE),
        ],
        including=[(0, 0), (0, 1.45)],  # room for the legend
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
