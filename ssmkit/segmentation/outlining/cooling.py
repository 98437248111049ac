"""Path cooling: the part of the wire that stays put while the mouse moves on."""

import numpy as np

from ssmkit.geometry.arrays import Array

SETTLED_VOXELS = 8.0  # of mouse progress that a pixel must outlast; a shaking hand makes none
SHORTEST_VOXELS = 8.0  # a shorter stretch is not worth an anchor and a new search


class Cooling:
    """Watches the successive paths from one anchor."""

    def __init__(self, voxel_pixels: float) -> None:
        self._voxel_pixels = voxel_pixels
        self._path = np.zeros(0, int)
        self._length_at_birth = np.zeros(0, int)  # of the path, when each pixel joined it

    def watch(self, path: Array) -> None:
        common = min(len(path), len(self._path))
        kept = int(np.logical_and.accumulate(path[:common] == self._path[:common]).sum())
        born = np.full(len(path) - kept, len(path))
        self._path, self._length_at_birth = path, np.append(self._length_at_birth[:kept], born)

    def settled_pixel(self) -> int | None:
        """The end of the settled stretch, if that is long enough to freeze."""
        outlasted = len(self._path) - self._length_at_birth >= SETTLED_VOXELS * self._voxel_pixels
        count = int(np.logical_and.accumulate(outlasted).sum())
        return int(self._path[count - 1]) if count > SHORTEST_VOXELS * self._voxel_pixels else None
