"""Slicer's Reload and Test: train on generated arches, fit another, and correct it."""

from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import slicer

from ParticleNBPRegistrationLib.fit_nodes import SURFACE
from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
from ssmkit.fitting.demo import demo_arches
from ssmkit.inference.examples import Outline
from ssmkit.inference.solids import signed_distances_mm
from ssmkit.scene.models import mesh_of


def checkFitting(test: Any) -> None:
    logic = ParticleNBPRegistrationLogic()
    with TemporaryDirectory() as folder:
        try:
            logic.setResultsFolder(folder)
            checkDemo(test, logic)
        finally:
            slicer.mrmlScene.Clear(False)
            logic.cleanup()


def checkDemo(test: Any, logic: ParticleNBPRegistrationLogic) -> None:
    test.delayDisplay("Training the demo's model")
    logic.loadDemo()
    logic.wait()

    test.delayDisplay("Fitting a scan")
    logic.fitVolume(logic.demoScan())
    logic.wait()
    before, node = logic.fit, logic.display.nodes.get(SURFACE)
    assert before
    truth = Outline.of_label(demo_arches()[-1].label()).exact
    test.assertEqual(before.warning, "")
    test.assertLess(np.abs(signed_distances_mm(mesh_of(node).vertices[::20], truth)).mean(), 1)

    test.delayDisplay("Correcting a point")
    point = before.next_point
    place = before.points[point] + before.normals[point]
    logic.correct(point, place)
    test.assertLess(np.linalg.norm(mesh_of(node).vertices - place, axis=1).min(), 0.01)
    logic.undo()
    test.assertLess(np.abs(mesh_of(node).vertices - before.surface.vertices).max(), 0.01)
    test.delayDisplay("Test passed")
