import shutil

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

import ssmkit
from cohorts import blob
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.io.images import to_itk
from ssmkit.study.subject import MIRROR

IDS = ("007", "a.b", "a", "=1+1", "léft")
GROUPS = ("ill", "Ill", "well", "well", "ill")
NO_REPORT = ("ssmkit.study.report.stage.PACKAGES", ("absent",))  # no export needs it


@pytest.fixture(scope="session")
def sided(tmp_path_factory):
    """A built study of lopsided beans with awkward ids, and a patient's name wherever one can be.

    "léft" is mirrored, on a left-handed grid. "a" is oblique, and cropped by a box. Only read it.
    """
    folder, subjects = tmp_path_factory.mktemp("sided"), []
    tilt = affine_matrix(Rotation.from_rotvec([0.1, -0.15, 0.2]).as_matrix(), np.zeros(3))
    for number, (name, group) in enumerate(zip(IDS, GROUPS, strict=True)):
        pose = {"léft": MIRROR, "a": tilt}.get(name, np.eye(4))
        scan, label = (ssmkit.Image(i.voxels, pose @ i.to_world) for i in blob(number))
        box = None
        if name == "a":
            box = (*scan.grid.corners.min(axis=0), *scan.grid.corners.max(axis=0))
            scan = scan.with_voxels(np.pad(scan.voxels, [(0, 20), (0, 0), (0, 0)], "edge"))
            label = label.with_voxels(np.pad(label.voxels, [(0, 20), (0, 0), (0, 0)]))
        path, tagged = folder / f"SECRET_{number}.nrrd", to_itk(scan)
        tagged.SetMetaData("0010|0010", "SECRET")
        sitk.WriteImage(tagged, str(path))
        ssmkit.write_image(label, folder / "labels" / f"{name}.nrrd")
        columns = {
            "Group": group,
            "angle": "" if name == "a" else f"-{number}.5",
            "person": f"SECRET {number}",
            "report": f"C:\\SECRET\\{number}.pdf",
        }
        subjects.append(ssmkit.Subject(name, path, box, name == "léft", columns))
    study = ssmkit.Study.create(folder / "study", subjects, vertices=400)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(*NO_REPORT)
        study.build(labels={"007": folder / "labels/007.nrrd"}, jobs=1)
    assert set(study.model().subjects) == set(IDS)
    return study


@pytest.fixture
def copy(sided, tmp_path, monkeypatch):
    """A copy of that study to change. It shares the scans."""
    monkeypatch.setattr(*NO_REPORT)
    return ssmkit.Study.open(shutil.copytree(sided.layout.folder, tmp_path / "study"))
