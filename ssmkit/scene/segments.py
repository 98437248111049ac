"""Binary images as segments of a segmentation node."""

from typing import Any

import numpy as np
import slicer

from ssmkit.errors import InputError
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.scene.frames import ras_matrix, world_transform
from ssmkit.scene.volumes import fill_voxels, voxels_of


def add_segmentation(name: str, reference: Any) -> Any:
    """An empty segmentation on the voxels of the volume node `reference`."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", name)
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(reference)
    return node


def add_segment(node: Any, mask: Image, name: str, colour: tuple[float, float, float]) -> str:
    """The new segment's ID."""
    segment_id = str(node.GetSegmentation().AddEmptySegment("", name, colour))
    set_mask(node, segment_id, mask)
    return segment_id


def set_mask(node: Any, segment_id: str, mask: Image) -> None:
    """Make a segment cover the non-zero voxels of `mask`, where they lie in the world."""
    _check_segment(node, segment_id)
    labels = _labelmap(mask.with_voxels(mask.voxels != 0))
    from_world = world_transform(node)
    from_world.Inverse()
    slicer.vtkOrientedImageDataResample.TransformOrientedImage(labels, from_world)
    # Segments that share a labelmap cannot overlap, so this one would erase the others.
    node.GetSegmentation().SeparateSegmentLabelmap(segment_id)
    logic = slicer.vtkSlicerSegmentationsModuleLogic
    logic.SetBinaryLabelmapToSegment(labels, node, segment_id, logic.MODE_REPLACE)


def mask_of(node: Any, segment_id: str, grid: Grid) -> Image:
    """Which voxels of `grid` a segment covers."""
    _check_segment(node, segment_id)
    node.CreateBinaryLabelmapRepresentation()  # a segment may have been loaded as a surface
    labels, resampled = slicer.vtkOrientedImageData(), slicer.vtkOrientedImageData()
    slicer.vtkSlicerSegmentationsModuleLogic.GetSegmentBinaryLabelmapRepresentation(
        node, segment_id, labels, True
    )
    empty = Image(np.zeros(grid.shape, bool), grid.to_world)
    if labels.IsEmpty():
        return empty
    slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage(
        labels, _labelmap(empty), resampled
    )
    # It comes back without voxels if the segment lies outside the grid.
    return empty if resampled.IsEmpty() else empty.with_voxels(voxels_of(resampled) != 0)


def _labelmap(mask: Image) -> Any:
    labels = fill_voxels(slicer.vtkOrientedImageData(), mask.voxels)
    labels.SetImageToWorldMatrix(ras_matrix(mask.to_world))
    return labels


def _check_segment(node: Any, segment_id: str) -> None:
    if node.GetSegmentation().GetSegment(segment_id) is None:
        raise InputError(
            f"The segmentation {node.GetName()} has no segment {segment_id}. Choose another."
        )
