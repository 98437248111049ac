"""Takes the fitting tutorial's pictures, by working through the demo with real mouse events.

python docs/make_fitting_pictures.py [FOLDER]    # a folder keeps the demo's model for next time
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "Testing"))

from fitter.checking import Checker  # noqa: E402

from ssmkit.scene.volumes import add_volume  # noqa: E402
from ssmkit.study.phantom import Phantom  # noqa: E402


def save(pixels: np.ndarray, name: str) -> None:
    picture = Image.fromarray(pixels)
    picture.save(DOCS / "images" / "fitting" / f"{name}.png", optimize=True)


def main(results: Path, kept: Path) -> None:
    user = Checker(kept)
    gui, panel = user.gui, user.panel
    gui.window.resize(1280, 780)
    user.run("Demo")
    user.logic.setResultsFolder(results)
    gui.choose(panel.model.figure, "The graph of neighbours")
    save(gui.pixels(gui.window), "model")

    user.go_to(panel.fit)
    user.run("Fit this scan")
    user.rest()
    gui.wait_until(lambda: user.node("PlotChart"))
    save(gui.pixels(gui.window), "check")

    user.go_to(panel.replay)
    gui.key(panel.replay.slider.slider, "Home")
    user.rest()
    save(gui.pixels(gui.window), "replay")

    user.go_to(panel.fit)
    add_volume(Phantom.random(np.random.default_rng(0)).scan(), "A vertebra")
    gui.settle()
    user.run("Fit this scan")
    user.rest()
    save(gui.pixels(gui.window), "flagged")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "ssmkit-fits")
        main(folder, Path(sys.argv[1]) if sys.argv[1:] else folder)
