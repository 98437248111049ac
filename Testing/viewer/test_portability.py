import ast
import json
from pathlib import Path

import pytest
from viewer.portability import habits, missing_names, own_names, viewer_only_members

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("SSMBuilder", "ParticleNBPRegistration", "ssmkit/scene", "Testing/viewer/Sample")
NAMES = ROOT.parent / "shared/data/pythonqt_api_names.json"


@pytest.fixture(scope="module")
def trees():
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    assert paths
    return {path.relative_to(ROOT): ast.parse(path.read_text("utf-8")) for path in paths}


@pytest.fixture(scope="module")
def desktop():
    if not NAMES.is_file():
        pytest.skip("the list of PythonQt's names is not beside this checkout")
    from driving import qt

    names = json.loads(NAMES.read_text())
    return names, viewer_only_members(qt, names)


def test_the_modules_avoid_what_pythonqt_treats_differently(trees):
    assert [(path, *found) for path, tree in trees.items() for found in habits(tree)] == []


def test_the_modules_use_only_names_that_pythonqt_has(trees, desktop):
    names, members = desktop
    members = members - own_names(trees.values())
    assert [
        (path, *found)
        for path, tree in trees.items()
        for found in missing_names(tree, names, members)
    ] == []


@pytest.mark.parametrize(
    "line",
    [
        "super().showEvent(e)",
        "import threading",
        "from concurrent.futures import ThreadPoolExecutor",
        "qt.QThread()",
        "from ssmkit import viewer",
        "from PySide6 import QtCore",
        "from qt import QLabel",
        "import ctk",
        "qt.QTimer.singleShot(0, functools.partial(f, 7))",
        "qt.QLabel(text='a')",
        "with qt.QPainter(self): pass",
    ],
)
def test_a_habit_that_fails_on_the_desktop_is_found(line):
    assert len(list(habits(ast.parse(line)))) == 1


@pytest.mark.parametrize(
    "line",
    [
        "qt.QPointingDevice()",
        "qt.QPalette.Accent",
        "qt.Qt.AlignmentFlag.AlignLeft",
        "form.setRowVisible(1, False)",
        "box.checkStateChanged.connect(f)",
        "event.position()",
    ],
)
def test_a_name_new_in_qt_6_is_found(line, desktop):
    assert len(list(missing_names(ast.parse(line), *desktop))) == 1


def test_portable_code_passes(desktop):
    tree = ast.parse(
        "super().__init__(); qt.QWidget.showEvent(self, e); qt.QLabel('a').setText('b');"
        "qt.QApplication.palette().color(qt.QPalette.Text); qt.Signal(int); qt.Qt.AlignLeft"
    )
    assert [*habits(tree), *missing_names(tree, *desktop)] == []
