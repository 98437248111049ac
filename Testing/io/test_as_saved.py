import shutil
import struct

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given, settings

import ssmkit
from cohorts import SHARED, blob, needs_shared, random_pose, rngs
from saving import PATIENT, WAYS, write_dicom, write_sform
from ssmkit import Image, InputError
from ssmkit.io.images import read_grid, read_labels, read_mask
from ssmkit.io.tables import read_table

SCAN = blob(0)[0]
OBLIQUE = Image(SCAN.voxels, random_pose(np.random.default_rng(0)) @ np.diag([0.7, 1.1, 2, 1]))
TILTED = Image(
    SCAN.voxels, OBLIQUE.to_world @ [[1, 0, 0, 0], [0, 1, 0.6, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
)


def difference(path, clean):
    image = ssmkit.read_image(path)
    assert read_grid(path).matches(image.grid)
    return np.abs(image.at(clean.grid.points()) - clean.voxels).mean()


@pytest.mark.parametrize("way", WAYS)
def test_every_voxel_comes_back_in_its_place(tmp_path, way):
    assert difference(WAYS[way](OBLIQUE, tmp_path / "é 1.2"), OBLIQUE) < 0.2  # of about 300


def test_a_tilted_gantry_keeps_its_shear(tmp_path):
    assert difference(write_dicom(TILTED, tmp_path / "a"), TILTED) < 0.2
    assert difference(write_sform(TILTED, tmp_path / "a.nii"), TILTED) < 0.2


def test_uneven_slices_lie_where_each_says(tmp_path):
    ramp = TILTED.with_voxels(10.0 * np.indices(SCAN.voxels.shape).sum(axis=0))
    assert difference(write_dicom(ramp, tmp_path, [*range(12), *range(12, 25, 2)]), ramp) < 0.01


@needs_shared
@pytest.mark.parametrize("name", ["dicom_ct_ge_tilt_uneven", "dicom_ct_slicer_head"])
def test_real_series_agree_with_each_slices_own_header(name):
    folder = SHARED / "data/formats" / name
    image = ssmkit.read_image(folder)
    assert image.voxels.min() > -1100
    for file in sorted(folder.iterdir())[2::9]:
        data = pydicom.dcmread(file)
        rows, columns = np.nonzero(data.pixel_array > -1100)
        across, down = np.reshape(data.ImageOrientationPatient, (2, 3, 1)) * data.PixelSpacing[0]
        points = np.reshape(data.ImagePositionPatient, (3, 1)) + across * columns + down * rows
        assert np.corrcoef(image.at(points), data.pixel_array[rows, columns])[0, 1] > 0.99


def test_clutter_and_copies_in_a_dicom_folder_are_passed_over(tmp_path):
    write_dicom(OBLIQUE, tmp_path)
    for name in ("notes.txt", ".DS_Store", "._IM1", "DICOMDIR"):
        (tmp_path / name).write_text("clutter")
    shutil.copy(tmp_path / "IM1", tmp_path / "IM1 (copy)")
    assert difference(tmp_path, OBLIQUE) < 0.2


def cut(file, kept):
    file.write_bytes(file.read_bytes()[:kept])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: write_dicom(SCAN, folder, range(5), "b", "B"), "2 series, of 5, 25 files"),
        (lambda folder: write_dicom(SCAN, folder, [0], prefix="S"), "scout"),
        (
            lambda folder: write_dicom(OBLIQUE, shutil.rmtree(folder) or folder, [0, 1, 2, 3, 20]),
            "gap",
        ),
        (lambda folder: write_dicom(OBLIQUE, shutil.rmtree(folder) or folder, [0]), "whole 3D"),
        (lambda folder: cut(folder / "IM3", 400), "damaged"),
        (lambda folder: cut(folder / "IM3", -400), "damaged"),
    ],
)
def test_an_unusable_series_is_explained_without_the_patients_name(tmp_path, capfd, spoil, words):
    spoil(write_dicom(OBLIQUE, tmp_path / PATIENT))
    with pytest.raises(InputError, match=words) as error:
        ssmkit.read_image(tmp_path / PATIENT)
    assert PATIENT not in str(error.value) + capfd.readouterr().err


def test_a_time_series_is_refused(tmp_path):
    sitk.WriteImage(sitk.JoinSeries([sitk.Image(8, 8, 8, sitk.sitkUInt8)] * 3), tmp_path / "a.nii")
    with pytest.raises(InputError, match="4D image"):
        ssmkit.read_image(tmp_path / "a.nii")


@pytest.mark.parametrize("padding", [-2000, -3024, -32768])
def test_ct_padding_does_not_set_the_contrast(tmp_path, padding):
    voxels = (SCAN.voxels - 300).astype(np.int16)
    voxels[:3] = padding
    ssmkit.write_image(SCAN.with_voxels(voxels), tmp_path / "a.nrrd")
    read = ssmkit.read_image(tmp_path / "a.nrrd").voxels
    assert read.min() == voxels[3:].min()
    assert np.array_equal(read[3:], voxels[3:])


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i8", "f4", "f8"])
def test_labels_of_any_type_are_chosen_by_value(tmp_path, dtype):
    values = np.zeros((5, 5, 5), dtype)
    values[1], values[3, :2] = 2, 21
    ssmkit.write_image(Image(values, np.eye(4)), path := tmp_path / "a.nii.gz")
    assert (read_labels(path).names, read_mask(path, ["21"]).voxels.sum()) == (["2", "21"], 10)
    with pytest.raises(InputError, match="Choose among: 2, 21"):
        read_mask(path, ["3"])


@needs_shared
def test_overlapping_segments_are_chosen_by_name():
    path = SHARED / "data/formats/seg_nrrd/SegmentationOverlapping.seg.nrrd"
    layers = sitk.GetArrayFromImage(sitk.ReadImage(path)).swapaxes(0, 2)
    chosen = read_mask(path, ["Overlapping sphere", "left lung"]).voxels
    assert np.array_equal(chosen, (layers[..., 1] == 1) | (layers[..., 0] == 6))
    with pytest.raises(InputError, match="several"):
        read_mask(path, ["1"])


def test_a_header_that_claims_too_much_is_refused_before_any_voxel_is_read(tmp_path):
    (tmp_path / "a.nrrd").write_text(
        "NRRD0004\ntype: float\ndimension: 3\nsizes: 9000 9000 9000\n"
        "endian: little\nencoding: raw\n\n"
    )
    data = bytearray(write_sform(SCAN, tmp_path / "a.nii").read_bytes())
    struct.pack_into("<3h", data, 42, 9000, 9000, 9000)
    (tmp_path / "a.nii").write_bytes(data)
    for name in ("a.nrrd", "a.nii"):
        with pytest.raises(InputError, match="claims 9000 x 9000 x 9000 voxels"):
            ssmkit.read_image(tmp_path / name)


@pytest.fixture(scope="module")
def originals(finished, tmp_path_factory):
    folder, layout = tmp_path_factory.mktemp("fuzz"), finished.layout
    (folder / "t.csv").write_text('id,image,age\na,"a, b.nrrd",3\nb,b.nrrd,4\n')
    for name in ("a.nii", "b.nii.gz", "c.nrrd"):
        ssmkit.write_image(SCAN, folder / name)
    return folder, [
        *((ssmkit.read_image, folder / name) for name in ("a.nii", "b.nii.gz", "c.nrrd")),
        (read_mask, layout.segmentation),
        (read_table, folder / "t.csv"),
        (ssmkit.read_model, layout.model),
        (lambda path: ssmkit.Study.open(path.parent).standings(), layout.state),
    ]


@settings(max_examples=150)
@given(rngs)
def test_a_garbled_file_is_read_or_refused_with_a_sentence(originals, rng):
    folder, readers = originals
    read, path = readers[rng.integers(len(readers))]
    data = bytearray(path.read_bytes())
    for place in rng.integers(min(len(data), rng.choice([400, 10**9])), size=rng.integers(1, 5)):
        data[place] = rng.choice([rng.integers(256), rng.integers(48, 58)])
    (garbled := folder / "garbled" / path.name).parent.mkdir(exist_ok=True)
    garbled.write_bytes(data[: rng.choice([len(data), len(data), rng.integers(len(data))])])
    try:
        assert read(garbled) is not None
    except InputError as error:
        assert str(error).endswith(".")
