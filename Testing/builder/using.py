"""SSMBuilder as a user meets it, for its tests and for the tutorial's pictures."""

import sys
from pathlib import Path

import numpy as np
import pytest
import vtk
from scipy.ndimage import binary_fill_holes
from vtkmodules.util.numpy_support import vtk_to_numpy

from driving import RIGHT, open_window, qt, slicer  # isort: skip

import ssmkit
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.scene.slices import plane_of
from ssmkit.scene.volumes import fill_voxels
from ssmkit.segmentation.outlining.curves import arc_lengths, evenly_spaced

FINE_MM = 0.5
SHORTEST_LOOP_MM = 12


class User:
    def __init__(self):
        self.gui = open_window()
        self.widget = self.gui.module("SSMBuilder")
        self.logic, self.panel = self.widget.logic, self.widget.panel
        self.outline, self.cohort = self.panel.outline, self.panel.cohort
        self.logic.jobs = 1

    def press(self, text, *answers):
        """Click a button and answer its dialogs. Gives what they asked."""
        with self.gui.answering(*answers) as asked:
            self.gui.click(self.gui.button(text))
        return asked

    def run(self, text, *answers):
        """Press a button that starts a job, and wait for that."""
        asked = self.press(text, *answers)
        assert self.logic.task, self.notices()
        self.wait()
        return asked

    def wait(self):
        self.gui.wait_until(lambda: not self.logic.task, timeout_s=300)

    def wait_for_model(self):
        """Until the model has followed the review."""
        self.gui.wait_until(lambda: not self.panel.follower.busy, timeout_s=300)

    def strike(self, *keys):
        for key in keys:
            self.gui.key(self.gui.view("Red"), key)

    def review(self, subject):
        review = self.panel.review
        self.go_to(review)
        row = review.reviewer.order.index(subject)
        self.gui.click(self.gui.row(review.subjects.table.view, row))

    def pick(self, point, view="Red"):
        """Scroll an axial view to a point, and click it."""
        widget = self.gui.layouts.sliceWidget(view)
        step_mm = widget.sliceLogic().GetLowestVolumeSliceSpacing()[2]
        height_mm = plane_of(widget.mrmlSliceNode()).origin[2]
        self.gui.wheel(self.gui.view(view), round((point[2] - height_mm) / step_mm))
        self.click([point], view)

    def place_pairs(self, on_mean, on_scan):
        for mean, scan in zip(on_mean, on_scan, strict=True):
            self.pick(mean, "Red+")
            self.pick(scan)

    def open(self, study):
        self.press("Open study...", study.layout.folder)

    def go_to(self, panel):
        if not panel.step.isExpanded():
            self.gui.click(panel.step.header)

    def states(self):
        return [panel.step.badge.text for panel in self.panel.making]

    def notices(self):
        labels = self.widget.parent.findChildren(qt.QLabel)
        return " ".join(x.text for x in labels if x.visible and "rgba" in x.styleSheet)

    def select(self, subject):
        table = self.cohort.table.view
        self.gui.click(self.gui.row(table, list(self.logic.snapshot.subjects).index(subject)))

    def cells(self):
        table = self.cohort.table.view
        return [[table.item(r, c).text() for c in range(3)] for r in range(table.rowCount)]

    def height(self):
        return plane_of(self.gui.view("Red").mrmlSliceNode()).origin[2]

    def scroll_to(self, height_mm):
        step_mm = self.logic.outline.mean.grid.spacing_mm[2]
        self.gui.wheel(self.gui.view("Red"), round((height_mm - self.height()) / step_mm))

    def click(self, points, view="Red", **options):
        for point in points:
            self.gui.click(self.gui.at(view, point), **options)

    def draw(self, points, view="Red", **options):
        self.click(points, view, **options)
        self.gui.click(self.gui.at(view, points[-1]), RIGHT, **options)

    def outline_phantom(self, depth_at, slices, click_mm):
        """Click every `click_mm` along the true edges of evenly spread axial slices."""
        grid, rng = self.logic.outline.mean.grid, np.random.default_rng(0)
        heights = grid.axes()[2][(depth_at(grid.points()) > 0).sum(axis=(0, 1)) > 10]
        for height in heights[np.linspace(0, len(heights) - 1, slices).round().astype(int)]:
            self.scroll_to(height)
            for tool, loop in true_loops(depth_at, grid, height):
                if not self.gui.button(tool).checked:
                    self.press(tool)
                clicks = evenly_spaced(loop, min(click_mm, arc_lengths(loop)[-1] / 3.01))[:-1]
                self.draw(clicks + rng.normal(0, 0.3, clicks.shape) * (1, 1, 0))
                assert not self.notices()


sys.path.append(str(Path(__file__).parents[2] / "SSMBuilder"))  # for tests of its parts


def _user():
    user = User()
    yield user
    try:
        user.gui.settle()
    finally:
        user.gui.reset()
        for button in user.widget.parent.findChildren(qt.QToolButton):
            button.setChecked(False)
        user.outline.wire.cooling = True
        user.outline.cooling.setChecked(True)
        next(iter(user.outline.tools.values())).setChecked(True)
        user.panel.study.say("")
        user.outline.existing.say("")
        review, explore = user.panel.review, user.panel.explore
        for box in (review.errors.plotted, explore.modes.abreast, explore.asking.masked):
            box.setChecked(False)
        for combo in (review.subjects.measure, explore.plots, explore.modes.modes):
            combo.setCurrentIndex(0)
        explore.modes.colouring.setCurrentIndex(0)


def user_fixture():
    """A pytest fixture that gives each test the module as it is when first opened."""
    return pytest.fixture(_user, name="user")


def seen_in_mean(phantom, mean):
    """`phantom.depth_at` for points of the mean image: what a user's eyes would tell."""
    transform = ssmkit.register(mean, phantom.scan())
    depths = mean.with_voxels(phantom.depth_at(transform.on(mean.grid)))
    return depths.at


def true_loops(depth_at, grid, height_mm):
    """("Add" or "Subtract", closed curve) for each edge on an axial slice."""
    raster = Grid.covering(
        np.append(grid.centre[:2], height_mm + FINE_MM / 2), grid.extent_mm * (1, 1, 0), FINE_MM
    )
    inside = depth_at(raster.points())[:, :, 0] > 0
    inside[[0, -1]], inside[:, [0, -1]] = False, False
    whole = binary_fill_holes(inside)
    for tool, region in (("Add", whole), ("Subtract", whole & ~inside)):
        squares, loops = vtk.vtkMarchingSquares(), vtk.vtkStripper()
        squares.SetInputData(fill_voxels(vtk.vtkImageData(), region[..., None].astype("f4")))
        squares.SetValue(0, 0.5)
        loops.SetInputConnection(squares.GetOutputPort())
        loops.SetMaximumLength(100_000)
        loops.Update()
        for k in range(loops.GetOutput().GetNumberOfCells()):
            pixels = vtk_to_numpy(loops.GetOutput().GetCell(k).GetPoints().GetData())
            loop = apply_affine(raster.to_world, pixels)
            if arc_lengths(loop)[-1] > SHORTEST_LOOP_MM:
                yield tool, loop


def saved_mask(study):
    return ssmkit.read_image(study.layout.segmentation).voxels > 0


def node_names(kind):
    return [node.GetName() for node in slicer.util.getNodesByClass(f"vtkMRML{kind}Node")]
