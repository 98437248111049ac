import numpy as np
from hypothesis import given
from scipy import ndimage

from cohorts import random_pose, rngs
from ssmkit import Image
from ssmkit.geometry.arrays import along_axes, apply_affine
from ssmkit.geometry.sampler import BLOCK, Sampler


def random_image(rng):
    to_world = random_pose(rng) @ np.diag([*rng.uniform(0.5, 3, 3) * rng.choice([-1, 1], 3), 1])
    return Image(rng.random(rng.integers(4, 9, 3), np.float32), to_world)


@given(rngs)
def test_along_axes_is_the_plain_tensor_product(rng):
    volumes = rng.random((2, *rng.integers(1, 6, 3)))
    matrices = [rng.random((rng.integers(1, 6), n)) for n in volumes.shape[1:]]
    expected = np.einsum("ai,bj,ck,vijk->vabc", *matrices, volumes)
    assert np.allclose(along_axes(matrices, volumes), expected)


@given(rngs)
def test_sampler_agrees_with_scipy_inside_and_beyond_the_border(rng):
    voxels, index = random_image(rng).voxels, rng.uniform(-3, 12, (3, BLOCK + 7))
    expected = ndimage.map_coordinates(voxels, index, order=1, mode="nearest")
    assert np.allclose(Sampler(voxels).values(index), expected, atol=1e-5)
    assert np.allclose(Sampler(voxels).values_and_gradients(index)[0], expected, atol=1e-5)


@given(rngs)
def test_sampler_gradient_is_the_slope_within_a_cell(rng):
    sampler = Sampler(random_image(rng).voxels)
    index = rng.integers(-2, 10, (3, 50)) + rng.uniform(0.2, 0.8, (3, 50))
    for axis, step in enumerate(0.1 * np.eye(3)[:, :, None]):
        slope = (sampler.values(index + step) - sampler.values(index - step)) / 0.2
        assert np.allclose(sampler.values_and_gradients(index)[1][axis], slope, atol=1e-4)


@given(rngs)
def test_reorienting_and_cropping_leave_each_voxel_where_it_is(rng):
    image = random_image(rng)
    box = apply_affine(image.to_world, np.array([[1.2, 1.2, 1.2], [2.5, 2.5, 2.5]]))
    for changed in (image.reoriented(), image.cropped(box, 0)):
        assert np.allclose(image.at(changed.grid.points()), changed.voxels, atol=1e-3)
    assert (np.diag(image.reoriented().to_world) > 0).all()
    assert image.cropped(box, 0).voxels.shape == (3, 3, 3)


@given(rngs)
def test_binning_leaves_a_ramp_where_it_is(rng):
    grid = Image(np.empty(rng.integers(20, 40, 3)), random_image(rng).to_world).grid
    small = Image(grid.points()[0], grid.to_world).binned(3000)
    assert 700 < small.voxels.size <= 3000
    assert np.allclose(small.voxels, small.grid.points()[0], atol=1e-3)


@given(rngs)
def test_thinning_keeps_the_centre_and_a_constant(rng):
    image = random_image(rng)
    small = image.with_voxels(np.full(image.voxels.shape, 7.0)).smoothed(1.0, 3.0)
    assert np.allclose(small.grid.centre, image.grid.centre)
    assert np.allclose(small.voxels, 7)
