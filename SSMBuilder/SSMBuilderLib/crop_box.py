"""The box around one subject's structure, saved as it is dragged."""

from collections.abc import Callable
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.display import BOX
from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.scene.controls import delay
from ssmkit.scene.form import Action
from ssmkit.scene.markups import Box, add_box, box_of

FIRST_SHARE = 0.9  # of the scan; a box around all of it would have its handles out of reach
SAVE_AFTER_MS = 300


class CropBox:
    def __init__(self, logic: SSMBuilderLogic, attempt: Callable[[Action], None]) -> None:
        self.logic, self._attempt, self.subject = logic, attempt, ""
        self._timer = delay(SAVE_AFTER_MS, self._save)

    @property
    def node(self) -> Any:
        return self.logic.display.nodes.get(BOX)

    def attach(self, subject: str, grid: Grid) -> None:
        self.subject, self._grid = subject, grid
        self.refresh()

    def release(self) -> None:
        if self._timer.isActive():
            self._save()
        self.subject = ""
        self.refresh()

    def setWanted(self, wanted: bool) -> None:
        centre = self._grid.centre
        corners = centre + FIRST_SHARE * (self._grid.corners - centre)
        self.logic.setBox(self.subject, _bounds(corners) if wanted else None)

    def refresh(self) -> None:
        subject = self.logic.snapshot.subjects.get(self.subject)
        if not subject or not subject.box:
            self._timer.stop()
            self.logic.display.nodes.remove(BOX)
            return
        if not self.node:
            low, high = np.reshape(subject.box, (2, 3))
            node = add_box(Box((low + high) / 2, np.eye(3), high - low), _("Crop box"))
            self.logic.display.nodes.put(BOX, node)
            node.AddObserver("ModifiedEvent", lambda *_: self._timer.start())
        self.node.GetDisplayNode().SetHandlesInteractive(not self.logic.task)

    def _save(self) -> None:
        self._timer.stop()
        subject = self.logic.snapshot.subjects.get(self.subject)
        if self.node and subject and subject.box:
            box = _bounds(box_of(self.node).corners)
            if not np.allclose(box, subject.box, atol=0.01):
                self._attempt(lambda: self.logic.setBox(subject.id, box))


def _bounds(corners: Array) -> tuple[float, ...]:
    return tuple(np.round([corners.min(axis=0), corners.max(axis=0)], 2).ravel().tolist())
