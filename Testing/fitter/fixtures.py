import shutil

import numpy as np
import pytest
from fitter.checking import Checker, qt

from cohorts import blob
from ssmkit.fitting.model import ParticleModel
from ssmkit.geometry.arrays import apply_affine
from ssmkit.scene.volumes import add_volume


@pytest.fixture
def user(tmp_path):
    """The module as it is when first opened."""
    checker = Checker(tmp_path / "fits")
    yield checker
    try:
        checker.gui.settle()
    finally:
        checker.gui.reset()
        for box in checker.widget.parent.findChildren(qt.QComboBox):
            box.setCurrentIndex(0)
        checker.stage.look = next(iter(type(checker.stage.look)))
        checker.panel.model.training.header.setChecked(False)
        checker.panel.model.training.byLandmarks.setChecked(False)
        for form in (checker.panel, *checker.panel.panels, checker.check.body):
            form.say("")


@pytest.fixture(scope="session")
def marks_of():
    """Five places that move with a blob, for its number."""

    def places(number):
        label = blob(number)[1]
        inside = apply_affine(label.to_world, np.argwhere(label.voxels))
        arms = np.array([[2, 0, 0], [-2, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 2]])
        return inside.mean(axis=0) + arms * inside.std(axis=0)

    return places


@pytest.fixture(scope="session")
def small_model(blobs, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "blobs.npz"
    ParticleModel.train(blobs / "scans", blobs / "labels", points=64, jobs=1).save(path)
    return path


@pytest.fixture(scope="session")
def fitted_once(small_model, tmp_path_factory):
    """A results' folder with one fit, scan_001. Only read it."""
    checker = Checker(tmp_path_factory.mktemp("fitted"))
    checker.logic.openModel(small_model)
    checker.logic.fitVolume(add_volume(blob(7)[0], "Blob"))
    checker.logic.wait()
    checker.gui.reset()
    return checker.logic.results.folder


@pytest.fixture
def checker(fitted_once, small_model, user):
    """The module with the model and that fit open."""
    shutil.copytree(fitted_once, user.logic.results.folder)
    user.logic.openModel(small_model)
    user.logic.openFit("scan_001")
    user.gui.settle()
    return user
