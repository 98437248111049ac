"""Each export, read as its tool reads it, gives the lopsided shapes back unmirrored."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree
from vtkmodules.vtkIOInfovis import vtkDelimitedTextReader
from vtkmodules.vtkIOLegacy import vtkPolyDataReader

from cohorts import sphere
from ssmkit import InputError, read_image, read_mesh
from ssmkit.exchange.exporting import export
from ssmkit.exchange.spread import spread
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.polydata import from_polydata
from ssmkit.io.images import read_grid


def raw_mesh(path):
    """With none of our own reader's repairs."""
    reader = vtkPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    return from_polydata(reader.GetOutput())


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def in_model(study, name):
    model = study.model()
    return model.instance(model.scores[model.subjects.index(name)], np.inf).vertices


def test_shapeworks_matrices_take_local_particles_to_the_models_shapes(sided, tmp_path):
    project = export(sided, "shapeworks", tmp_path, points=64).path
    chosen = spread(read_mesh(sided.layout.surface).vertices, 64)
    rows = json.loads(project.read_bytes())["data"]
    assert {row["name"]: row["group_Group"] for row in rows} == {
        subject.id: subject.columns["Group"] for subject in sided.subjects
    }
    for row in rows:
        assert all(isinstance(value, str) for value in row.values())
        own, mesh = sided.mesh(row["name"]), raw_mesh(tmp_path / row["groomed_1"])
        local, world = (tmp_path / row[f"{kind}_particles_1"] for kind in ("local", "world"))
        assert local.read_text().endswith("\n")
        assert mesh.volume_mm3 == pytest.approx(own.volume_mm3) and mesh.volume_mm3 > 0
        assert np.allclose(mesh.vertices, own.vertices, atol=1e-6)
        assert np.allclose(np.loadtxt(local), own.vertices[chosen], atol=1e-5)
        assert np.allclose(np.loadtxt(world), in_model(sided, row["name"])[chosen], atol=1e-4)
        rigid, scale = (
            np.array(row[key].split(), float).reshape(4, 4)
            for key in ("alignment_1", "procrustes_1")
        )
        assert np.linalg.det(rigid) == pytest.approx(-1 if row["name"] == "léft" else 1)
        moved = apply_affine(scale @ rigid, np.loadtxt(local))
        assert np.allclose(moved, np.loadtxt(world), atol=1e-4)


def test_salt_gets_aligned_outward_meshes_in_groups_from_zero(sided, tmp_path):
    reader = vtkDelimitedTextReader()
    reader.SetFileName(str(export(sided, "salt", tmp_path / "with, comma").path))
    reader.SetHaveHeaders(True)
    reader.Update()
    table, groups = reader.GetOutput(), {}
    for row in range(table.GetNumberOfRows()):
        path = Path(table.GetValue(row, 0).ToString())
        groups[path.stem] = table.GetValue(row, 1).ToInt(), path.parent.name
        assert path.read_text().startswith("# vtk DataFile Version 4.2\n")
        assert np.allclose(raw_mesh(path).vertices, in_model(sided, path.stem), atol=1e-4)
        assert raw_mesh(path).volume_mm3 > 0
    ill, well = (0, "0_ill"), (1, "1_well")
    assert groups == {"007": ill, "a.b": ill, "léft": ill, "a": well, "=1+1": well}


def test_salt_refuses_a_group_of_one_and_names_who_has_no_group(copy, tmp_path):
    with pytest.raises(InputError, match="two subjects in each group"):
        export(copy, "salt", tmp_path / "out", columns=["angle"])
    subjects = copy.subjects
    subjects[0] = replace(subjects[0], columns={**subjects[0].columns, "Group": "n/a"})
    copy.add_subjects(subjects[0])
    done = export(copy, "salt", tmp_path / "out")
    assert done.left_out == {"007": "in no group"}
    assert len(rows_of(done.path)) == 4


def test_markups_are_on_the_cohorts_side_with_the_true_side_beside_them(sided, tmp_path):
    def positions(path, name):
        (markup,) = json.loads(path.read_bytes())["markups"]
        points = markup["controlPoints"]
        assert len(points) == 50 and markup["coordinateSystem"] == "LPS"
        assert all(p["positionStatus"] == "defined" and "description" in p for p in points)
        labels.add(tuple(int(point["label"][1:]) for point in points))
        return np.array([p["position"] for p in points]), sided.mesh(name).vertices[list(*labels)]

    export(sided, "markups", tmp_path, points=50, columns=["ANGLE"])
    labels = set()
    for subject in sided.subjects:
        written, own = positions(tmp_path / f"landmarks/{subject.id}.mrk.json", subject.id)
        assert np.allclose(written, own * (-1 if subject.mirrored else 1, 1, 1), atol=1e-5)
    assert [path.name for path in (tmp_path / "own_side").iterdir()] == ["léft.mrk.json"]
    assert np.allclose(*positions(tmp_path / "own_side/léft.mrk.json", "léft"), atol=1e-5)
    # a.b.mrk.json sorts before a.mrk.json, though the id a sorts first.
    assert [tuple(row.values()) for row in rows_of(tmp_path / "covariates.csv")] == [
        ("007", "-0.5"),
        ("'=1+1", "-3.5"),
        ("a.b", "-1.5"),
        ("a", "NA"),
        ("léft", "-4.5"),
    ]


def test_csv_has_both_spaces_and_keeps_ids_as_text(sided, tmp_path):
    rows = rows_of(export(sided, "csv", tmp_path).path)
    assert [row["subject"] for row in rows] == ["007", "'=1+1", "a", "a.b", "léft"]
    assert [row["mirrored"] for row in rows] == ["no"] * 4 + ["yes"]
    for row, name in zip(rows, sided.model().subjects, strict=True):
        values = np.loadtxt(tmp_path / f"points/{name}.csv", delimiter=",", skiprows=1)
        assert np.allclose(values[:, 1:4], sided.mesh(name).vertices, atol=1e-5)
        assert np.allclose(values[:, 4:], in_model(sided, name), atol=1e-4)
        assert float(row["volume_mm3"]) == pytest.approx(sided.mesh(name).volume_mm3, abs=1e-3)
    triangles = np.loadtxt(tmp_path / "triangles.csv", int, delimiter=",", skiprows=1)
    assert np.array_equal(triangles, sided.model().mean.faces)
    assert sum(float(row["share"]) for row in rows_of(tmp_path / "modes.csv")) == pytest.approx(1)


def test_labels_lie_on_the_whole_scan_whatever_its_axes(sided, tmp_path):
    export(sided, "labels", tmp_path)
    for subject in sided.subjects:
        label = read_image(tmp_path / f"{subject.id}.nrrd")
        truth = read_image(sided.layout.folder.parent / f"labels/{subject.id}.nrrd").voxels
        assert label.grid.matches(read_grid(subject.path))
        assert 2 * (label.voxels & truth).sum() / (label.voxels.sum() + truth.sum()) > 0.9
        assert label.voxels.sum() == pytest.approx(sided.mesh(subject.id).volume_mm3, rel=0.03)


def test_the_subset_is_even_and_larger_ones_extend_it():
    points = sphere(10, 2000).vertices
    chosen = spread(points, 100)
    tree = KDTree(points[chosen])
    assert tree.query(points)[0].max() <= tree.query(points[chosen], 2)[0][:, 1].min()
    assert np.array_equal(spread(points, 200)[:100], chosen)
    assert len(set(spread(points[:3].repeat(3, axis=0), 8))) == 8


def test_decimal_commas_become_points_unless_they_may_mark_thousands(copy, tmp_path):
    scores = ("-0,5", "1,250", "\N{MINUS SIGN}2", "007", "")
    for subject, score in zip(copy.subjects, scores, strict=True):
        copy.change_subject(subject.id, columns={**subject.columns, "z": score, "count": "1,250"})
    rows = rows_of(export(copy, "csv", tmp_path / "out", columns=["z", "count"]).path)
    assert [row["z"] for row in rows] == ["-0.5", "1.250", "-2", "007", "NA"]
    assert {row["count"] for row in rows} == {"1,250"}
