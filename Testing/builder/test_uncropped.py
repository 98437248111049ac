import numpy as np
import SimpleITK as sitk
from builder.using import node_names, user_fixture

import ssmkit
from cohorts import blob
from SSMBuilderLib.main_panel import withoutScanPaths

user = user_fixture()


def write_series(image, folder, number):
    folder.mkdir(parents=True)
    writer = sitk.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for index, plane in enumerate(image.voxels.T.astype(np.int16)):
        picture = sitk.GetImageFromArray(plane)
        for tag, value in {
            "0008|0060": "CT",
            "0020|000e": f"1.2.3.{number + 1}",
            "0020|0032": "\\".join(f"{x:.4f}" for x in image.grid.origin + np.array([0, 0, index])),
            "0020|0037": "1\\0\\0\\0\\1\\0",
        }.items():
            picture.SetMetaData(tag, value)
        writer.SetFileName(str(folder / f"{index}.dcm"))
        writer.Execute(picture)


def test_dicom_folders_get_neutral_ids_and_one_click_each_stands_for_a_box(user, tmp_path):
    scans = [blob(number)[0] for number in (0, 3)]
    for number, scan in enumerate(scans):
        write_series(scan, tmp_path / "scans" / f"Secret Name {number}", number)
    (tmp_path / "study").mkdir()
    user.press("New study...", tmp_path / "study")
    user.press("Folder...", tmp_path / "scans")
    study = ssmkit.Study.open(tmp_path / "study")
    assert [row[0] for row in user.cells()] == ["dicom_001", "dicom_002"]
    assert not any("Secret" in name for name in node_names(""))
    log = f"OSError: '{study.subjects[0].path / '7.dcm'}' and {study.subjects[1].path}"
    assert "Secret" not in withoutScanPaths(log, study.subjects)

    for subject, scan in zip(study.subjects, scans, strict=True):
        user.select(subject.id)
        user.pick(scan.grid.centre + 3)  # nothing yet
        assert not any(s.point for s in study.subjects if s.id == subject.id)
        user.press("Mark with a click")
        user.pick(scan.grid.centre + 3)
        user.pick(scan.grid.centre)
    points = [subject.point for subject in study.subjects]
    assert np.allclose(points, [scan.grid.centre for scan in scans], atol=0.6)
    assert user.cells()[0][1] == "marked" and "width" in user.logic.meanReason()
    user.gui.type(user.cohort.size, "24")
    user.gui.key(user.cohort.size, "Return")
    user.go_to(user.panel.mean)
    user.run("Make the mean image")
    assert np.allclose(study.mean_image().grid.extent_mm, 24, atol=3)
    user.go_to(user.cohort)
    user.press("Crop with a box")
    assert [row[1] for row in user.cells()] == ["marked", "cropped"]
    assert not user.cohort.marked.checked
