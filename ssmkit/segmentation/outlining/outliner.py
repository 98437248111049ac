"""Keeps a drawing in step with a mask that other tools may edit too."""

from dataclasses import dataclass

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.drawing import Contour, Drawing
from ssmkit.segmentation.outlining.history import History
from ssmkit.segmentation.outlining.plane import Plane
from ssmkit.segmentation.outlining.solid import enclosed_voxels, mask_of
from ssmkit.segmentation.outlining.tracer import Tracer


@dataclass(frozen=True, eq=False)
class _Step:
    """A drawing, and the flat indices of the voxels that the change to it set and cleared."""

    drawing: Drawing
    gained: Array
    lost: Array


class Outliner:
    """The drawing on one image, with undo and redo.

    Each verb takes the mask as it is now, on the image's grid, and returns it with the change made.
    Only two kinds of voxel are touched: those on which the old and the new drawing disagree, and
    those that a new contour encloses on its slice. Edits made elsewhere by other means survive.
    """

    def __init__(self, image: Image, drawing: Drawing | None = None) -> None:
        self.image = image
        nothing = np.zeros(0, np.intp)
        self._history = History(_Step(drawing or Drawing(), nothing, nothing))
        self._solid: tuple[Drawing, Array] | None = None

    @property
    def drawing(self) -> Drawing:
        return self._history.present.drawing

    @property
    def can_undo(self) -> bool:
        return self._history.can_undo

    @property
    def can_redo(self) -> bool:
        return self._history.can_redo

    def tracer(self, plane: Plane) -> Tracer:
        """Start a contour, with a wire that has learnt from those drawn so far."""
        return Tracer(self.image, plane, self.drawing)

    def add(self, contour: Contour, mask: Image) -> Image:
        return self.change(self.drawing.with_contour(contour), mask)

    def clear_slice(self, plane: Plane, mask: Image) -> Image:
        """Forget the contours on one slice, which is then interpolated again."""
        return self.change(self.drawing.without(*self.drawing.on(plane, self.image.grid)), mask)

    def change(self, drawing: Drawing, mask: Image) -> Image:
        """Go to any other `drawing`, as one step to undo."""
        present = self._checked(mask)
        if drawing != self.drawing:
            before, after = self._mask_of(self.drawing), self._mask_of(drawing)
            touched = before != after
            for contour in drawing.without(*self.drawing.contours).contours:
                touched[enclosed_voxels(contour, self.image.grid)] = True
            gained, lost = touched & after & ~present, touched & ~after & present
            step = _Step(drawing, np.flatnonzero(gained), np.flatnonzero(lost))
            self._history.push(step)
            _write(present, step.gained, step.lost)
        return self.image.with_voxels(present.astype(np.uint8))

    def undo(self, mask: Image) -> Image:
        """Put back exactly the voxels that the last change altered."""
        present, step = self._checked(mask), self._history.present
        _write(present, step.lost, step.gained)
        self._history.undo()
        return self.image.with_voxels(present.astype(np.uint8))

    def redo(self, mask: Image) -> Image:
        present = self._checked(mask)
        if self.can_redo:
            self._history.redo()
            _write(present, self._history.present.gained, self._history.present.lost)
        return self.image.with_voxels(present.astype(np.uint8))

    def _checked(self, mask: Image) -> Array:
        if not mask.grid.matches(self.image.grid):
            raise InputError("The segmentation is not on the image's grid. Resample it first.")
        return np.asarray(mask.voxels > 0)

    def _mask_of(self, drawing: Drawing) -> Array:
        if self._solid is None or self._solid[0] is not drawing:
            self._solid = drawing, mask_of(drawing, self.image).voxels > 0
        return self._solid[1]


def _write(mask: Array, inside: Array, outside: Array) -> None:
    mask.flat[inside], mask.flat[outside] = True, False
