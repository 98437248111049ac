"""How the errors of different points go together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from ssmkit.geometry.arrays import Array

LENGTHS = (0.7, 1.5, 3.0, 6.0, 100.0)  # in the points' spacing; the last spans the whole surface
DENT_LENGTH = 0.7  # the ring of neighbours then follows about half-way
MOST_ROWS = 150  # of the matrix, which are plenty to fit ten weights to
LEAST_OWN = 0.05  # of each error's variance belongs to its point alone, so that solving is stable


@dataclass(frozen=True, eq=False)
class Correlation:
    """A sum of Gaussians of distance. `places` (n, 3) are in units of the points' spacing.

    `weights` (2, lengths) are for the surface swelling, and for it shifting: an outward error on
    one side of a shifted wall is an inward one on the other.
    """

    places: Array
    normals: Array
    weights: Array

    @classmethod
    def fitted(cls, places: Array, normals: Array, scores: Array) -> Self:
        """To `scores` (scans, n): errors in standard deviations."""
        rows = np.arange(0, len(places), -(-len(places) // MOST_ROWS))
        others = rows[:, None] != np.arange(len(places))
        observed = scores[:, rows].T @ scores / np.sum(scores**2) * len(places)
        squared, cosines = cdist(places[rows], places, "sqeuclidean"), normals[rows] @ normals.T
        swelling = _gaussians(squared[others])
        weights = nnls(np.vstack([swelling, swelling * cosines[others]]).T, observed[others])[0]
        weights /= max(weights.sum() / (1 - LEAST_OWN), 1)
        return cls(places, normals, weights.reshape(2, -1))

    @cached_property
    def matrix(self) -> Array:
        gaussians = _gaussians(cdist(self.places, self.places, "sqeuclidean"))
        swelling, shifting = np.tensordot(self.weights.astype(np.float32), gaussians, 1)
        matrix = swelling + shifting * (self.normals @ self.normals.T)
        np.fill_diagonal(matrix, 1)
        return np.asarray(matrix)

    def nearby(self, points: Array) -> Array:
        """(k, n) the shape of a smooth dent about each of `points`, on its own side of a wall."""
        distances = cdist(self.places[points], self.places) / DENT_LENGTH
        facing = (1 + self.normals[points] @ self.normals.T) / 2
        return np.asarray((1 + distances) * np.exp(-distances) * facing)


def _gaussians(squared: Array) -> Array:
    exponents = np.multiply.outer(-0.5 / np.square(LENGTHS), squared, dtype=np.float32)
    return np.asarray(np.exp(np.maximum(exponents, -30)))
