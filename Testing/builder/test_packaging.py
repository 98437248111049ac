import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
STAND_IN = Path(__file__).parent / "SlicerStandIn"
# Everything but the standard library, what Slicer ships, and the host that stands in for it.
LOAD = """
import builtins, sys
from pathlib import Path
plain_import = builtins.__import__
module_folder, study = map(Path, sys.argv[1:])
ALLOWED = {"numpy", "scipy", "SimpleITK", "PIL", "vtk", "vtkmodules", "slicer", "qt", "ssmkit"}
asked = set()

class Watcher:
    def find_spec(self, name, path, target=None):
        frame = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if frame.f_globals["__name__"].startswith(("ssmkit", "SSMBuilder")):
            asked.add(name.partition(".")[0])

from driving import Driver, slicer
gui = Driver()
builtins.__import__ = plain_import  # PySide6 hooks every import, and Slicer does not
# Forget the host's own ssmkit, and every way to it: the module has to find one by itself.
for name in [name for name in sys.modules if name.startswith("ssmkit")]:
    del sys.modules[name]
sys.meta_path[:] = [Watcher(), *(f for f in sys.meta_path if "editable" not in repr(f).lower())]
sys.path[:] = [folder for folder in sys.path if not Path(folder, "ssmkit").is_dir()]
for name in ("tqdm", "matplotlib", "PySide6"):
    sys.modules[name] = None

gui.app.moduleManager().load(module_folder, "SSMBuilder")
assert "ssmkit" not in sys.modules, "Slicer's start must not wait for the engine"
widget = gui.module("SSMBuilder")
widget.openStudy(study)
widget.logic.configure(scaling=False)
widget.logic.build()
widget.logic.wait()
assert not widget.logic.study.model().scaled
assert not asked - ALLOWED - {"SSMBuilder", "SSMBuilderLib"} - sys.stdlib_module_names, asked
print(Path(sys.modules["ssmkit"].__file__).parents[1])
"""


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def loaded_from(module_folder, study, tmp_path):
    pytest.importorskip("slicer_core")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "Testing")}
    command = [sys.executable, "-c", LOAD, module_folder, study.layout.folder]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.splitlines()[-1])


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_cmake_installs_every_file_and_the_module_runs_from_there(study, tmp_path):
    source, build, prefix = (tmp_path / name for name in ("source", "build", "prefix"))
    modules = sorted(path.parent.name for path in ROOT.glob("*/CMakeLists.txt"))
    for folder in ("ssmkit", *modules):
        shutil.copytree(ROOT / folder, source / folder)
    shutil.copy(ROOT / "CMakeLists.txt", source)

    def cmake(*arguments):
        subprocess.run(["cmake", *arguments], check=True, capture_output=True)

    cmake("-S", source, "-B", build, f"-DSlicer_DIR={STAND_IN}")
    for late in ("ssmkit/study/added_later.py", "SSMBuilder/Resources/added_later.html"):
        (source / late).touch()
    cmake("--build", build)
    cmake("--install", build, "--prefix", prefix)

    installed = prefix / "lib/Slicer/qt-scripted-modules"
    engine = {"ssmkit" / path for path in files(source / "ssmkit")}
    own = set().union(*(files(source / module) for module in modules))
    assert files(installed) == engine | own - {Path("CMakeLists.txt")}
    # Slicer would take any other script at the top for a module.
    assert sorted(path.stem for path in installed.glob("*.py")) == modules
    assert loaded_from(installed, study, tmp_path) == installed


def test_the_module_finds_the_engine_in_a_checkout(study, tmp_path):
    assert loaded_from(ROOT / "SSMBuilder", study, tmp_path) == ROOT


def test_the_catalog_entry_and_the_pictures_that_cmake_names_exist():
    entry = json.loads((ROOT / "ssmkit.json").read_text())
    assert entry.keys() >= {"$schema", "category", "scm_url"}
    addresses = [
        word for word in (ROOT / "CMakeLists.txt").read_text().split('"') if ".png" in word
    ]
    assert len(addresses) == 2
    assert all((ROOT / address.partition("/ssmkit/")[2]).is_file() for address in addresses)
