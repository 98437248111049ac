"""How long Cancel takes, from the module's request until the job and all its workers are gone.

    python benchmarks/cancel.py [--jobs N]

Each trial builds the demo afresh, and cancels it at another moment. It needs the viewer extra, and
Linux, where processes can be traced in /proc. Exits 1 if any trial misses the target.
"""

import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Testing"))

from driving import open_window  # isort: skip  (sets up qt and slicer, so it comes first)

from scene.processes import alive, descendants, write_launcher

from ssmkit.scene.jobs import JobRunner, Outcome, Result
from ssmkit.study.demo import demo_study
from ssmkit.study.progress import Progress

TARGET_SECONDS = 2.0
MOMENTS = ("at the start", "Mean image", "Carrying labels", "Template surface", "Registering")


def seconds_to_cancel(gui: Any, folder: Path, moment: str, jobs: int) -> float:
    progress: list[Progress] = []
    results: list[Result] = []
    runner = JobRunner(progress.append, results.append)

    def has_come() -> bool:
        # After a stage's first task, the workers are in the middle of the next ones.
        under_way = (p.stage == moment and (p.done or p.total == 1) for p in progress)
        return moment == MOMENTS[0] or any(under_way) or not runner.running

    runner.start(["demo", folder, "--jobs", str(jobs)])
    gui.wait_until(has_come, timeout_s=600)
    pids, start = descendants("self"), time.perf_counter()
    runner.cancel()
    gui.wait_until(lambda: not runner.running and not any(map(alive, pids)))
    seconds = time.perf_counter() - start
    if results[0].outcome is not Outcome.CANCELLED:
        raise RuntimeError(f'The job ended before "{moment}" could be cancelled: {results[0]}')
    return seconds


def main() -> int:
    parser = ArgumentParser(description="Time Cancel, directly and through a launcher.")
    parser.add_argument("--jobs", type=int, default=2)
    jobs, gui, worst = parser.parse_args().jobs, open_window(), 0.0
    with TemporaryDirectory() as name:
        folder = Path(name)
        scans = demo_study(folder / "demo").layout.folder
        programs = {"directly": sys.executable, "launcher": write_launcher(folder / "python")}
        for way, program in programs.items():
            sys.executable = str(program)
            for moment in MOMENTS:
                study = copytree(scans, folder / way / moment)
                seconds = seconds_to_cancel(gui, study, moment, jobs)
                worst = max(worst, seconds)
                print(f"{way:10}{moment:18}{seconds:5.2f} s", flush=True)
    print(f"Slowest: {worst:.2f} s. Target: {TARGET_SECONDS:.0f} s.")
    return int(worst > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
