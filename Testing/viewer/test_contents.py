import numpy as np
import pytest
from viewer.hosting import CENTRE, ball, octahedron, show_ball

from driving import MIDDLE, gui_fixture, slicer
from ssmkit.scene import markups, models, segments

gui = gui_fixture()
X, Y, Z = np.eye(3)


def is_red(pixels):
    red, green, blue = np.moveaxis(np.asarray(pixels, int), -1, 0)
    return (red > 60) & (red > 1.5 * green) & (red > 1.5 * blue)


def fit_3d(gui):
    gui.click(gui.layouts.threeDWidget(0).fitButton)


@pytest.fixture
def model(gui):
    show_ball(gui)
    node = models.add_model(octahedron(), "model")
    node.GetDisplayNode().SetColor(1, 0, 0)
    fit_3d(gui)
    return node


def test_a_model_shows_in_3d_and_as_an_outline_that_follow_its_vertices(gui, model):
    def outline_width():
        return np.ptp(np.nonzero(is_red(gui.pixels(gui.view("Red"))))[1])

    width, near_tip = outline_width(), gui.at("3D", CENTRE + 6 * X)
    assert is_red(gui.colour(near_tip))
    mesh = octahedron()
    models.move_vertices(model, mesh.with_vertices((mesh.vertices + CENTRE) / 2))
    assert outline_width() == pytest.approx(width / 2, abs=3)
    assert not is_red(gui.colour(near_tip))


def test_the_3d_view_turns_zooms_pans_and_resets(gui, model):
    camera, middle = gui.view("3D").cameraNode().GetCamera(), gui.at("3D", CENTRE)
    direction, distance = camera.GetDirectionOfProjection(), camera.GetDistance()
    gui.drag(middle, middle.shifted(50, 0))
    assert np.dot(direction, camera.GetDirectionOfProjection()) < 0.95
    gui.wheel(middle, 2)
    assert camera.GetDistance() < distance
    gui.drag(middle, middle.shifted(50, 0), MIDDLE)
    assert gui.at("3D", CENTRE).point.x() == pytest.approx(middle.point.x() + 50, abs=2)
    slicer.util.resetThreeDViews()
    assert gui.at("3D", CENTRE).point.x() == pytest.approx(middle.point.x(), abs=1)
    gui.view("3D").rotateToViewAxis(5)
    assert np.allclose(camera.GetDirectionOfProjection(), -Z)


def test_scalars_colour_a_model_and_get_a_legend(gui, model):
    models.set_scalars(model, "height", octahedron().vertices[:, 2])
    model.GetDisplayNode().SetAndObserveColorNodeID("vtkMRMLColorTableNodeRainbow")
    strongest = [gui.colour(gui.at("3D", CENTRE + mm * Z)).argmax() for mm in (-7, -1, 5)]
    assert strongest == [0, 1, 2]
    assert not is_red(gui.pixels(gui.view("3D"))[:250, -40:]).any()
    slicer.modules.colors.logic().AddDefaultColorLegendDisplayNode(model)
    assert is_red(gui.pixels(gui.view("3D"))[:250, -40:]).any()


def test_a_segment_is_filled_in_the_slices_and_solid_in_3d(gui):
    node = segments.add_segmentation("outline", show_ball(gui))
    segments.add_segment(node, ball().with_voxels(ball().voxels > 500), "ball", (1, 0, 0))
    node.CreateClosedSurfaceRepresentation()
    fit_3d(gui)
    assert is_red(gui.colour(gui.at("Green", CENTRE)))
    assert not is_red(gui.colour(gui.at("Green", CENTRE + 12 * X)))
    assert is_red(gui.colour(gui.at("3D", CENTRE)))


def test_a_point_is_placed_by_a_click_and_dragged_in_a_slice_and_in_3d(gui, model):
    model.SetDisplayVisibility(False)
    node = markups.add_points(np.empty((0, 3)), "points")
    slicer.modules.markups.logic().SetActiveList(node)
    slicer.modules.markups.logic().StartPlaceMode(False)
    gui.move(gui.at("Red", CENTRE + X))
    assert len(markups.points_of(node)) == 0
    gui.click(gui.at("Red", CENTRE))
    assert np.allclose(markups.points_of(node), [CENTRE], atol=0.2)
    gui.drag(gui.at("Red", CENTRE), gui.at("Red", CENTRE + 5 * X))
    assert np.allclose(markups.points_of(node), [CENTRE + 5 * X], atol=0.3)
    gui.drag(gui.at("3D", CENTRE + 5 * X), gui.at("3D", CENTRE + 4 * Z))
    assert np.allclose(markups.points_of(node), [CENTRE + 4 * Z], atol=0.5)


def test_a_box_is_resized_by_its_handle(gui):
    show_ball(gui)
    node = markups.add_box(markups.Box(CENTRE, np.eye(3), np.full(3, 20.0)), "box")
    gui.settle()
    gui.drag(gui.at("Red", CENTRE + 10 * X), gui.at("Red", CENTRE + 16 * X))
    box = markups.box_of(node)
    assert np.allclose([box.size_mm, box.centre], [(26, 20, 20), CENTRE + 3 * X], atol=0.3)


def test_a_plot_reports_the_clicked_point_and_follows_its_table(gui):
    nodes, clicks = {}, []
    rows = np.array([[0.0, 0.0], [1.0, 3.0], [2.0, 1.0], [4.0, 4.0]])
    chart = slicer.util.plot(rows, 0, ["x", "y"], show=False, nodes=nodes)
    chart.SetLegendVisibility(False)
    (series,) = nodes["series"]
    series.SetLineStyle(series.LineStyleNone)
    series.SetMarkerStyle(series.MarkerStyleCircle)
    series.SetColor(1, 0, 0)
    gui.menu("View", "Slices and plot")
    widget = gui.layouts.plotWidget(0)
    widget.mrmlPlotViewNode().SetPlotChartNodeID(chart.GetID())
    gui.settle()
    assert is_red(gui.colour(gui.at_plot(1, 3)))
    assert not is_red(gui.colour(gui.at_plot(1.5, 2)))

    def on_selected(ids, selections):
        clicks.append([(ids.GetValue(k), rows.GetValue(0)) for k, rows in enumerate(selections)])

    signature = "dataSelected(vtkStringArray*, vtkCollection*)"
    widget.plotView().connect(signature, on_selected)
    gui.click(gui.at_plot(2, 1))
    widget.plotView().disconnect(signature, on_selected)
    assert clicks[-1] == [(series.GetID(), 2)]

    slicer.util.arrayFromTableColumn(nodes["table"], "y")[1] = 2
    slicer.util.arrayFromTableColumnModified(nodes["table"], "y")
    series.SetLineStyle(series.LineStyleSolid)
    series.SetLineWidth(4)
    gui.settle()
    assert is_red(gui.colour(gui.at_plot(1, 2)))
    assert is_red(gui.colour(gui.at_plot(3, 2.5)))
