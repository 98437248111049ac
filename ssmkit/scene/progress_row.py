"""A running job's stage, bar, time left and Cancel button."""

import qt
from slicer.i18n import tr as _

from ssmkit.scene.controls import plain_label
from ssmkit.study.progress import Progress

BAR_STEPS = 1000


def time_left(seconds: float | None) -> str:
    """Rounded, since an estimate that ticks every second claims more than it knows."""
    if seconds is None:
        return ""
    if seconds < 57.5:
        return str(_("about {n} s left").format(n=max(5 * round(seconds / 5), 5)))
    if seconds < 90 * 60:
        return str(_("about {n} min left").format(n=round(seconds / 60)))
    return str(_("about {n:.1f} h left").format(n=seconds / 3600))


class ProgressRow(qt.QWidget):  # type: ignore[misc]
    """Hidden except between `begin` and `end`."""

    cancelRequested = qt.Signal()

    def __init__(self) -> None:
        qt.QWidget.__init__(self)
        self.stageLabel, self.timeLabel = plain_label(), qt.QLabel()
        self.bar = qt.QProgressBar()
        self.cancelButton = qt.QPushButton(_("Cancel"))
        self.cancelButton.setToolTip(_("Stop now. What is finished is kept."))
        self.cancelButton.clicked.connect(self._onCancel)
        labels, controls = qt.QHBoxLayout(), qt.QHBoxLayout()
        labels.addWidget(self.stageLabel, 1)
        labels.addWidget(self.timeLabel)
        controls.addWidget(self.bar, 1)
        controls.addWidget(self.cancelButton)
        column = qt.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(labels)
        column.addLayout(controls)
        self.hide()

    def begin(self, text: str) -> None:
        self.cancelButton.setEnabled(True)
        self._showWaiting(text)
        self.show()

    def follow(self, running: bool, text: str) -> None:
        """Begin or end, whichever is due."""
        if not running:
            self.end()
        elif self.isHidden():
            self.begin(text)

    def showProgress(self, progress: Progress) -> None:
        if not self.cancelButton.enabled:
            return  # a line that was already on its way must not hide "Cancelling"
        counted = _("{stage}: {done} of {total}").format(**vars(progress))
        self.stageLabel.setText(counted if progress.total > 1 else progress.stage)
        self.timeLabel.setText(time_left(progress.seconds_left))
        self.bar.setRange(0, BAR_STEPS)
        self.bar.setValue(round(progress.fraction * BAR_STEPS))

    def end(self) -> None:
        self.hide()

    def _showWaiting(self, text: str) -> None:
        self.stageLabel.setText(text)
        self.timeLabel.clear()
        self.bar.setRange(0, 0)

    def _onCancel(self) -> None:
        self.cancelButton.setEnabled(False)
        self._showWaiting(_("Cancelling..."))
        self.cancelRequested.emit()
