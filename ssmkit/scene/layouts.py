"""Arrangements of the views that a step uses for a while, and then gives back."""

from zlib import crc32

import qt
import slicer

FIRST_OWN_ID = 10_000  # Slicer's own layouts are numbered far below
PLANES = {"Red": "Axial", "Green": "Coronal", "Yellow": "Sagittal"}
THREE_D = '<view class="vtkMRMLViewNode" singletontag="1"/>'
PLOT = '<view class="vtkMRMLPlotViewNode" singletontag="PlotView1"/>'

_own_numbers: set[int] = set()


def slice_view(name: str) -> str:
    """ "Red", "Green" or "Yellow". With a "+" after it, a second one that moves independently."""
    settings = {
        "orientation": PLANES[name.rstrip("+")],
        "viewlabel": name[0] + "+" * name.count("+"),
        "viewgroup": name.count("+"),
    }
    properties = "".join(
        f'<property name="{key}" action="default">{value}</property>'
        for key, value in settings.items()
    )
    return f'<view class="vtkMRMLSliceNode" singletontag="{name}">{properties}</view>'


def split(direction: str, *parts: str, shares: tuple[int, ...] = ()) -> str:
    """The description of views, or of further splits, in a "horizontal" or "vertical" line."""
    items = "".join(
        f'<item splitSize="{100 * share}">{part}</item>'
        for part, share in zip(parts, shares or (5,) * len(parts), strict=True)
    )
    return f'<layout type="{direction}" split="{str(bool(shares)).lower()}">{items}</layout>'


class BorrowedLayout:
    def __init__(self) -> None:
        self._before: int | None = None

    def use(self, layout: int | str) -> None:
        """One of vtkMRMLLayoutNode's numbers, or a description from `split`."""
        manager = slicer.app.layoutManager()
        if self._before is None:
            self._before = manager.layout
        if not self.isUsing(layout):
            manager.setLayout(_number(layout))
            # The views need their new sizes before anything is framed in them.
            slicer.app.sendPostedEvents(None, qt.QEvent.LayoutRequest)

    def isUsing(self, layout: int | str) -> bool:
        return bool(slicer.app.layoutManager().layout == _number(layout))

    def giveBack(self) -> None:
        before, self._before = self._before, None
        if before is not None and slicer.app.layoutManager():  # which has gone when Slicer quits
            slicer.app.layoutManager().setLayout(before)


def leave_saved_layout() -> None:
    """A scene that was saved in a borrowed layout keeps its number, which nobody will give back,
    and which a new session does not even know."""
    if manager := slicer.app.layoutManager():
        node = manager.layoutLogic().GetLayoutNode()
        if manager.layout in _own_numbers or not node.IsLayoutDescription(manager.layout):
            manager.setLayout(node.SlicerLayoutFourUpView)


def _number(description: int | str) -> int:
    if not isinstance(description, str):
        return description
    number = FIRST_OWN_ID + crc32(description.encode()) % 1_000_000
    node = slicer.app.layoutManager().layoutLogic().GetLayoutNode()
    if not node.IsLayoutDescription(number):
        node.AddLayoutDescription(number, description)
    _own_numbers.add(number)
    return number
