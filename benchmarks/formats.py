"""How far the surfaces move when real scans are saved in other ways, or are not cropped.

python benchmarks/formats.py
"""

import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from build import SHARED, cohort, scores

import ssmkit
from ssmkit.geometry.arrays import apply_affine
from ssmkit.io.images import read_mask
from ssmkit.segmentation.accuracy import distances_mm

sys.path.append(str(Path(__file__).resolve().parents[1] / "Testing"))
from saving import WAYS

CLICKS, MISSED_MM = 5, 2.0
LEVELS = {"T12": 19, "L1": 20, "L2": 21, "L3": 22, "L4": 23, "L5": 24}


def built(folder: Path, images: object, labels: Path, given: list[str]) -> ssmkit.Study:
    study = ssmkit.Study.create(folder, images)
    study.build(labels={name: labels / f"{name}.nii.gz" for name in given})
    return study


def resaved(clean: ssmkit.Study, folder: Path, labels: Path, given: list[str]) -> None:
    ways, subjects = cycle(save for way, save in WAYS.items() if way not in ("NaN", "askew")), []
    for subject in clean.subjects:
        scan, save = ssmkit.read_image(subject.path), next(ways)
        path = save(scan, folder / subject.id)
        if not np.array_equal(
            ssmkit.read_image(path).reoriented().voxels, scan.reoriented().voxels
        ):
            path = subject.path  # DICOM holds 16 bits, and so other voxels
        subjects.append(ssmkit.Subject(subject.id, path))
    other = built(folder / "resaved", subjects, labels, given)
    moves = [distances_mm(other.mesh(s.id).vertices, clean.mesh(s.id)).mean() for s in subjects]
    print(f"  saved in other ways: {np.mean(moves):.3f} mm on average, at most {max(moves):.3f}")


def clicked(study: ssmkit.Study, labels: Path, given: list[str], seed: int) -> None:
    """Each vertebra of the whole spines, from a random point of its label."""
    rng, subjects = np.random.default_rng(seed), []
    for subject in study.subjects:
        person, level = subject.id.split("_")
        scan = SHARED / f"data/vertebrae/scans/sub-{person}_ct.nii.gz"
        if scan.exists() and subject.id not in given:
            label = read_mask(str(scan).replace("_ct", "_seg-vert_msk"), [str(LEVELS[level])])
            point = apply_affine(label.to_world, rng.choice(np.argwhere(label.voxels)))
            subjects.append(ssmkit.Subject(subject.id, scan, point=tuple(point)))
    ssmkit.Study.create(study.layout.folder, subjects).build()
    rows = map(str.split, scores(study.layout.folder / "meshes", labels, given)[:-2])
    errors = {row[0]: float(row[2]) for row in rows}
    missed = [v for v in study.verdicts() if errors[v.subject] > MISSED_MM]
    found = [error for error in errors.values() if error <= MISSED_MM]
    print(
        f"  uncropped, one point each: {len(found)} found, at {np.mean(found):.3f} mm; "
        f"{len(missed)} missed, {sum(not v.in_model for v in missed)} of them held back",
        flush=True,
    )


if __name__ == "__main__":
    for name in ("hippocampus-1", "vertebrae-1"):
        with TemporaryDirectory() as scratch:
            print(name, flush=True)
            labels, given = cohort(name, 0, Path(scratch, "scans"))
            clean = built(Path(scratch, "clean"), Path(scratch, "scans"), labels, given)
            resaved(clean, Path(scratch), labels, given)
            if name == "vertebrae-1":
                for seed in range(CLICKS):
                    clicked(clean, labels, given, seed)
