"""Step 2: the cohort's mean image."""

from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.panel import BuilderPanel
from ssmkit.scene.controls import confirmed
from ssmkit.study.build import Standing
from ssmkit.study.settings import Stage


class MeanPanel(BuilderPanel):
    task = Task.MEAN

    def __init__(self, number: int, logic: SSMBuilderLogic) -> None:
        BuilderPanel.__init__(self, number, _("Mean image"), logic)
        self.summary = self.label()
        self.maker = self.button("", _("Align all scans and average them"), self._onMake)

    def standing(self) -> Standing:
        return self.logic.snapshot.standings[Stage.MEAN]

    def refresh(self) -> None:
        BuilderPanel.refresh(self)
        snapshot = self.logic.snapshot
        verb, blocked = _("Make the mean image"), ""
        if snapshot.awaitsCarrying:
            verb = _("Carry the outline over")
            text = _("The mean image was remade, but the outline has not been carried to it yet.")
        elif snapshot.meanIsCurrent:
            text = _("The mean image is the average of {used} of the {count} scans.")
            blocked = _("The mean image is up to date.")
        elif snapshot.hasMean and snapshot.outlined:
            verb = _("Remake the mean image...")
            text = _(
                "The cohort or its settings have changed. The mean image is kept as you outlined "
                "it, and serves for the new cohort too. Remake it only if the cohort now looks "
                "very different."
            )
        elif snapshot.hasMean:
            text = _("The cohort or its settings have changed since the mean image was made.")
        else:
            text = _("The scans are aligned and averaged into one image, for you to outline.")
        counts = {"used": len(snapshot.meanMembers), "count": len(snapshot.subjects)}
        self.summary.setText(text.format(**counts))
        self.maker.button.setText(verb)
        self.maker.setBlocked(self.logic.meanReason() or blocked)

    def enter(self) -> None:
        self.tolerate(self.logic.showMean)

    def _onMake(self) -> None:
        self.logic.refresh()
        snapshot = self.logic.snapshot
        remake = snapshot.hasMean and snapshot.outlined and not snapshot.awaitsCarrying
        question = _(
            "Remake the mean image? Your outline is carried over to the new one, where you should "
            "check it, and the model has to be built again. The present mean image and outline are "
            "kept in the study folder, under template/earlier."
        )
        if not remake or confirmed(question, _("Remake")):
            self.logic.makeMean(remake)
