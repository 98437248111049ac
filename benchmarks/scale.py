"""Time and memory at ten times the usual size, on inputs that nothing was tuned to.

python benchmarks/scale.py [subjects] [voxels] [vertices]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from build import SHARED, timed

import ssmkit
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.segmentation.surface import template_surface
from ssmkit.study.phantom import Phantom


def show(name: str, *arguments: object) -> float:
    seconds, megabytes = timed("-m", "ssmkit", *arguments)
    print(f"{name}: {seconds:.1f} s, largest process {megabytes:.0f} MB", flush=True)
    return seconds


def subjects(folder: Path) -> None:
    """Each of 32 real scans serves ten times, stretched and with noise."""
    data, rng, times = SHARED / "data/hippocampus", np.random.default_rng(0), []
    scans = sorted((data / "images").iterdir())[64:96]
    for count in (32, 320):
        for number in range(count):
            scan = ssmkit.read_image(scans[number % len(scans)])
            stretch = np.diag([*rng.uniform(0.95, 1.05, 3), 1]) if number else np.eye(4)
            voxels = scan.voxels * rng.normal(1, 0.02, scan.voxels.shape).astype(np.float32)
            ssmkit.write_image(
                ssmkit.Image(voxels, scan.to_world @ stretch), folder / f"{count}/s{number}.nrrd"
            )
        study, label = folder / f"study{count}", f"--label=s0={data / 'labels' / scans[0].name}"
        times.append(
            show(f"{count} subjects", "build", study, "--images", folder / str(count), label)
        )
        show(f"{count} subjects, nothing to do", "build", study)
    print(f"Ten times the subjects take {times[1] / times[0]:.1f} times as long")


def voxels(folder: Path) -> None:
    rng, shape = np.random.default_rng(0), (512, 512, 400)
    phantoms = [Phantom.random(rng, 0.9) for _ in range(2)]
    for number, phantom in enumerate(phantoms):
        spacing, scan = phantom.grid.extent_mm / np.subtract(shape, 1), phantom.scan()
        to_world, planes = (
            affine_matrix(np.diag(spacing), phantom.grid.origin),
            np.empty(shape, "i2"),
        )
        for x, plane in enumerate(planes):
            shift = affine_matrix(np.eye(3), np.array([x, 0, 0]))
            plane[:] = scan.resampled(Grid((1, *shape[1:]), to_world @ shift)).voxels[0]
        ssmkit.write_image(ssmkit.Image(planes, to_world), folder / f"scans/s{number}.nrrd")
    ssmkit.write_image(phantoms[0].label(), folder / "label.nrrd")
    pair, surface = sorted((folder / "scans").iterdir()), template_surface(phantoms[0].label())
    show("512 x 512 x 400, register", "register", *pair, "--out", folder / "t.h5")
    show(
        "512 x 512 x 400, build",
        "build",
        folder / "study",
        "--images",
        *pair,
        f"--label=s0={folder}/label.nrrd",
    )
    meshes = (
        ssmkit.read_transform(folder / "t.h5").warp(surface),
        ssmkit.Study(folder / "study").mesh("s1"),
    )
    print(
        "  errors:",
        *(f"{np.abs(phantoms[1].depth_at(m.vertices.T)).mean():.2f} mm" for m in meshes),
    )


def vertices(folder: Path) -> None:
    timed("-m", "ssmkit", "demo", folder)
    few, many = (show(f"{n} vertices", "build", folder, "--vertices", n) for n in (10_000, 100_000))
    print(f"Ten times the vertices take {many / few:.1f} times as long")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("subjects", "vertices", "voxels"):
        with TemporaryDirectory() as scratch:
            {"subjects": subjects, "voxels": voxels, "vertices": vertices}[name](Path(scratch))
