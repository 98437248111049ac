import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

import ssmkit
from cohorts import SHARED, blob, needs_shared, random_pose, rngs, sphere
from ssmkit import Image, InputError
from ssmkit.io.files import replacing
from ssmkit.io.images import read_mask
from ssmkit.io.tables import read_table, write_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("données é")


@given(
    rngs, st.sampled_from([".nrrd", ".nii.gz", ".nii", ".mha"]), st.sampled_from(["u1", "i2", "f4"])
)
def test_an_image_comes_back_in_place_and_where_itk_has_it(folder, rng, ending, dtype):
    to_world = random_pose(rng) @ np.diag([0.5, 1, rng.choice([-3, 3]), 1])
    image = Image(rng.uniform(0, 200, (4, 5, 6)).astype(dtype), to_world)
    ssmkit.write_image(image, path := folder / f"{len(ending)}{ending}")
    back, theirs = ssmkit.read_image(path), sitk.ReadImage(path)
    assert back.grid.matches(image.grid)
    assert np.array_equal(back.voxels, image.voxels)
    assert (
        theirs[theirs.TransformPhysicalPointToIndex(to_world[:3] @ (1, 2, 3, 1))]
        == image.voxels[1, 2, 3]
    )


@pytest.mark.parametrize("ending", [".nrrd", ".nii.gz", ".nii", ".mha"])
@pytest.mark.parametrize("kept", [0, 0.001, 0.6])
def test_an_image_that_was_cut_short_is_named(tmp_path, ending, kept):
    ssmkit.write_image(blob(0)[0], path := tmp_path / f"cut{ending}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"cut{ending} cannot be read"):
        ssmkit.read_image(path)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (sitk.Image(8, 8, sitk.sitkUInt8), "2D"),
        (sitk.Image(8, 8, 1, sitk.sitkUInt8), "8 x 8 x 1"),
        (sitk.Image([8, 8, 8], sitk.sitkVectorUInt8, 3), "grey"),
        (sitk.Image(8, 8, 8, sitk.sitkUInt8), "blank"),
    ],
)
def test_what_is_no_scan_is_refused(tmp_path, image, words):
    sitk.WriteImage(image, tmp_path / "a.nrrd")
    with pytest.raises(InputError, match=words):
        ssmkit.read_image(tmp_path / "a.nrrd")


def test_a_packed_nifti_is_not_confused_with_an_unpacked_namesake(tmp_path):
    scan = blob(0)[0]
    ssmkit.write_image(scan, tmp_path / "a.nii.gz")
    ssmkit.write_image(scan.with_voxels(-scan.voxels), tmp_path / "a.nii")
    assert np.array_equal(ssmkit.read_image(tmp_path / "a.nii.gz").voxels, scan.voxels)


@needs_shared
def test_all_layers_of_a_slicer_segmentation_count():
    for path in (SHARED / "data/formats/seg_nrrd").glob("*.seg.nrrd"):
        layers = sitk.GetArrayFromImage(sitk.ReadImage(path))
        expected = layers.reshape(*layers.shape[:3], -1).any(axis=3)
        assert np.array_equal(read_mask(path).voxels.T, expected)


def test_a_mesh_comes_back_exactly_and_is_tagged_lps(tmp_path):
    mesh = sphere(5)
    ssmkit.write_mesh(mesh, tmp_path / "a.vtp")
    back = ssmkit.read_mesh(tmp_path / "a.vtp")
    assert np.array_equal(back.vertices, mesh.vertices)
    assert np.array_equal(back.faces, mesh.faces)
    assert 'Name="SPACE"' in (tmp_path / "a.vtp").read_text()


@pytest.mark.parametrize("read", [ssmkit.read_mesh, ssmkit.read_model, ssmkit.read_transform])
def test_a_damaged_result_is_named(tmp_path, read):
    (tmp_path / "a.h5").write_text("not this")
    with pytest.raises(InputError, match=r"a\.h5 is damaged"):
        read(tmp_path / "a.h5")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "text", ["a,b\n1,x y\n", "\ufeffa;b;\r\n1 ; x y;\r\n;;\r\n", 'a\tb\n\n1\t"x y"']
)
def test_tables_read_alike_however_they_were_saved(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "t.csv") == [{"a": "1", "b": "x y"}]


def test_text_cannot_become_a_formula(tmp_path):
    write_table(["id", "value"], [["=1+1", -2.5]], tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv") == [{"id": "'=1+1", "value": "-2.5"}]
