"""Measures `ssmkit train` and `ssmkit fit` on scans that training never saw.

    python benchmarks/fitting.py [PART ...] [--validation] [--jobs N] [--keep DIR]

`timing` runs ssmkit and greedy one after the other, and wants a machine with nothing else to do.
Needs ../shared, and for `timing` the `benchmark` extra.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ssmkit.pipes import ONE_THREAD

PEER_ENVIRONMENT = dict(os.environ)
os.environ.update(ONE_THREAD)

# ruff: noqa: E402
import fitting_probes as probes
import numpy as np
from fitting_scores import SHARED, judged, report

from ssmkit.fitting.model import ParticleModel
from ssmkit.fitting.phantom import Arch
from ssmkit.inference.posterior import Scheme
from ssmkit.io.images import write_image

HIPPOCAMPUS, VERTEBRAE = SHARED / "data/hippocampus", SHARED / "data/vertebrae"
TRAINING, EXPERT_LABELS, PROBED, PHANTOMS, PEER_REGISTRATIONS = 15, 8, 10, 20, 10


@dataclass(frozen=True)
class Bench:
    folder: Path
    unseen: list[Path]
    jobs: list[str]

    def run(self, *arguments: object) -> float:
        return timed("-m", "ssmkit", *arguments, *self.jobs)

    def trained(self, name: str, *arguments: object) -> Path:
        self.run("train", self.folder / f"{name}.npz", *arguments)
        return self.folder / f"{name}.npz"

    def fitted(self, name: str, model: Path, *arguments: object) -> Path:
        self.run("fit", model, *arguments, "--out", self.folder / name)
        return self.folder / name

    def on_hippocampi(self, name: str, model: Path, *options: str) -> Path:
        fits = self.fitted(name, model, *self.unseen, *options)
        report(name, judged(fits, HIPPOCAMPUS / "labels"))
        return fits


def timed(*command: object) -> float:
    """Wall seconds."""
    start = time.perf_counter()
    arguments = [sys.executable, *map(str, command)]
    done = subprocess.run(arguments, capture_output=True, text=True, env=PEER_ENVIRONMENT)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    print(*(f"  {line}\n" for line in done.stdout.splitlines() if "Skip" in line), sep="", end="")
    return time.perf_counter() - start


def scans_of(data: Path) -> list[Path]:
    return sorted((data / "images").iterdir())


def id_of(scan: Path) -> str:
    return scan.name.partition(".")[0]


def first_hippocampi(count: int) -> list[object]:
    return ["--images", *scans_of(HIPPOCAMPUS)[:count], "--surfaces", HIPPOCAMPUS / "labels"]


def hippocampus(bench: Bench) -> None:
    path = bench.trained("15", *first_hippocampi(TRAINING))
    probes.corrections(bench.on_hippocampi("15 hippocampi", path), HIPPOCAMPUS / "labels")
    model = ParticleModel.load(path)
    probes.erasure(model, bench.unseen[:PROBED])
    probes.strangers(model, bench.unseen[:PROBED], scans_of(VERTEBRAE)[:PROBED])


def schemes(bench: Bench) -> None:
    few = replace(bench, unseen=bench.unseen[:PROBED])
    path = few.trained("15", *first_hippocampi(TRAINING))
    for scheme in Scheme:
        few.on_hippocampi(scheme, path, f"--scheme={scheme}")


def sixty(bench: Bench) -> None:
    bench.on_hippocampi("60 hippocampi", bench.trained("60", *first_hippocampi(60)))


def study(bench: Bench) -> None:
    """The standard hippocampus-1 cohort; then expert labels of scans that it does not hold."""
    scans, folder, labels = scans_of(HIPPOCAMPUS), bench.folder / "study", HIPPOCAMPUS / "labels"
    outline = f"--label={id_of(scans[1])}={labels / scans[1].name}"
    bench.run("build", folder, "--images", *scans[:32], outline)
    model = bench.trained("study", "--study", folder)
    bench.on_hippocampi("one outline", model)
    experts = scans[32 : 32 + EXPERT_LABELS]
    bench.trained("study", "--recalibrate", "--images", *experts, "--surfaces", labels)
    bench.on_hippocampi(f"one outline, recalibrated on {EXPERT_LABELS}", model)


def vertebrae(bench: Bench) -> None:
    people = {scan: scan.name.partition("_")[0] for scan in scans_of(VERTEBRAE)}
    for person in sorted(set(people.values())):
        table = bench.folder / f"{person}.csv"
        rows = (f"{scan},{other}\n" for scan, other in people.items() if other != person)
        table.write_text("image,person\n" + "".join(rows))
        model = bench.trained(person, "--images", table, "--surfaces", VERTEBRAE / "labels")
        fits = bench.fitted("vertebrae", model, *(s for s in people if people[s] == person))
    report("vertebrae, one person out", judged(fits, VERTEBRAE / "labels"))


def aorta(bench: Bench) -> None:
    folder = bench.folder / "arches"
    (folder / "landmarks").mkdir(parents=True, exist_ok=True)
    for number in range(TRAINING + PHANTOMS):
        arch, name = Arch.random(np.random.default_rng(1000 + number)), f"arch{number:02}"
        write_image(arch.scan(), folder / f"images/{name}.nii.gz")
        write_image(arch.label(), folder / f"labels/{name}.nii.gz")
        points = [{"position": position} for position in arch.landmarks().tolist()]
        text = json.dumps({"markups": [{"controlPoints": points}]})
        (folder / f"landmarks/{name}.mrk.json").write_text(text)
    scans = scans_of(folder)
    pairs = ["--images", *scans[:TRAINING], "--surfaces", folder / "labels"]
    for name, how in (
        ("arches", []),
        ("arches by landmarks", ["--landmarks", folder / "landmarks"]),
    ):
        model = bench.trained(name, *pairs, *how)
        fits = bench.fitted(f"{name} fitted", model, *scans[TRAINING:], *how)
        report(name, judged(fits, folder / "labels"))


def timing(bench: Bench) -> None:
    scans, model, tools = bench.folder / "scans", bench.folder / "timed.npz", SHARED / "tools"
    scans.mkdir()
    for scan in scans_of(HIPPOCAMPUS)[:TRAINING]:
        (scans / scan.name).symlink_to(scan)
    first = scans_of(HIPPOCAMPUS)[0]
    label = f"--label={id_of(first)}={HIPPOCAMPUS / 'labels' / first.name}"
    ours = bench.run("train", model, *first_hippocampi(TRAINING))
    peer = timed(tools / "peer_greedy.py", bench.folder / "greedy", "--images", scans, label)
    compare(f"training on {TRAINING}", ours, peer)

    ours = bench.run("fit", model, *bench.unseen, "--out", bench.folder / "timed")
    # The peer's start-up and reading are left out, and ssmkit's are not.
    script = (
        f"import sys; sys.path.insert(0, {str(tools)!r}); from peer_greedy import *\n"
        "fixed, *others = (normalized(sitk.ReadImage(path)) for path in sys.argv[2:])\n"
        "for moving in others[: int(sys.argv[1])]:\n"
        "    register(isotropic(fixed), moving, PRESETS['small'])"
    )
    idle, busy = (
        timed("-c", script, count, first, *bench.unseen[:PEER_REGISTRATIONS])
        for count in (0, PEER_REGISTRATIONS)
    )
    compare("fitting, a scan", ours / len(bench.unseen), (busy - idle) / PEER_REGISTRATIONS)


def compare(title: str, ours: float, peer: float) -> None:
    print(
        f"{title}: ssmkit {ours:.2f} s, greedy {peer:.2f} s; "
        f"ssmkit is {peer / ours:.1f} times as fast",
        flush=True,
    )


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (hippocampus, schemes, sixty, study, vertebrae, aorta, timing)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--validation", action="store_true", help="spare the last 30 hippocampi")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="a new folder for the models and fits")
    options = parser.parse_args()
    unseen = scans_of(HIPPOCAMPUS)[slice(60, 100) if options.validation else slice(-30, None)]
    with TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(folder, unseen, [f"--jobs={options.jobs}"] if options.jobs else [])
        for name in options.parts:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
