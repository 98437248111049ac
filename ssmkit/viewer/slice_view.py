"""The counterparts of qMRMLSliceView and qMRMLSliceWidget."""

from typing import Any

import numpy as np
import slicer
import vtk

from ssmkit.viewer.frame import ViewFrame
from ssmkit.viewer.mrml import attached
from ssmkit.viewer.pythonqt import qt
from ssmkit.viewer.scene_view import SceneView

MANAGERS = ("ModelSlice", "Crosshair", "ScalarBar", "Segmentations 2D")
NAMED_COSINE = 0.3  # an oblique direction is named after each axis that it follows this closely


class SliceView(SceneView):
    def __init__(self, logic: Any) -> None:
        observer = slicer.vtkMRMLSliceViewInteractorStyle()
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        super().__init__(logic.GetSliceNode(), factory, MANAGERS, observer)
        observer.SetSliceLogic(logic)
        self._logic = logic
        self._renderer.GetActiveCamera().ParallelProjectionOn()
        mapper = vtk.vtkImageMapper(color_window=255, color_level=127.5)
        self._scan = vtk.vtkActor2D(mapper=mapper, visibility=False)
        self._scan.GetProperty().SetDisplayLocationToBackground()
        self._renderer.AddViewProp(self._scan)
        logic.AddObserver("ModifiedEvent", self._onSliceChanged)
        self._interactor.AddObserver("ConfigureEvent", self._resizeSlice)
        # Closing or opening a scene overwrites the slice node's size.
        slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndBatchProcessEvent, self._resizeSlice)

    def mrmlSliceNode(self) -> Any:
        return self._node

    def edgeLabels(self) -> list[str]:
        """The patient's directions at the left, right, bottom and top edges."""
        right, up = slicer.util.arrayFromVTKMatrix(self._node.GetSliceToRAS())[:3, :2].T
        return [
            "".join(
                self._node.GetAxisLabel(2 * axis + int(direction[axis] > 0))
                for axis in np.argsort(-np.abs(direction)).tolist()
                if abs(direction[axis]) > NAMED_COSINE
            )
            for direction in (-right, right, -up, up)
        ]

    def _resizeSlice(self, *_: Any) -> None:
        if all(self._window.GetSize()):
            self._logic.ResizeSliceNode(*self._window.GetSize())

    def _onSliceChanged(self, *_: Any) -> None:
        image = self._logic.GetImageDataConnection()
        self._scan.GetMapper().SetInputConnection(image)
        self._scan.SetVisibility(image is not None)
        self.scheduleRender()

    def _decorate(self, painter: Any) -> None:
        if not self._scan.GetVisibility():
            return
        volume = self._logic.GetBackgroundLayer().GetVolumeNode()
        places = (
            qt.Qt.AlignLeft | qt.Qt.AlignVCenter,
            qt.Qt.AlignRight | qt.Qt.AlignVCenter,
            qt.Qt.AlignBottom | qt.Qt.AlignHCenter,
            qt.Qt.AlignTop | qt.Qt.AlignHCenter,
            qt.Qt.AlignBottom | qt.Qt.AlignLeft,
        )
        name = painter.fontMetrics().elidedText(
            volume.GetName() if volume else "", qt.Qt.ElideMiddle, self.width // 2 - 24
        )
        # A shadow keeps the letters legible over bone as well as over air.
        for shift, colour in ((1, qt.Qt.black), (0, qt.Qt.white)):
            painter.setPen(colour)
            area = self.rect.adjusted(6, 4, -6, -4).translated(shift, shift)
            for place, text in zip(places, [*self.edgeLabels(), name], strict=True):
                painter.drawText(area, place, text)


class SliceWidget(ViewFrame):
    def __init__(self, node: Any) -> None:
        application = slicer.app.applicationLogic()
        logic = attached(slicer.vtkMRMLSliceLogic(), application)
        logic.SetSliceNode(node)
        application.GetSliceLogics().AddItem(logic)
        title, offset = qt.QLabel(), qt.QLabel(alignment=qt.Qt.AlignRight | qt.Qt.AlignVCenter)
        offset.setMinimumWidth(offset.fontMetrics().horizontalAdvance("-000.0 mm"))
        slider = qt.QSlider(qt.Qt.Horizontal, toolTip="Move through the slices")
        super().__init__(node, SliceView(logic), [title, slider, offset])
        self._logic, self._title, self._offset, self.slider = logic, title, offset, slider
        self._firstMm, self._stepMm = 0.0, 1.0
        slider.valueChanged.connect(self._onSlid)
        logic.AddObserver("ModifiedEvent", self._showOffset)
        self._showOffset()

    def sliceView(self) -> Any:
        return self._view

    def sliceLogic(self) -> Any:
        return self._logic

    def mrmlSliceNode(self) -> Any:
        return self._node

    def mrmlSliceCompositeNode(self) -> Any:
        return self._logic.GetSliceCompositeNode()

    @property
    def sliceOrientation(self) -> str:
        return str(self._node.GetOrientation())

    def setSliceOrientation(self, orientation: str) -> None:
        self._node.SetOrientation(orientation)

    def fitSliceToBackground(self) -> None:
        self._logic.FitSliceToBackground()
        self._logic.SnapSliceOffsetToIJK()

    def fit(self) -> None:
        self.fitSliceToBackground()

    def _onSlid(self, index: int) -> None:
        self._logic.SetSliceOffset(self._firstMm + index * self._stepMm)

    def _showOffset(self, *_: Any) -> None:
        span, step = [0.0, 0.0], vtk.reference(1.0)
        self._logic.GetSliceOffsetRangeResolution(span, step)
        self._firstMm, self._stepMm = span[0], float(step)
        offset = self._logic.GetSliceOffset()
        with qt.QSignalBlocker(self.slider):
            self.slider.setRange(0, round((span[1] - span[0]) / self._stepMm))
            self.slider.setValue(round((offset - span[0]) / self._stepMm))
        self._title.setText(self.sliceOrientation.replace("Reformat", "Oblique"))
        self._offset.setText(f"{offset:z.1f} mm")
