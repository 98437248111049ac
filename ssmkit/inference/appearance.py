"""What the boundary looks like: the likelihood of equation 10, shared between the points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ssmkit.geometry.arrays import Array
from ssmkit.inference.densities import shares
from ssmkit.inference.frame import Frame
from ssmkit.inference.network import Network
from ssmkit.inference.patches import MEAN_CHANNELS, SEARCH, SLACK, Patches

STEPS = np.arange(-SEARCH, SEARCH + 1)
HIDDEN = (96, 64)
BATCH = 256
EPOCHS, MOST_BATCHES = 25, 2000  # accuracy stops improving here
SLIDE_STEPS = 1.2  # standard deviation; it makes the network look at the image, not at the middle
LABEL_STEPS = 0.5  # how sharply a label places the boundary
JITTER = 0.1  # of brightness and contrast
POOLING = 0.27  # of the points' spacing: each point hears the vertices around it
JUDGING_POOLING = 0.6  # one vertex is too noisy a witness of how good the evidence is
NOISE_VARIANCE = 0.02  # of a patch, whose scale is the spread of the intensities near the surface


@dataclass(frozen=True, eq=False)
class Evidence:
    """`logs` (n, steps) are each point's log likelihoods at `heights_mm` along its normal.

    `vagueness` (n,) is the log of how widely, in steps, the vertices about it spread their votes.
    `mismatch` (n,) runs from 0, where the scan is like the training scans, to 1 or more.
    """

    step_mm: float
    logs: Array
    vagueness: Array
    mismatch: Array
    scanned: Array

    @property
    def heights_mm(self) -> Array:
        return STEPS * self.step_mm


@dataclass(frozen=True, eq=False)
class Appearance:
    """Each of `networks` scores the heights in a patch. `usual` is each vertex's mean patch."""

    networks: tuple[Network, ...]
    usual: Array
    step_mm: float

    def evidence(self, patches: Patches, frame: Frame) -> Evidence:
        seen = patches.centred
        inputs = _inputs(seen, frame.vertex_normals)
        logs = np.mean([network(inputs) for network in self.networks], axis=0)
        logs *= patches.scanned[:, None]
        votes = shares(logs)
        widths = np.sum(votes * np.abs(STEPS - (votes @ STEPS)[:, None]), axis=1)
        own, usual = (
            values - values.mean(axis=(1, 2), keepdims=True)
            for values in (seen[:, :MEAN_CHANNELS], self.usual.astype(np.float32))
        )
        moments = np.stack([own * own, usual * usual, own * usual], axis=1).mean(axis=(2, 3))
        first, second, both = frame.pooled(moments, JUDGING_POOLING).T + NOISE_VARIANCE
        return Evidence(
            self.step_mm,
            frame.pooled(logs, POOLING),
            frame.pooled(np.log(widths + 0.01), JUDGING_POOLING),
            1 - both / np.sqrt(first * second),
            patches.scanned[frame.anchors] > 0.5,
        )


def usual_patches(examples: Sequence[Patches]) -> Array:
    total = sum(example.centred[:, :MEAN_CHANNELS] for example in examples)
    return np.asarray(total / len(examples), np.float16)


def trained_network(
    examples: Sequence[Patches], heights: Array, normals: Array, seed: int
) -> Network:
    """Learns the boundary's `heights` (examples, vertices), in steps, from the patches."""
    rng = np.random.default_rng(seed)
    windows = sliding_window_view(np.array([e.values for e in examples]), len(STEPS), axis=3)
    usable = np.argwhere(np.array([example.scanned for example in examples]) > 0.9)

    def batch() -> tuple[Array, Array]:
        example, vertex = usable[rng.integers(len(usable), size=BATCH)].T
        slide = np.rint(rng.normal(0, SLIDE_STEPS, BATCH)).astype(int).clip(-SLACK, SLACK)
        seen = windows[example, vertex, :, SLACK + slide].astype(np.float32)
        gain, offset = JITTER * rng.standard_normal((2, BATCH, 1, 1), np.float32)
        seen *= 1 + gain
        seen[:, :MEAN_CHANNELS] += offset
        true = (heights[example, vertex] - slide).clip(-SEARCH, SEARCH)
        truths = shares(-0.5 * ((STEPS - true[:, None]) / LABEL_STEPS) ** 2)
        return _inputs(seen, normals[vertex]), truths.astype(np.float32)

    batches = min(EPOCHS * len(usable) // BATCH, MOST_BATCHES)
    return Network.trained([batch()[0].shape[1], *HIDDEN, len(STEPS)], batch, batches, rng)


def _inputs(seen: Array, normals: Array) -> Array:
    return np.hstack([seen.reshape(len(seen), -1), normals], dtype=np.float32)
