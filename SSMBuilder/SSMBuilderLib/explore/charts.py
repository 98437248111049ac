"""A model's scores and figures of merit (Heitz 2005, Figures 6 and 7)."""

from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from ssmkit.scene.plots import ORANGE, Chart, Series
from ssmkit.shape.merit import compactness
from ssmkit.shape.model import LIMIT_SD, ShapeModel

SUBJECTS, ON_SHOW = 0, 1  # the series of the score plot


class Kind(StrEnum):
    NONE = "none"
    SCORES = "scores"
    COMPACTNESS = "compactness"
    GENERALIZATION = "generalization"
    SPECIFICITY = "specificity"


NAMES = {
    Kind.NONE: _("None"),
    Kind.SCORES: _("Subjects' scores"),
    Kind.COMPACTNESS: _("Compactness"),
    Kind.GENERALIZATION: _("Generalization"),
    Kind.SPECIFICITY: _("Specificity"),
}


def offered(model: ShapeModel) -> list[Kind]:
    """Another tool's model may have no subjects, or lack its last modes."""
    isWhole = bool(model.subjects) and model.variances.sum() >= model.total_variance * (1 - 1e-9)
    kinds = [Kind.SCORES] * bool(model.subjects) + [Kind.COMPACTNESS]
    kinds += [Kind.GENERALIZATION, Kind.SPECIFICITY] * bool(isWhole)
    return [*kinds * bool(model.mode_count), Kind.NONE]


def plane(model: ShapeModel, mode: int) -> tuple[int, int]:
    """The modes along the score plot's axes: the chosen one, against the first other one."""
    return mode, min(int(mode == 0), model.mode_count - 1)


def scoreChart(model: ShapeModel, mode: int) -> Chart:
    x, y = plane(model, mode)
    series = [
        Series(_("Subjects"), model.scores[:, x], model.scores[:, y], labels=model.subjects),
        Series(_("On show"), [0], [0], ORANGE, marker="plus", marker_size=18),
    ]
    titles = (_("Mode {n} (SD)").format(n=axis + 1) for axis in (x, y))
    corners = [(-LIMIT_SD, -LIMIT_SD), (LIMIT_SD, LIMIT_SD)]
    return Chart(_("Click a subject to see its shape"), next(titles), next(titles), series, corners)


def meritChart(model: ShapeModel, kind: Kind, curves: dict[str, list[float]]) -> Chart | None:
    """None until the curve is known."""
    if kind is Kind.COMPACTNESS:
        title = _("Compactness: how much of the variation the first modes hold")
        return _curve(title, _("Variance (%)"), 1, 100 * compactness(model))
    if kind not in curves:
        return None
    if kind is Kind.GENERALIZATION:
        title = _("Generalization: error on a person left out (lower is better)")
        return _curve(title, _("Mean error (mm)"), 0, curves[kind])
    title = _("Specificity: from a random shape to the nearest subject (lower is better)")
    return _curve(title, _("Mean distance (mm)"), 1, curves[kind])


def _curve(title: str, axis: str, first: int, values: ArrayLike) -> Chart:
    series = Series(axis, first + np.arange(np.size(values)), values, joined=True, marker_size=6)
    return Chart(title, _("Number of modes"), axis, [series], [(0, 0)])
