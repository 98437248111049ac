import pytest

from cohorts import blob, write_blobs
from ssmkit.fitting.model import ParticleModel


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    """scans/ and labels/ of eight blobs."""
    return write_blobs(tmp_path_factory.mktemp("pairs"), range(8))


@pytest.fixture(scope="session")
def particle_model(pairs):
    return ParticleModel.train(pairs / "scans", pairs / "labels", jobs=2)


@pytest.fixture(scope="session")
def fit(particle_model):
    """Of blob 20."""
    return particle_model.fit(blob(20)[0])
