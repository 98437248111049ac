"""Takes the tutorial's pictures, by working through the demo with real mouse and key events.

python docs/make_builder_pictures.py
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "Testing"))

from builder.using import User, seen_in_mean, true_loops  # noqa: E402

from ssmkit.study.demo import FIRST, demo_phantoms  # noqa: E402

PICTURES = ROOT / "Resources" / "Screenshots"
WINDOW_SIZE = (1120, 720)
LARGE_WINDOW_SIZE = (1400, 860)


def photograph(user: User, name: str) -> None:
    picture = Image.fromarray(user.gui.pixels(user.gui.window))
    # 256 colours make the file a third of the size.
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(
        PICTURES / f"{name}.png", optimize=True
    )


def main() -> None:
    user = User()
    user.gui.window.resize(*WINDOW_SIZE)
    user.run("Demo")
    user.press("Crop with a box")
    photograph(user, "cohort")
    user.press("Crop with a box")

    user.go_to(user.panel.mean)
    user.run("Make the mean image")
    mean = user.logic.outline.mean
    depth_at = seen_in_mean(demo_phantoms()[FIRST], mean)
    user.outline_phantom(depth_at, slices=6, click_mm=12)
    user.press("Add")
    user.scroll_to(mean.grid.centre[2] + 1)  # between two drawn slices
    loop = max((loop for _, loop in true_loops(depth_at, mean.grid, user.height())), key=len)
    stops = loop[:: len(loop) // 14]
    user.click(stops[:5])
    user.gui.move(user.gui.at("Red", stops[7]))
    photograph(user, "outline")
    user.gui.key(user.gui.view("Red"), "Escape")

    user.go_to(user.panel.build)
    user.run("Build the model")
    photograph(user, "model")

    user.gui.window.resize(*LARGE_WINDOW_SIZE)
    user.go_to(user.panel.review)
    user.strike("W")
    photograph(user, "review")
    user.press("Fix by landmarks")
    template = user.panel.review.fix.draft.template.vertices
    tips = [template[:, 1].argmax(), template[:, 0].argmax()]
    surface = user.panel.review.reviewer.case.mesh.vertices
    user.place_pairs(template[tips], surface[tips])
    photograph(user, "landmarks")
    user.press("Discard")

    user.go_to(user.panel.explore)
    user.press("Side by side")
    photograph(user, "explore")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["HOME"] = os.environ["USERPROFILE"] = home  # where the Demo button writes
        main()
