"""Slicer's own storage nodes read the exports, and find the shapes where they belong in RAS."""

import numpy as np

from driving import slicer
from ssmkit.exchange.exporting import export
from ssmkit.geometry.polydata import from_polydata

TO_RAS = (-1, -1, 1)


def loaded(scene, kind, storage, path):
    node, reader = scene.AddNode(kind()), scene.AddNode(storage())
    reader.SetFileName(str(path))
    assert reader.ReadData(node)
    return node


def test_slicer_reads_the_landmarks_and_the_meshes(sided, tmp_path):
    export(sided, "markups", tmp_path / "markups", points=30)
    export(sided, "shapeworks", tmp_path / "shapeworks")
    scene = slicer.vtkMRMLScene()
    for name, folder in (("a", "landmarks"), ("léft", "own_side")):
        wanted = sided.mesh(name).vertices * TO_RAS
        path = tmp_path / f"markups/{folder}/{name}.mrk.json"
        node = loaded(
            scene,
            slicer.vtkMRMLMarkupsFiducialNode,
            slicer.vtkMRMLMarkupsJsonStorageNode,
            path,
        )
        assert node.GetNumberOfDefinedControlPoints() == 30
        for point in range(30):
            vertex = int(node.GetNthControlPointLabel(point)[1:])
            assert np.allclose(node.GetNthControlPointPosition(point), wanted[vertex], atol=1e-4)
        path = tmp_path / f"shapeworks/meshes/{name}.vtk"
        node = loaded(scene, slicer.vtkMRMLModelNode, slicer.vtkMRMLModelStorageNode, path)
        mesh = from_polydata(node.GetPolyData())
        assert np.allclose(mesh.vertices, wanted, atol=1e-4) and mesh.volume_mm3 > 0
