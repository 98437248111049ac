"""A launcher like Slicer's, and the processes under it, as Linux's /proc shows them."""

import sys
from pathlib import Path

# Like PythonSlicer, it starts Python as its child and passes no signal on.
LAUNCHER = """#!{python}
import os, pathlib, subprocess, sys
pathlib.Path(__file__ + ".pid").write_text(str(os.getpid()))
print("a launcher's own chatter", flush=True)
sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))
"""


def write_launcher(path):
    path.write_text(LAUNCHER.format(python=sys.executable))
    path.chmod(0o755)
    return path


def descendants(pid):
    pids = [pid]
    for parent in pids:
        for children in Path("/proc", parent).glob("task/*/children"):
            pids += children.read_text().split()
    return pids[1:]


def alive(pid):
    try:
        return Path("/proc", pid, "stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
