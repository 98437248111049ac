"""Particles as ShapeWorks keeps them: a text file with one `x y z` row a point."""

from pathlib import Path

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.io.files import replacing

LOCAL, WORLD = "_local.particles", "_world.particles"


def write_particles(points: Array, path: Path | str) -> None:
    with replacing(path) as partial:
        np.savetxt(partial, points, "%.9g")
