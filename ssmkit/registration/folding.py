"""Keeps a deformation from turning space inside out."""

import numpy as np

from ssmkit.geometry.arrays import along_axes, gaussian_rows
from ssmkit.geometry.spline import Spline, basis

LEAST_JACOBIAN = 0.15  # at the samples; the margin keeps it positive between them
SAMPLES_PER_KNOT = (2, 3)  # a field that needed mending gets a closer look
LOCAL_TRIES = 30


def unfolded(spline: Spline) -> Spline:
    """`spline`, smoothed just where it squeezes a volume below LEAST_JACOBIAN of its size."""
    for samples in SAMPLES_PER_KNOT:
        before, spline = spline, _mended(spline, samples)
        if spline is before:
            break
    return spline


def _mended(spline: Spline, samples_per_knot: int) -> Spline:
    lattice = spline.lattice
    axes = [np.linspace(k[1], k[-2], samples_per_knot * (len(k) - 3) + 1) for k in lattice.axes()]
    tries = 0
    while (squeezed := spline.jacobians(axes) < LEAST_JACOBIAN).any():
        tries += 1
        coefficients = spline.coefficients
        influence = [matrix.T for matrix in basis(lattice, axes)]
        blame = (4 * along_axes(influence, squeezed.astype(np.float32))).clip(0, 1)
        blur = [gaussian_rows(np.arange(n), n, 0.7) for n in lattice.shape]
        coefficients = coefficients + blame * (along_axes(blur, coefficients) - coefficients)
        # Shrinking the whole field must end, as no displacement has no fold.
        spline = Spline(lattice, coefficients if tries <= LOCAL_TRIES else 0.9 * coefficients)
    return spline
