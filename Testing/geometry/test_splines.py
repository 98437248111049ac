import numpy as np
import SimpleITK as sitk
from hypothesis import given

from cohorts import cube, random_pose, rngs, sphere
from ssmkit import Transform, read_transform, write_transform
from ssmkit.geometry.spline import Spline, control_lattice
from ssmkit.registration.drift import Recentring, mean_transform
from ssmkit.registration.folding import unfolded

DOMAIN = cube(20, 2.0)
POINTS = DOMAIN.points().reshape(3, -1).T


def random_spline(rng, size_mm=1.0):
    lattice = control_lattice(DOMAIN, 5.0)
    return Spline(lattice, rng.normal(0, size_mm, (3, *lattice.shape)).astype(np.float32))


@given(rngs)
def test_a_transform_is_the_same_on_a_grid_as_at_its_points(rng):
    transform = Transform(random_pose(rng), random_spline(rng))
    assert np.allclose(transform.on(DOMAIN).reshape(3, -1).T, transform.apply(POINTS), atol=1e-3)


@given(rngs)
def test_refining_or_extending_a_lattice_keeps_the_field(rng):
    spline = random_spline(rng)
    for changed in (spline.moved_to(control_lattice(DOMAIN, 2.5)), spline.extended(cube(60))):
        assert np.allclose(changed.at(POINTS), spline.at(POINTS), atol=2e-3)


@given(rngs)
def test_jacobians_agree_with_finite_differences(rng):
    spline, point = random_spline(rng), rng.uniform(-8, 8, 3)
    slopes = (spline.at(point + 0.05 * np.eye(3)) - spline.at(point - 0.05 * np.eye(3))) / 0.1
    determinant = spline.jacobians(list(point[:, None])).item()
    assert np.isclose(determinant, np.linalg.det(np.eye(3) + slopes), atol=2e-3)


@given(rngs)
def test_unfolding_leaves_no_fold_between_its_own_samples(rng):
    spline, axes = random_spline(rng, 6.0), cube(20, 0.4).axes()
    assert spline.jacobians(axes).min() < 0 < unfolded(spline).jacobians(axes).min()


@given(rngs)
def test_recentred_transforms_average_to_nothing(rng):
    transforms = [Transform(np.diag([s, s, s, 1]), random_spline(rng)) for s in (0.9, 1.1, 1.3)]
    recentre = Recentring.undoing(mean_transform(transforms, [np.zeros(3)] * 3))
    mean = np.mean([recentre(transform).apply(POINTS) for transform in transforms], axis=0)
    assert np.abs(mean - POINTS).mean() < 0.02


def test_simpleitk_moves_points_as_we_do_and_the_file_reads_back_exactly(tmp_path):
    rng = np.random.default_rng(0)
    transform = Transform(random_pose(rng), random_spline(rng).extended(DOMAIN))
    write_transform(transform, tmp_path / "t.h5")
    theirs = sitk.ReadTransform(tmp_path / "t.h5")
    moved = [theirs.TransformPoint(point) for point in POINTS.tolist()]
    assert np.allclose(moved, transform.apply(POINTS), atol=1e-4)
    assert np.array_equal(read_transform(tmp_path / "t.h5").apply(POINTS), transform.apply(POINTS))


def test_a_mirrored_mesh_still_faces_outward():
    mirrored = Transform.from_affine(np.diag([-1.0, 1, 1, 1]), DOMAIN).warp(sphere(5))
    assert np.isclose(mirrored.volume_mm3, sphere(5).volume_mm3)
