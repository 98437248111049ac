"""Measure the outlining tools on the mean images of finished studies.

    python benchmarks/outlining.py STUDY... [--out DIR] [--labels DIR...]

A study's template/segmentation.nrrd is the truth that the simulated user aims at. The outline drawn
with the wire is saved as DIR/<study>.nrrd, for `ssmkit build --segmentation`. With --labels (one
folder a study), a copy of each study is built from such an outline, and subjects whose labels had
no part in it are scored.
"""

import argparse
import importlib.util
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from simulated_user import User, outline
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from ssmkit.geometry.image import Image
from ssmkit.io.images import read_image, read_mask, write_image
from ssmkit.segmentation.outlining import Plane, Tracer, mask_of
from ssmkit.segmentation.surface import template_surface

SCORER = Path(__file__).resolve().parents[2] / "shared" / "tools" / "score.py"
AXES = ("sagittal", "coronal", "axial")


@cache
def scorer() -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", SCORER)
    if spec is None or spec.loader is None or not SCORER.exists():
        sys.exit(f"Skipped: the scorer, {SCORER}, is not there.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def milliseconds(action: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of processor time."""
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def print_times(name: str, times: list[tuple[float, float]]) -> None:
    (wall, cpu), (worst, worst_cpu) = np.median(times, axis=0), np.max(times, axis=0)
    print(f"{name}: median {wall:.1f} ms, worst {worst:.1f} (CPU {cpu:.1f}, {worst_cpu:.1f})")


def latencies() -> None:
    """On a noisy 512 x 512 slice of blobs, with the mouse anywhere on it."""
    rng = np.random.default_rng(0)
    blobs = gaussian_filter(rng.normal(size=(512, 512, 1)), (12, 12, 0)) > 0
    image = Image((blobs + rng.normal(0, 0.1, (512, 512, 3))).astype(np.float32), np.eye(4))
    plane = Plane.through(image.grid.centre, np.array([0, 0, 1]))
    print_times("open a slice", [milliseconds(partial(Tracer, image, plane)) for _ in range(3)])
    tracer, clicks, moves = Tracer(image, plane), [], []
    for angle in np.linspace(0, 2 * np.pi, 20, endpoint=False):
        anchor = image.grid.centre + 200 * np.array([np.cos(angle), np.sin(angle), 0])
        clicks.append(milliseconds(partial(tracer.click, anchor)))
        moves += [milliseconds(partial(tracer.move, p)) for p in rng.uniform(0, 511, (25, 3))]
    print_times("new anchor", clicks)
    print_times("follow the mouse", moves)


def surface_error_mm(mask: Image, label: sitk.Image) -> float:
    """Of the surface that a study would make from `mask`."""
    mesh, points, faces, surface = (
        template_surface(mask),
        vtkPoints(),
        vtkCellArray(),
        vtkPolyData(),
    )
    points.SetData(numpy_to_vtk(mesh.vertices.astype(float), deep=True))
    faces.SetData(3, numpy_to_vtkIdTypeArray(mesh.faces.astype(np.int64).ravel(), deep=True))
    surface.SetPoints(points)
    surface.SetPolys(faces)
    return float(scorer().score_surface(surface, label)["mean_mm"])


def template(study: Path) -> tuple[Image, Image]:
    """The mean image and its segmentation, with their axes in the order of `AXES`."""
    image = read_image(study / "template" / "mean.nrrd")
    return image.reoriented(), read_mask(study / "template" / "segmentation.nrrd").reoriented()


def compare(study: Path, options: argparse.Namespace) -> Image:
    """Print a row for each tool and orientation. Gives the first mask drawn with the wire."""
    image, truth = template(study)
    label = sitk.ReadImage(study / "template" / "segmentation.nrrd")
    users = [User(options.tremor, options.tolerance, seed) for seed in range(options.seeds)]
    tools = [*((tool, n) for n in options.every for tool in ("wire", "polygon")), ("polygon", 1)]
    masks, previews = [], []
    print(f"\n{study.name} {image.voxels.shape}, mean of {len(users)} seeds")
    print(f"the truth itself: {surface_error_mm(truth, label):.3f} mm")
    print("slices    tool     every  clicks  error mm (lowest, highest)")
    for axis in options.axes:
        for tool, every in tools:
            clicks, errors = [], []
            for user in users:
                drawing, count = outline(
                    user, image, truth, AXES.index(axis), every, tool == "wire"
                )
                masks.append(mask_of(drawing, image))
                clicks.append(count)
                errors.append(surface_error_mm(masks[-1], label))
                if tool == "wire":
                    previews.append(milliseconds(partial(mask_of, drawing, image)))
            spread = f"{np.mean(errors):.3f} ({min(errors):.3f}, {max(errors):.3f})"
            print(f"{axis:9} {tool:8} {every:5} {np.mean(clicks):7.0f}  {spread}", flush=True)
    print_times("drawing to mask", previews)
    return masks[0]


def build(study: Path, *options: str) -> None:
    command = [sys.executable, "-m", "ssmkit", "build", str(study), "--jobs", "1", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def subject_errors(study: Path, labels: Path, options: argparse.Namespace) -> None:
    """Steer the hand by the first third of the subjects' labels, and score the other subjects."""
    copy = options.out / f"{study.resolve().name}-held-out"
    shutil.copytree(study, copy, dirs_exist_ok=True)
    subjects = sorted(path.stem for path in (copy / "meshes").glob("*.vtp"))
    given = subjects[: len(subjects) // 3]

    def report(source: str) -> None:
        rows = scorer().score_folder(copy / "meshes", labels, given)
        print(f"subjects, from {source}:", scorer().summarize(list(rows.values())), flush=True)

    build(copy, *(f"--label={name}={next(labels.glob(f'{name}.*'))}" for name in given))
    report(f"{len(given)} other subjects' fused labels")
    image, truth = template(copy)
    user = User(options.tremor, options.tolerance)
    drawing, _ = outline(user, image, truth, AXES.index(options.axes[0]), options.every[0], True)
    write_image(mask_of(drawing, image), copy.with_suffix(".nrrd"))
    build(copy, "--segmentation", str(copy.with_suffix(".nrrd")))
    report("the wire's outline of those")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("studies", nargs="*", type=Path, metavar="STUDY")
    parser.add_argument("--out", type=Path, default=Path("outlines"))
    parser.add_argument("--labels", nargs="+", type=Path, help="the subjects' expert labels")
    parser.add_argument("--axes", nargs="+", choices=AXES, default=AXES)
    parser.add_argument("--every", nargs="+", type=int, default=[3, 2], help="draw every nth slice")
    parser.add_argument("--tremor", type=float, default=User.tremor_pixels, help="in pixels")
    parser.add_argument("--tolerance", type=float, default=User.tolerance_pixels, help="in pixels")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if options.labels and len(options.labels) != len(options.studies):
        parser.error("--labels needs one folder for each study")

    latencies()
    for k, study in enumerate(options.studies):
        options.out.mkdir(parents=True, exist_ok=True)
        saved = options.out / f"{study.resolve().name}.nrrd"
        write_image(compare(study, options), saved)
        print("saved", saved)
        if options.labels:
            subject_errors(study, options.labels[k], options)


if __name__ == "__main__":
    main()
