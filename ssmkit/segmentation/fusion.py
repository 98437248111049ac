"""Subjects' labels, carried to the mean image to stand in for an outline drawn there."""

from collections.abc import Iterable

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image


def vote(label: Image, scanned: Grid, positions: Array) -> tuple[Array, Array]:
    """How far inside `label` each of `positions` (3, ...) is, and whether its scan has a say."""
    inside = label.cropped(label.bounds(0), 0).padded(1).at(positions)
    return inside, scanned.contains(np.moveaxis(positions, 0, -1))


def fused(votes: Iterable[tuple[Array, Array]], grid: Grid) -> Image:
    """The share, from 0 to 1, of the scans reaching each voxel that put it in the structure."""
    inside, voters = np.zeros(grid.shape, np.float32), np.zeros(grid.shape, np.float32)
    for share, has_say in votes:
        inside += share
        voters += np.maximum(has_say, share)
    return Image(inside / np.maximum(voters, 1), grid.to_world)
