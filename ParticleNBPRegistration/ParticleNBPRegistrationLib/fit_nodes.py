"""A fit as ordinary nodes: its scan, surface, confidence band, segmentation and tables."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.calibration import LEVEL, REACH_SD
from ssmkit.inference.fit import Fit
from ssmkit.io.fits import summary
from ssmkit.scene.colours import Palette, Scale, colour_by, recolour
from ssmkit.scene.frames import to_ras
from ssmkit.scene.models import add_model, move_vertices
from ssmkit.scene.owned_nodes import PREFIX, OwnedNodes, discard
from ssmkit.scene.segments import add_segment, add_segmentation, own_mask, set_mask
from ssmkit.scene.tables import set_columns
from ssmkit.scene.volumes import add_volume

SCAN, SURFACE, BAND, LABEL = "Scan", "Surface", "Band", "Label"
POINTS, SUMMARY = "Points", "Summary"
ROLES = SCAN, SURFACE, BAND, LABEL, POINTS, SUMMARY
WRITTEN = "ssmkit.Written"  # an attribute: the segment's id, and its voxels' count and centre
GREY_PERCENTILES = (3, 99)  # near the structure, so that air and bone do not wash its edge out
SEGMENT_COLOUR, EDITED_COLOUR = (0.95, 0.82, 0.55), (0.5, 0.7, 0.9)


def scaleOf(fit: Fit) -> Scale:
    """It stays as it was before any correction, so that the colours show what one gains."""
    reach = REACH_SD * fit.free_spreads_mm[:, 0].max()
    title = _("{level:.0%} range\n(\N{PLUS-MINUS SIGN} mm)").format(level=LEVEL)
    title = _("DO NOT TRUST") + "\n" + title if fit.warning else title
    return Scale.reaching(title, Palette.ON_SCAN, float(reach))


def band(fit: Fit) -> Mesh:
    """Two sheets, with the true surface between them at nine points in ten."""
    surface = fit.surface
    reach = REACH_SD * fit.vertex_sd_mm[:, None] * surface.normals()
    vertices = np.vstack([surface.vertices + reach, surface.vertices - reach])
    return Mesh(vertices, np.vstack([surface.faces, surface.faces[:, ::-1] + len(reach)]))


class FitNodes:
    """Named by the fit's id alone, as a saved scene's files take their nodes' names."""

    def __init__(self, parameters: Callable[[], Any]) -> None:
        self.nodes, self._parameters = OwnedNodes(parameters), parameters

    def show(self, name: str, scan: Image, fit: Fit) -> None:
        self.clear()
        for stray in self.nodes.strays():
            _keepEdits(stray)
            discard(stray)
        self._name = name + (_(" (do not trust)") if fit.warning else "")
        look = self.nodes.put(SCAN, add_volume(scan, name)).GetDisplayNode()
        look.SetAutoWindowLevel(False)
        near = np.concatenate([scan.at(points.T) for points in _beside(fit.surface)])
        low, high = np.percentile(near, GREY_PERCENTILES)
        look.SetWindowLevel(1.5 * (high - low) or 1, (low + high) / 2)
        self.update(fit)

    def update(self, fit: Fit) -> None:
        """A node that the user has deleted comes back."""
        if surface := self.nodes.get(SURFACE):
            move_vertices(surface, fit.surface)
            recolour(surface, REACH_SD * fit.vertex_sd_mm)
        else:
            self.nodes.put(SURFACE, self._newSurface(fit))
        if sheets := self.nodes.get(BAND):
            move_vertices(sheets, band(fit))
        else:
            name = _("{fit} band").format(fit=self._name)
            look = self.nodes.put(BAND, add_model(band(fit), name)).GetDisplayNode()
            look.SetVisibility3D(False)
            look.SetColor(1, 1, 1)
            look.SetSliceIntersectionThickness(1)
        if label := self.nodes.get(LABEL):
            _keepEdits(label)
            _write(label, fit)
        else:
            self.nodes.put(LABEL, self._newLabel(fit))
        for role, (name, columns) in self._tables(fit).items():
            set_columns(self.nodes.get(role) or self.nodes.put(role, _newTable(name)), columns)

    def copy(self, fit: Fit) -> list[Any]:
        """Hidden nodes that are the user's own, and so stay when another fit is opened."""
        copies = [self._newSurface(fit), self._newLabel(fit)]
        copies[0].SetDisplayVisibility(False)
        for name, columns in self._tables(fit).values():
            copies.append(_newTable(name))
            set_columns(copies[-1], columns)
        for node in copies:
            name = _("{name} (copy)").format(name=node.GetName())
            node.SetName(slicer.mrmlScene.GenerateUniqueName(name))
        return copies

    def setVisible(self, surface: bool, band: bool) -> None:
        for role, visible in ((SURFACE, surface), (BAND, band)):
            if node := self.nodes.get(role):
                node.SetDisplayVisibility(visible)

    def setInSlices(self, shown: bool) -> None:
        for node in filter(None, map(self.nodes.get, (SURFACE, BAND))):
            node.GetDisplayNode().SetVisibility2D(shown)

    def clear(self) -> None:
        if (label := self.nodes.get(LABEL)) and not slicer.mrmlScene.IsClosing():
            _keepEdits(label)
        self.nodes.remove(*ROLES)

    def dropPassing(self) -> None:
        """Remove what a step had on show when the scene was saved. A fit's nodes stay."""
        lasting = [self._parameters().GetNodeReference(PREFIX + role) for role in ROLES]
        for stray in self.nodes.strays():
            if stray not in lasting:
                discard(stray)

    def showLegend(self, fit: Fit) -> None:
        """It needs a 3D view, at the size that it will have."""
        if surface := self.nodes.get(SURFACE):
            colour_by(surface, REACH_SD * fit.vertex_sd_mm, scaleOf(fit))

    def _newSurface(self, fit: Fit) -> Any:
        node = add_model(fit.surface, _("{fit} surface").format(fit=self._name))
        colour_by(node, REACH_SD * fit.vertex_sd_mm, scaleOf(fit), legend=False)
        node.GetDisplayNode().SetAmbient(0.25)  # or its sides would be too dark to read
        node.GetDisplayNode().SetDiffuse(0.75)
        return node

    def _newLabel(self, fit: Fit) -> Any:
        name = _("{fit} segmentation").format(fit=self._name)
        node = add_segmentation(name, self.nodes.get(SCAN))
        node.SetDisplayVisibility(False)  # it would cover the edge that is being checked
        _write(node, fit)
        return node

    def _tables(self, fit: Fit) -> dict[str, tuple[str, dict[str, Any]]]:
        numbers = np.arange(len(fit.points), dtype=np.int32)
        points = {
            "point": numbers + 1,
            **dict(zip(("R", "A", "S"), to_ras(fit.points).T, strict=True)),
            "sd_normal_mm": fit.sd_normal_mm,
            "corrected": np.isin(numbers, [hold.point for hold in fit.holds]).astype(np.int32),
        }
        overall = {heading: [str(value)] for heading, value in summary(fit).items()}
        return {
            POINTS: (_("{fit} points").format(fit=self._name), points),
            SUMMARY: (_("{fit} summary").format(fit=self._name), overall),
        }


def _beside(surface: Mesh) -> list[Array]:
    """Points inside the surface, on it and outside."""
    step_mm = abs(surface.volume_mm3) / surface.area_mm2 / 2  # a sixth of a ball's radius
    return [surface.vertices + side * step_mm * surface.normals() for side in (-1, 0, 1)]


def _newTable(name: str) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTableNode", name)
    node.SetLocked(True)  # the next correction would overwrite what was typed
    return node


def _write(node: Any, fit: Fit) -> None:
    segmentId, mask = json.loads(node.GetAttribute(WRITTEN) or '[""]')[0], fit.label()
    if node.GetSegmentation().GetSegment(segmentId):
        set_mask(node, segmentId, mask)
    else:
        segmentId = add_segment(node, mask, _("Fitted"), SEGMENT_COLOUR)
    node.SetAttribute(WRITTEN, json.dumps([segmentId, *_signature(mask)]))


def _keepEdits(node: Any) -> None:
    """What was painted by hand goes into a segment of its own, which nothing here overwrites."""
    segmentId, *written = json.loads(node.GetAttribute(WRITTEN) or '[""]')
    if not segmentId or not node.GetSegmentation().GetSegment(segmentId):
        return
    with suppress(InputError):  # an emptied segment holds no work
        mask = own_mask(node, segmentId)
        if not np.allclose(_signature(mask), written, rtol=0, atol=1e-4):
            add_segment(node, mask, _("Edited by hand"), EDITED_COLOUR)
            node.SetAttribute(WRITTEN, json.dumps([segmentId, *_signature(mask)]))


def _signature(mask: Image) -> list[float]:
    """What tells one mask from another, however a saved scene has cropped it."""
    inside = np.argwhere(mask.voxels)
    centre = apply_affine(mask.to_world, inside.sum(axis=0) / max(len(inside), 1))
    return [len(inside), *centre.tolist()]
