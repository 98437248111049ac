"""Notices when a scan is swapped under its surface, as it is whenever a volume is loaded."""

from collections.abc import Callable
from typing import Any

from ssmkit.scene.controls import delay
from ssmkit.scene.layouts import PLANES
from ssmkit.scene.slice_input import SliceInput
from ssmkit.scene.views import shows, slice_widgets


class ScanWatch:
    """While `input` is started, `onDisplaced` follows a slice view's leaving `scan()`."""

    def __init__(self, scan: Callable[[], Any], onDisplaced: Callable[[], object]) -> None:
        self._scan, self._onDisplaced = scan, onDisplaced
        self._timer = delay(0, self._check)  # a step changes its own scan one view at a time
        self.input = SliceInput({}, lambda widget: self._timer.start())

    def _check(self) -> None:
        scan, widgets = self._scan(), slice_widgets(tuple(PLANES))
        if self.input.started and scan and not all(shows(widget, scan) for widget in widgets):
            self._onDisplaced()
