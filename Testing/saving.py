"""One scan, saved in the many ways that users' scans are."""

import struct

import numpy as np
import SimpleITK as sitk
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid

from ssmkit import Image, write_image
from ssmkit.io.itk import to_itk

PATIENT = "Zzyzx"


def write_dicom(image, folder, slices=None, series="a", prefix="IM"):
    """In shuffled files without extensions. `slices` are the planes to keep."""
    folder.mkdir(parents=True, exist_ok=True)
    slices = range(image.voxels.shape[2]) if slices is None else slices
    spacing, slope = image.grid.spacing_mm, max(np.abs(image.voxels).max() / 30000, 1 / 8)
    for number, k in enumerate(np.random.default_rng(0).permutation(slices)):
        data = Dataset()
        data.file_meta = FileMetaDataset()
        data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        data.SOPClassUID, data.Modality = CTImageStorage, "CT"
        data.SOPInstanceUID = generate_uid(entropy_srcs=[series, str(k)])
        data.SeriesInstanceUID = generate_uid(entropy_srcs=[series])
        data.PatientName = data.PatientID = data.SeriesDescription = PATIENT
        data.ImagePositionPatient = (image.to_world[:3] @ (0, 0, k, 1)).round(4).tolist()
        data.ImageOrientationPatient = (
            (image.to_world[:3, :2] / spacing[:2]).T.ravel().round(7).tolist()
        )
        data.PixelSpacing = spacing[1::-1].round(6).tolist()
        data.RescaleSlope, data.RescaleIntercept = round(float(slope), 6), 0
        data.set_pixel_data(
            np.rint(image.voxels[:, :, k].T / slope).astype(np.int16).copy(),
            "MONOCHROME2",
            16,
            generate_instance_uid=False,
        )
        data.save_as(folder / f"{prefix}{number}", enforce_file_format=True)
    return folder


def write_sform(image, path):
    """A NIfTI file whose only geometry is an sform, however skewed."""
    write_image(Image(image.voxels, np.eye(4)), path)
    data = bytearray(path.read_bytes())
    struct.pack_into("<3f", data, 80, *image.grid.spacing_mm)
    struct.pack_into("<2h", data, 252, 0, 1)
    struct.pack_into("<12f", data, 280, *(image.to_world[:3] * [[-1], [-1], [1]]).ravel())
    path.write_bytes(data)
    return path


def _as(ending, change=lambda image: image, rename=str):
    def save(image, stem):
        sitk.WriteImage(to_itk(change(image)), path := stem.with_name(stem.name + ending))
        return path.rename(stem.with_name(stem.name + rename(ending)))

    return save


def _shuffled(image):
    """Axes in another order, and left-handed."""
    last = image.voxels.shape[0] - 1
    order = np.array([[0, -1, 0, last], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
    return Image(image.voxels[::-1].transpose(2, 0, 1), image.to_world @ order)


def _with_nan(image):
    voxels = image.voxels.astype(np.float32)
    voxels[np.random.default_rng(0).random(voxels.shape) < 0.002] = np.nan
    return image.with_voxels(voxels)


def _trailing_axis(ending):
    def save(image, stem):
        sitk.WriteImage(
            sitk.JoinSeries([to_itk(image)]), path := stem.with_name(stem.name + ending)
        )
        return path

    return save


def _askew(image, stem):
    to_world = image.to_world.copy()
    to_world[0, 1] += 0.0005
    return write_sform(Image(image.voxels, to_world), stem.with_name(stem.name + ".nii"))


WAYS = {
    "nifti, shuffled": _as(".nii.gz", _shuffled),
    "upper case": _as(".nii.gz", rename=str.upper),
    "title case": _as(".mha", rename=str.title),
    "detached nrrd": _as(".nhdr"),
    "detached meta": _as(".mhd", rename=str.upper),
    "doubles": _as(".nrrd", lambda image: image.with_voxels(image.voxels.astype(float))),
    "NaN": _as(".nrrd", _with_nan),
    "trailing nifti": _trailing_axis(".nii"),
    "trailing nrrd": _trailing_axis(".nrrd"),
    "askew": _askew,
    "DICOM": write_dicom,
    "DICOM, shuffled": lambda image, stem: write_dicom(_shuffled(image), stem),
}
