import numpy as np
import pytest

from cohorts import sphere
from ssmkit import InputError
from ssmkit.exchange.exporting import export
from ssmkit.exchange.opening import open_model
from ssmkit.io.legacy_vtk import write_legacy_mesh

h5py = pytest.importorskip("h5py")
MESH = sphere(10, 100)
SIZE = MESH.vertices.size
BASIS = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, 3)))[0]
VARIANCES = np.array([9.0, 4.0, 1.0])


def foreign(folder, changes=()):
    """A model with no scores, as another program would write it. None leaves an entry out."""
    contents = {
        "version/majorVersion": 0,
        "version/minorVersion": 9,
        "model/mean": (MESH.vertices + np.array([5, -7, 3])).ravel(),
        "model/pcaBasis": BASIS,
        "model/pcaVariance": VARIANCES,
        "representer/points": MESH.vertices.T,
        "representer/cells": MESH.faces.T.astype("u4"),
        "modelinfo/scores": np.zeros((1, 1)),
    } | dict(changes)
    with h5py.File(folder / "foreign.h5", "w") as file:
        file.update({name: value for name, value in contents.items() if value is not None})
    return folder / "foreign.h5"


def test_the_file_has_the_types_and_layout_that_statismo_and_scalismo_read(sided, tmp_path):
    model = sided.model()
    with h5py.File(export(sided, "statismo", tmp_path / "bean.h5").path) as file:
        for name, dtype, shape in [
            ("version/minorVersion", "i4", ()),
            ("model/noiseVariance", "f4", ()),
            ("model/pcaBasis", "f4", (model.mean.vertices.size, 4)),
            ("model/pcaVariance", "f4", (4,)),
            ("representer/cells", "i4", model.mean.faces.T.shape),
            ("representer/points", "f4", model.mean.vertices.T.shape),
            ("modelinfo/scores", "f4", (4, 5)),
        ]:
            assert (file[name].dtype, file[name].shape) == (dtype, shape)
        assert file["representer"].attrs["datasetType"] == np.bytes_("POLYGON_MESH")
        assert len(file["modelinfo/modelBuilder-0"]) == 4
        weights = np.sqrt(file["model/pcaVariance"][()]) * (2, 0, -1, 0)
        shape = file["model/mean"][()] + file["model/pcaBasis"][()] @ weights
    assert np.allclose(shape.reshape(-1, 3), model.instance([2, 0, -1]).vertices, atol=1e-4)


def test_our_model_comes_back(sided, tmp_path):
    export(sided, "statismo", tmp_path)
    model, back = sided.model(), open_model(tmp_path)
    assert (back.subjects, back.scaled) == (model.subjects, True)
    assert np.array_equal(back.mean.faces, model.mean.faces)
    assert np.allclose(back.mean.vertices, model.mean.vertices, atol=1e-5)
    for name in ("modes", "variances", "scores"):
        assert np.allclose(getattr(back, name), getattr(model, name), atol=1e-5)


@pytest.mark.parametrize("version", ["0.9", "0.8", "0.8 with a .vtk inside"])
def test_both_versions_open_with_no_scores(tmp_path, version):
    changes = {}
    if version != "0.9":
        changes = {"version/majorVersion": None, "version/minorVersion": None}
        changes["model/pcaBasis"] = BASIS * np.sqrt(VARIANCES)
    if "vtk" in version:
        write_legacy_mesh(MESH, tmp_path / "reference.vtk")
        changes |= {"representer/points": None, "representer/cells": None}
        changes["representer/reference"] = np.fromfile(tmp_path / "reference.vtk", "i1")
    model = open_model(foreign(tmp_path, changes))
    wanted = MESH.vertices + np.array([5, -7, 3]) + (BASIS @ (3, -4, 0)).reshape(-1, 3)
    assert np.allclose(model.instance([1, -2]).vertices, wanted, atol=1e-5)
    assert np.array_equal(model.mean.faces, MESH.faces)
    assert (model.subjects, model.truncate(2).scores.shape) == ((), (0, 2))


def test_a_skew_basis_keeps_its_covariance_and_inward_faces_are_turned(tmp_path):
    skew = BASIS @ [[1, 2, 1], [0, 3, 0], [0, 0, 0]]
    scores = np.array([[1, -1], [0.5, 2], [0, 1]])
    changes = {"model/pcaBasis": skew, "representer/cells": MESH.faces.T[::-1]}
    model = open_model(foreign(tmp_path, changes | {"modelinfo/scores": scores}))
    modes = model.modes.reshape(2, -1)
    assert np.allclose(modes @ modes.T, np.eye(2), atol=1e-5)
    assert np.allclose(modes.T * model.variances @ modes, skew * VARIANCES @ skew.T, atol=1e-5)
    moved = model.instance(model.scores[1], np.inf).vertices - model.mean.vertices
    assert np.allclose(moved.ravel(), skew * np.sqrt(VARIANCES) @ scores[:, 1], atol=1e-5)
    assert model.mean.volume_mm3 > 0


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({"version/minorVersion": 7}, r"format 0\.7"),
        ({"model/mean": None}, "damaged"),
        ({"model/mean": np.zeros(SIZE - 3)}, "damaged"),
        ({"model/pcaVariance": -VARIANCES}, "damaged"),
        ({"model/pcaBasis": BASIS * np.nan}, "damaged"),
        ({"representer/cells": MESH.faces.T + 1}, "damaged"),
        ({"representer/points": MESH.vertices.T[:2]}, "not a model of 3D"),
    ],
)
def test_faults_are_named(tmp_path, changes, sentence):
    with pytest.raises(InputError, match=rf"foreign\.h5 .*{sentence}"):
        open_model(foreign(tmp_path, changes))


@pytest.mark.parametrize(
    ("name", "shape", "sentence"),
    [
        ("model/pcaBasis", (1_500_003, 2), "500,001 vertices, and the limit is 500,000"),
        ("model/pcaBasis", (1_500_000, 4000), "coordinates"),
        ("representer/cells", (3, 10**12), "damaged"),
    ],
)
def test_a_small_file_that_claims_to_be_huge_is_refused(tmp_path, name, shape, sentence):
    path = foreign(tmp_path, {name: None})
    with h5py.File(path, "a") as file:
        file.create_dataset(name, shape, "f4", chunks=True)
    with pytest.raises(InputError, match=sentence):
        open_model(path)
