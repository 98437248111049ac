"""Small shapes and scans with known answers."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ssmkit import Image, write_image
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.segmentation.surface import template_surface

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real scans are not in ../shared")
rngs = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_pose(rng):
    return affine_matrix(Rotation.random(None, rng).as_matrix(), rng.uniform(-50, 50, 3))


def cube(extent_mm=24, spacing_mm=1.0):
    return Grid.covering(np.zeros(3), np.full(3, extent_mm), spacing_mm)


def ball(radius_mm, grid=None):
    """1 inside, fading to 0 across the surface."""
    grid = grid or cube()
    distance = np.linalg.norm(grid.points(), axis=0)
    return Image((0.5 + (radius_mm - distance) / 2).clip(0, 1), grid.to_world)


def sphere(radius_mm, vertices=400):
    mesh = template_surface(ball(8), vertices)
    return mesh.with_vertices(radius_mm * mesh.vertices / radii(mesh)[:, None])


def radii(mesh):
    return np.linalg.norm(mesh.vertices, axis=1)


def blob(number):
    """The scan and label of a lopsided bean, among a few marks that move with it."""
    rng = np.random.default_rng(number)
    grid = Grid.covering(rng.uniform(20, 80, 3), np.array([26, 32, 24]), 1.0)
    size = np.array([6, 9, 5]) * rng.uniform(0.85, 1.15, 3)
    x, y, z = ((grid.points().T - grid.centre - rng.normal(size=3) * 0.5) / size).T
    radius = np.sqrt((x - 0.4 * y**2 - 0.2 * y) ** 2 + y**2 + (z - 0.2 * x) ** 2)
    marks = np.exp(-4 * ((x + 1.4) ** 2 + (y - 0.8) ** 2 + z**2)) + 0.3 * np.tanh(z - 1.5)
    values = 200 + 300 * (0.5 + 4 * (1 - radius)).clip(0, 1) + 200 * marks
    scan = (values + rng.normal(0, 5, grid.shape)).astype(np.float32) * 10.0 ** (number % 3)
    return Image(scan, grid.to_world), Image((radius < 1).astype(np.uint8), grid.to_world)


def write_blobs(folder, numbers=range(5)):
    for number in numbers:
        for kind, image in zip(("scans", "labels"), blob(number), strict=True):
            write_image(image, folder / kind / f"s{number}.nrrd")
    return folder


def off_label(mesh, label):
    """About the mean distance, in voxels, of a mesh's vertices from a label's surface."""
    return 2.5 * np.abs(label.smoothed(1.0).at(mesh.vertices.T) - 0.5).mean()


def command(*arguments):
    return [sys.executable, "-m", "ssmkit", *map(str, arguments)]


def run(*arguments):
    result = subprocess.run(command(*arguments), capture_output=True, text=True, check=False)
    assert "Traceback" not in result.stderr + result.stdout, result.stderr
    return result
