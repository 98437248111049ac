"""How far each shape is from what the others can make."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.shape.procrustes import aligned

RIDGE = 1e-3  # of a shape's mean squared deviation; keeps twins from making the solve singular


def left_out_distances(shapes: Array, trusted: Array, persons: Array) -> Array:
    """(N, n) mm from each vertex of `shapes` (N, n, 3) to its best fit by all modes of a model.

    That model is of the `trusted` shapes of other `persons`; with none, the distances are 0.
    """
    flat = aligned(shapes, scaling=True).reshape(len(shapes), -1)
    flat -= flat.mean(axis=0)
    gram = flat @ flat.T
    ridge = RIDGE * np.median(np.diag(gram)) + 1e-12
    mixtures, rows = np.eye(len(flat)), np.flatnonzero(trusted)
    if len(rows):
        # Least squares with shares that add up to 1, through a Lagrange multiplier.
        system = np.pad(
            gram[np.ix_(rows, rows)] + ridge * np.eye(len(rows)), (0, 1), constant_values=1
        )
        system[-1, -1] = 0
        inverse = np.linalg.inv(system)
        shares = np.column_stack([gram[:, rows], np.ones(len(flat))]) @ inverse
        for person in np.unique(persons):
            own, out = np.flatnonzero(persons == person), np.flatnonzero(persons[rows] == person)
            if len(out) < len(rows):
                # Taking the person's own scans out of the solution spares a solve for each.
                undo = np.linalg.solve(inverse[np.ix_(out, out)], inverse[out])
                mixtures[own] = 0
                mixtures[np.ix_(own, rows)] = (shares[own] - shares[own][:, out] @ undo)[:, :-1]
    return np.asarray(np.linalg.norm((flat - mixtures @ flat).reshape(shapes.shape), axis=2))
