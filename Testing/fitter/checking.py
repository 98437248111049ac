"""ParticleNBPRegistration as a user meets it, for its tests, its benchmark and its pictures."""

import numpy as np

from driving import open_window, qt, slicer  # isort: skip

from ssmkit.scene.slices import plane_of


class Checker:
    def __init__(self, results):
        self.gui = open_window()
        self.widget = self.gui.module("ParticleNBPRegistration")
        self.logic, self.panel = self.widget.logic, self.widget.panel
        self.check, self.stage = self.panel.check, self.panel.stage
        self.logic.jobs = 1
        self.logic.setResultsFolder(results)

    def press(self, button, *answers):
        """Click a button, or the one with this text, and answer its dialogs."""
        with self.gui.answering(*answers):
            self.gui.click(self.gui.button(button) if isinstance(button, str) else button)

    def run(self, text, *answers):
        self.press(text, *answers)
        assert self.logic.task, self.notices()
        self.wait()

    def wait(self):
        self.gui.wait_until(lambda: not self.logic.task, timeout_s=600)

    def go_to(self, panel):
        if not panel.step.isExpanded():
            self.gui.click(panel.step.header)

    def notices(self):
        shown = (x for x in self.widget.parent.findChildren(qt.QLabel) if x.visible)
        return " ".join(label.text for label in shown if "rgba" in label.styleSheet)

    def node(self, role):
        return self.logic.display.nodes.get(role)

    def rest(self):
        """Wait until the clouds are drawn in full."""
        self.gui.wait_until(lambda: self.stage.clouds.all.actor.GetVisibility(), timeout_s=20)

    def edge_on(self, point):
        """The slice view that cuts most squarely through the surface at a point, and the outward
        direction in it."""
        normal = self.logic.fit.normals[point]
        planes = {n: plane_of(self.gui.view(n).mrmlSliceNode()) for n in ("Red", "Green", "Yellow")}
        name = min(planes, key=lambda name: abs(planes[name].normal @ normal))
        outward = normal - (planes[name].normal @ normal) * planes[name].normal
        return name, outward / np.linalg.norm(outward)

    def drag_chosen(self, outward_mm):
        """Gives the place at which it was let go."""
        view, outward = self.edge_on(self.check.point)
        start = self.logic.fit.points[self.check.point]
        end = start + outward_mm * outward
        self.gui.drag(self.gui.at(view, start), self.gui.at(view, end))
        return end


def names_in_scene():
    return [node.GetName() or "" for node in slicer.mrmlScene.GetNodes()]
