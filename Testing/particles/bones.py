"""Generated thigh bones, cut across the shaft, whose landmarks are known."""

import numpy as np
from scipy.spatial.transform import Rotation

from ssmkit import Image, Mesh
from ssmkit.geometry.arrays import affine_matrix, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.segmentation.surface import isosurface


def femurs(count, spacing_mm=1.5, seed=0, cut_mm=(75, 125), noise_mm=0.15):
    """Open meshes in random poses, and (count, 3, 3) centres of the head and the trochanters."""
    rng = np.random.default_rng(seed)
    bones = [_femur(rng, spacing_mm, rng.uniform(*cut_mm), noise_mm) for _ in range(count)]
    return [mesh for mesh, _ in bones], np.array([marks for _, marks in bones])


def _femur(rng, spacing_mm, cut_mm, noise_mm):
    grid = Grid.covering(np.array([15, 0, -40]), np.array([130, 90, 220]), spacing_mm)
    points = np.moveaxis(grid.points(), 0, -1)

    def about(*values, sd=1.5):
        return np.array(values) + rng.normal(0, sd, len(values))

    def rod(start, end, radii):
        along = ((points - start) @ (end - start) / np.sum((end - start) ** 2)).clip(0, 1)
        offsets = points - start - along[..., None] * (end - start)
        return np.linalg.norm(offsets, axis=-1) - np.interp(along, (0, 1), radii)

    slope, version = np.radians(about(38, 12, sd=5))
    neck = np.array([np.cos(version), np.sin(version), np.tan(slope)]) * np.cos(slope)
    head, greater, lesser = neck * rng.normal(48, 3), about(-14, -5, 20), about(12, -14, -28)
    base, knee = np.zeros(3), about(0, 2, -55, sd=0.7)
    parts = [
        rod(base, knee, about(19, 14, sd=0.8)),
        rod(knee, about(0, 6, -170), about(13.5, 13, sd=0.8)),
        rod(base, head, about(16, 13, sd=0.8)),
        rod(head, head + neck, about(23, sd=1).repeat(2)),
        rod(about(-10, 0, -2), greater, about(16, 9, sd=0.8)),
        rod(about(4, -5, -28), lesser, about(8, 6, sd=0.5)),
    ]
    distance = -2.5 * np.logaddexp.reduce(np.array(parts) / -2.5)
    for wave in rng.normal(0, 0.09, (8, 3)):
        distance += 0.25 * np.sin(points @ wave + rng.uniform(0, 7))
    mesh = isosurface(Image((0.5 - distance).astype(np.float32), grid.to_world))
    mesh = Mesh(mesh.vertices, mesh.faces[mesh.vertices[mesh.faces, 2].min(axis=1) > -cut_mm])
    mesh = mesh.compacted()
    rough = mesh.vertices + mesh.normals() * rng.normal(0, noise_mm, (len(mesh.vertices), 1))
    turn = Rotation.random(None, rng).as_matrix()
    pose = affine_matrix(turn * rng.normal(1, 0.06), rng.uniform(-200, 200, 3))
    marks = np.array([head, greater, lesser])
    return mesh.with_vertices(apply_affine(pose, rough)), apply_affine(pose, marks)
