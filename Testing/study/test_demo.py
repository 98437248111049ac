import numpy as np

from ssmkit.study.demo import FIRST, demo_phantoms


def test_the_surfaces_match_the_phantoms_and_keep_the_canal(demo):
    for name, phantom in demo_phantoms().items():
        mesh = demo.mesh(name)
        assert name == FIRST or np.abs(phantom.depth_at(mesh.vertices.T)).mean() < 0.4
    assert len(mesh.faces) == 2 * len(mesh.vertices)  # as for any surface with one hole


def test_the_planted_modes_come_back(demo):
    model = demo.model()
    planted = np.array([phantom.weights_mm for phantom in demo_phantoms().values()])
    planted -= planted.mean(axis=0)
    unexplained = np.linalg.lstsq(model.scores[:, :3], planted)[1] / (planted**2).sum(axis=0)
    assert unexplained.max() < 0.03
    assert model.variances[:3].sum() > 0.95 * model.total_variance


def test_no_transform_folds(demo):
    axes = demo.mean_image().grid.axes()
    for subject in demo.subjects:
        assert demo.transform(subject.id).spline.jacobians(axes).min() > 0
