"""Decides whether the report must be made, before anything heavy is imported."""

from dataclasses import astuple
from importlib.util import find_spec

from ssmkit import __version__
from ssmkit.io.files import write_bytes
from ssmkit.study.keys import digest, file_key, scan_key
from ssmkit.study.quality import verdicts
from ssmkit.study.runner import Runner
from ssmkit.study.state import State

PACKAGES = ("matplotlib", "jinja2", "PIL")


def make_report(state: State, runner: Runner) -> None:
    """Does nothing if the report is up to date. With no model, it shows the subjects alone."""
    path, key = state.layout.report, _report_key(state)
    if path.exists() and state.records.get("report") == key:
        return
    path.unlink(missing_ok=True)
    if not all(map(find_spec, PACKAGES)):
        runner.monitor.message(
            "The report was skipped, as it needs the Python packages matplotlib and Jinja2. "
            "Install them and build again."
        )
        return
    from ssmkit.study.report.page import page

    write_bytes(page(state, runner).encode(), path)
    state.records["report"] = key


def _report_key(state: State) -> str:
    layout = state.layout
    files = [layout.mean, layout.surface, layout.model, layout.doubts]
    files += [layout.mesh(subject.id) for subject in state.subjects]
    return digest(
        __version__,
        astuple(state.settings),
        list(state.outline),
        [astuple(verdict) for verdict in verdicts(state)],
        [file_key(state, file) for file in files],
        # A scan that is found again may let a missing picture be drawn.
        [(s.id, scan_key(state, s), s.path.exists(), dict(s.columns)) for s in state.subjects],
    )
