"""Runs every benchmark in turn, which takes about an hour.

    python benchmarks/everything.py [NAME ...]

Needs ../shared, Linux, the `viewer` and `benchmark` extras, and a machine with nothing else to do.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from build import SHARED


def main(chosen: list[str], studies: Path) -> int:
    hippocampi, vertebrae = (studies / name / name for name in ("hippocampus-8", "vertebrae-1"))
    labels = [SHARED / "data" / name / "labels" for name in ("hippocampus", "vertebrae")]
    benchmarks = {
        "features": ["--keep", studies],
        "interface": [vertebrae],
        "outlining": [hippocampi, vertebrae, "--out", studies, "--labels", *labels],
        **{name: [] for name in ("cancel", "clouds", "build", "registration", "quality")},
        **{name: [] for name in ("formats", "particles", "fitting", "scale")},
    }
    if {"interface", "outlining"} & set(chosen):
        chosen.append("features")  # which builds their studies
    codes = []
    for name, arguments in benchmarks.items():
        if name in chosen or not chosen:
            print(f"\n== {name}", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            codes.append(subprocess.call([sys.executable, script, *arguments]))
    return int(any(codes))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1:], Path(scratch)))
