"""Binary images as segments of a segmentation node."""

from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
import slicer
import vtk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.images import image_path, read_mask
from ssmkit.scene.frames import lps_matrix, ras_matrix, world_transform
from ssmkit.scene.volumes import fill_voxels, voxels_of

MOST_LABELS = 200  # whole-body and whole-brain labellings have up to about 130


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
    labels, resampled = _labels_of(node, segment_id), slicer.vtkOrientedImageData()
    empty = Image(np.zeros(grid.shape, bool), grid.to_world)
    if labels.IsEmpty():
        return empty
    slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage(
        labels, _labelmap(empty), resampled
    )
    # It comes back without voxels if the segment lies outside the grid.
    return empty if resampled.IsEmpty() else empty.with_voxels(voxels_of(resampled) != 0)


def own_mask(node: Any, segment_id: str) -> Image:
    """A segment on its own voxels. It must hold some."""
    labels, to_world = _labels_of(node, segment_id), vtk.vtkMatrix4x4()
    if labels.IsEmpty() or not (inside := voxels_of(labels) != 0).any():
        raise InputError("That segment is empty. Choose another.")
    labels.GetImageToWorldMatrix(to_world)
    first_voxel = affine_matrix(np.eye(3), np.array(labels.GetExtent()[::2]))
    return Image(inside, lps_matrix(to_world) @ first_voxel)


def segment_names(node: Any) -> dict[str, str]:
    """By ID, in the segmentation's order."""
    segments = node.GetSegmentation()
    ids = map(segments.GetNthSegmentID, range(segments.GetNumberOfSegments()))
    return {segment_id: segments.GetSegment(segment_id).GetName() for segment_id in ids}


def load_segmentation(path: Path) -> Any:
    """A node with a segment for each label of a label image or a .seg.nrrd file."""
    read_mask(image_path(path))  # says what is wrong with a file, which Slicer only logs
    # Slicer would spend minutes on making a segment of each of a scan's grey values.
    if len(np.unique(sitk.GetArrayFromImage(sitk.ReadImage(str(path))))) > MOST_LABELS:
        raise InputError(f"{path.name} looks like a scan, not like labels. Give a segmentation.")
    node = slicer.modules.segmentations.logic().LoadSegmentationFromFile(str(path))
    if node is None:
        raise InputError(f"{path.name} cannot be read as a segmentation. Save it as .seg.nrrd.")
    node.CreateDefaultDisplayNodes()
    return node


def _labels_of(node: Any, segment_id: str) -> Any:
    _check_segment(node, segment_id)
    node.CreateBinaryLabelmapRepresentation()  # a segment may have been loaded as a surface
    labels = slicer.vtkOrientedImageData()
    # The logic's getter would also give the other segments that share this one's labelmap.
    node.GetBinaryLabelmapRepresentation(segment_id, labels)
    if not labels.IsEmpty():
        slicer.vtkOrientedImageDataResample.TransformOrientedImage(labels, world_transform(node))
    return labels


def _labelmap(mask: Image) -> Any:
    labels = fill_voxels(slicer.vtkOrientedImageData(), mask.voxels)
    labels.SetImageToWorldMatrix(ras_matrix(mask.to_world))
    return labels


def _check_segment(node: Any, segment_id: str) -> None:
    if node.GetSegmentation().GetSegment(segment_id) is None:
        raise InputError(
            f"The segmentation {node.GetName()} has no segment {segment_id}. Choose another."
        )
