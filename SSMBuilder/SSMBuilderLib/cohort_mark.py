"""One click inside a subject's structure, from which it is found in an uncropped scan."""

from collections.abc import Callable
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.display import SCAN
from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.scene.form import Action
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.picking import PointPicker
from ssmkit.scene.slices import slide_to
from ssmkit.scene.views import shows
from ssmkit.scene.working import require

MARK = "Mark"
COLOUR = (1.0, 0.55, 0.1)


class CohortMark:
    """While it is `armed`, a click in a slice view places or moves the subject's point."""

    def __init__(self, logic: SSMBuilderLogic, attempt: Callable[[Action], None]) -> None:
        self.logic, self.subject, self.armed = logic, "", False
        self._picker = PointPicker()
        self._picker.picked.connect(lambda widget, at: attempt(lambda: self._place(widget, at)))

    @property
    def point(self) -> tuple[float, ...] | None:
        subject = self.logic.snapshot.subjects.get(self.subject)
        return subject.point if subject else None

    def attach(self, subject: str, grid: Grid) -> None:
        self.subject, self._grid = subject, grid
        if self.point:
            slide_to(np.array(self.point))

    def release(self) -> None:
        self.subject, self.armed = "", False
        self.refresh()

    def setWanted(self, wanted: bool) -> None:
        self.armed = wanted
        if self.point and not wanted:
            self.logic.setPoint(self.subject, None)
        else:
            self.logic.changed.emit()

    def refresh(self) -> None:
        nodes = self.logic.display.nodes
        self._picker.input.setStarted(self.armed and not self.logic.task)
        if self.point:
            node = nodes.get(MARK) or nodes.put(MARK, add_marks(_("Structure"), COLOUR))
            set_marks(node, np.array([self.point]))
        else:
            nodes.remove(MARK)

    def _place(self, widget: Any, point: Array) -> None:
        isOnScan = shows(widget, self.logic.display.nodes.get(SCAN)) and self._grid.contains(point)
        require("" if isOnScan else _("Click inside the scan."))
        self.logic.setPoint(self.subject, tuple(point.round(2).tolist()))
        slide_to(point)
