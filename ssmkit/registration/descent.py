"""Limited-memory BFGS on a fixed budget of evaluations.

SciPy's works in float64 and costs more a step than a coarse level's whole objective.
"""

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ssmkit.geometry.arrays import Array

Objective: TypeAlias = Callable[[Array], tuple[float, Array]]

MEMORY = 6
SUFFICIENT_DECREASE = 1e-4


def minimize(
    objective: Objective,
    start: Array,
    evaluations: int,
    reach: Callable[[Array], float] = lambda step: float(np.abs(step).max()),
) -> tuple[Array, float]:
    """The best point found, and its cost.

    `reach` gives the size of a step, where 1 is as far as the image's gradient can be trusted.
    """
    point, (cost, gradient) = start, objective(start)
    history: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
    step = None
    for _ in range(evaluations - 1):
        if step is None:
            step = _direction(gradient, history)
            size = reach(step)
            if size < 1e-12:
                break
            step = step / (max(size, 1) if history else 2 * size)
        new_cost, new_gradient = objective(point + step)
        if not new_cost <= cost + SUFFICIENT_DECREASE * float(np.vdot(gradient, step)):
            step = step * 0.3
            continue
        change = new_gradient - gradient
        curvature = float(np.vdot(step, change))
        if curvature > 1e-20:
            history.append((step, change, curvature))
        point, cost, gradient, step = point + step, new_cost, new_gradient, None
    return point, cost


def _direction(gradient: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    """Nocedal's two-loop recursion."""
    direction, shares = -gradient, []
    for step, change, curvature in reversed(history):
        shares.append(float(np.vdot(step, direction)) / curvature)
        direction -= shares[-1] * change
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / float(np.vdot(change, change))
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(np.vdot(change, direction)) / curvature) * step
    return direction
