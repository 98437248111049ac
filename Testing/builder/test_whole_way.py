import numpy as np
from builder.using import node_names, seen_in_mean, user_fixture

import ssmkit
from driving import slicer
from ssmkit.study.phantom import Phantom

user = user_fixture()
SPACING_MM = 1.5


def test_mouse_and_keys_alone_lead_from_scans_to_true_surfaces(user, tmp_path):
    rng = np.random.default_rng(1)
    phantoms = {f"p{k}": Phantom.random(rng, SPACING_MM) for k in range(3)}
    for name, phantom in phantoms.items():
        ssmkit.write_image(phantom.scan(), tmp_path / "scans" / f"{name}.nrrd")
    (tmp_path / "study").mkdir()

    user.press("New study...", tmp_path / "study")
    user.press("Folder...", tmp_path / "scans")
    assert user.states() == ["Done", "To do", "To do", "To do"]
    user.go_to(user.panel.mean)
    user.run("Make the mean image")
    assert user.outline.step.isExpanded()
    user.outline_phantom(seen_in_mean(phantoms["p0"], user.logic.outline.mean), 6, click_mm=12)
    user.go_to(user.panel.build)
    user.run("Build the model")

    assert user.states() == ["Done"] * 4
    assert "3 subjects" in user.panel.build.summary.text and "Mean shape" in node_names("Model")
    red, _, blue = user.gui.pixels(user.gui.view("3D")).astype(int).T
    assert (red > blue + 20).mean() > 0.05  # the tan shape, against the blue background
    study = ssmkit.Study.open(tmp_path / "study")
    for name, phantom in phantoms.items():
        mesh = study.mesh(name)
        errors_mm = np.abs(phantom.depth_at(mesh.vertices.T))
        true_mm3 = phantom.label().voxels.sum() * phantom.grid.spacing_mm.prod()
        assert errors_mm.mean() < SPACING_MM / 3
        assert np.percentile(errors_mm, 95) < SPACING_MM
        assert abs(mesh.volume_mm3 / true_mm3 - 1) < 0.12


def test_the_self_test_passes(user):
    slicer.selfTests["SSMBuilder"]()
    assert user.logic.study is None and not node_names("Volume")
