"""Transforms as ITK's .h5 files: a composite of an affine and, applied first, a B-spline."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.image import Image
from ssmkit.geometry.spline import Spline
from ssmkit.geometry.transform import Transform
from ssmkit.io.files import existing
from ssmkit.io.itk import from_itk, to_itk, write_with


def transform_path(path: Path | str) -> Path:
    if Path(path).suffix != ".h5":
        raise InputError(f"Transforms are saved as .h5 files; {Path(path).name} is not one.")
    return Path(path)


def write_transform(transform: Transform, path: Path | str) -> None:
    matrix, spline = transform.affine, transform.spline
    affine = sitk.AffineTransform(matrix[:3, :3].ravel().tolist(), matrix[:3, 3].tolist())
    parts = [Image(part.astype(float), spline.lattice.to_world) for part in spline.coefficients]
    composite = sitk.CompositeTransform([affine, sitk.BSplineTransform(list(map(to_itk, parts)))])
    write_with(lambda partial: sitk.WriteTransform(composite, str(partial)), transform_path(path))


def read_transform(path: Path | str) -> Transform:
    try:
        composite = sitk.CompositeTransform(sitk.ReadTransform(str(existing(path))))
        affine = sitk.AffineTransform(composite.GetNthTransform(0))
        spline = sitk.BSplineTransform(composite.GetNthTransform(1))
    except RuntimeError:
        raise InputError(f"{Path(path).name} is damaged, or not written by ssmkit.") from None
    parts = [from_itk(image) for image in spline.GetCoefficientImages()]
    return Transform(
        affine_matrix(
            np.reshape(affine.GetMatrix(), (3, 3)), np.array(affine.TransformPoint([0] * 3))
        ),
        Spline(parts[0].grid, np.array([part.voxels for part in parts], np.float32)),
    )
