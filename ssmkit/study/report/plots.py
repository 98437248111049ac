"""The model's figures of merit and its scores, as SVG (Heitz 2005, Figures 6 and 7)."""

import io
import warnings
from dataclasses import dataclass
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ssmkit.geometry.arrays import Array
from ssmkit.shape.merit import compactness, generalization, specificity
from ssmkit.shape.model import ShapeModel

BLUE, ORANGE = "#1f5fa8", "#d95f02"
MARKERS = "sD^"  # of the subjects furthest from the mean, which the legend names
LEGEND_ROOM = 0.8  # of the half-width, above the highest dot
MOST_VARIANCE = 0.9


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: bytes


def draw_plots(model: ShapeModel, persons: list[str], seed: int) -> list[Plot]:
    """`persons` owns each of the model's subjects. A plot that needs more data is left out."""
    shares = compactness(model)
    needed = np.searchsorted(shares, MOST_VARIANCE) + 1
    caption = f"{needed} of the {len(shares)} modes hold {MOST_VARIANCE:.0%} of the variance."
    plots = [_curve("Compactness", caption, "Variance explained (%)", 1, 100 * shares)]
    if len(set(persons)) > 1:
        errors = generalization(model, persons=persons).mean(axis=0)
        caption = (
            f"How well the model matches a person it has not seen: {errors[0]:.2f} mm with the "
            f"mean shape alone, and {errors[-1]:.2f} mm with {len(errors) - 1} modes. "
            "Lower is better. All of a person's scans are left out together."
        )
        plots.append(_curve("Generalization", caption, "Mean error (mm)", 0, errors))
    caption = "How far a random shape of the model lies from the nearest subject. Lower is better."
    plots.append(_curve("Specificity", caption, "Mean distance (mm)", 1, specificity(model, seed)))
    return [*plots, _scores(model)] if model.mode_count > 1 else plots


def _curve(title: str, caption: str, label: str, first: int, values: Array) -> Plot:
    axes = _axes("Number of modes", label)
    axes.plot(first + np.arange(len(values)), values, "o-", color=BLUE, markersize=3)
    axes.set_ylim(0, 1.08 * values.max())
    return Plot(title, caption, _svg(axes))


def _scores(model: ShapeModel) -> Plot:
    axes, points = _axes("Mode 1 (SD)", "Mode 2 (SD)"), model.scores[:, :2]
    axes.plot(*points.T, "o", color=BLUE, markersize=5, alpha=0.75)
    reach = max(3, np.abs(points).max() + 0.7)
    top = max(reach, points[:, 1].max() + LEGEND_ROOM * reach)
    axes.set(xlim=(-reach, reach), ylim=(-reach, top))
    for row, marker in zip(np.argsort(-np.hypot(*points.T)), MARKERS, strict=False):
        # The space keeps an id that begins with an underscore in the legend.
        axes.plot(*points[row], marker, color=ORANGE, markersize=8, label=f" {model.subjects[row]}")
    with rc_context({"text.parse_math": False}):
        axes.legend(loc="upper right", fontsize=8, handletextpad=0)
    caption = "Each dot is a subject, and those furthest out are named. scores.csv has them all."
    return Plot("Scores", caption, _svg(axes))


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure((4.6, 3.0)).add_axes((0.14, 0.16, 0.83, 0.81), xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e8eb")
    return axes


def _svg(axes: Axes) -> bytes:
    data = io.BytesIO()
    # The browser sets the text, so an id in any script is shown though matplotlib's font lacks it.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "ssmkit"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        cast(Figure, axes.figure).savefig(data, format="svg", metadata={"Date": None})
    return data.getvalue()
