"""Images as scalar volume nodes."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.scene.frames import lps_matrix, ras_matrix


def fill_voxels(data: Any, voxels: Array) -> Any:
    """The vtkImageData `data`, holding a copy of `voxels[i, j, k]`."""
    voxels = voxels.astype(np.uint8) if voxels.dtype == bool else voxels
    data.SetDimensions(voxels.shape)
    data.GetPointData().SetScalars(numpy_to_vtk(voxels.ravel(order="F"), deep=True))
    return data


def voxels_of(data: Any) -> Array:
    """A copy `[i, j, k]` of a vtkImageData's voxels."""
    values = vtk_to_numpy(data.GetPointData().GetScalars())
    return np.array(values.reshape(data.GetDimensions(), order="F"), order="C")


def add_volume(image: Image, name: str) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", name)
    set_image(node, image)
    node.CreateDefaultDisplayNodes()
    return node


def set_image(node: Any, image: Image) -> None:
    with slicer.util.NodeModify(node):
        node.SetIJKToRASMatrix(ras_matrix(image.to_world))
        node.SetAndObserveImageData(fill_voxels(vtk.vtkImageData(), image.voxels))


def image_of(node: Any) -> Image:
    """The volume as the views show it. Only a non-linear parent transform resamples it."""
    data = node.GetImageData()
    if data is None or data.GetNumberOfScalarComponents() != 1:
        raise InputError(
            f"The volume {node.GetName()} is empty or in colour. Choose a greyscale scan."
        )
    hardened, matrix = slicer.vtkMRMLScalarVolumeNode(), vtk.vtkMatrix4x4()
    hardened.CopyOrientation(node)
    hardened.SetAndObserveImageData(data)
    # Slicer finds the transform, and the extent that a warped volume needs, through the scene.
    hardened.SetHideFromEditors(True)
    slicer.mrmlScene.AddNode(hardened)
    hardened.SetAndObserveTransformNodeID(node.GetTransformNodeID())
    hardened.HardenTransform()
    slicer.mrmlScene.RemoveNode(hardened)
    hardened.GetIJKToRASMatrix(matrix)
    return Image(voxels_of(hardened.GetImageData()), lps_matrix(matrix))
