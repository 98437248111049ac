"""Pictures and animations of a view."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import vtk
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy

from ssmkit.io.files import replacing
from ssmkit.scene.controls import delay

FRAMES, FRAME_MS = 32, 100
LARGEST_FRAME = (800, 800)


def picture_of(view: Any) -> Image.Image:
    view.forceRender()
    grabber = vtk.vtkWindowToImageFilter()
    grabber.SetInput(view.renderWindow())
    grabber.Update()
    width, height, _ = grabber.GetOutput().GetDimensions()
    pixels = vtk_to_numpy(grabber.GetOutput().GetPointData().GetScalars())
    return Image.fromarray(np.flipud(pixels.reshape(height, width, 3)).copy())


def save_picture(view: Any, path: Path) -> None:
    with replacing(path) as partial:
        picture_of(view).save(partial, "PNG")


class Recorder:
    """Films a view while `onPhase` goes from 0 to 1, a frame at a time so that the interface stays
    alive. Calls `onDone`, after which `save` writes a looping GIF."""

    def __init__(
        self, view: Any, onPhase: Callable[[float], object], onDone: Callable[[], object]
    ) -> None:
        self._view, self._onPhase, self._onDone = view, onPhase, onDone
        self._frames: list[Image.Image] = []
        self._timer = delay(0, self._film)
        self._timer.start()

    def cancel(self) -> None:
        self._timer.stop()

    def save(self, path: Path) -> None:
        first, *rest = self._frames
        with replacing(path) as partial:
            first.save(partial, "GIF", save_all=True, append_images=rest, duration=FRAME_MS, loop=0)

    def _film(self) -> None:
        self._onPhase(len(self._frames) / FRAMES)
        frame = picture_of(self._view)
        frame.thumbnail(LARGEST_FRAME)
        frame = frame.resize(self._frames[0].size) if self._frames else frame
        self._frames.append(frame.quantize(method=Image.Quantize.MAXCOVERAGE))
        if len(self._frames) < FRAMES:
            self._timer.start()
        else:
            self._onDone()
