import numpy as np
import pytest

from cohorts import cube, sphere
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.sections import section
from ssmkit.study.report.shading import shaded
from ssmkit.study.report.slices import FIELD, three_planes
from ssmkit.study.report.views import VIEWS

TOWARD = {"L": (1, 0, 0), "P": (0, 1, 0), "S": (0, 0, 1)}


def test_a_section_of_a_sphere_is_a_circle():
    normal = np.array([0.6, 0, 0.8])
    ends = section(sphere(10), 6 * normal, normal)
    assert np.allclose(ends @ normal, 6)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(16 * np.pi, 0.02)
    assert section(sphere(10), 11 * normal, normal).shape == (0, 2, 3)


@pytest.mark.parametrize("letter", TOWARD)
def test_the_bright_side_of_a_scan_is_by_its_letter(letter):
    grid = cube(40)
    ramp = Image(np.tensordot(TOWARD[letter], grid.points(), 1), grid.to_world)
    stored = Image(ramp.voxels.transpose(2, 0, 1), grid.to_world[:, [2, 0, 1, 3]])
    tiles = np.hsplit(np.array(three_planes(stored, sphere(10), None, 100))[..., 2], 3)
    for view, tile in zip(VIEWS, tiles, strict=True):
        edges = np.array([tile[50, 15], tile[50, 85], tile[15, 50], tile[85, 50]])
        assert view.edges[edges.argmax()] == letter if letter in view.edges else np.ptp(edges) < 2


def test_the_outline_lies_where_the_mesh_is():
    grid, mesh = cube(40), sphere(10)
    picture = np.array(three_planes(Image(grid.points()[0], grid.to_world), mesh, None, 100), int)
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 2] > 128)
    assert len(rows) > 600
    assert np.allclose(np.hypot(rows - 49.5, columns % 100 - 49.5), 50 / FIELD, atol=2)


def test_a_mesh_that_misses_its_scan_is_still_drawn():
    grid, mesh = cube(), sphere(10)
    far = mesh.with_vertices(mesh.vertices + 500)
    picture = np.array(three_planes(Image(grid.points()[0], grid.to_world), far, None, 100))
    assert picture[..., 0].max() > 200 and picture[..., 2].max() < 20


@pytest.mark.parametrize("red_depth", [-40, 40])
def test_the_nearer_surface_hides_the_further(red_depth):
    ball = sphere(30)
    count, centre = len(ball.vertices), np.array([50, 40, 0])
    vertices = np.vstack([ball.vertices + np.array([0, 0, red_depth]), ball.vertices]) + centre
    both = Mesh(vertices, np.vstack([ball.faces, ball.faces + count]))
    picture = shaded(both, np.eye(3)[:2].repeat(count, axis=0), 100, 80)
    covered = picture[picture[..., 2] == 0]
    assert len(covered) == pytest.approx(np.pi * 30**2, 0.02)
    assert (covered.argmax(axis=1) == (red_depth > 0)).mean() > 0.995
    assert picture[30, 40].max() > picture[55, 65].max()
