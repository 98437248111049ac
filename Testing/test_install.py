"""Installed as a newcomer would, and run outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
VIEW = """
import sys, threading, time
from PySide6.QtCore import QCoreApplication, QMetaObject, Qt
from ssmkit.cli.main import main

def quit_when_open():
    while not time.sleep(0.5):
        if app := QCoreApplication.instance():
            QMetaObject.invokeMethod(app, "quit", Qt.QueuedConnection)

threading.Thread(target=quit_when_open, daemon=True).start()
assert main(["view", "ssmkit-demo"]) == 0
for name in ("ssmkit", "SSMBuilder", "ParticleNBPRegistration"):
    print(sys.modules[name].__file__)
"""


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--no-deps", "--quiet"], check=True)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_the_viewer(tmp_path, source):
    pytest.importorskip("slicer_core")
    package, target = f"git+{ROOT.as_uri()}", tmp_path / "packages"
    if source == "wheel":
        pip("wheel", package, "--wheel-dir", tmp_path)
        package = next(tmp_path.glob("*.whl"))
    pip("install", package, "--target", target)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(target), "QT_QPA_PLATFORM": "offscreen"}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stdout

    assert "report.html" in run("-m", "ssmkit", "demo")
    assert [Path(file).is_relative_to(target) for file in run("-c", VIEW).splitlines()[-3:]] == [
        True
    ] * 3
