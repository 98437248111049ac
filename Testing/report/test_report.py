import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import unescape

import pytest

from ssmkit.study import model_stage
from ssmkit.study.progress import Monitor
from ssmkit.study.quality import verdicts
from ssmkit.study.report import make_report, sheet
from ssmkit.study.report.privacy import plain_reason, without_files
from ssmkit.study.runner import Runner
from ssmkit.study.state import State


class Listener(Monitor):
    def __init__(self):
        self.messages = []

    def message(self, text):
        self.messages.append(text)


@pytest.fixture
def runner():
    with ThreadPoolExecutor(1) as pool:
        yield Runner(pool, 1, Listener())


@pytest.fixture
def state(study):
    """Of a study whose report and pictures are still to be made."""
    state = State.load(study.layout)
    state.records.pop("pictures", None)
    study.layout.report.unlink(missing_ok=True)
    return state


def report(state, runner):
    model_stage.make_model(state, runner)
    make_report(state, runner)
    state.save()
    return state.layout.report.read_text("utf-8")


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html.partition("<body>")[2])).split())


def test_it_is_whole_worst_first_and_made_once(state, runner):
    html = report(state, runner)
    assert "5 of 5 subjects are in the model" in words(html)
    assert "not a medical device" in html
    assert re.findall(r'id="subject-(\w+)"', html) == [row.subject for row in verdicts(state)]
    assert html.count("data:image/jpeg") == 1 + 5 + 3 * 2 * 3
    assert html.count("data:image/svg") == 4
    assert set(re.findall(r'(?:src|href)="(#|data:|.)', html)) == {"#", "data:"}
    written = state.layout.report.stat().st_ino
    script = (
        "import sys; from ssmkit.study.report import make_report; from ssmkit.study.state import *;"
        "make_report(State.load(Layout(sys.argv[1])), None);"
        "sys.exit(bool({'matplotlib', 'jinja2', 'PIL'} & sys.modules.keys()))"
    )
    assert subprocess.call([sys.executable, "-c", script, state.layout.folder]) == 0
    assert state.layout.report.stat().st_ino == written


def test_a_decision_redraws_no_subject_and_a_note_stays_text(study, state, runner, monkeypatch):
    report(state, runner)
    drawn = []
    monkeypatch.setattr(sheet, "draw", lambda *task: drawn.append(task))
    study.set_review("s1", "exclude", "<script>{{ 7 * 7 }}</script> L4/L5")
    html = report(State.load(study.layout), runner)
    assert "4 of 5 subjects" in words(html)
    assert re.search(r"excluded s1 .*Note: <script>{{ 7 \* 7 }}</script> L4/L5", words(html))
    assert "<script" not in html and "No picture" not in html
    assert not drawn


def test_the_summary_says_who_is_out_and_names_no_file(state, runner):
    state.results["s2"] |= {"risk": 0.9, "reason": "It is odd."}
    state.results["s3"]["error"] = f"There is no file {state.subject('s3').path}. Check the name."
    html = report(state, runner)
    summary = words(html).partition("Mean image")[0]
    for expected in ("3 of 5", "held back s2 It is odd.", "failed s3 There is no", "accepts it"):
        assert expected in summary
    assert ".nrrd" not in html and str(state.subject("s3").path.parent) not in html


def test_a_missing_scan_costs_its_picture_until_it_is_back(state, runner, tmp_path):
    scan = state.subjects[0].path
    state.subjects[0] = replace(state.subjects[0], path=tmp_path / scan.name)
    assert report(state, runner).count("No picture") == 1
    assert not runner.failures and not runner.monitor.messages
    shutil.copy(scan, tmp_path)
    assert "No picture" not in report(state, runner)


def test_pictures_that_break_fail_no_subject_even_with_no_model(state, runner, monkeypatch):
    monkeypatch.setattr(sheet, "three_planes", lambda *_: 1 / 0)
    state.layout.model.unlink()
    failures = runner.failures
    make_report(state, runner)
    html = state.layout.report.read_text("utf-8")
    assert html.count("No picture") == 5 and "There is no model" in html
    assert runner.failures is failures and not failures


def test_two_scans_of_one_person_make_a_report(study, state, runner):
    for name in ("s0", "s1", "s2", "s3", "s4"):
        study.set_review(name, "accept" if name < "s2" else "exclude")
        study.change_subject(name, columns={"person": "p"})
    text = words(report(State.load(study.layout), runner))
    assert "scans of 1 person." in text and "Mode 1" in text
    assert "Mode 2" not in text and "Generalization" not in text


def test_without_its_packages_an_outdated_report_goes(state, runner, monkeypatch):
    state.layout.report.write_text("outdated")
    state.records["report"] = "another"
    monkeypatch.setitem(sys.modules, "jinja2", None)
    make_report(state, runner)
    assert not state.layout.report.exists()
    assert "skipped" in runner.monitor.messages[0]


@pytest.mark.parametrize(
    "reason",
    [
        "There is no file /data/Jo Doe/Doe 1.nii.gz. Check the name.",
        r"There is no file C:\Jo Doe\Doe.NRRD. Check the name.",
        "Doe Jo 1950.mha cannot be read. Check the name.",
        r"It met an error (Permission denied: '\\\\pacs\\Jo Doe'). Check the name.",
    ],
)
def test_reasons_lose_paths_and_file_names(reason):
    assert "Doe" not in plain_reason(reason)
    assert plain_reason(reason).endswith("Check the name.")


def test_notes_lose_files_and_keep_the_rest():
    note = "L4/L5 and/or T12 / L1, see Jo Doe.nii and /data/Doe"
    assert without_files(note, ["Jo Doe.nii"]) == "L4/L5 and/or T12 / L1, see [file] and [file]"
