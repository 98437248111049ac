import numpy as np
import pytest
from hypothesis import given
from vtkmodules.vtkIOGeometry import vtkOBJWriter, vtkSTLWriter
from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
from vtkmodules.vtkIOPLY import vtkPLYWriter

from cohorts import rngs, sphere
from ssmkit import InputError, Mesh, read_mesh, write_mesh
from ssmkit.geometry.polydata import to_polydata
from ssmkit.geometry.repair import repaired
from ssmkit.study.surfaces import find_surfaces, read_surfaces

WRITERS = {
    ".vtk": vtkPolyDataWriter,
    ".ply": vtkPLYWriter,
    ".stl": vtkSTLWriter,
    ".obj": vtkOBJWriter,
}
BALL = sphere(5, 200)
BALL = BALL.with_vertices(BALL.vertices + np.array([10, 20, 30]))
CUP = Mesh(BALL.vertices, BALL.faces[BALL.vertices[BALL.faces, 2].max(axis=1) < 32])


def save(mesh, path, tag=""):
    writer = WRITERS[path.suffix]()
    writer.SetInputData(to_polydata(mesh))
    writer.SetFileName(str(path))
    if path.suffix in (".vtk", ".stl"):
        writer.SetHeader(tag)
    elif path.suffix == ".ply":
        writer.AddComment(tag)
    writer.Write()
    if path.suffix == ".obj":
        path.write_text(f"# {tag}\n{path.read_text()}")
    return path


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(("tag", "signs"), [("", 1), ("SPACE=LPS", 1), ("SPACE=RAS", (-1, -1, 1))])
def test_every_format_is_read_as_lps(tmp_path, suffix, tag, signs):
    mesh = read_mesh(save(BALL, tmp_path / f"a{suffix}", tag))
    assert len(mesh.vertices) == len(BALL.vertices)
    assert np.allclose(mesh.vertices[mesh.faces], BALL.vertices[BALL.faces] * signs, atol=1e-3)


@pytest.mark.parametrize("mesh", [BALL, CUP])
def test_a_sound_file_keeps_its_vertices_and_faces(tmp_path, mesh):
    write_mesh(mesh, tmp_path / "a.vtp")
    back = read_mesh(tmp_path / "a.vtp")
    assert np.array_equal(back.vertices, mesh.vertices) and np.array_equal(back.faces, mesh.faces)


def test_polygons_become_triangles(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nf 1 2 3 4\n")
    assert np.allclose(read_mesh(tmp_path / "a.obj").area_vectors(), [[0, 0, 3]] * 2)


@pytest.mark.parametrize("mesh", [BALL, CUP])
@given(rng=rngs)
def test_a_soup_of_turned_repeated_and_collapsed_triangles_is_mended(mesh, rng):
    turned = rng.random((len(mesh.faces), 1)) < rng.choice([0, 0.5, 1])
    faces = np.where(turned, mesh.faces[:, ::-1], mesh.faces)
    corners = mesh.vertices[np.vstack([faces, faces[:5], faces[:5, (0, 0, 1)]])].reshape(-1, 3)
    mended = repaired(Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))
    assert len(mended.vertices) == len(mesh.compacted().vertices)
    assert np.allclose(mended.area_vectors(), mesh.area_vectors())


@pytest.mark.parametrize("suffix", [*WRITERS, ".vtp"])
@pytest.mark.parametrize("content", [b"", b"not a surface\n" * 20])
def test_a_file_that_is_no_surface_is_named(tmp_path, suffix, content):
    (tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"a{suffix} is damaged"):
        read_mesh(tmp_path / f"a{suffix}")


@pytest.mark.parametrize("suffix", [".vtk", ".ply", ".stl"])
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_a_file_that_was_cut_short_is_named(tmp_path, suffix, share):
    path = save(BALL, tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"a{suffix} is damaged"):
        read_mesh(path)


def test_a_folder_gives_its_surfaces_by_id_without_fragments(tmp_path):
    faces = np.vstack([BALL.faces, BALL.faces + len(BALL.vertices)])
    write_mesh(Mesh(np.vstack([BALL.vertices, BALL.vertices / 10]), faces), tmp_path / "b.1.vtp")
    save(CUP, tmp_path / "a.ply")
    for other in ("notes.txt", "._a.ply"):
        (tmp_path / other).touch()
    meshes = read_surfaces(tmp_path)
    assert list(meshes) == ["a", "b.1"]
    assert np.array_equal(meshes["b.1"].vertices, BALL.vertices)


def test_a_missing_empty_or_ambiguous_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="There is no folder"):
        find_surfaces(tmp_path / "missing")
    with pytest.raises(InputError, match="There are no surfaces"):
        find_surfaces(tmp_path)
    for name in ("a.ply", "A.nii.gz"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="would both be the shape"):
        find_surfaces(tmp_path)
