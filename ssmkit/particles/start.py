"""Where the particles start: spread on the most typical shape, and warped from it to the rest."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix
from ssmkit.particles.alignment import Alignment
from ssmkit.particles.cloud import Cloud, Sheet
from ssmkit.particles.descent import descend
from ssmkit.particles.pose import PoseFinder, principal_axes
from ssmkit.particles.sliding import Slider, Surfaces
from ssmkit.particles.warp import Template

MATCHED_POINTS = 600  # twice as many take four times as long, and gain under 2%
STIFFNESSES = np.geomspace(3e-2, 1e-5, 20)  # from nearly affine to as supple as the controls allow
SPREADING = (np.inf,) * 10  # rounds on one shape alone, with no ensemble


@dataclass(frozen=True, eq=False)
class Start:
    """`to_work` (4 x 4) poses a sheet, and makes the spacing 1. There, `particles` lie near it."""

    to_work: Array
    particles: Cloud


class Starter:
    def __init__(self, sheets: list[Sheet], count: int, aligned: bool) -> None:
        self._to_unit = [sheet.to_unit() for sheet in sheets]
        self._sparse = [
            sheet.cloud.thinned(MATCHED_POINTS).moved(to_unit)
            for sheet, to_unit in zip(sheets, self._to_unit, strict=True)
        ]
        spreads = np.array([principal_axes(cloud)[0] for cloud in self._sparse])
        typical = int(np.abs(spreads - np.median(spreads, axis=0)).sum(axis=1).argmin())
        sheet = sheets[typical].moved(self._to_unit[typical])
        self._template = Template(self._sparse[typical])
        self._finder = None if aligned else PoseFinder(self._template, sheet.cloud)
        self._grow = affine_matrix(np.sqrt(count) * np.eye(3), np.zeros(3))
        seeds = _spread(sheet.moved(self._grow), count).moved(np.linalg.inv(self._grow))
        self._seeds = self._template.warpable(seeds)

    def start(self, shape: int) -> Start:
        cloud = self._sparse[shape]
        pose = self._finder.pose(cloud) if self._finder else np.eye(4)
        warp = self._template.fitted(cloud.moved(pose), STIFFNESSES)
        particles = self._seeds.warped(warp.weights).moved(self._grow)
        return Start(self._grow @ pose @ self._to_unit[shape], particles)


def _spread(sheet: Sheet, count: int) -> Cloud:
    slider = Slider(Surfaces([sheet]), [sheet.cloud.thinned(count)])
    for _ in descend(slider, Alignment.unturned(np.ones(1), np.zeros((1, 3))), SPREADING):
        pass
    return Cloud(slider.points[..., 0].T, slider.normals[..., 0].T)
