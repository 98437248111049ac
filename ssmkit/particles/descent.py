"""Descent on the cost Q (Hontani 2010, equations 8 and 9)."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ssmkit.particles.alignment import Alignment
from ssmkit.particles.coverage import Coverage
from ssmkit.particles.ensemble import ensemble_gradient, mode_stiffnesses
from ssmkit.particles.sampling import Repulsion
from ssmkit.particles.sliding import Slider, shortened

ALPHAS = tuple(np.geomspace(1, 0.0015, 20).tolist())  # squared spacings: large modes settle first
STEPS = 10  # a round; after more, the lists of neighbours are stale
RATE = 1.5  # over the greatest stiffness; under 2 is stable
SPREAD_STIFFNESS = 20.0  # of the repulsion and the coverage, where particles crowd
MOMENTUM = 0.85  # carries a change of density across the surface in few steps
CALM_ROUNDS, CALM_MOMENTUM = 3, 0.5  # the last ones, in which the particles come to rest
LONGEST_STEP = 0.2  # spacings: no particle passes another, or leaves its disc far behind


def descend(
    slider: Slider, alignment: Alignment, alphas: tuple[float, ...] = ALPHAS
) -> Iterator[float]:
    """Moves the particles, one round for each of `alphas`, and yields the share that is done."""
    _, count, shapes = slider.points.shape
    repulsion, velocity = Repulsion(count, shapes), np.zeros_like(slider.points)
    for done, alpha in enumerate(alphas, 1):
        alignment = alignment.improved(slider.points)
        trees = [KDTree(points, balanced_tree=False) for points in slider.points.T]
        repulsion.link(trees, slider.normals)
        # Half of the discs are probes enough, if the halves take turns.
        coverage = Coverage(slider.surfaces.centres[:, done % 2 :: 2], trees)
        rate = RATE / (SPREAD_STIFFNESS + float(mode_stiffnesses(np.zeros(()), alpha, count)))
        momentum = MOMENTUM if done + CALM_ROUNDS <= len(alphas) else CALM_MOMENTUM
        for _ in range(STEPS):
            forces = repulsion.forces(slider.points) + coverage.forces(slider.points)
            gradient = ensemble_gradient(alignment.placed(slider.points), alpha)
            forces -= alignment.turned_back(gradient)
            velocity = shortened(slider.along(momentum * velocity + rate * forces), LONGEST_STEP)
            slider.move(velocity)
        slider.face(alignment.mean_direction(slider.normals))
        yield done / len(alphas)
