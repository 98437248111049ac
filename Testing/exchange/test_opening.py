import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from cohorts import SHARED, needs_shared
from ssmkit import InputError, Mesh, Monitor, write_model
from ssmkit.exchange.exporting import export
from ssmkit.exchange.opening import open_model
from ssmkit.geometry.arrays import apply_affine
from ssmkit.shape.procrustes import superimposing


def edit(project, change):
    data = json.loads(project.read_bytes())
    project.write_text(json.dumps({"data": [change(row) for row in data["data"]]}))


def test_a_study_or_its_model_file_opens(sided):
    for path in (sided.layout.folder, sided.layout.model):
        assert np.array_equal(open_model(path).modes, sided.model().modes)


def test_a_project_of_all_the_vertices_gives_the_model_back(sided, tmp_path):
    model, back = sided.model(), open_model(export(sided, "shapeworks", tmp_path, points=0).path)
    assert (back.subjects, back.scaled) == (model.subjects, True)
    assert np.allclose(back.variances, model.variances, rtol=1e-3)
    assert np.allclose(back.instance([2, 1]).vertices, model.instance([2, 1]).vertices, atol=1e-3)


@pytest.mark.parametrize("only", ["007", "léft"])
def test_a_surface_is_warped_through_few_particles_outward_and_unmirrored(sided, tmp_path, only):
    project = export(sided, "shapeworks", tmp_path, points=100).path
    kept = (only, "a", "a.b")
    edit(project, lambda row: row | {"excluded": str(row["name"] not in kept).lower()})
    for mesh in tmp_path.glob("meshes/*"):
        if mesh.stem != only:
            mesh.unlink()
    model = open_model(tmp_path)
    assert set(model.subjects) == set(kept) and model.mean.volume_mm3 > 0
    shape = model.instance(model.scores[model.subjects.index("a")]).vertices
    truth = sided.mesh("a").vertices
    laid = apply_affine(superimposing(shape, truth, True), shape)
    assert np.linalg.norm(laid - truth, axis=1).mean() < 0.2


def test_particles_alone_give_a_model_of_points(sided, tmp_path):
    class Listener(Monitor):
        def message(self, text):
            self.text = text

    export(sided, "shapeworks", tmp_path, points=0)
    shutil.rmtree(tmp_path / "meshes")
    (tmp_path / "particles/._a_world.particles").write_bytes(b"\0\5")
    listener = Listener()
    for path in (tmp_path, tmp_path / "particles", tmp_path / "particles/a_local.particles"):
        model = open_model(path, listener)
        assert model.mean.faces.shape == (0, 3) and len(model.subjects) == 5
        wanted = sided.model().instance([2]).vertices
        assert np.allclose(model.instance([2]).vertices, wanted, atol=1e-3)
    assert "points and no surface" in listener.text


def test_two_structures_a_subject_become_one_shape(sided, tmp_path):
    project = export(sided, "shapeworks", tmp_path, points=50).path
    one = open_model(project)
    edit(project, lambda row: row | {key.replace("_1", "_2"): row[key] for key in row})
    two = open_model(project)
    assert np.allclose(two.variances, 2 * one.variances)
    assert np.array_equal(np.unique(two.mean.faces), np.arange(2 * len(one.mean.vertices)))


@needs_shared
def test_the_ellipsoids_that_shapeworks_made_vary_in_length_alone():
    model = open_model(SHARED / "data/ellipsoids/particles")
    assert (len(model.subjects), len(model.mean.vertices)) == (15, 128)
    assert model.variances[0] > 0.95 * model.total_variance


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("", "damaged"),
        ("1 2 3\n4 5", "damaged"),
        ("1 2 nan\n", "damaged"),
        ("1 2 3\n", "has 1 particles and a.particles has 2"),
        pytest.param("1 2 3\n" * 500_001, "claims 500,001 vertices", id="huge"),
    ],
)
def test_a_bad_particle_file_is_named(tmp_path, text, sentence):
    (tmp_path / "a.particles").write_text("1 2 3 \r\n4 5 6")
    (tmp_path / "b.particles").write_text(text)
    with pytest.raises(InputError, match=rf"b\.particles .*{sentence}"):
        open_model(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "sentence"),
    [
        ("p.swproj", '{"data": [{"shape_1": "a.vtk"}]}', "no particles yet"),
        ("p.swproj", '{"data": [3]}', "damaged"),
        ("p.swproj", '{"data": []}', "fewer than two"),
        ("p.xlsx", "", "not a kind of model"),
    ],
)
def test_a_file_that_is_no_model_is_named(tmp_path, name, text, sentence):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name} .*{sentence}"):
        open_model(tmp_path / name)


def test_our_own_format_is_checked_before_it_is_trusted(sided, tmp_path):
    model, path = sided.model(), tmp_path / "model.npz"
    write_model(replace(model, mean=Mesh(model.mean.vertices, model.mean.faces + 1)), path)
    with pytest.raises(InputError, match="damaged"):
        open_model(path)
    with ZipFile(path, "w") as archive:
        for name, shape in (("mean.npy", (10**9, 3)), ("modes.npy", (1, 10**9, 3))):
            with archive.open(name, "w") as member:
                header = {"descr": "<f4", "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match="limit is 500,000"):
        open_model(path)


@pytest.mark.parametrize("format", ["npz", "statismo", "shapeworks"])
def test_a_spoiled_file_gives_a_sound_model_or_a_sentence(sided, tmp_path, format):
    if format == "statismo":
        pytest.importorskip("h5py")
    if format == "npz":
        path = tmp_path / "model.npz"
        shutil.copy(sided.layout.model, path)
    else:
        path = export(sided, format, tmp_path, points=20 * (format == "shapeworks")).path
    whole, rng, refused = np.fromfile(path, "u1"), np.random.default_rng(0), 0
    for trial in range(40):
        spoiled = whole.copy()[: rng.integers(len(whole)) if trial % 4 == 0 else None]
        spoiled[rng.integers(min(len(spoiled), 3000), size=2)] = rng.integers(256, size=2)
        spoiled.tofile(path)
        try:
            assert np.isfinite(open_model(path).instance([1]).vertices).all()
        except InputError:
            refused += 1
    assert refused >= 10
