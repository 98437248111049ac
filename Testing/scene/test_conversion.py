import numpy as np
import pytest
import vtk
from scipy.spatial.transform import Rotation
from viewer.hosting import CENTRE, ball, octahedron, show_ball

from driving import gui_fixture, slicer
from ssmkit.errors import InputError
from ssmkit.geometry.arrays import affine_matrix, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.scene import markups, models, segments, slices, volumes

gui = gui_fixture()
pytestmark = pytest.mark.usefixtures("gui")
TILT = (0.3, -0.2, 0.5)
CENTRE_RAS = (-30, 20, 10)
SHIFT_RAS, SHIFT_LPS = np.array([4.0, 6.0, 2.0]), np.array([-4.0, -6.0, 2.0])


def put_under(node, transform):
    parent = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    parent.SetAndObserveTransformToParent(transform)
    node.SetAndObserveTransformNodeID(parent.GetID())


def shift():
    transform = vtk.vtkTransform()
    transform.Translate(SHIFT_RAS)
    return transform


def warp():
    """Moves the ball by about the shift, and holds distant points still."""
    before, after = vtk.vtkPoints(), vtk.vtkPoints()
    for offset in (np.zeros(3), *(600 * np.vstack([np.eye(3), -np.eye(3)]))):
        before.InsertNextPoint(CENTRE_RAS + offset)
        after.InsertNextPoint(CENTRE_RAS + offset + SHIFT_RAS * (not offset.any()))
    transform = vtk.vtkThinPlateSplineTransform(source_landmarks=before, target_landmarks=after)
    transform.SetBasisToR()
    return transform


def centroid(image, above=0):
    return apply_affine(image.to_world, np.argwhere(image.voxels > above).mean(axis=0))


def mask(tilt=TILT):
    return ball(tilt).with_voxels(ball(tilt).voxels > 500)


def test_an_oblique_image_is_placed_in_ras_and_comes_back_unchanged():
    image = ball(TILT)
    node, matrix = volumes.add_volume(image, "scan"), vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(matrix)
    assert np.allclose(matrix.MultiplyPoint((20, 16, 12, 1))[:3], CENTRE_RAS)
    assert np.array_equal(slicer.util.arrayFromVolume(node), image.voxels.T)
    back = volumes.image_of(node)
    assert back.grid.matches(image.grid) and back.voxels.dtype == np.int16
    assert np.array_equal(back.voxels, image.voxels)
    assert not np.shares_memory(back.voxels, slicer.util.arrayFromVolume(node))


@pytest.mark.parametrize("transform", [shift, warp])
def test_parent_transforms_are_applied_on_the_way_out(transform):
    volume, model = volumes.add_volume(ball(TILT), "scan"), models.add_model(octahedron(), "model")
    points = markups.add_points(CENTRE[None], "points")
    outline = segments.add_segmentation("outline", volume)
    segment = segments.add_segment(outline, mask(), "ball", (1, 0, 0))
    for node in (volume, model, points, outline):
        put_under(node, transform())
    found = [
        centroid(volumes.image_of(volume), above=500),
        models.mesh_of(model).vertices.mean(axis=0),
        markups.points_of(points)[0],
        centroid(segments.mask_of(outline, segment, mask().grid)),
    ]
    assert np.allclose(found, CENTRE + SHIFT_LPS, atol=0.6)
    assert np.array_equal(slicer.util.arrayFromVolume(volume), ball(TILT).voxels.T)


def test_a_volume_that_is_moved_far_loses_nothing():
    image, far = ball(TILT), vtk.vtkTransform()
    far.Translate(0, 0, 200)
    node = volumes.add_volume(image, "scan")
    put_under(node, far)
    assert np.array_equal(volumes.image_of(node).voxels, image.voxels)
    warped = vtk.vtkGeneralTransform()
    warped.Concatenate(far)
    warped.Concatenate(warp())
    put_under(node, warped)
    found = centroid(volumes.image_of(node), above=500)
    assert np.allclose(found - CENTRE - SHIFT_LPS, (0, 0, 200), atol=0.6)
    assert slicer.util.getNodesByClass("vtkMRMLVolumeNode") == [node]


def test_segments_that_share_a_labelmap_are_told_apart():
    first = mask()
    second = first.with_voxels(np.roll(first.voxels, 20, axis=0))
    node = segments.add_segmentation("outline", volumes.add_volume(ball(TILT), "scan"))
    a, b = (segments.add_segment(node, m, "part", (1, 0, 0)) for m in (first, second))
    node.GetSegmentation().CollapseBinaryLabelmaps(False)
    assert node.GetSegmentation().GetNumberOfLayers() == 1
    assert np.array_equal(segments.mask_of(node, a, first.grid).voxels, first.voxels)
    assert np.allclose(centroid(segments.own_mask(node, b)), centroid(second))


def test_empty_nodes_are_refused_by_name():
    add = slicer.mrmlScene.AddNewNodeByClass
    with pytest.raises(InputError, match="blank"):
        volumes.image_of(add("vtkMRMLScalarVolumeNode", "blank"))
    with pytest.raises(InputError, match="blank"):
        models.mesh_of(add("vtkMRMLModelNode", "blank"))
    with pytest.raises(InputError, match="blank"):
        segments.mask_of(add("vtkMRMLSegmentationNode", "blank"), "gone", mask().grid)


def test_a_mesh_is_placed_in_ras_and_faces_outward_even_when_mirrored():
    mesh = octahedron()
    node = models.add_model(mesh, "model")
    assert np.allclose(slicer.util.arrayFromModelPoints(node).mean(axis=0), CENTRE_RAS)
    back = models.mesh_of(node)
    assert np.allclose(back.vertices, mesh.vertices) and np.array_equal(back.faces, mesh.faces)
    mirror = vtk.vtkTransform()
    mirror.Scale(-1, 1, 1)
    put_under(node, mirror)
    assert models.mesh_of(node).volume_mm3 == pytest.approx(abs(mesh.volume_mm3))


def test_moving_vertices_keeps_the_surface_and_its_scalars():
    mesh = octahedron()
    node = models.add_model(mesh, "model")
    surface = node.GetPolyData()
    models.set_scalars(node, "doubt", np.arange(6))
    models.move_vertices(node, mesh.with_vertices(mesh.vertices + 1))
    assert node.GetPolyData() is surface
    assert np.allclose(models.mesh_of(node).vertices, mesh.vertices + 1)
    assert slicer.util.arrayFromModelPointData(node, "doubt").tolist() == list(range(6))
    with pytest.raises(ValueError, match="5 rows"):
        models.set_scalars(node, "doubt", np.arange(5))


def test_segments_come_back_unchanged_when_overlapping_replaced_or_emptied():
    first = mask()
    second = first.with_voxels(np.roll(first.voxels, 3, axis=0))
    node = segments.add_segmentation("outline", volumes.add_volume(ball(TILT), "scan"))
    a, b = (segments.add_segment(node, m, "part", (1, 0, 0)) for m in (first, second))
    assert np.array_equal(segments.mask_of(node, a, first.grid).voxels, first.voxels)
    assert np.array_equal(segments.mask_of(node, b, first.grid).voxels, second.voxels)
    segments.set_mask(node, a, second)
    assert np.array_equal(segments.mask_of(node, a, first.grid).voxels, second.voxels)
    segments.set_mask(node, a, first.with_voxels(first.voxels & False))
    assert not segments.mask_of(node, a, first.grid).voxels.any()


def test_a_segment_is_written_under_a_transform_and_read_on_any_grid():
    node = segments.add_segmentation("outline", volumes.add_volume(ball(), "scan"))
    put_under(node, shift())
    segment = segments.add_segment(node, mask(), "ball", (1, 0, 0))
    near, far = (Grid.covering(CENTRE + away, np.full(3, 30), 0.8) for away in (2, 500))
    assert np.allclose(centroid(segments.mask_of(node, segment, near)), CENTRE, atol=0.3)
    outside = segments.mask_of(node, segment, far)
    assert outside.grid.matches(far) and not outside.voxels.any()


@pytest.mark.parametrize("hand", [1, -1])
def test_a_box_keeps_its_corners(hand):
    axes = Rotation.from_rotvec(TILT).as_matrix() * (1, hand, 1)
    box = markups.Box.around(Grid((10, 20, 5), affine_matrix(axes * 2, CENTRE)))
    assert np.allclose(box.size_mm, (20, 40, 10))
    node = markups.add_box(box, "box")
    put_under(node, shift())
    corners = markups.box_of(node).corners - SHIFT_LPS
    assert np.allclose(np.sort(corners, axis=0), np.sort(box.corners, axis=0))


def test_an_oblique_view_gives_its_plane_and_the_mouse_in_lps(gui):
    show_ball(gui)
    widget = gui.layouts.sliceWidget("Red")
    widget.mrmlSliceNode().SetSliceToRASByNTP(0, 0.6, 0.8, 1, 0, 0, *CENTRE_RAS, 0)
    plane = slices.plane_of(widget.mrmlSliceNode())
    assert np.allclose(plane.origin, CENTRE)
    assert abs(plane.normal @ (0, -0.6, 0.8)) == pytest.approx(1)
    gui.move(gui.at("Red", CENTRE).shifted(30, -20))
    expected = CENTRE + plane.pixel_mm * (30 * plane.right + 20 * plane.up)
    assert np.allclose(slices.mouse_position(widget), expected, atol=plane.pixel_mm)
