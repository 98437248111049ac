"""Words drawn into a view, and so into any picture of it."""

from typing import Any

import vtk

from ssmkit.scene.views import renderer_of

FONT_SIZE = 15


def literal(text: str) -> str:
    """VTK would typeset what lies between dollar signs, and split columns at a bar."""
    return text.replace("$", "\\$").replace("|", "\N{BROKEN BAR}")


def style_text(look: Any) -> None:
    """A vtkTextProperty that can be read on any background."""
    look.SetFontSize(FONT_SIZE)
    look.SetColor(0, 0, 0)
    look.SetBackgroundColor(1, 1, 1)
    look.SetBackgroundOpacity(0.7)
    look.SetJustificationToCentered()
    look.SetVerticalJustificationToTop()


class Caption:
    """At the top of a slice view or a 3D view, until it is removed."""

    def __init__(self, view: Any, text: str = "") -> None:
        self._view, self._actor = view, vtk.vtkTextActor()
        style_text(self._actor.GetTextProperty())
        place = self._actor.GetPositionCoordinate()
        place.SetCoordinateSystemToNormalizedViewport()
        place.SetValue(0.5, 0.95)
        renderer_of(view).AddViewProp(self._actor)
        self.setText(text)

    def setText(self, text: str) -> None:
        self._actor.SetInput(literal(text))
        self._view.scheduleRender()

    def remove(self) -> None:
        renderer_of(self._view).RemoveViewProp(self._actor)
        self._view.scheduleRender()
