"""Each feature through the command line and through Python, on a small and a large study.

python benchmarks/features.py [--keep DIR]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from build import cohort, timed

import ssmkit
from ssmkit.exchange.formats import Format


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def show(
    name: str, python: Callable[[], object] | None, *command: object, undo: Path | None = None
) -> None:
    """`undo` is a file to delete before each, so that both have the same to do."""
    cells = []
    for action in (python, command and partial(timed, "-m", "ssmkit", *command)):
        if undo:
            undo.unlink()
        cells.append(f"{seconds(action):8.3f}" if action else " " * 8)
    print(f"  {name:24}", *cells, flush=True)


def measure(name: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    labels, given = cohort(name, 64, folder / "scans")
    home = folder / name
    study, outline = (
        ssmkit.Study.create(home, folder / "scans"),
        {s: labels / f"{s}.nii.gz" for s in given},
    )
    print(f"{name + ', seconds':26}   Python  command")
    for stage in ssmkit.Stage:
        chosen = None if stage is ssmkit.Stage.MEAN else outline
        show(f"stage: {stage}", partial(study.build, labels=chosen, until=stage))
    show("nothing to do", study.build, "build", home)
    show("open", lambda: ssmkit.Study.open(home).standings())
    show("report", study.build, "build", home, undo=study.layout.report)
    show("decision", partial(study.set_review, study.verdicts()[0].subject, note="seen"))
    show("slider", partial(study.model().instance, [2, 0, -1]))
    for number, subject in enumerate(study.subjects):
        study.change_subject(subject.id, columns={"group": "ab"[number % 2]})
    show("statistics", partial(study.effect, "group"), "stats", home, "--effect", "group")
    for kind in Format:
        export = partial(ssmkit.export, home, kind, folder / f"python-{kind}")
        show(f"export: {kind}", export, "export", home, "--format", kind, "--out", folder / kind)
    pair = [subject.path for subject in study.subjects[:2]]
    show(
        "register",
        lambda: ssmkit.register(*map(ssmkit.read_image, pair)),
        "register",
        *pair,
        "--out",
        folder / "t.h5",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder for the studies")
    show("--help", None, "--help")
    with TemporaryDirectory() as scratch:
        for name in ("hippocampus-8", "vertebrae-1"):
            measure(name, (parser.parse_args().keep or Path(scratch)) / name)
