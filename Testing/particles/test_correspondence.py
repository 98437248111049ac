import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from particles.bones import femurs
from scipy.spatial import KDTree

from cohorts import random_pose, rngs, sphere
from ssmkit import Image, InputError, Mesh
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.grid import Grid
from ssmkit.particles import correspond
from ssmkit.segmentation.surface import template_surface
from ssmkit.shape.procrustes import superimposing

BALL = sphere(1, 600)


def ellipsoids(lengths):
    return [BALL.with_vertices(BALL.vertices * (length, 10, 8)) for length in lengths]


def gap(mesh, points):
    """How far the surface gets from a particle, in spacings. A honeycomb has 0.62."""
    distances = KDTree(points).query(mesh.vertices)[0]
    return np.percentile(distances, 99) / np.sqrt(mesh.area_mm2 / len(points))


@pytest.fixture(scope="module")
def bones():
    meshes, marks = femurs(6, spacing_mm=2.5, cut_mm=(70, 130))
    return meshes, marks, correspond(meshes, 300)


def test_particles_lie_on_open_bones_and_cover_them(bones):
    meshes, _, found = bones
    for mesh, points in zip(meshes, found.local, strict=True):
        assert np.abs(closest_points(mesh, points)[0] - points).max() < 1e-6
        assert gap(mesh, points) < 0.75


def test_the_same_particles_lie_by_each_bones_landmarks(bones):
    _, marks, found = bones
    distances = np.linalg.norm(found.local[:, None] - marks[:, :, None], axis=-1)
    nearest = distances.argsort(axis=2)[..., :8]
    # Turned over, a bone would have the particles of its lesser trochanter 30 mm away.
    lesser = found.local[:, nearest[0, 2]].mean(axis=1)
    assert np.linalg.norm(lesser - marks[:, 2], axis=1).max() < 18


def test_world_particles_are_the_local_ones_aligned(bones):
    *_, found = bones
    for local, world in zip(found.local, found.world, strict=True):
        assert np.allclose(apply_affine(superimposing(local, world, True), local), world)
        assert np.allclose(
            superimposing(world, found.world.mean(axis=0), True), np.eye(4), atol=0.03
        )


@settings(max_examples=3)
@given(rngs, st.integers(40, 150))
def test_copies_in_any_pose_get_the_same_particles(bones, rng, count):
    mesh, poses = bones[0][0], [random_pose(rng) for _ in range(3)]
    found = correspond([mesh.with_vertices(apply_affine(p, mesh.vertices)) for p in poses], count)
    back = [apply_affine(np.linalg.inv(p), x) for p, x in zip(poses, found.local, strict=True)]
    assert found.local.shape == (3, count, 3)
    assert np.linalg.norm(back - back[0], axis=2).mean() < 0.02 * np.sqrt(mesh.area_mm2 / count)


def test_one_planted_mode_is_one_mode_of_the_particles_every_time():
    meshes = ellipsoids([6, 8, 11, 14, 17])
    found = correspond(meshes, 100, aligned=True)
    rows = found.local.reshape(len(meshes), -1)
    variances = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False) ** 2
    assert variances[0] / variances.sum() > 0.99
    assert np.array_equal(found.world, found.local)
    assert np.array_equal(found.local, correspond(meshes, 100, aligned=True).local)


def test_without_scaling_the_world_keeps_sizes():
    mesh = ellipsoids([14])[0]
    found = correspond([mesh, mesh.with_vertices(1.2 * mesh.vertices)], 37, scaling=False)
    sizes = np.linalg.norm(found.world, axis=(1, 2))
    assert sizes[1] / sizes[0] == pytest.approx(1.2, abs=0.04)


def test_no_particle_changes_sides_on_a_thin_plate_with_a_hole():
    grid = Grid.covering(np.zeros(3), np.array([50, 50, 12]), 0.8)
    x, y, z = grid.points()
    meshes = []
    for width, bend in [(17, -2), (19, 0), (21, 2)]:
        ring = np.minimum(width - np.hypot(x, y), np.hypot(x - 4, y) - 5)
        depth = np.minimum(ring, 0.9 - np.abs(z - bend * (x / 20) ** 2))
        meshes.append(template_surface(Image((0.5 + depth).clip(0, 1), grid.to_world), 3000))
    found = correspond(meshes, 120, aligned=True)
    facing = []
    for mesh, points in zip(meshes, found.local, strict=True):
        vectors = mesh.area_vectors()[closest_points(mesh, points)[1]]
        facing.append(vectors[:, 2] / np.linalg.norm(vectors, axis=1))
    up, down = np.max(facing, axis=0) > 0.8, np.min(facing, axis=0) < -0.8
    x, y, _ = found.local[1].T
    to_edge = np.minimum(19 - np.hypot(x, y), np.hypot(x - 4, y) - 5)
    # On the rounded edge itself, up and down are within a millimetre of each other.
    assert not (up & down)[to_edge > 1].any()
    assert min(up.sum(), down.sum()) > 30


def test_particles_step_over_missing_triangles():
    whole = ellipsoids([12, 13, 14])
    holed = [Mesh(m.vertices, np.delete(m.faces, np.s_[k::40], 0)) for k, m in enumerate(whole)]
    found = correspond(holed, 64, aligned=True)
    assert max(gap(mesh, points) for mesh, points in zip(whole, found.local, strict=True)) < 0.72
    assert np.linalg.norm(np.diff(found.local, axis=0), axis=2).max() < 2


@pytest.mark.parametrize(
    ("meshes", "count", "cause"),
    [
        ([BALL], 64, "at least 2 usable shapes, not 1"),
        ([BALL, BALL], 3, "4 to 100,000, not 3"),
        ([BALL, BALL.with_vertices(0 * BALL.vertices)], 64, "Mesh 1 has no area"),
    ],
)
def test_unusable_input_is_named(meshes, count, cause):
    with pytest.raises(InputError, match=cause):
        correspond(meshes, count)
