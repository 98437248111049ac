import numpy as np
import pytest

from driving import gui_fixture, qt
from ssmkit.scene.guarded_button import GuardedButton
from ssmkit.scene.progress_row import ProgressRow, time_left
from ssmkit.scene.step import Step, StepState
from ssmkit.study.progress import Progress

gui = gui_fixture()


@pytest.fixture
def step(gui):
    step = Step(2, "Mean image")
    step.resize(380, 40)
    step.show()
    gui.settle()
    yield step
    step.close()


def test_a_step_opens_and_closes_at_a_click_and_names_its_state(gui, step):
    heard = []
    step.expandedChanged.connect(lambda expanded: heard.append(expanded))
    assert (step.header.text, step.badge.text) == ("2. Mean image", "To do")
    assert not step.contents.visible
    gui.click(step.header)
    assert step.contents.visible
    gui.click(step.header)
    assert heard == [True, False]
    step.setState(StepState.STALE, "A scan was added.")
    assert (step.badge.text, step.badge.toolTip) == ("Out of date", "A scan was added.")


def test_a_step_stays_legible_when_the_theme_turns_dark(gui, step):
    def title_contrast():
        return np.ptp(gui.pixels(step)[8:22, 35:120])

    light = gui.app.palette()
    assert title_contrast() > 150
    gui.app.setPalette(qt.QPalette(qt.QColor(50, 50, 50)))
    try:
        assert gui.pixels(step)[15, 200].max() < 100
        assert title_contrast() > 150
    finally:
        gui.app.setPalette(light)


def test_a_progress_row_follows_a_job_and_cancels_once(gui, step):
    row, cancels = ProgressRow(), []
    step.body.addWidget(row)
    step.setExpanded(True)
    row.cancelRequested.connect(lambda: cancels.append(1))
    assert not row.visible
    row.begin("Starting")
    progress = Progress("Mean image", 3, 32, 0.41, 12.0)
    row.showProgress(progress)
    shown = row.stageLabel.text, row.bar.text, row.timeLabel.text
    assert shown == ("Mean image: 3 of 32", "41%", "about 10 s left")
    gui.click(row.cancelButton)
    gui.click(row.cancelButton)
    row.showProgress(progress)
    assert (cancels, row.stageLabel.text) == ([1], "Cancelling...")
    row.end()
    assert not row.visible


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(None, ""), (0, "about 5 s left"), (59, "about 1 min left"), (9000, "about 2.5 h left")],
)
def test_time_left_is_rounded(seconds, text):
    assert time_left(seconds) == text


def test_a_blocked_button_says_why_and_ignores_clicks(gui, step):
    guarded, clicks = GuardedButton("Build", "Build the model"), []
    guarded.button.clicked.connect(lambda: clicks.append(1))
    step.body.addWidget(guarded)
    step.setExpanded(True)
    guarded.setBlocked("Add scans first.")
    gui.settle()
    gui.click(guarded.button)
    assert guarded.reasonLabel.visible and not clicks
    assert guarded.reasonLabel.text == guarded.button.toolTip == "Add scans first."
    guarded.setBlocked("")
    gui.click(guarded.button)
    assert clicks and not guarded.reasonLabel.visible
    assert guarded.button.toolTip == "Build the model"
