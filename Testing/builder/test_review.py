import shutil

import numpy as np
import pytest
from builder.using import node_names, user_fixture

import ssmkit
from cohorts import blob, sphere
from driving import qt, slicer
from SSMBuilderLib.review.fixes import Landmarks
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.grid import Grid
from ssmkit.scene.models import mesh_of
from ssmkit.scene.slices import plane_of
from ssmkit.study.demo import demo_phantoms
from ssmkit.study.subject import Subject

user = user_fixture()


@pytest.fixture(scope="module")
def spoilt_once(finished, tmp_path_factory):
    folder, scan = tmp_path_factory.mktemp("spoilt"), blob(6)[0]
    study = ssmkit.Study.open(shutil.copytree(finished.layout.folder, folder / "study"))
    noise = np.random.default_rng(0).random(scan.voxels.shape)
    ssmkit.write_image(scan.with_voxels(noise), folder / "noise.nrrd")
    (folder / "broken.nrrd").write_text("not an image")
    study.add_subjects([folder / "noise.nrrd", folder / "broken.nrrd"])
    study.build(jobs=1)
    return study


@pytest.fixture
def spoilt(spoilt_once, tmp_path):
    return ssmkit.Study.open(shutil.copytree(spoilt_once.layout.folder, tmp_path / "study"))


def shown_surface():
    return mesh_of(slicer.util.getNode("Surface"))


def slice_point(user):
    """The point that the three slice views have in common."""
    views = map(user.gui.view, ("Yellow", "Green", "Red"))
    return np.array([plane_of(v.mrmlSliceNode()).origin[k] for k, v in enumerate(views)])


def test_keys_decide_worst_first_and_the_model_follows_without_interrupting(user, spoilt):
    user.open(spoilt)
    held = "until you accept them in Review (1): noise."
    assert held in user.panel.build.summary.text
    review = user.panel.review
    user.go_to(review)
    reviewer = review.reviewer
    assert reviewer.order[:2] == ["broken", "noise"] and reviewer.subject == "noise"
    assert held in review.summary.text and review.step.badge.text == "To do"
    user.strike("P", "A")
    assert reviewer.subject == "broken" and not spoilt.layout.reviews.exists()
    user.strike("N", "A")
    third = reviewer.subject
    user.gui.type(review.subjects.note, "<b>an axe</b>")  # its letters are the review's keys
    user.gui.key(review.subjects.note, "Return")
    assert reviewer.subject == third
    user.strike("X")

    place = review.subjects.accepter.mapToGlobal(qt.QPoint())
    user.gui.wait_until(lambda: user.logic.task)
    fourth = reviewer.subject
    user.strike("X")  # while the job runs
    fifth, surface = reviewer.subject, slicer.util.getNode("Surface")
    assert review.subjects.accepter.mapToGlobal(qt.QPoint()) == place
    user.gui.wheel(user.gui.view("Red"), 2)
    slices = slice_point(user)
    user.wait_for_model()
    assert (reviewer.subject, slicer.util.getNode("Surface")) == (fifth, surface)
    assert np.array_equal(slice_point(user), slices) and review.step.isExpanded()
    assert set(spoilt.model().subjects) == set(reviewer.order) - {"broken", third, fourth}
    assert spoilt.review(third).note == "<b>an axe</b>" and review.step.badge.text == "Done"

    user.go_to(user.cohort)
    user.strike("X")
    statuses = {row[0]: row[2] for row in user.cells()}
    shown = [statuses[name] for name in ("broken", "noise", third, fifth)]
    assert shown == ["Failed", "Accepted", "Excluded", "Matched"]
    user.review("noise")
    user.press("Take back the decision")
    assert held in review.summary.text and "stays out" in review.subjects.detail.text


def test_the_outline_lies_on_its_scan_and_a_key_goes_to_the_worst_spot(user, spoilt):
    user.open(spoilt)
    user.review("noise")
    mesh, doubt = spoilt.mesh("noise"), spoilt.doubt("noise")
    assert np.allclose(shown_surface().vertices, mesh.vertices, atol=1e-3)

    def coloured(view):
        pixels = user.gui.pixels(user.gui.view(view)).astype(int)
        return pixels[np.ptp(pixels, axis=2) > 60]

    assert all(len(coloured(view)) > 200 for view in ("Red", "Green", "Yellow"))
    user.strike("O")
    assert not len(coloured("Red"))
    user.strike("O", "B")
    before = mesh_of(slicer.util.getNode("Before refinement")).vertices
    assert np.allclose(before, ssmkit.read_mesh(spoilt.layout.warped("noise")).vertices, atol=1e-3)
    user.strike("B", "W")
    first = slice_point(user)
    assert doubt[np.linalg.norm(mesh.vertices - first, axis=1).argmin()] == doubt.max()
    user.strike("W")
    assert np.linalg.norm(slice_point(user) - first) > 2
    user.go_to(user.panel.build)
    assert not {"Surface", "Worst spot"} & set(node_names("Displayable"))


def test_a_dragged_point_redoes_one_subject_and_can_be_undone(user, study):
    mesh, other = study.mesh("s1"), study.layout.mesh("s2").stat().st_mtime_ns
    study.set_review("s1", "accept")
    user.open(study)
    user.review("s1")
    user.press("Fix by dragging")
    vertex = np.where(np.abs(mesh.vertices[:, 2] - user.height()) < 0.4, mesh.vertices[:, 0], 0)
    start = np.append(mesh.vertices[vertex.argmax(), :2], user.height())
    target = start + np.array([2.5, 0, 0])

    def gap(surface):
        return np.linalg.norm(closest_points(surface, target[None])[0] - target)

    user.gui.drag(user.gui.at("Red", start), user.gui.at("Red", target))
    user.strike("N")
    assert gap(shown_surface()) < 0.5 < gap(mesh) and user.panel.review.reviewer.subject == "s1"
    user.press("Apply")
    assert "been redone" in user.gui.button("Accept (A)").toolTip
    user.wait_for_model()
    assert gap(study.mesh("s1")) < 0.3 and study.review("s1").decision == "none"
    assert np.allclose(shown_surface().vertices, study.mesh("s1").vertices, atol=1e-3)
    user.press("Undo fix")
    user.wait_for_model()
    assert np.allclose(shown_surface().vertices, mesh.vertices, atol=1e-3)
    assert study.layout.mesh("s2").stat().st_mtime_ns == other


def test_a_scan_that_is_added_on_the_wrong_vertebra_is_rescued_by_landmarks(user, demo, tmp_path):
    study = ssmkit.Study.open(shutil.copytree(demo.layout.folder, tmp_path / "study"))
    phantom = demo_phantoms()["phantom_02"]
    taller = Grid((*phantom.grid.shape[:2], 2 * phantom.grid.shape[2]), phantom.grid.to_world)
    tall = type(phantom)(phantom.weights_mm, phantom.pose, taller, 0).scan()
    ssmkit.write_image(tall, tmp_path / "tall.nrrd")
    kept = study.layout.mean, study.layout.segmentation, study.layout.mesh("phantom_03")
    stamps = [path.stat().st_mtime_ns for path in kept]

    def error_mm():
        return np.abs(phantom.depth_at(study.mesh("tall").vertices.T)).mean()

    user.open(study)
    user.go_to(user.cohort)
    user.press("Files...", tmp_path / "tall.nrrd")
    user.go_to(user.panel.build)
    user.run("Build the model")
    assert error_mm() > 5

    user.review("tall")
    user.press("Fix by landmarks")
    template = ssmkit.read_mesh(study.layout.surface).vertices
    tips = [template[:, 0].argmin(), template[:, 0].argmax(), template[:, 1].argmax()]
    clicks = study.mesh("phantom_02").vertices[tips] + np.random.default_rng(0).normal(size=(3, 3))
    user.pick(clicks[0])
    assert "Begin in the upper row" in user.notices()
    user.place_pairs(template[tips[:2]], clicks[[1, 0]])
    assert "swapped" in user.press("Apply", "Cancel")[0] and not study.review("tall").pins
    for _ in range(4):
        user.press("Remove last")
    user.place_pairs(template[tips], clicks)
    user.go_to(user.cohort)  # which must not lose them
    user.go_to(user.panel.review)
    user.press("Apply")
    user.wait_for_model()
    assert len(study.review("tall").pins) == 3 and error_mm() < 0.45
    assert "tall" in study.model().subjects
    assert stamps == [path.stat().st_mtime_ns for path in kept]


@pytest.mark.parametrize(
    ("mirrored", "factors", "doubt"),
    [
        (False, (1.1, 1.1, 1.1), ""),
        (True, (-1, 1, 1), ""),
        (False, (-1, 1, 1), "swapped"),
        (True, (1, 1, 1), "swapped"),
        (False, (2, 1, 1), "Points 1 and 2 are 20 mm apart on the mean image, but 40 mm"),
    ],
)
def test_pairs_that_cannot_be_right_are_doubted(tmp_path, mirrored, factors, doubt):
    room = Grid.covering(np.zeros(3), np.full(3, 60), 2)
    pairs = Landmarks(Subject("s", tmp_path, mirrored=mirrored), sphere(10), room, room)
    for point in np.array([(-10.0, 0, 0), (10, 0, 0), (0, 10, 0)]):
        for place, scale in ((pairs.placeOnMean, 1), (pairs.placeOnScan, np.array(factors))):
            place(np.zeros(3))  # a slip, which the next click puts right
            place(point * scale)
    assert len(pairs.pins()) == 3 and doubt in pairs.doubt() and bool(doubt) == bool(pairs.doubt())


def test_reference_labels_give_a_plot_of_true_errors_and_the_report_opens(user, study, blobs):
    class Browser(qt.QObject):
        @qt.Slot(qt.QUrl)
        def visit(self, url):
            visited.append(url.toLocalFile())

    browser, visited, review = Browser(), [], user.panel.review
    qt.QDesktopServices.setUrlHandler("file", browser, "visit")
    user.open(study)
    user.go_to(review)
    user.press("True errors")
    user.press("Reference labels...", blobs / "labels")
    user.press("Open the report")
    user.gui.wait_until(lambda: visited)
    qt.QDesktopServices.unsetUrlHandler("file")
    assert visited == [study.layout.report.as_posix()]
    verdicts = review.errors.measured()
    assert f"{np.mean([v.error_mm for v in verdicts]):.2f} mm after" in review.errors.summary.text
    user.press("Plot the errors")
    user.gui.click(user.gui.at_plot(3.15, verdicts[2].error_mm))
    assert review.reviewer.subject == verdicts[2].subject
    user.gui.choose(review.subjects.measure, "True error")
    colours = slicer.util.arrayFromModelPointData(slicer.util.getNode("Surface"), "Shown")
    assert np.allclose(colours, study.errors(verdicts[2].subject))


def test_a_study_that_is_out_of_date_is_neither_reviewed_nor_rebuilt_unasked(user, study):
    user.open(study)
    user.go_to(user.panel.review)
    user.strike("X")
    user.logic.configure(metric="nmi")
    user.wait_for_model()
    assert user.panel.review.obstacle.text == "Build the model first." and not user.logic.result
    assert "Surface" not in node_names("Model")


@pytest.mark.parametrize("step", ["review", "explore"])
def test_another_study_or_a_closed_scene_leaves_nothing_behind(user, finished, spoilt_once, step):
    panel, layout = getattr(user.panel, step), user.gui.layouts.layout
    for study in (spoilt_once, finished):
        user.open(study)
        user.go_to(panel)
    assert "noise" not in panel.summary.text
    user.press("Fix by landmarks" if step == "review" else "Side by side")
    user.gui.menu("File", "Close scene")
    assert user.gui.layouts.layout == layout and not node_names("Markups") + node_names("Table")
    user.go_to(panel)
    assert "Start a new study" in (panel.obstacle if step == "review" else panel.summary).text


def test_a_surface_is_not_judged_on_a_volume_that_was_loaded_meanwhile(user, study, blobs):
    user.open(study)
    user.review("s1")
    with user.gui.answering(blobs / "scans/s2.nrrd"):
        user.gui.menu("File", "Add volume...")
    user.gui.wait_until(lambda: "needs the views" in user.notices(), timeout_s=5)
    layer = user.gui.layouts.sliceWidget("Red").sliceLogic().GetBackgroundLayer()
    assert layer.GetVolumeNode().GetName() == user.panel.review.reviewer.subject == "s1"


def test_no_other_image_stands_in_for_a_scan_that_cannot_be_read(user, spoilt):
    user.open(spoilt)
    user.review("broken")
    user.go_to(user.outline)
    user.go_to(user.panel.review)
    assert "cannot be read" in user.notices()
    assert not user.gui.layouts.sliceWidget("Red").mrmlSliceCompositeNode().GetBackgroundVolumeID()


def test_a_hidden_outline_comes_back_to_be_dragged(user, study):
    user.open(study)
    user.review("s1")
    user.strike("O")
    look = user.logic.display.nodes.get("Mesh").GetDisplayNode()
    assert not look.GetVisibility2D()
    user.press("Fix by dragging")
    assert look.GetVisibility2D()
