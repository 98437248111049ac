"""A scan and a module for the tests of the viewer and of the scene to work on."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from driving import slicer
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.scene.slices import jump_to
from ssmkit.scene.volumes import add_volume

SAMPLE = Path(__file__).parent / "Sample"
CENTRE = np.array([30.0, -20.0, 10.0])  # off every axis, so that a mix-up of LPS and RAS shows
RADIUS_MM = 8.0


def ball(tilt=(0.0, 0.0, 0.0)):
    """A bright ball at CENTRE, away from the middle of a scan with uneven voxels."""
    linear = Rotation.from_rotvec(tilt).as_matrix() * (1.0, 1.25, 2.0)
    grid = Grid((48, 40, 24), affine_matrix(linear, CENTRE - linear @ (20, 16, 12)))
    inside = np.linalg.norm(grid.points().T - CENTRE, axis=-1).T < RADIUS_MM
    return Image(np.where(inside, 900, 100).astype(np.int16), grid.to_world)


def octahedron():
    faces = [[0, 1, 2], [3, 2, 1], [0, 2, 4], [3, 4, 2], [0, 5, 1], [3, 1, 5], [0, 4, 5], [3, 5, 4]]
    return Mesh(CENTRE + RADIUS_MM * np.vstack([np.eye(3), -np.eye(3)]), np.array(faces))


def show_ball(gui):
    node = add_volume(ball(), "ball")
    node.GetDisplayNode().SetAutoWindowLevel(False)
    node.GetDisplayNode().SetWindowLevelMinMax(0, 1000)
    slicer.util.setSliceViewerLayers(background=node, fit=True)
    jump_to(CENTRE)
    gui.settle()
    return node


def run_script(script, *arguments, **environment):
    """What Python `script` prints in a process of its own, which may have its own window."""
    testing = str(Path(__file__).parents[1])
    environment |= {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": testing}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
