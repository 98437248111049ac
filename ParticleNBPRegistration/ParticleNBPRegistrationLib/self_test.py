"""Slicer's Reload and Test: train on coarse phantoms, fit another, and correct it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import slicer

from ParticleNBPRegistrationLib.fit_nodes import SURFACE
from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
from ssmkit.io.images import write_image
from ssmkit.scene.models import mesh_of
from ssmkit.scene.volumes import add_volume
from ssmkit.study.phantom import Phantom

TAUGHT, POINTS, SPACING_MM = 5, 64, 3.0


def checkFitting(test: Any) -> None:
    logic = ParticleNBPRegistrationLogic()
    with TemporaryDirectory() as folder:
        try:
            logic.setResultsFolder(folder)
            _check(test, logic, Path(folder))
        finally:
            slicer.mrmlScene.Clear(False)
            logic.cleanup()


def _check(test: Any, logic: ParticleNBPRegistrationLogic, folder: Path) -> None:
    test.delayDisplay("Training a model")
    rng = np.random.default_rng(0)
    unseen, *taught = (Phantom.random(rng, SPACING_MM) for _ in range(TAUGHT + 1))
    for number, phantom in enumerate(taught):
        write_image(phantom.scan(), folder / "scans" / f"{number}.nrrd")
        write_image(phantom.label(), folder / "labels" / f"{number}.nrrd")
    logic.trainFromFolders(folder / "model.npz", folder / "scans", folder / "labels", points=POINTS)
    logic.wait()

    test.delayDisplay("Fitting a scan")
    logic.fitVolume(add_volume(unseen.scan(), "Phantom"))
    logic.wait()
    before, node = logic.fit, logic.display.nodes.get(SURFACE)
    assert before
    test.assertEqual(before.warning, "")
    test.assertLess(np.abs(unseen.depth_at(mesh_of(node).vertices.T)).mean(), SPACING_MM / 2)

    test.delayDisplay("Correcting a point")
    point = before.next_point
    place = before.points[point] + before.normals[point]
    logic.correct(point, place)
    test.assertLess(np.linalg.norm(mesh_of(node).vertices - place, axis=1).min(), 0.01)
    logic.undo()
    test.assertLess(np.abs(mesh_of(node).vertices - before.surface.vertices).max(), 0.01)
    test.delayDisplay("Test passed")
