"""The live wire's mouse and keys, which follow those of the Segment Editor's Draw effect."""

import math
from collections.abc import Callable
from typing import Any

import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.display import MEAN
from SSMBuilderLib.logic import SSMBuilderLogic
from SSMBuilderLib.wire_picture import WirePicture, planeOf
from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.scene.controls import delay
from ssmkit.scene.form import Form
from ssmkit.scene.slice_input import Handler, SliceInput
from ssmkit.scene.slices import mouse_position, plane_of
from ssmkit.scene.views import shows
from ssmkit.segmentation.outlining import Mode, Tracer

GRAB_PIXELS = 6  # a press this near an anchor takes hold of it
DRAG_PIXELS = 3  # a hand moves less than this in a click
COOL_AFTER_MS = 120  # cooling costs a search, which must not hold up every move of the mouse


class WireTool:
    """`form` shows its mistakes. `onChanged` follows whatever alters what can be undone."""

    def __init__(self, logic: SSMBuilderLogic, form: Form, onChanged: Callable[[], None]) -> None:
        self.logic, self._form, self._onChanged = logic, form, onChanged
        self.mode, self.cooling, self.enabled = Mode.ADD, True, False
        self.tracer: Tracer | None = None
        self.picture = WirePicture(logic)
        self._mouse: Array | None = None  # while it is on the tracer's slice
        self._straight = False
        self._held: tuple[int, Array] | None = None  # an anchor, and where it was pressed
        self._dragging = False
        self._taken: set[str] = set()  # buttons whose press Slicer has not seen
        self._cooler = delay(COOL_AFTER_MS, self._cool)
        handlers: dict[str, Handler] = {
            "MouseMoveEvent": self._onMove,
            "LeaveEvent": self._onLeave,
            "LeftButtonPressEvent": self._onPress,
            "LeftButtonReleaseEvent": self._onRelease,
            "LeftButtonDoubleClickEvent": self._onDoubleClick,
            "RightButtonPressEvent": self._onRightPress,
            "RightButtonReleaseEvent": lambda view: self._released("right"),
            "KeyPressEvent": self._onKey,
            "KeyReleaseEvent": self._onModifiers,
        }
        guarded = {event: self._guarded(handler) for event, handler in handlers.items()}
        self._input = SliceInput(guarded, self.picture.drawIn)

    def start(self) -> None:
        self._input.start()

    def stop(self) -> None:
        """An unfinished contour waits for the next start."""
        self._input.stop()
        self._mouse = self._held = None
        self._cooler.stop()
        self.picture.remove()

    def refresh(self) -> None:
        if self._input.started:
            self.picture.mode = self.mode
            self.picture.setTracer(self.tracer, self._mouse, self._straight)
            self.picture.drawEverywhere()

    @property
    def canUndo(self) -> bool:
        outline = self.logic.outline
        return self._isTracing or bool(outline and outline.outliner.can_undo)

    @property
    def canRedo(self) -> bool:
        if self.tracer:
            return self.tracer.history.can_redo
        return bool(self.logic.outline and self.logic.outline.outliner.can_redo)

    def undo(self) -> None:
        """An anchor at a time while a contour is open, and otherwise a contour at a time."""
        if self.tracer and self._isTracing:
            self.tracer.undo()
        else:
            self.tracer = None
            self.logic.idleOutline().undo()
        self._changed()

    def redo(self) -> None:
        (self.tracer or self.logic.idleOutline()).redo()
        self._changed()

    def finish(self) -> None:
        if self.tracer and self._isTracing:
            contour, outline = (
                self.tracer.close(self.mode, self._straight),
                self.logic.idleOutline(),
            )
            self.tracer = self._mouse = self._held = None
            outline.add(contour)
            self._changed()

    def abandon(self) -> None:
        self.tracer = self._mouse = self._held = None
        self._changed()

    @property
    def _isTracing(self) -> bool:
        return bool(self.tracer and self.tracer.trace.legs)

    def _guarded(self, handler: Handler) -> Handler:
        def handle(view: Any) -> bool | None:
            interaction = slicer.app.applicationLogic().GetInteractionNode()
            isFree = interaction.GetCurrentInteractionMode() == interaction.ViewTransform
            if not (self.enabled and isFree):
                return False
            if not shows(view, self.logic.display.nodes.get(MEAN)):
                if handler == self._onPress:
                    self._form.warn(
                        _("That view does not show the mean image. Close this step and open it.")
                    )
                return False
            self._straight = bool(view.sliceView().interactor().GetControlKey())
            try:
                return handler(view)
            except InputError as error:
                self._form.warn(str(error))
                return True

        return handle

    def _isOnSlice(self, view: Any) -> bool:
        return self._isTracing and self.picture.showsTrace(view)

    def _changed(self) -> None:
        self._form.say("")
        self._onChanged()

    def _released(self, button: str) -> bool:
        taken = button in self._taken
        self._taken.discard(button)
        return taken

    def _onMove(self, view: Any) -> bool:
        if not self.tracer or not self._isOnSlice(view):
            return False
        self._mouse = mouse_position(view)
        if self._held:
            index, pressed = self._held
            self._dragging |= _pixels(view, self._mouse - pressed) > DRAG_PIXELS
            if self._dragging:
                self.picture.setDragged(self.tracer.drag(index, self._mouse, self._straight))
        else:
            self.picture.setTracer(self.tracer, self._mouse, self._straight)
            if self.cooling and not self._straight and not self._cooler.isActive():
                self._cooler.start()
        self.picture.drawIn(view)
        return bool(self._held)

    def _onLeave(self, view: Any) -> None:
        self._mouse = None
        self._cooler.stop()
        self.refresh()

    def _cool(self) -> None:
        isFollowing = self._mouse is not None and not self._held and not self._straight
        if self.tracer and self.enabled and isFollowing and self.tracer.cool():
            self._onChanged()

    def _onPress(self, view: Any) -> bool:
        interactor, point = view.sliceView().interactor(), mouse_position(view)
        if interactor.GetShiftKey() or interactor.GetAltKey():
            return False  # panning
        self._taken.add("left")
        if not self.tracer or not self._isOnSlice(view):
            self.tracer = self._begun(view, point)
        index = self.tracer.anchor_near(
            point, GRAB_PIXELS * plane_of(view.mrmlSliceNode()).pixel_mm
        )
        if index is None:
            self.tracer.click(point, self._straight)
            self._mouse = point
            self._changed()
        else:
            self._held, self._dragging = (index, point), False
        return True

    def _begun(self, view: Any, point: Array) -> Tracer:
        outline = self.logic.idleOutline()
        if self.tracer and len(self.tracer.trace.legs) > 1:
            raise InputError(
                _("A contour is unfinished on another slice. Press Enter to close it, or Esc.")
            )
        if not outline.mean.grid.contains(point):
            raise InputError(_("Begin the contour inside the image."))
        return outline.outliner.tracer(planeOf(view))

    def _onRelease(self, view: Any) -> bool:
        held, self._held, taken = self._held, None, self._released("left")
        if self.tracer and held and self._dragging:
            self.tracer.drop(held[0], mouse_position(view), self._straight)
            self._changed()
        elif self.tracer and held and held[0] == 0 and len(self.tracer.trace.legs) > 1:
            self.finish()
        return taken

    def _onDoubleClick(self, view: Any) -> bool:
        if self.tracer and len(self.tracer.trace.legs) == 1:
            self.abandon()  # the user is maximizing the view
            return False
        self._taken.add("left")
        if self._isOnSlice(view):
            self.finish()
        return True

    def _onRightPress(self, view: Any) -> bool:
        if not self._isOnSlice(view):
            return False  # zooming
        self._taken.add("right")
        self.finish()
        return True

    def _onKey(self, view: Any) -> bool:
        interactor = view.sliceView().interactor()
        key = (interactor.GetKeySym() or "").lower()
        actions = {
            **dict.fromkeys(("a", "return", "kp_enter"), self.finish),
            **dict.fromkeys(("x", "backspace"), self._removeLast),
            "escape": self.abandon,
            "z": self.redo if interactor.GetShiftKey() else self.undo,
            "y": self.redo,
        }
        if key not in actions:
            return self._onModifiers(view)
        if not self._held:
            actions[key]()
        return True

    def _onModifiers(self, view: Any) -> bool:
        self.refresh()
        return False

    def _removeLast(self) -> None:
        if self.tracer:
            self.tracer.remove_last()
            self._changed()


def _pixels(view: Any, offset: Array) -> float:
    return math.hypot(*offset) / plane_of(view.mrmlSliceNode()).pixel_mm
