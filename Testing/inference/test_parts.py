import json

import numpy as np
import pytest
from hypothesis import given

from cohorts import cube, radii, random_pose, rngs, sphere
from ssmkit import InputError, Mesh
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.solids import filled, signed_distances_mm
from ssmkit.inference.calibration import REACH_SD, Calibration
from ssmkit.inference.densities import log_sum
from ssmkit.inference.examples import Outline
from ssmkit.inference.folds import fold_numbers
from ssmkit.inference.frame import Frame
from ssmkit.inference.heights import heights_mm
from ssmkit.inference.network import Network
from ssmkit.inference.normalisation import ByLandmarks, jacobians, unapplied
from ssmkit.inference.signs import Signs, Trial
from ssmkit.io.landmarks import read_landmarks

CORNERS = np.array([[-8, -8, -8], [8, -8, 8], [-8, 8, 8], [8, 8, -8], [0, 0, 0], [8, 8, 8.0]])


@pytest.fixture(scope="module")
def frame():
    return Frame(sphere(10, 600), np.arange(0, 600, 3))


def test_the_networks_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    network = Network((rng.normal(size=(5, 6)), rng.normal(size=(7, 3))))
    inputs, truths = rng.normal(size=(9, 4)), rng.dirichlet([1, 1, 1], 9)
    step = [1e-6 * rng.normal(size=layer.shape) for layer in network.layers]

    def loss(sign):
        scores = Network(tuple(a + sign * b for a, b in zip(network.layers, step, strict=True)))(
            inputs
        )
        return np.mean(log_sum(scores) - np.sum(truths * scores, axis=1))

    change = sum(map(np.vdot, network.gradients(inputs, truths), step))
    assert change == pytest.approx((loss(1) - loss(-1)) / 2, rel=1e-4)


def test_the_surface_passes_through_the_points_and_follows_a_swelling(frame):
    surface = frame.surface(frame.bases * 1.1)
    assert surface.vertices[frame.anchors] == pytest.approx(frame.bases * 1.1)
    assert radii(surface) == pytest.approx(11, abs=0.1)


def test_a_sphere_has_its_volume_distances_and_heights(frame):
    mesh, inner = frame.template, frame.bases * 0.8
    assert filled(mesh, cube()).voxels.sum() == pytest.approx(mesh.volume_mm3, rel=0.02)
    assert signed_distances_mm(inner, mesh) == pytest.approx(-2, abs=0.1)
    assert heights_mm(mesh, inner, frame.normals, 2.0) == pytest.approx(2, abs=0.15)


@given(rngs)
def test_the_spline_meets_the_landmarks_and_can_be_undone(rng):
    placed = apply_affine(random_pose(rng), CORNERS * 1.2 + rng.uniform(-1, 1, CORNERS.shape))
    transform = ByLandmarks(CORNERS, cube()).transform(None, placed)
    assert transform.apply(CORNERS) == pytest.approx(placed, abs=0.02)
    points = rng.uniform(-10, 10, (50, 3))
    assert unapplied(transform, transform.apply(points)) == pytest.approx(points, abs=0.02)


def test_the_jacobian_of_a_pose_is_its_rotation():
    pose = random_pose(np.random.default_rng(0))
    transform = ByLandmarks(CORNERS, cube()).transform(None, apply_affine(pose, CORNERS))
    assert jacobians(transform, CORNERS)[0] == pytest.approx(pose[:3, :3], abs=1e-4)


def test_mirrored_or_missing_landmarks_are_refused():
    with pytest.raises(InputError, match="mirror image"):
        ByLandmarks(CORNERS, cube()).transform(None, CORNERS * (-1, 1, 1))
    with pytest.raises(InputError, match="needs 6 landmarks"):
        ByLandmarks(CORNERS, cube()).transform(None, CORNERS[:5])


def test_landmark_files_are_read_as_lps(tmp_path):
    markup = {"coordinateSystem": "RAS", "controlPoints": [{"position": [1, 2, 3]}]}
    files = {
        "a.mrk.json": json.dumps({"markups": [markup]}),
        "b.fcsv": '# CoordinateSystem = LPS\n1,-1,-2,3,0,0,0,1,1,1,0,"a, b",,\n',
        "c.fcsv": "# CoordinateSystem = 0\nid,1,2,3\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        assert read_landmarks(tmp_path / name).tolist() == [[-1, -2, 3]]
    markup["controlPoints"][0]["positionStatus"] = "undefined"
    for text, cause in ((json.dumps({"markups": [markup]}), "not been placed"), ("{", "damaged")):
        (tmp_path / "a.mrk.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            read_landmarks(tmp_path / "a.mrk.json")


def test_an_open_surface_is_refused(frame):
    with pytest.raises(InputError, match="not closed"):
        Outline.of_mesh(Mesh(frame.template.vertices, frame.template.faces[1:]))


def test_a_persons_scans_share_a_fold():
    assert fold_numbers(list("abacdefgbhij")).tolist() == [0, 0, 0, 1, 1, 2, 2, 3, 0, 3, 4, 4]


def test_calibration_finds_the_sign_that_matters_and_covers_new_errors(frame):
    rng, count = np.random.default_rng(0), len(frame.anchors)

    def trial(number):
        local = rng.normal(0, 0.5, (6, count))
        errors = 0.3 * np.exp(local[1]) * rng.normal(size=count)
        signs = Signs(*local, np.ones(count, bool), 0.0, 0.0)
        return Trial(str(number), signs, errors, errors.mean() * 1000, 1000)

    calibration = Calibration.fitted([trial(number) for number in range(60)], frame)
    assert calibration.weights[:6] == pytest.approx([0, 1, 0, 0, 0, 0], abs=0.1)
    fresh = [trial(0) for _ in range(20)]
    within = [np.abs(t.errors_mm) < REACH_SD * calibration.sd_normal_mm(t.signs) for t in fresh]
    assert np.mean(within) == pytest.approx(0.9, abs=0.02)
    assert np.abs(calibration.correlation.matrix - np.eye(count)).max() < 0.1
