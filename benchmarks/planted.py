"""Scans that a study must hold back, made from the real ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ssmkit
from ssmkit import Image


def planted(scans: list[Path], data: Path, seed: int) -> Iterator[tuple[str, Image]]:
    """Flipped scans, noise, other anatomy, and crops that miss the structure."""
    rng = np.random.default_rng(seed)
    is_bone = "verse" in scans[0].name

    def any_of(paths: list[Path]) -> Image:
        return ssmkit.read_image(paths[rng.integers(len(paths))]).reoriented()

    # A vertebra flipped from left to right is another good vertebra.
    for axis in (1, 2) if is_bone else (0, 1, 2):
        scan = any_of(scans)
        yield f"flipped_{'xyz'[axis]}", scan.with_voxels(np.flip(scan.voxels, axis))
    scan = any_of(scans)
    yield "noise", scan.with_voxels(rng.normal(100, 30, scan.voxels.shape).astype(np.float32))
    other = data / ("hippocampus" if is_bone else "vertebrae") / "images"
    yield "other_anatomy", any_of(sorted(other.iterdir())[:17])
    scan = any_of(scans)
    if is_bone:
        whole = any_of(sorted(p for p in (data / "vertebrae/scans").rglob("*ct*") if p.is_file()))
        front = whole.grid.centre - (0, whole.grid.extent_mm[1] / 2, 0)
        yield "missed", whole.cropped(front[None], 45)
    else:
        yield "missed", scan.cropped(scan.grid.corners[-1:], 20)
