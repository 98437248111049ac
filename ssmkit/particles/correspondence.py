"""Corresponding particles on a set of surfaces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.mesh import Mesh
from ssmkit.particles.cloud import Cloud, rim_points, sampled
from ssmkit.particles.descent import descend
from ssmkit.particles.pose import PoseFinder, principal_axes
from ssmkit.particles.sliding import Slider, Surfaces
from ssmkit.particles.warp import Template
from ssmkit.shape import procrustes

FEWEST_SHAPES, FEWEST_PARTICLES = 2, 4
DISCS_A_PARTICLE, FEWEST_DISCS = 8, 4000
MATCHED_POINTS = 600
STIFFNESSES = np.geomspace(3e-2, 1e-5, 20)


@dataclass(frozen=True, eq=False)
class Particles:
    """Each (shapes, count, 3): `local` on the meshes as given, and `world` in one frame."""

    local: Array
    world: Array


def correspond(
    meshes: Sequence[Mesh],
    count: int,
    *,
    aligned: bool = False,
    scaling: bool = True,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Particles:
    """`count` particles on each of `meshes`, evenly spread, at corresponding places.

    `aligned` says that the meshes share a frame: they are compared where they are, and `world` is
    `local`. Otherwise they may be in any pose, and `scaling` also takes out their sizes.
    `progress` is told the share that is done, and may raise to stop the work.
    """
    if len(meshes) < FEWEST_SHAPES or count < FEWEST_PARTICLES:
        raise InputError("Correspondence needs at least 2 shapes and 4 particles.")
    sizes = np.sqrt([mesh.area_mm2 for mesh in meshes])
    clouds = [sampled(mesh, max(DISCS_A_PARTICLE * count, FEWEST_DISCS)) for mesh in meshes]
    frames = [
        affine_matrix(np.eye(3) / size, -cloud.points.mean(axis=0) / size)
        for cloud, size in zip(clouds, sizes, strict=True)
    ]
    sparse = [c.thinned(MATCHED_POINTS).moved(f) for c, f in zip(clouds, frames, strict=True)]
    spreads = np.array([principal_axes(cloud)[0] for cloud in sparse])
    first = int(np.abs(spreads - np.median(spreads, axis=0)).sum(axis=1).argmin())
    template = Template(sparse[first])
    if not aligned:
        finder = PoseFinder(template, clouds[first].moved(frames[first]))
        poses = [finder.pose(cloud) for cloud in sparse]
        sparse = [c.moved(p) for c, p in zip(sparse, poses, strict=True)]
        frames = [p @ f for p, f in zip(poses, frames, strict=True)]
    warps = [template.fitted(cloud, STIFFNESSES) for cloud in sparse]
    grow = np.diag([*[np.sqrt(count)] * 3, 1])
    works = [grow @ (frames[first] if aligned else frame) for frame in frames]
    dense = [c.moved(w) for c, w in zip(clouds, works, strict=True)]
    rims = [
        apply_affine(w, rim_points(m, s / np.sqrt(count)))
        for w, m, s in zip(works, meshes, sizes, strict=True)
    ]
    seeds = dense[first].thinned(count)
    lone = Slider(
        Surfaces([dense[first]], [rims[first]]),
        seeds.points.T[..., None],
        seeds.normals.T[..., None],
    )
    for _ in descend(lone, False, None):
        progress(0)
    seeds = Cloud(lone.points[..., 0].T / np.sqrt(count), lone.normals[..., 0].T)
    basis = template.basis(seeds.points)
    starts = [
        apply_affine(work @ np.linalg.inv(frame), seeds.points + basis @ warp.weights)
        for work, frame, warp in zip(works, frames, warps, strict=True)
    ]
    slider = Slider(Surfaces(dense, rims), np.transpose(starts), lone.normals)
    for done in descend(slider, not aligned, None if scaling else sizes):
        progress(done)
    local = np.array(
        [
            closest_points(mesh, apply_affine(np.linalg.inv(work), points))[0]
            for mesh, work, points in zip(meshes, works, slider.points.T, strict=True)
        ]
    )
    return Particles(local, local if aligned else procrustes.aligned(local, scaling))
