"""How soon a correction shows, and how smoothly 256 clouds of 1,000 samples turn and replay.

python benchmarks/clouds.py [FOLDER]    # a folder keeps the demo's model for next time

Each time runs from a real mouse or key event until every view has been painted.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Testing"))

from fitter.checking import Checker

from driving import LEFT

CORRECTIONS, FRAMES = 5, 18


def timed(action: Callable[..., object], *arguments: object, **options: object) -> np.ndarray:
    """Seconds on the clock, and of all this process's threads."""
    before = np.array([time.perf_counter(), time.process_time()])
    action(*arguments, **options)
    return np.array([time.perf_counter(), time.process_time()]) - before


def report(what: str, times: list[np.ndarray], frames: bool = True) -> None:
    clock, processor = np.median(times, axis=0)
    rate = f"{1 / clock:5.1f} frames/s" if frames else f"worst {np.max(times, axis=0)[0]:.3f} s"
    print(f"{what:48} {clock:.3f} s  (CPU {processor:.3f} s)  {rate}", flush=True)


def correction(user: Checker) -> np.ndarray:
    gui = user.gui
    user.press("Next to check")
    user.rest()
    view, outward = user.edge_on(user.check.point)
    start, held = user.logic.fit.points[user.check.point], len(user.logic.fit.holds)
    end = gui.at(view, start + 2.5 * outward)
    gui.press(gui.at(view, start))
    gui.move(end, held=LEFT)
    taken = timed(gui.release, end)
    assert len(user.logic.fit.holds) == held + 1
    return taken


def turning(user: Checker) -> list[np.ndarray]:
    gui = user.gui
    start = gui.at("3D", user.logic.fit.points.mean(axis=0))
    gui.press(start)
    times = [timed(gui.move, start.shifted(4 * k + 8, 0), held=LEFT) for k in range(FRAMES)]
    gui.release(start.shifted(4 * FRAMES, 0))
    return times


def unthinned(user: Checker) -> np.ndarray:
    user.rest()
    user.gui.view("3D").scheduleRender()
    return timed(user.gui.settle)


def replaying(user: Checker) -> list[np.ndarray]:
    slider = user.panel.replay.slider.slider
    keys = (["Left"] * slider.maximum + ["Right"] * slider.maximum) * 2
    return [timed(user.gui.key, slider, key) for key in keys]


def main(results: Path, kept: Path) -> None:
    user = Checker(kept)
    user.logic.jobs = 2
    user.run("Demo")
    user.logic.setResultsFolder(results)
    user.go_to(user.panel.fit)
    user.run("Fit this scan")
    user.rest()
    points, samples, _ = user.stage.clouds.samples.shape
    few = user.stage.clouds.few.actor.GetMapper().GetInput().GetNumberOfPoints() // points
    print(f"{points} clouds of {samples} samples, {few} while they move. Medians:")
    times = [correction(user) for _ in range(CORRECTIONS)]
    report("A correction, saved and shown", times, frames=False)

    user.go_to(user.panel.replay)
    report("Drawing all samples", [unthinned(user) for _ in range(5)])
    for look in ("Clouds of samples", "90% ellipsoids", "The surface alone"):
        user.gui.choose(user.panel.replay.look, look)
        report(f"Turning: {look.lower()}", turning(user))
        report(f"Replaying in five views: {look.lower()}", replaying(user))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1] if sys.argv[1:] else scratch))
