"""The study's settings, which few users need."""

from typing import Any

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.scene.controls import combo_box, fill, show_text, silenced
from ssmkit.scene.form import Action, Fold
from ssmkit.study.pool import default_jobs
from ssmkit.study.settings import VERTICES


class SettingsPanel(Fold):
    def __init__(self, column: Any, logic: SSMBuilderLogic) -> None:
        Fold.__init__(self, column, _("Advanced settings"), _("The defaults suit most studies"))
        self.logic, self.reason = logic, self.label()
        self.metric = combo_box(
            _("How scans are compared. Mutual information suits scans whose contrasts differ.")
        )
        fill(self.metric, [(_("Correlation"), "correlation"), (_("Mutual information"), "nmi")])
        self.metric.activated.connect(
            self.slot(lambda: logic.configure(metric=self.metric.currentData))
        )
        self.vertices = self._spinBox(
            _("How many points each surface has. Automatic is as fine as the mean image."),
            range(VERTICES[1] + 1),
            lambda: logic.configure(vertices=self.vertices.value),
        )
        self.vertices.setSingleStep(500)
        self.vertices.setSpecialValueText(_("Automatic"))
        self.jobs = self._spinBox(
            _("More is quicker, and takes more memory. The results are the same."),
            range(1, default_jobs() + 1),
            lambda: setattr(logic, "jobs", self.jobs.value),
        )
        self.refine = self.checkBox(
            _("Refine the surfaces"),
            _("After registration, move each surface onto its own scan's edges"),
            lambda wanted: logic.configure(refine=wanted),
        )
        self.scaling = self.checkBox(
            _("Take size out of the model"),
            _("Scale all subjects to one size, so that the modes show shape alone"),
            lambda wanted: logic.configure(scaling=wanted),
        )
        form = qt.QFormLayout()
        form.addRow(_("Compare scans by:"), self.metric)
        form.addRow(_("Points per surface:"), self.vertices)
        form.addRow(_("Scans at once:"), self.jobs)
        form.addRow(self.refine)
        form.addRow(self.scaling)
        self.column.addLayout(form)

    def refresh(self) -> None:
        settings, blocked = self.logic.snapshot.settings, self.logic.changeReason()
        show_text(self.reason, blocked)
        for control in (self.metric, self.vertices, self.jobs, self.refine, self.scaling):
            control.setEnabled(not blocked)
        self.metric.setCurrentIndex(self.metric.findData(settings.metric))
        self.refine.setChecked(settings.refine)
        self.scaling.setChecked(settings.scaling)
        for box, value in ((self.vertices, settings.vertices), (self.jobs, self.logic.jobs)):
            with silenced(box):
                box.setValue(value)

    def _spinBox(self, tip: str, values: range, action: Action) -> Any:
        box = qt.QSpinBox()
        box.setToolTip(tip)
        box.setRange(values[0], values[-1])
        box.setKeyboardTracking(False)  # or typing 2000 would try 2, 20 and 200 first
        box.connect("valueChanged(int)", self.slot(action))
        return box
