"""Columns of numbers or words as table nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import slicer
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk

from ssmkit.geometry.arrays import Array


def set_columns(node: Any, columns: Mapping[str, Array | Sequence[str]]) -> None:
    """Replace all that a table node holds."""
    with slicer.util.NodeModify(node):
        node.RemoveAllColumns()
        for name, values in columns.items():
            if isinstance(values, np.ndarray):
                column = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
            else:
                column = vtk.vtkStringArray()
                for text in values:
                    column.InsertNextValue(text)
            column.SetName(name)
            node.AddColumn(column)
        node.SetUseColumnTitleAsColumnHeader(True)
