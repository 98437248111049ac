"""ParticleNBPRegistration: finds a structure in new scans, and shows how sure each point is.

Slicer imports this file at every start, so the engine is imported only once it is needed.
"""

import sys
from pathlib import Path
from typing import Any

import slicer
import slicer.ScriptedLoadableModule as scripted
from slicer.i18n import tr as _
from slicer.i18n import translate

# A checkout has ssmkit above this module's folder, which is all that Slicer puts on the path.
ABOVE = Path(__file__).resolve().parents[1]
if str(ABOVE) not in sys.path and (ABOVE / "ssmkit").is_dir():
    sys.path.insert(0, str(ABOVE))


class ParticleNBPRegistration(scripted.ScriptedLoadableModule):  # type: ignore[misc]
    def __init__(self, parent: Any) -> None:
        scripted.ScriptedLoadableModule.__init__(self, parent)
        parent.title = _("Particle NBP Registration")
        parent.helpText = _(
            "Finds a structure in new scans with a trained model of surface points, and shows how "
            "sure it is of each. Drag a point that is wrong, and its neighbours follow. Press "
            "<b>Demo</b> to try it on a generated scan."
        )
        parent.acknowledgementText = _(
            "Research software, not a medical device. The method is Hontani and Watanabe's: "
            "Point-Based Non-Rigid Surface Registration with Accuracy Estimation (2010)."
        )
        parent.categories = [translate("qSlicerAbstractCoreModule", "Shape Analysis")]
        parent.contributors = ["The ssmkit contributors"]


class ParticleNBPRegistrationWidget(scripted.ScriptedLoadableModuleWidget):  # type: ignore[misc]
    def setup(self) -> None:
        from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
        from ParticleNBPRegistrationLib.main_panel import MainPanel

        scripted.ScriptedLoadableModuleWidget.setup(self)
        self.logic = ParticleNBPRegistrationLogic()
        self.panel = MainPanel(self.layout, self.logic)

    def trainFromStudy(self, path: str | Path) -> None:
        """Start training on a built study. A mistake shows in the panel."""
        self.panel.steps.open(self.panel.model)
        self.panel.attempt(lambda: self.logic.trainFromStudy(path))

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.exit()
        self.panel.stage.hideFit()
        self.logic.cleanup()


class ParticleNBPRegistrationTest(scripted.ScriptedLoadableModuleTest):  # type: ignore[misc]
    def setUp(self) -> None:
        slicer.mrmlScene.Clear(False)

    def test_fitsAndCorrectsAPhantom(self) -> None:
        from ParticleNBPRegistrationLib.self_test import checkFitting

        checkFitting(self)


def __getattr__(name: str) -> Any:
    """The logic class, for scripts."""
    if name == "ParticleNBPRegistrationLogic":
        from ParticleNBPRegistrationLib import logic

        return logic.ParticleNBPRegistrationLogic
    raise AttributeError(name)
