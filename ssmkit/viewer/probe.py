"""The status bar's readout of the position and the scan's value under the mouse."""

from typing import Any

import numpy as np
import slicer

from ssmkit.viewer.pythonqt import qt


class Probe(qt.QLabel):  # type: ignore[misc]
    def __init__(self, crosshair: Any) -> None:
        super().__init__()
        crosshair.AddObserver(crosshair.CursorPositionModifiedEvent, self._onCursorMoved)

    def _onCursorMoved(self, crosshair: Any, _: str) -> None:
        ras, xyz = [0.0] * 3, [0.0] * 3
        slice_node = crosshair.GetCursorPositionXYZ(xyz)
        if slice_node is None or not crosshair.GetCursorPositionRAS(ras):
            self.clear()
            return
        place = ", ".join(
            f"{slice_node.GetAxisLabel(2 * axis + (mm >= 0))} {abs(mm):.1f}"
            for axis, mm in enumerate(ras)
        )
        layer = slicer.app.applicationLogic().GetSliceLogic(slice_node).GetBackgroundLayer()
        self.setText(f"{place} mm{_value_text(layer, xyz)}")


def _value_text(layer: Any, xyz: list[float]) -> str:
    volume = layer.GetVolumeNode()
    if volume is None or volume.GetImageData() is None:
        return ""
    index = np.rint(layer.GetXYToIJKTransform().TransformDoublePoint(xyz)).astype(int)
    if (index < 0).any() or (index >= volume.GetImageData().GetDimensions()).any():
        return ""
    return f"    Value: {volume.GetImageData().GetScalarComponentAsDouble(*index, 0):.6g}"
