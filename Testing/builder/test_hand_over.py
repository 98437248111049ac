from builder.using import user_fixture

from driving import slicer

user = user_fixture()


def test_one_click_trains_the_second_module_on_the_study(user, study):
    user.open(study)
    user.go_to(user.panel.explore)
    user.press("Train a model for new scans")
    fitter = slicer.util.getModuleWidget("ParticleNBPRegistration")
    fitter.logic.wait()
    assert fitter.logic.model.validation.scans == 5
    user.gui.module("SSMBuilder")
