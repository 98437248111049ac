"""A small classifier: rectified layers and a softmax, trained by Adam (Kingma and Ba 2015)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.inference.densities import shares

RATE = 8e-3
WARM_UP = 0.05  # of the steps
MOMENTUM, SMOOTHING = 0.9, 0.99
DECAY = 0.1  # of the weights, for each unit of rate: fifteen scans are soon learnt by heart


@dataclass(frozen=True, eq=False)
class Network:
    """Each of `layers` is (inputs + 1, outputs); its last row is the bias."""

    layers: tuple[Array, ...]

    @classmethod
    def trained(
        cls,
        sizes: Sequence[int],
        batch: Callable[[], tuple[Array, Array]],
        steps: int,
        rng: np.random.Generator,
    ) -> Self:
        """`batch` gives fresh inputs (b, sizes[0]) and their true probabilities (b, sizes[-1])."""
        network = cls(
            tuple(
                rng.normal(0, np.sqrt(1 / inputs), (inputs + 1, outputs)).astype(np.float32)
                for inputs, outputs in pairwise(sizes)
            )
        )
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in network.layers]
        for step in range(1, steps + 1):
            rate = RATE * min(step / (WARM_UP * steps), 1 - step / (steps + 1))
            gradients = network.gradients(*batch())
            for layer, gradient, (mean, square) in zip(
                network.layers, gradients, moments, strict=True
            ):
                # The small addend keeps an idle unit's moments from decaying into denormals.
                gradient += 1e-12
                mean += (1 - MOMENTUM) * (gradient - mean)
                square += (1 - SMOOTHING) * (gradient * gradient - square)
                layer *= 1 - rate * DECAY
                layer -= rate * mean / (np.sqrt(square) + 1e-7)
        return network

    def __call__(self, inputs: Array) -> Array:
        """Log probabilities, up to a constant in each row."""
        return self._activations(inputs)[-1]

    def gradients(self, inputs: Array, truths: Array) -> list[Array]:
        """Of the mean cross-entropy, by each layer."""
        *seen, scores = self._activations(inputs)
        error, gradients = (shares(scores) - truths) / len(inputs), []
        for layer, values in zip(self.layers[::-1], seen[::-1], strict=True):
            gradients.append(np.vstack([values.T @ error, error.sum(axis=0)]))
            if values is not inputs:
                error = (error @ layer[:-1].T) * (values > 0)
        return gradients[::-1]

    def _activations(self, inputs: Array) -> list[Array]:
        values = [inputs]
        for layer in self.layers:
            sums = values[-1] @ layer[:-1]
            sums += layer[-1]
            values.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return values
