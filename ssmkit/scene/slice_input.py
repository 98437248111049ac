"""The mouse and keys in the slice views, before Slicer's own handling of them."""

from collections.abc import Callable, Mapping
from typing import Any

import slicer

from ssmkit.scene.views import is_three_d, slice_widgets, three_d_widget, view_of

PRIORITY = 1.0  # the Segment Editor's; zooming and panning listen at 0

Handler = Callable[[Any], bool | None]


class SliceInput:
    """While started, calls `handlers[event name](slice widget)`. One that returns True keeps the
    event from Slicer. `onMoved(slice widget)` follows any change of slice, zoom or background.
    With `threeD`, the handlers are also called with the 3D widget."""

    def __init__(
        self,
        handlers: Mapping[str, Handler],
        onMoved: Callable[[Any], None] = lambda widget: None,
        threeD: bool = False,
    ) -> None:
        self._handlers, self._onMoved, self._threeD = handlers, onMoved, threeD
        self._observations: list[tuple[Any, int]] = []
        self.started = False

    def setStarted(self, started: bool) -> None:
        (self.start if started else self.stop)()

    def start(self) -> None:
        if not self.started:
            self.started = True
            slicer.app.layoutManager().connect("layoutChanged(int)", self._observe)
            self._observe()

    def stop(self) -> None:
        if self.started:
            self.started = False
            slicer.app.layoutManager().disconnect("layoutChanged(int)", self._observe)
            self._release()

    def _observe(self, layout: int = 0) -> None:
        self._release()
        for widget in slice_widgets():
            self._observeView(widget)
        if self._threeD and three_d_widget():
            self._observeView(three_d_widget())

    def _observeView(self, widget: Any) -> None:
        interactor, tags = view_of(widget).interactor(), dict[str, int]()

        def onInput(caller: Any, event: str) -> None:
            command = interactor.GetCommand(tags[event])
            if self._handlers[event](widget):
                command.SetAbortFlag(1)

        for event in self._handlers:
            tags[event] = interactor.AddObserver(event, onInput, PRIORITY)
            self._observations.append((interactor, tags[event]))
        if is_three_d(widget):
            return
        for node in (widget.mrmlSliceNode(), widget.mrmlSliceCompositeNode()):
            tag = node.AddObserver("ModifiedEvent", lambda *_: self._onMoved(widget))
            self._observations.append((node, tag))
        self._onMoved(widget)

    def _release(self) -> None:
        for observed, tag in self._observations:
            observed.RemoveObserver(tag)
        self._observations = []
