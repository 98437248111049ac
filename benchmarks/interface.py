"""How quickly the Explore step follows a slider, and the Review step shows the next subject.

    python benchmarks/interface.py STUDY

STUDY is a built study, such as the real vertebrae's, and is only read. The slider moves a generated
model of 10,000 vertices and 100 subjects. Both are driven by key events in the viewer, which needs
the viewer extra. Exits 1 if a median misses its target.
"""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Testing"))

from builder.using import User  # isort: skip  (sets up qt and slicer, so it comes first)

from cohorts import sphere
from driving import QTest, qt
from ssmkit.io.models import write_model
from ssmkit.shape.model import ShapeModel

SLIDER_MS, NEXT_MS = 5, 300
VERTICES, SUBJECTS, MOVES, MOST_STEPS = 10_000, 100, 40, 30


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds by the clock, and of this process's CPU time."""
    clock, cpu = time.perf_counter(), time.process_time()
    action()
    return 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)


def report(title: str, times: list[tuple[float, float]], target_ms: float = np.inf) -> bool:
    clock, cpu = np.median(times, axis=0)
    target = f", target {target_ms:g} ms" * (target_ms < np.inf)
    print(f"{title}: median {clock:.1f} ms (CPU {cpu:.1f}), most {max(times)[0]:.1f}{target}")
    return bool(clock < target_ms)


def generated_model() -> ShapeModel:
    ball, rng = sphere(30, VERTICES), np.random.default_rng(0)
    waves = (np.sin(ball.vertices @ rng.normal(0, 0.1, (3, 3))) for _ in range(SUBJECTS))
    meshes = {f"s{k}": ball.with_vertices(ball.vertices + wave) for k, wave in enumerate(waves)}
    return ShapeModel.from_meshes(meshes)


def time_review(user: Any) -> bool:
    user.go_to(user.panel.review)
    reviewer, view = user.panel.review.reviewer, user.gui.view("Red")
    if not reviewer.order:
        sys.exit(f"The study cannot be reviewed. {reviewer.reason()}")
    user.review(reviewer.order[0])
    steps = min(len(reviewer.order) - 1, MOST_STEPS)
    times = [timed(lambda: user.gui.key(view, "N")) for _ in range(steps)]
    assert reviewer.subject == reviewer.order[steps]
    return report(f"Next subject, with four views drawn ({steps} times)", times, NEXT_MS)


def time_slider(user: Any, folder: Path) -> bool:
    explore, model = user.panel.explore, generated_model()
    write_model(model, folder / "model.npz")
    user.go_to(explore)
    user.press("Other programs")
    user.press("Open another model...", folder / "model.npz")
    user.gui.wait_until(lambda: explore.explorer.source)
    slider, met = explore.modes.sliders[0].slider, True
    for start in ("Mean shape", "Random shape"):  # which has every mode in it
        user.press(start)
        user.gui.key(slider, "Home")
        moves, draws = [], []
        for _ in range(MOVES):
            moves.append(timed(lambda: QTest.keyClick(slider, qt.Qt.Key_Right)))
            draws.append(timed(user.gui.settle))
        assert np.isclose(explore.modes.shaper.coefficients[0], MOVES / 10 - 3)
        title = f"Slider from a {start.lower()}, {len(model.mean.vertices)} vertices"
        met &= report(f"{title}, before drawing", moves, SLIDER_MS)
    report("Drawing the shape and the plot", draws)
    return met


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    study, user = parser.parse_args().study, User()
    user.logic.openStudy(study)
    with TemporaryDirectory() as folder:
        return int(not all([time_review(user), time_slider(user, Path(folder))]))


if __name__ == "__main__":
    sys.exit(main())
