"""The MRML scene and the logics that the desktop application would set up around it."""

from pathlib import Path
from typing import Any

import slicer
import vtk

MODULE_LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "Cameras": "vtkSlicerCamerasModuleLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Models": "vtkSlicerModelsLogic",
    "Markups": "vtkSlicerMarkupsLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Transforms": "vtkSlicerTransformLogic",
    "Tables": "vtkSlicerTablesLogic",
    "Plots": "vtkSlicerPlotsLogic",
}


def attached(logic: Any, application_logic: Any) -> Any:
    """`logic`, working on the application's scene."""
    logic.SetMRMLApplicationLogic(application_logic)
    logic.SetMRMLScene(application_logic.GetMRMLScene())
    return logic


class Session:
    """A scene with its logics, which the application logic refers to but does not keep alive."""

    def __init__(self, temporary: str) -> None:
        self.scene = slicer.vtkMRMLScene()
        self.logic = slicer.vtkSlicerApplicationLogic()
        self.logic.SetMRMLScene(self.scene)
        self.logic.SetTemporaryPath(temporary)
        # slicer-core ships no colour files, but complains without a folder for them.
        self.logic.SetHomeDirectory(temporary)
        self.logic.SetShareDirectory(".")
        Path(temporary, "ColorFiles").mkdir()
        self.logic.SetSliceLogics(vtk.vtkCollection())
        self.logic.SetViewLogics(vtk.vtkCollection())
        for factory in (
            slicer.vtkMRMLSliceViewDisplayableManagerFactory,
            slicer.vtkMRMLThreeDViewDisplayableManagerFactory,
        ):
            factory.GetInstance().SetMRMLApplicationLogic(self.logic)
        self._add_storage(temporary)
        self._add_view_defaults()
        self.module_logics = {}
        for name, class_name in MODULE_LOGICS.items():
            logic = self.module_logics[name] = getattr(slicer, class_name)()
            self.logic.SetModuleLogic(name, logic)
            attached(logic, self.logic)
        self.logic.SetColorLogic(self.module_logics["Colors"])

    def _add_storage(self, temporary: str) -> None:
        # A scene bundle is unpacked into the cache, and cannot be opened without one.
        cache, transfers = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
        cache.SetRemoteCacheDirectory(str(Path(temporary, "cache")))
        cache.SetMRMLScene(self.scene)
        transfers.SetCacheManager(cache)
        self.scene.SetCacheManager(cache)
        self.scene.SetDataIOManager(transfers)

    def _add_view_defaults(self) -> None:
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.scene)
        self.crosshair = slicer.vtkMRMLCrosshairNode()
        self.crosshair.SetCrosshairName("default")
        self.scene.AddNode(self.crosshair)
        view = slicer.vtkMRMLViewNode()
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)
        view.SetOrientationMarkerType(view.OrientationMarkerTypeAxes)
        self.scene.AddDefaultNode(view)
