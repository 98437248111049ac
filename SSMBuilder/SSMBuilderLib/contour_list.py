"""The drawn contours in order through the image, to visit and to delete."""

from collections.abc import Callable

import numpy as np
import qt
from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic
from SSMBuilderLib.wire_picture import planeOf
from ssmkit.scene.controls import silenced
from ssmkit.scene.form import Form
from ssmkit.scene.frames import to_ras
from ssmkit.scene.views import slice_widgets
from ssmkit.segmentation.outlining import Contour, Mode

ON_AXIS_COSINE = 0.9999


class ContourList:
    def __init__(self, form: Form, logic: SSMBuilderLogic, onSelected: Callable[[], None]) -> None:
        self.logic, self._onSelected = logic, onSelected
        self._contours: list[Contour] = []
        self.summary, self.view = form.label(), qt.QListWidget()
        self.view.setToolTip(_("The contours that you have drawn. Click one to go to its slice."))
        self.view.setFixedHeight(5 * self.view.fontMetrics().height() + 10)
        self.view.itemSelectionChanged.connect(form.slot(self._visit))
        self.view.itemClicked.connect(form.slot(self._visit))
        form.column.addWidget(self.view)
        self.previous, self.next, self.deleter = form.buttons(
            (_("Previous"), _("Go to the previous drawn slice"), lambda: self._step(-1)),
            (_("Next"), _("Go to the next drawn slice"), lambda: self._step(1)),
            (_("Delete contour"), _("Delete the contour selected in the list"), self._delete),
        )

    @property
    def selected(self) -> Contour | None:
        row = self.view.currentRow
        return self._contours[row] if row >= 0 else None

    def refresh(self, blocked: str) -> None:
        outline = self.logic.outline
        drawn = outline.drawing.contours if outline else ()
        contours = sorted(drawn, key=lambda c: (*np.round(c.plane.normal, 3), c.plane.offset_mm))
        if contours != self._contours:
            isOneMore = set(drawn[:-1]) == set(self._contours) and bool(drawn)
            self._contours = contours
            with silenced(self.view):
                self.view.clear()
                self.view.addItems([_title(contour) for contour in contours])
                self.view.setCurrentRow(contours.index(drawn[-1]) if isOneMore else -1)
        count = len(outline.drawing.slices(outline.mean.grid)) if outline else 0
        self.summary.setText(_("Slices drawn: {count}").format(count=count))
        for button in (self.previous, self.next):
            button.setBlocked("" if contours else _("No slice has been drawn on yet."))
        self.deleter.setBlocked(blocked or ("" if self.selected else _("Select a contour first.")))

    def _step(self, direction: int) -> None:
        """To the nearest contour that lies on another slice, and round at the ends."""
        assert self.logic.outline
        grid, start, count = self.logic.outline.mean.grid, self.selected, len(self._contours)
        first = self.view.currentRow if start else min(-direction, 0)
        rows = [(first + direction * steps) % count for steps in range(1, count + 1)]
        others = (k for k in rows if not (start and self._contours[k].lies_on(start.plane, grid)))
        with silenced(self.view):
            self.view.setCurrentRow(next(others, rows[-1]))
        self._visit()

    def _visit(self) -> None:
        if contour := self.selected:
            views = slice_widgets()
            parallel = [view for view in views if planeOf(view).is_parallel_to(contour.plane)]
            view = next((view for view in parallel + views if view.visible), views[0])
            middle = to_ras(contour.points.mean(axis=0))
            if view in parallel:
                view.mrmlSliceNode().JumpSliceByOffsetting(*middle)
            else:
                normal = to_ras(np.array(contour.plane.normal))
                across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
                view.mrmlSliceNode().SetSliceToRASByNTP(*normal, *across, *middle, 0)
        self._onSelected()

    def _delete(self) -> None:
        if self.selected:
            self.logic.idleOutline().delete(self.selected)


def _title(contour: Contour) -> str:
    """With the position that the slice view's slider shows."""
    normal, offset = np.array(contour.plane.normal), contour.plane.offset_mm
    axis = int(normal.argmax())
    name = (_("Sagittal"), _("Coronal"), _("Axial"))[axis]
    if normal[axis] < ON_AXIS_COSINE:
        name = _("Oblique")
    elif axis == 1:
        offset = -offset  # Slicer counts forward, and LPS backward
    title = _("{name} at {offset:.1f} mm").format(name=name, offset=offset)
    return str(title if contour.mode is Mode.ADD else _("{title}, subtracted").format(title=title))
