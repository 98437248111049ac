"""A model of eight blobs, on blobs that it has not seen."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cohorts import SHARED, blob, needs_shared
from ssmkit import Image, InputError, Subject, read_image, write_image
from ssmkit.fitting.model import ParticleModel
from ssmkit.geometry.arrays import affine_matrix, apply_affine
from ssmkit.geometry.solids import signed_distances_mm
from ssmkit.inference.densities import along
from ssmkit.inference.examples import Outline


def errors_mm(fit, label):
    return np.abs(signed_distances_mm(fit.points, Outline.of_label(label).exact))


def test_unseen_blobs_are_found_and_their_errors_are_as_promised(particle_model):
    errors, within, volumes = [], [], []
    for scan, label in map(blob, range(20, 30)):
        fit = particle_model.fit(scan)
        errors.append(errors_mm(fit, label))
        within.append(errors[-1] <= 1.645 * fit.sd_normal_mm)
        low, high = fit.volume_interval_mm3
        volumes.append(low <= label.voxels.sum() <= high)
        assert not fit.warning
        assert np.sum(fit.label().voxels != label.voxels) < 0.08 * label.voxels.sum()
    assert np.mean(errors) < 0.2
    assert 0.85 <= np.mean(within) <= 0.95
    assert sum(volumes) >= 7


def test_clouds_covariances_and_sd_tell_one_story(fit):
    assert np.sqrt(along(fit.covariances, fit.normals)) == pytest.approx(fit.sd_normal_mm)
    deviations = fit.clouds(4000) - fit.points[:, None]
    assert np.abs(deviations.mean(axis=1)).max() < 0.03
    assert deviations.mT @ deviations / 4000 == pytest.approx(fit.covariances, rel=0.1, abs=0.01)
    assert fit.vertex_sd_mm[fit.shape.frame.anchors] == pytest.approx(fit.sd_normal_mm)
    assert (np.diff(fit.sd_normal_mm[fit.least_certain]) <= 0).all()


def test_propagation_tightens_the_beliefs_and_settles(fit):
    first, *_, before, last = fit.variances_mm2
    assert last < 0.9 * first
    assert last == pytest.approx(before, rel=1e-3)
    assert last == pytest.approx(np.trace(fit.covariances.mean(axis=0)))


def test_the_papers_scheme_finds_the_same_surface(particle_model, fit):
    other = particle_model.fit(blob(20)[0], scheme="mixtures")
    assert np.abs(signed_distances_mm(other.points, fit.surface)).mean() < 0.08


def test_an_oblique_scan_is_fitted_in_its_own_space(particle_model):
    pose = affine_matrix(Rotation.from_rotvec([0.2, -0.2, 0.3]).as_matrix(), np.array([9, 5, 70]))
    scan, label = (
        Image(image.voxels.transpose(2, 0, 1), (pose @ image.to_world)[:, [2, 0, 1, 3]])
        for image in blob(20)
    )
    fit = particle_model.fit(scan)
    assert errors_mm(fit, label).mean() < 0.25
    assert np.sum(fit.label().voxels != label.voxels) < 0.1 * label.voxels.sum()


def test_a_mirrored_scan_gives_the_mirrored_fit(particle_model, fit, tmp_path):
    scan, mirror = blob(20)[0], np.diag([-1.0, 1, 1, 1])
    write_image(Image(scan.voxels, mirror @ scan.to_world), tmp_path / "left.nrrd")
    left = particle_model.fit(Subject("left", tmp_path / "left.nrrd", mirrored=True))
    assert left.points == pytest.approx(apply_affine(mirror, fit.points), abs=0.05)
    assert left.normals == pytest.approx(apply_affine(mirror, fit.normals), abs=0.05)
    assert left.surface.volume_mm3 == pytest.approx(fit.surface.volume_mm3, rel=0.01)


def test_erasing_a_stretch_of_boundary_widens_the_clouds_there_alone(particle_model, fit):
    scan, centre = blob(20)[0], fit.points[fit.points[:, 0].argmax()]
    ball = np.linalg.norm(scan.grid.points().T - centre, axis=-1).T < 4
    erased = particle_model.fit(
        scan.with_voxels(np.where(ball, scan.voxels[ball].mean(), scan.voxels))
    )
    ratios, distances = (
        erased.sd_normal_mm / fit.sd_normal_mm,
        np.linalg.norm(fit.points - centre, axis=1),
    )
    assert ratios[distances < 3].mean() > 1.5
    assert np.median(ratios[distances > 9]) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("change", [np.negative, np.random.default_rng(0).permuted])
def test_a_strange_scan_is_flagged_and_not_confident(particle_model, fit, change):
    scan = blob(20)[0]
    strange = particle_model.fit(scan.with_voxels(change(scan.voxels)))
    assert strange.warning
    assert strange.sd_normal_mm.min() > 3 * np.median(fit.sd_normal_mm)


@needs_shared
def test_a_flipped_scan_is_flagged_with_its_axis_though_it_looks_passable():
    data = SHARED / "data/hippocampus"
    *scans, last = sorted((data / "images").iterdir())[:7]
    model, scan = ParticleModel.train(scans, data / "labels"), read_image(last).reoriented()
    assert not model.fit(scan).warning
    for axis, words in enumerate(("left to right. Mirror", "front to back", "top to bottom")):
        assert words in model.fit(scan.with_voxels(np.flip(scan.voxels, axis))).warning


@pytest.mark.parametrize("distance_mm", [0.6, 6.0])
def test_a_held_point_stays_and_its_neighbours_follow_and_tighten(fit, distance_mm):
    point = fit.next_point
    position = fit.points[point] + distance_mm * fit.normals[point] + [0.1, 0.2, 0]
    held = fit.held(point, position)
    neighbours = np.setdiff1d(fit.edges[(fit.edges == point).any(axis=1)], point)
    moves = np.sum((held.points - fit.points) * fit.normals, axis=1)
    assert held.points[point] == pytest.approx(position, abs=1e-4)
    assert held.sd_normal_mm[point] <= 0.05
    assert moves[neighbours].mean() > 0.05 * distance_mm + np.abs(moves).mean()
    assert (held.sd_normal_mm[neighbours] < fit.sd_normal_mm[neighbours]).all()
    assert held.next_point != point


def test_corrections_are_undone_in_turn(fit):
    once = fit.held(3, fit.points[3] + 1)
    twice = once.held(3, fit.points[3] - 1)
    assert twice.points[3] == pytest.approx(fit.points[3] - 1, abs=1e-4)
    assert np.array_equal(twice.undone().points, once.points)
    assert np.array_equal(twice.released(3).covariances, fit.covariances)
    for point, position in ((-1, [0, 0, 0]), (10**6, [0, 0, 0]), (0, [0, np.nan, 0]), (0, [1, 2])):
        with pytest.raises(InputError):
            fit.held(point, position)


def test_a_points_explanation_peaks_at_the_point(fit):
    explanation = fit.explained(5)
    for image, reach_mm in ((explanation.posterior, 0.1), (explanation.joint, 1.0)):
        peak = np.array(np.unravel_index(image.voxels.argmax(), image.voxels.shape))
        assert np.linalg.norm(apply_affine(image.to_world, peak) - fit.points[5]) < reach_mm
    assert explanation.joint.voxels.sum() < explanation.prior.voxels.sum()


def test_landmarks_normalise_scans_in_any_pose(pairs):
    def marks(label):
        return label.bounds(0.5)[[0, 3, 5, 6, 7]]

    placed = {f"s{number}": marks(blob(number)[1]) for number in range(8)}
    placed["s7"] = placed["s7"][:4]
    with pytest.warns(UserWarning, match="s7. It has 4 landmarks, and the other scans have 5"):
        model = ParticleModel.train(pairs / "scans", pairs / "labels", landmarks=placed, jobs=2)
    turn = affine_matrix(Rotation.from_rotvec([0, 2.5, 0]).as_matrix(), np.zeros(3))
    scan, label = (Image(image.voxels, turn @ image.to_world) for image in blob(20))
    assert errors_mm(model.fit(scan, landmarks=marks(label)), label).mean() < 0.25
    with pytest.raises(InputError, match="needs 5 landmarks"):
        model.fit(scan)
    with pytest.raises(InputError, match="not all in one plane"):
        model.fit(scan, landmarks=marks(label) * (1, 1, 0))
