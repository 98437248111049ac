"""Descent on the cost Q (Hontani 2010, equations 8 and 9)."""

from collections.abc import Iterator

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.particles.ensemble import Alignment, ensemble_gradient
from ssmkit.particles.sampling import Repulsion
from ssmkit.particles.sliding import Slider, dot

ROUNDS, STEPS = 20, 10
WEIGHT = 0.3
ALPHAS = (1.0, 0.02)
RATE = 0.3
REPULSION_STIFFNESS = 20.0
MOMENTUM = 0.85
LONGEST_STEP = 0.2
FLIGHT = 0.0


def descend(slider: Slider, rigid: bool, scales: Array | None) -> Iterator[float]:
    """Moves the particles, and yields the share that is done after each round."""
    _, particles, shapes = slider.points.shape
    repulsion, alignment = Repulsion(particles, shapes), Alignment(shapes)
    velocity = np.zeros_like(slider.points)
    for done, alpha in enumerate(np.geomspace(*ALPHAS, ROUNDS).tolist(), 1):
        if rigid:
            alignment.update(slider.points, scales)
        repulsion.link(alignment.placed(slider.points), alignment.turned(slider.normals))
        rate = RATE / (REPULSION_STIFFNESS + WEIGHT / alpha)
        for _ in range(STEPS):
            pull = ensemble_gradient(alignment.placed(slider.points), alpha)
            pull = alignment.turned(slider.along(alignment.turned_back(pull)))
            pull -= (1 - FLIGHT) * pull.mean(axis=2, keepdims=True)
            forces = repulsion.forces(slider) - WEIGHT * alignment.turned_back(pull)
            velocity = slider.along(MOMENTUM * velocity + rate * forces)
            velocity *= LONGEST_STEP / np.sqrt(dot(velocity, velocity).clip(LONGEST_STEP**2))
            slider.move(velocity)
        yield done / ROUNDS
