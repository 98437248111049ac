"""Step 4: the clouds at each iteration, beside the variance plot (the paper's Figure 6)."""

import numpy as np
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.panel import CloudPanel
from ParticleNBPRegistrationLib.stage import Stage
from ssmkit.scene.plots import ORANGE, Chart, Series
from ssmkit.scene.sliders import Player, ValueSlider

SECONDS = 2  # for all iterations: too quick for the clouds to be drawn in full between two


class ReplayPanel(CloudPanel):
    def __init__(self, number: int, stage: Stage) -> None:
        CloudPanel.__init__(self, number, _("How it settled"), stage)
        self.iteration, self._variances = 0, np.zeros(1)
        self.body.label(
            _(
                "At iteration 0, each point knows only the scan around it. With each iteration it "
                "hears more of its neighbours."
            )
        )
        self.slider = ValueSlider(_("Iteration"), _("The iteration whose clouds show"), 0, 0, 0)
        self.slider.moved.connect(lambda value: self._onChosen(round(value)))
        self.player = Player(
            _("Go through the iterations, again and again"), self._onPhase, SECONDS
        )
        self.body.column.addWidget(self.slider)
        self.body.column.addWidget(self.player)
        self.addLooks()
        stage.plot.clicked.connect(self._onPlotClicked)

    def enter(self) -> None:
        CloudPanel.enter(self)
        if fit := self.logic.fit:
            self._variances = variances = fit.variances_mm2
            self.iteration = last = len(variances) - 1
            self.slider.setLimits(0, last)
            self.slider.showValue(last)
            series = [
                Series(_("Mean of all points"), np.arange(last + 1), variances, joined=True),
                Series(_("On show"), [last], [variances[last]], ORANGE, marker_size=15),
            ]
            titles = (
                _("Spread of the clouds"),
                _("Iteration"),
                _("Variance (mm\N{SUPERSCRIPT TWO})"),
            )
            self.stage.plot.show(Chart(*titles, series, including=[(0, 0)]))

    def exit(self) -> None:
        self.player.setPlaying(False)
        CloudPanel.exit(self)

    def showIteration(self, iteration: int) -> None:
        if self.stage.clouds and iteration != self.iteration:
            self.iteration = iteration
            self.slider.showValue(iteration)
            self.stage.clouds.setIteration(iteration)
            self.stage.plot.move(1, [iteration], [self._variances[iteration]])

    def _onChosen(self, iteration: int) -> None:
        self.player.setPlaying(False)
        self.showIteration(iteration)

    def _onPlotClicked(self, series: int, index: int) -> None:
        if self.entered and series == 0:
            self._onChosen(index)

    def _onPhase(self, phase: float) -> None:
        self.showIteration(int(phase * len(self._variances)))
