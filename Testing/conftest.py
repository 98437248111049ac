import os
import shutil

from ssmkit.pipes import ONE_THREAD

os.environ.update(ONE_THREAD)

import pytest
from hypothesis import settings

import ssmkit
from cohorts import run, write_blobs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def blobs(tmp_path_factory):
    """A folder with scans/ and labels/ of five small bean-like blobs, s0 to s4."""
    return write_blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="session")
def finished(blobs, tmp_path_factory):
    """A built study of the blobs. Only read it."""
    study = ssmkit.Study.create(tmp_path_factory.mktemp("finished"), blobs / "scans")
    study.build(labels={"s0": blobs / "labels/s0.nrrd"}, jobs=2)
    return study


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `ssmkit demo` makes. Only read it."""
    folder = tmp_path_factory.mktemp("demo")
    assert run("demo", folder).returncode == 0
    return ssmkit.Study.open(folder)


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the built study, to change."""
    return ssmkit.Study.open(shutil.copytree(finished.layout.folder, tmp_path / "study"))
