"""SSMBuilder: from a cohort's scans and one outline to a statistical shape model.

Slicer imports this file at every start, so the engine is imported only once it is needed.
"""

import sys
from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

# Once installed, ssmkit lies beside this file. In a checkout, it lies one folder up.
CHECKOUT = Path(__file__).resolve().parents[1]
if (CHECKOUT / "ssmkit").is_dir() and str(CHECKOUT) not in sys.path:
    sys.path.insert(0, str(CHECKOUT))


class SSMBuilder(ScriptedLoadableModule):  # type: ignore[misc]
    def __init__(self, parent: Any) -> None:
        ScriptedLoadableModule.__init__(self, parent)
        parent.title = _("SSM Builder")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Shape Analysis")]
        parent.contributors = ["The ssmkit contributors"]
        parent.helpText = _(
            "Builds a statistical shape model from a cohort's scans. Add the scans, make their "
            "mean image, and outline the structure once, on that image. The outline is carried to "
            "every scan. Press <b>Demo</b> to try it on generated scans."
        )
        parent.acknowledgementText = _("Research software, not a medical device.")


class SSMBuilderWidget(ScriptedLoadableModuleWidget):  # type: ignore[misc]
    def setup(self) -> None:
        from SSMBuilderLib.logic import SSMBuilderLogic
        from SSMBuilderLib.main_panel import MainPanel

        ScriptedLoadableModuleWidget.setup(self)
        self.logic = SSMBuilderLogic()
        self.panel = MainPanel(self.layout, self.logic)

    def openStudy(self, path: str) -> None:
        self.panel.study.attempt(lambda: self.logic.openStudy(path))

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.exit()
        self.panel.follower.forget()
        self.panel.explore.explorer.cleanup()
        self.logic.cleanup()


class SSMBuilderTest(ScriptedLoadableModuleTest):  # type: ignore[misc]
    def setUp(self) -> None:
        slicer.mrmlScene.Clear(False)

    def test_buildsAModelOfPhantoms(self) -> None:
        from SSMBuilderLib.self_test import checkBuilding

        checkBuilding(self)


def __getattr__(name: str) -> Any:
    """For `from SSMBuilder import SSMBuilderLogic`."""
    if name != "SSMBuilderLogic":
        raise AttributeError(name)
    from SSMBuilderLib.logic import SSMBuilderLogic

    return SSMBuilderLogic
