"""The shapes that remain likely once some vertices are known: Gaussian conditioning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.shape.model import ShapeModel

NOISE_MM = 0.5  # about how well a person places a point


@dataclass(frozen=True, eq=False)
class Posterior:
    """`coefficients` (k,) and their `covariance` (k, k) are in the SD of `prior`'s modes.

    The rest is computed when first asked for. `sd_mm` depends on which vertices are pinned, not on
    where, so a drag needs only `shape`.
    """

    prior: ShapeModel
    coefficients: Array
    covariance: Array

    @cached_property
    def shape(self) -> Mesh:
        """The most likely shape. It is not held within 3 SD, as it would then leave the pins."""
        return self.prior.instance(self.coefficients, np.inf)

    @cached_property
    def model(self) -> ShapeModel:
        """The variation that remains about `shape`. It has no subjects."""
        prior, sd = self.prior, np.sqrt(self.prior.variances)
        variances, axes = np.linalg.eigh(sd[:, None] * self.covariance * sd)
        kept = np.flatnonzero(variances > 0)[::-1]
        modes = np.tensordot(axes.T[kept].astype(np.float32), prior.modes, 1)
        variances, scores = variances[kept], np.empty((0, len(kept)))
        total = float(variances.sum())
        return ShapeModel(self.shape, modes, variances, total, (), scores, prior.scaled)

    @cached_property
    def sd_mm(self) -> Array:
        """(n,) the root mean square distance of each vertex from its most likely place."""
        variances, modes = self.model.variances.astype(np.float32), self.model.modes
        return np.asarray(np.sqrt(np.tensordot(variances, modes * modes, 1).sum(axis=1)))


def posterior(
    model: ShapeModel, vertices: ArrayLike, positions: ArrayLike, noise_mm: float = NOISE_MM
) -> Posterior:
    """Given that `vertices` (m,) lie at `positions` (m, 3) of the model's space, within `noise_mm`.

    posterior(model, [120], model.mean.vertices[[120]] + (0, 0, 2)).shape
    """
    pins, targets = np.asarray(vertices).ravel(), np.asarray(positions, float)
    count = len(model.mean.vertices)
    if len(pins) and (pins.dtype.kind not in "iu" or pins.min() < 0 or pins.max() >= count):
        raise InputError(f"Vertices are numbered 0 to {count - 1}, not {pins.tolist()}.")
    if targets.size != 3 * len(pins) or not np.isfinite(targets).all():
        raise InputError(f"Give three finite coordinates for each of the {len(pins)} vertices.")
    if not 0 < noise_mm < np.inf:
        raise InputError(f"The noise must be more than 0 mm, not {noise_mm}.")
    pins = pins.astype(np.intp)
    moves = model.modes[:, pins].reshape(model.mode_count, targets.size)
    axes, gains, back = np.linalg.svd(
        moves * np.sqrt(model.variances)[:, None], full_matrices=False
    )
    weights = gains / (gains**2 + noise_mm**2)
    offsets = targets.ravel() - model.mean.vertices[pins].ravel()
    covariance = np.eye(model.mode_count) - (axes * gains * weights) @ axes.T
    return Posterior(model, axes @ (weights * (back @ offsets)), covariance)
