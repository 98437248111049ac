"""Shapes with known answers."""

import numpy as np

from ssmkit.geometry.arrays import affine_matrix, unit
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining import Contour, Mode, Plane

GRID = Grid.covering(np.zeros(3), np.full(3, 32), 1.0)
# Turned, mirrored and with unequal spacing.
SKEWED = Grid(
    (37, 31, 25),
    affine_matrix(np.array([[0, 0.8, 0.6], [0, -0.6, 0.8], [-1, 0, 0]]) * [0.9, 1.1, 1.4], [0] * 3)
    @ affine_matrix(np.eye(3), np.array([-18, -15, -12])),
)
X, Y, Z = np.eye(3)
BLANK = Image(np.zeros(GRID.shape, np.float32), GRID.to_world)


def image_of(distance, grid=GRID):
    """Bright where `distance(x, y, z)` is negative, with an edge about a voxel wide."""
    return Image(500 - 500 * np.tanh(distance(*grid.points())), grid.to_world)


def ball(radius, grid=GRID):
    return image_of(lambda x, y, z: np.sqrt(x * x + y * y + z * z) - radius, grid)


def ring(centre, radius, normal=Z, count=60):
    normal = unit(np.asarray(normal, float))
    u = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None]
    return centre + radius * (np.cos(angles) * u + np.sin(angles) * np.cross(normal, u))


def circle(centre, radius, normal=Z, mode=Mode.ADD):
    centre = np.asarray(centre, float)
    return Contour(Plane.through(centre, normal), ring(centre, radius, normal), mode)


def ball_sections(radius, heights, normal=Z):
    normal = unit(np.asarray(normal, float))
    return tuple(circle(h * normal, np.sqrt(radius**2 - h**2), normal) for h in heights)


def dice(a, b):
    return 2 * np.sum((a > 0) & (b > 0)) / (np.sum(a > 0) + np.sum(b > 0))


def holds(mask, point):
    return mask.at(np.array(point, float)[:, None])[0] > 0.5
