"""The map from one image's space to another's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.spline import Spline, control_lattice


@dataclass(frozen=True, eq=False)
class Transform:
    """x -> affine(x + spline(x)): from the fixed image's space to the moving image's, as in ITK."""

    affine: Array
    spline: Spline

    @classmethod
    def from_affine(cls, affine: Array, domain: Grid) -> Self:
        return cls(affine, Spline.zero(control_lattice(domain, float(domain.extent_mm.max()))))

    @property
    def mirrors(self) -> bool:
        return bool(np.linalg.det(self.affine) < 0)

    def warp(self, mesh: Mesh) -> Mesh:
        """`mesh` carried over, its faces still turned outward."""
        return Mesh(self.apply(mesh.vertices), mesh.faces[:, ::-1] if self.mirrors else mesh.faces)

    def apply(self, points: Array) -> Array:
        """Where `points` (n, 3) go."""
        return apply_affine(self.affine, points + self.spline.at(points))

    def on(self, grid: Grid) -> Array:
        """Where every voxel of an axis-aligned grid goes: (3, *grid.shape)."""
        return self.as_spline().on(grid)

    def resample(self, moving: Image, grid: Grid) -> Image:
        """`moving` as seen from the voxels of any grid in the fixed space."""
        voxels = np.empty(grid.shape, np.float32)
        for plane, points in zip(voxels, grid.points().swapaxes(0, 1), strict=True):
            plane[:] = moving.at(self.apply(points.reshape(3, -1).T).T).reshape(plane.shape)
        return Image(voxels, grid.to_world)

    def as_spline(self) -> Spline:
        """The whole map as one spline of positions; B-splines reproduce affine maps exactly."""
        lattice, affine = self.spline.lattice, self.affine.astype(np.float32)
        moved = (lattice.points() + self.spline.coefficients).reshape(3, -1)
        positions = affine[:3, :3] @ moved + affine[:3, 3:]
        return Spline(lattice, positions.reshape(3, *lattice.shape))
