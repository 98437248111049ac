"""Times and scores `ssmkit build` beside the same job done with greedy, one after the other.

    python benchmarks/build.py [COHORT ...] [--no-peer] [--first N] [--build=OPTION]

Needs ../shared, the `benchmark` extra, Linux, and a machine with nothing else to do.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SHARED = Path(__file__).resolve().parents[2] / "shared"
COHORTS = ("hippocampus-8", "hippocampus-1", "vertebrae-1")
HIPPOCAMPI = 32
# A process inherits its parent's peak memory, so a small one stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cohort(name: str, first: int, folder: Path) -> tuple[Path, list[str]]:
    """Links the scans into `folder`. Gives the labels' folder, and the ids whose label is given."""
    data = SHARED / "data" / name.partition("-")[0]
    scans = sorted((data / "images").iterdir())
    if name != "vertebrae-1":
        scans = scans[first : first + HIPPOCAMPI]
    folder.mkdir()
    for scan in scans:
        (folder / scan.name).symlink_to(scan)
    ids = [scan.name.partition(".")[0] for scan in scans]
    return data / "labels", ids[::4] if name == "hippocampus-8" else ids[1:2]


def timed(*command: object) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the command's largest process."""
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", METER, sys.executable, *map(str, command)]
    )
    return time.perf_counter() - start, int(peak) / 1024


def scores(meshes: Path, labels: Path, given: list[str]) -> list[str]:
    """The scorer's lines: one a subject, a remark, and the summary."""
    command = [SHARED / "tools/score.py", "surfaces", meshes, labels, "--skip", *given]
    return subprocess.check_output([sys.executable, *map(str, command)], text=True).splitlines()


def scored(meshes: Path, labels: Path, given: list[str]) -> str:
    row = json.loads(scores(meshes, labels, given)[-1])
    return "{subjects} subjects, {mean_mm} mm, Dice {dice}, worst {worst_dice}".format(**row)


def measure(name: str, options: argparse.Namespace, folder: Path) -> None:
    labels, given = cohort(name, options.first, folder / "scans")
    inputs = ["--images", folder / "scans", *(f"--label={s}={labels / s}.nii.gz" for s in given)]
    ours, megabytes = timed("-m", "ssmkit", "build", folder / "ours", *inputs, *options.build)
    print(f"{name}\n  ssmkit     {scored(folder / 'ours/meshes', labels, given)}")
    print(f"  unrefined  {scored(folder / 'ours/warped', labels, given)}")
    print(f"  {ours:.1f} s, largest process {megabytes:.0f} MB", flush=True)
    if options.peer:
        preset = "--preset=" + ("large" if name == "vertebrae-1" else "small")
        theirs, _ = timed(SHARED / "tools/peer_greedy.py", folder / "greedy", *inputs, preset)
        print(f"  greedy     {scored(folder / 'greedy/meshes', labels, given)}")
        print(f"  {theirs:.1f} s: ssmkit is {theirs / ours:.1f} times as fast", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=COHORTS)
    parser.add_argument("--peer", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--first", type=int, default=0, help="hippocampi to pass over")
    parser.add_argument("--build", action="append", default=[], help="as --build=--metric=nmi")
    options = parser.parse_args()
    for name in options.cohorts:
        with TemporaryDirectory() as folder:
            measure(name, options, Path(folder))


if __name__ == "__main__":
    main()
