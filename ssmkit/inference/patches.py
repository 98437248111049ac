"""The local images of equation 10: a cylinder of the normalised scan across each vertex."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.transform import Transform
from ssmkit.registration.level import sampled

SEARCH = 8  # steps each way along the normal
SLACK = 3  # further steps, by which training slides a patch to and fro
RING_STEPS = (2.6, 5.2)  # radii
GRID_STEPS = 1.5  # the normalised scan's voxel: finer than the scan's, so that little is blurred
MEAN_CHANNELS = 1 + len(RING_STEPS)
SQUASH = 2.0  # spreads from the median, beyond which air, bone and metal count less and less


@dataclass(frozen=True, eq=False)
class Patches:
    """`values` (vertices, channels, steps), and the share of each axis that is `scanned`.

    The channels are the cylinder's axis, each ring's mean, and each ring's standard deviation. None
    depends on a turn about the normal, so what one vertex teaches serves all the others.
    """

    values: Array
    scanned: Array

    @property
    def centred(self) -> Array:
        return self.values[..., SLACK:-SLACK].astype(np.float32)


def patches(
    scan: Image, transform: Transform, vertices: Array, normals: Array, step_mm: float
) -> Patches:
    depths = np.arange(-SEARCH - SLACK, SEARCH + SLACK + 1, dtype=np.float32) * step_mm
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    grid = Grid.covering((low + high) / 2, high - low + 2 * depths[-1], GRID_STEPS * step_mm)
    image, covered = sampled(scan, grid, transform.on(grid))
    axes = (vertices.T[..., None] + normals.T[..., None] * depths).astype(np.float32)
    first = unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    second, middle = np.cross(normals, first), image.at(axes)
    lower, median, upper = np.percentile(middle[:, SLACK:-SLACK], (16, 50, 84)).tolist()
    spread = SQUASH * max((upper - lower) / 2, 1e-3 * float(np.ptp(middle)), 1e-12)

    def ring(radius: float, turn: float) -> Array:
        angles = turn + np.arange(4) * np.pi / 2
        spokes = (radius * step_mm * (np.cos(a) * first + np.sin(a) * second) for a in angles)
        return squashed(np.array([image.at(axes + s.T[..., None].astype("f4")) for s in spokes]))

    def squashed(values: Array) -> Array:
        return np.asarray(SQUASH * np.arcsinh((values - median) / spread))

    rings = [ring(radius, k * np.pi / 4) for k, radius in enumerate(RING_STEPS)]
    channels = [squashed(middle), *(r.mean(axis=0) for r in rings), *(r.std(axis=0) for r in rings)]
    near = axes[..., SLACK + SEARCH + np.array([-2, 0, 2])]
    scanned = image.with_voxels(covered).at(near).mean(axis=1)
    return Patches(np.stack(channels, axis=1).astype(np.float16), scanned)
