"""Times and scores `ssmkit particles`, beside ShapeWorks' particles where there are any.

    python benchmarks/particles.py [COHORT ...]

Needs ../shared, Linux, and a machine with nothing else to do.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from build import SHARED, timed

from ssmkit import write_mesh
from ssmkit.study.surfaces import find_surfaces, read_surface

sys.path.append(str(Path(__file__).resolve().parents[1] / "Testing/particles"))
from bones import femurs

# Folder in ../shared/data (the femurs are generated), shapes, and counts of particles.
COHORTS = {
    "ellipsoids": ("ellipsoids/meshes", 15, [128]),
    "hippocampi": ("hippocampus/labels", 15, [256]),
    "vertebrae": ("vertebrae/labels", 17, [1024]),
    "femurs": (None, 50, [1024, 4096]),
}


def prepare(source: str | None, shapes: int, folder: Path) -> Path:
    """Fills `folder`/meshes, which the scorer reads. Gives the folder that the command reads."""
    if source is None:
        for number, mesh in enumerate(femurs(shapes, spacing_mm=2)[0]):
            write_mesh(mesh, folder / f"meshes/{number:02}.vtp")
        return folder / "meshes"
    (folder / "given").mkdir()
    for name, path in [*find_surfaces(SHARED / "data" / source).items()][:shapes]:
        (folder / "given" / path.name).symlink_to(path)
        write_mesh(read_surface(path), folder / f"meshes/{name}.vtp")
    return folder / "given"


def scored(particles: Path, meshes: Path) -> str:
    command = [sys.executable, SHARED / "tools/score.py", "particles", particles, meshes]
    return subprocess.check_output(command, text=True).strip()


def measure(name: str, folder: Path) -> None:
    source, shapes, counts = COHORTS[name]
    given, out = prepare(source, shapes, folder), folder / "out"
    for count in counts:
        seconds, megabytes = timed(
            "-m", "ssmkit", "particles", given, "--count", count, "--out", out
        )
        print(f"{name}, {count} particles: {seconds:.1f} s, largest process {megabytes:.0f} MB")
        print(f"  ssmkit      {scored(out, folder / 'meshes')}", flush=True)
    if (theirs := SHARED / "data" / name / "particles").is_dir():
        print(f"  ShapeWorks  {scored(theirs, folder / 'meshes')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=COHORTS)
    for name in parser.parse_args().cohorts:
        with TemporaryDirectory() as folder:
            measure(name, Path(folder))


if __name__ == "__main__":
    main()
