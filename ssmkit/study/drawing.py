"""The outline that a person edits, and the drawing behind it, as the study keeps them."""

import json
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.image import Image
from ssmkit.io.files import fingerprint, write_bytes
from ssmkit.io.images import read_grid, read_image, read_mask, write_image
from ssmkit.segmentation.outlining import Drawing
from ssmkit.study.layout import Layout
from ssmkit.study.lock import locked
from ssmkit.study.outline import archive, placed
from ssmkit.study.state import State


class SavedOutline:
    """One editing session's files, for the mean image as it is when the session begins.

    drawing.json names the mean image and the segmentation that it belongs to, and is read only with
    those. Whatever the session did not draw is copied to template/earlier before it is replaced.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.drawing_file = layout, layout.template / "drawing.json"
        self._seen = self._fingerprints()
        self._is_own = False
        self.mean = read_image(layout.mean)

    @property
    def is_current(self) -> bool:
        """Whether nothing else has changed the files since they were read or saved."""
        return self._seen == self._fingerprints()

    def blank(self) -> Image:
        return self.mean.with_voxels(np.zeros(self.mean.grid.shape, np.uint8))

    def mask(self) -> Image:
        """0 and 1 on the mean image's grid."""
        path, grid = self.layout.segmentation, self.mean.grid
        if not path.exists():
            return self.blank()
        # Whatever was saved must open again, even an outline that a build would refuse.
        mask = read_mask(path) if read_grid(path).matches(grid) else placed(path, grid)
        return self.mean.with_voxels((mask.voxels > 0.5).astype(np.uint8))

    def drawing(self) -> Drawing:
        if not self.drawing_file.exists():
            return Drawing()
        try:
            data = json.loads(self.drawing_file.read_bytes())
            owners, contours = [data["mean"], data["segmentation"]], data["drawing"]
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.drawing_file.name} is damaged, so the drawn slices cannot be listed. "
                "The outline itself is whole."
            ) from None
        drawing = Drawing.from_data(contours) if owners == self._seen[:2] else Drawing()
        self._is_own = bool(drawing.contours)
        return drawing

    def save(self, mask: Image, drawing: Drawing, replaces: bool = False) -> None:
        """`replaces` says that this is another outline altogether, and no edit of the saved one."""
        layout, is_empty = self.layout, not mask.voxels.any()
        if self._fingerprints()[0] != self._seen[0]:
            raise MeanChangedError(
                "The mean image was remade while the outline was being edited. The edited outline "
                f"and its mean image are kept in {self._rescue(mask, drawing)}."
            )
        if replaces or is_empty or not (self._is_own and self.is_current):
            self._set_aside()
        if replaces or is_empty:
            self._forget_sources()
            layout.shares.unlink(missing_ok=True)
        if is_empty:
            layout.segmentation.unlink(missing_ok=True)
        else:
            write_image(_as_labels(mask), layout.segmentation)
        self._write_drawing(drawing, layout.mean, layout.segmentation, self.drawing_file)
        self._seen, self._is_own = self._fingerprints(), True

    def _fingerprints(self) -> list[str | None]:
        files = self.layout.mean, self.layout.segmentation, self.drawing_file
        return [_fingerprint(path) for path in files]

    def _set_aside(self) -> None:
        if self.layout.segmentation.exists():
            archive(self.layout)
        if self.drawing_file.exists():
            name = f"drawing-{fingerprint(self.drawing_file)[:12]}.json"
            write_bytes(self.drawing_file.read_bytes(), self.layout.earlier / name)

    def _forget_sources(self) -> None:
        """Or the next build would make the outline again from the files that it first came from."""
        if State.load(self.layout).outline:
            with locked(self.layout):
                state = State.load(self.layout)
                state.outline = {}
                state.save()

    def _rescue(self, mask: Image, drawing: Drawing) -> Path:
        self.layout.earlier.mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(prefix="edited-", dir=self.layout.earlier))
        files = self.layout.mean, self.layout.segmentation, self.drawing_file
        mean, segmentation, contours = (folder / path.name for path in files)
        write_image(self.mean, mean)
        write_image(_as_labels(mask), segmentation)
        self._write_drawing(drawing, mean, segmentation, contours)
        return folder

    @staticmethod
    def _write_drawing(drawing: Drawing, mean: Path, segmentation: Path, path: Path) -> None:
        owners = {"mean": _fingerprint(mean), "segmentation": _fingerprint(segmentation)}
        write_bytes(json.dumps(owners | {"drawing": drawing.to_data()}).encode(), path)


class MeanChangedError(InputError):
    """An edit came too late for the mean image that it was made on, and has been kept elsewhere."""


def _fingerprint(path: Path) -> str | None:
    return fingerprint(path) if path.exists() else None


def _as_labels(mask: Image) -> Image:
    return mask.with_voxels((mask.voxels > 0).astype(np.uint8))
