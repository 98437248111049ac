"""Slicer's Reload and Test: a small cohort of phantoms, from the scene to a model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import slicer

from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.scene.segments import add_segment, add_segmentation
from ssmkit.scene.volumes import add_volume
from ssmkit.study.phantom import Phantom

SUBJECTS, SPACING_MM = 5, 2.0  # fewer say too little of what is normal, and one may be held back


def checkBuilding(test: Any) -> None:
    logic = SSMBuilderLogic()
    with TemporaryDirectory() as folder:
        try:
            _check(test, logic, Path(folder))
        finally:
            slicer.mrmlScene.Clear(False)
            logic.cleanup()


def _check(test: Any, logic: SSMBuilderLogic, folder: Path) -> None:
    rng = np.random.default_rng(0)
    phantoms = [Phantom.random(rng, SPACING_MM) for _ in range(SUBJECTS)]
    volumes = [add_volume(phantom.scan(), "Phantom") for phantom in phantoms]
    logic.newStudy(folder)
    ids = [logic.addVolume(volume) for volume in volumes]

    test.delayDisplay("Making the mean image and its outline")
    segmentation = add_segmentation("Truth", volumes[0])
    segment = add_segment(segmentation, phantoms[0].label(), "Vertebra", (1, 1, 0))
    logic.useSegment(segmentation, segment, ids[0])
    logic.wait()

    test.delayDisplay("Building the model")
    logic.build()
    logic.wait()
    logic.showModel()
    assert logic.study
    test.assertEqual(logic.study.model().subjects, tuple(ids))
    for name, phantom in zip(ids, phantoms, strict=True):
        errors_mm = np.abs(phantom.depth_at(logic.study.mesh(name).vertices.T))
        test.assertLess(errors_mm.mean(), SPACING_MM / 2)
    test.delayDisplay("Test passed")
