from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ssmkit
from cohorts import blob, off_label
from ssmkit import Image
from ssmkit.geometry.arrays import affine_matrix, apply_affine
from ssmkit.registration.mean import mean_image
from ssmkit.segmentation.surface import template_surface
from ssmkit.study.phantom import Phantom

(FIXED, FIXED_LABEL), (MOVING, MOVING_LABEL) = blob(0), blob(1)
SURFACE = template_surface(FIXED_LABEL, 300)


@pytest.mark.parametrize("metric", ["correlation", "nmi"])
def test_a_surface_lands_on_the_other_subject_without_folding(metric):
    transform = ssmkit.register(FIXED, MOVING, metric)
    assert off_label(transform.warp(SURFACE), MOVING_LABEL) < 0.35
    assert transform.spline.jacobians(FIXED.grid.axes()).min() > 0


def test_nmi_copes_with_reversed_contrast():
    transform = ssmkit.register(FIXED, MOVING.with_voxels(-MOVING.voxels), "nmi")
    assert off_label(transform.warp(SURFACE), MOVING_LABEL) < 0.35


def test_the_order_of_the_voxels_in_a_file_changes_nothing():
    shuffle = np.array(
        [[0, -1, 0, MOVING.voxels.shape[0] - 1], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
    )
    stored = Image(MOVING.voxels[::-1].transpose(2, 0, 1), MOVING.to_world @ shuffle)
    plain, shuffled = (ssmkit.register(FIXED, m).apply(SURFACE.vertices) for m in (MOVING, stored))
    assert np.abs(plain - shuffled).max() < 0.01


def test_a_steeply_tilted_vertebra_in_a_thick_oblique_scan_is_not_taken_for_its_neighbour():
    upright = Phantom.random(np.random.default_rng(1), 1.5)
    centre = upright.grid.centre

    def about_centre(degrees):
        turn = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
        return affine_matrix(turn, centre - turn @ centre)

    tilt, stretch = about_centre([38, 0, 10]), np.diag([1, 1, 1.5, 1.0])
    stretch[2, 3] = -0.5 * centre[2]
    grid = replace(
        upright.grid, to_world=about_centre([15, 0, 0]) @ stretch @ upright.grid.to_world
    )
    tilted = replace(upright, pose=tilt @ upright.pose, grid=grid)
    points = template_surface(upright.label(), 500).vertices
    moved = ssmkit.register(upright.scan(), tilted.scan()).apply(points)
    assert np.linalg.norm(moved - apply_affine(tilt, points), axis=1).mean() < 1.0


def loaders(images):
    return {str(number): lambda image=image: image for number, image in enumerate(images)}


def test_the_mean_image_has_the_average_size_and_stops_moving():
    scans, labels = zip(*map(blob, range(6)), strict=True)
    mean = mean_image(loaders(scans))
    bean = (mean.image.voxels > 650).sum()
    alone = [(ssmkit.registration.intensity.normalised(s).voxels > 0.65).sum() for s in scans]
    assert bean == pytest.approx(np.mean(alone), rel=0.05)
    assert np.ptp([label.voxels.sum() for label in labels]) > 0.2 * bean
    assert mean.changes[-1] < 0.02 < mean.changes[0]
    assert mean.drifts_mm[-1] < min(0.35, mean.drifts_mm[0])


def test_neither_the_order_nor_a_first_scan_of_noise_shapes_the_mean():
    scans = [blob(number)[0] for number in range(5)]
    noise = scans[0].with_voxels(np.random.default_rng(0).random(scans[0].voxels.shape))
    plain, other = mean_image(loaders(scans)), mean_image(loaders([noise, *scans[::-1]]))
    assert other.unlike == ["0"]
    assert np.abs(plain.image.voxels - other.image.voxels).mean() < 2  # of 1000


def test_a_ct_mean_keeps_hounsfield_units():
    rng = np.random.default_rng(0)
    mean = mean_image(loaders([Phantom.random(rng, 2.0).scan() for _ in range(3)]))
    assert np.median(mean.image.voxels) == pytest.approx(-20, abs=10)
    assert 650 < mean.image.voxels.max() < 850
