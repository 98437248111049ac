"""`ssmkit.register` beside greedy, ANTs and elastix, on pairs of hippocampi that were not tuned on.

    python benchmarks/registration.py [PAIRS]

Needs ../shared and the `benchmark` extra. Each tool has one thread and the same
normalised images, and is timed in CPU seconds without its start-up.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ssmkit.pipes import ONE_THREAD

os.environ.update(ONE_THREAD)

import ants
import itk
import numpy as np
import SimpleITK as sitk
from build import SHARED
from picsl_greedy import Greedy3D

import ssmkit
from ssmkit.io.images import read_mask
from ssmkit.registration.intensity import normalised


def read_field(path: str) -> np.ndarray:
    return sitk.GetArrayFromImage(sitk.ReadImage(path)).T


def ours(metric: str, fixed: str, moving: str) -> np.ndarray:
    """Each tool gives the displacement (3, x, y, z) of the fixed image's voxels."""
    image = ssmkit.read_image(fixed)
    points = image.grid.points()
    moved = ssmkit.register(image, ssmkit.read_image(moving), metric).apply(points.reshape(3, -1).T)
    return moved.T.reshape(points.shape) - points


def greedy(metric: str, fixed: str, moving: str) -> np.ndarray:
    pair = f"-i {fixed} {moving}"
    # Its affine search does not converge with NMI, so that is only the deformable part's measure.
    for command in (
        f"{pair} -m WNCC 2x2x2 -a -dof 12 -ia-image-centers -n 50x30x0 -o a.mat",
        f"{pair} -m {metric} -it a.mat -n 50x50x20 -s 2.0vox 0.5vox -o w.nii",
        f"-rf {fixed} -rc u.nii -r w.nii a.mat",
    ):
        with Path(os.devnull).open("w") as quiet:
            Greedy3D().execute(f"-V 0 -threads 1 {command}", out=quiet, err=quiet)
    return read_field("u.nii")


def syn(metric: str, fixed: str, moving: str) -> np.ndarray:
    one, other, radius = (
        ants.image_read(fixed),
        ants.image_read(moving),
        2 if metric == "CC" else 32,
    )
    found = ants.registration(
        one,
        other,
        "SyN",
        outprefix="./ants",
        syn_metric=metric,
        syn_sampling=radius,
        reg_iterations=(40, 20, 10),
    )
    return read_field(ants.apply_transforms(one, other, found["fwdtransforms"], compose="./u"))


def elastix(fixed: str, moving: str) -> np.ndarray:
    one, other, maps = itk.imread(fixed), itk.imread(moving), itk.ParameterObject.New()
    for kind in ("affine", "bspline"):
        parameters = maps.GetDefaultParameterMap(kind, 3)
        parameters["AutomaticTransformInitialization"] = ["true"]
        maps.AddParameterMap(parameters)
    _, found = itk.elastix_registration_method(
        one, other, parameter_object=maps, log_to_console=False
    )
    return itk.array_from_image(itk.transformix_deformation_field(other, found)).T


TOOLS = {
    "ssmkit, correlation": partial(ours, "correlation"),
    "ssmkit, NMI": partial(ours, "nmi"),
    "greedy, correlation": partial(greedy, "WNCC 2x2x2"),
    "greedy, NMI": partial(greedy, "NMI"),
    "ANTs SyN, correlation": partial(syn, "CC"),
    "ANTs SyN, MI": partial(syn, "mattes"),
    "elastix, MI": elastix,
}


def judge(field: np.ndarray, fixed: ssmkit.Image, moving: ssmkit.Image) -> tuple[float, float]:
    """Dice of the two labels, and the percentage of voxels that fold."""
    positions = fixed.grid.points() + field
    carried, own = moving.at(positions) > 0.5, fixed.voxels > 0
    slopes = np.moveaxis(np.gradient(positions, axis=(1, 2, 3)), (0, 1), (4, 3))
    folds = np.linalg.det(slopes) * np.linalg.det(fixed.to_world) <= 0
    return 2 * (carried & own).sum() / (carried.sum() + own.sum()), 100 * folds.mean()


def main(count: int) -> None:
    data = SHARED / "data/hippocampus"
    names = [path.name for path in sorted((data / "images").iterdir())][64:96]
    pairs = list(zip(names[:16], names[16:], strict=True))[:count]
    for name in names:
        scan = normalised(ssmkit.read_image(data / "images" / name))
        ssmkit.write_image(scan.with_voxels(1000 * scan.voxels), name)
    assert itk.ElastixRegistrationMethod and itk.TransformixFilter  # loads them, which is slow
    for title, tool in TOOLS.items():
        rows = []
        for pair in pairs:
            start = time.process_time()
            field = tool(*pair)
            seconds = time.process_time() - start
            rows.append((seconds, *judge(field, *(read_mask(data / "labels" / n) for n in pair))))
        print(
            "{}: {:.2f} s, Dice {:.3f}, {:.3f}% folded".format(title, *np.mean(rows, axis=0)),
            flush=True,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(int(sys.argv[1]) if sys.argv[1:] else 8)
