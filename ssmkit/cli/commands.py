"""What each command does. Each gives the exit code."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields

from ssmkit.errors import InputError
from ssmkit.io.images import image_path, read_image, write_image
from ssmkit.io.transforms import transform_path, write_transform
from ssmkit.registration.pairwise import register
from ssmkit.shape.merit import compactness
from ssmkit.shape.model import ShapeModel
from ssmkit.study.demo import demo_labels, demo_study
from ssmkit.study.progress import Monitor
from ssmkit.study.quality import Status
from ssmkit.study.settings import Settings
from ssmkit.study.study import Study

SOME_FAILED = 3


def _demo(options: Namespace, monitor: Monitor) -> int:
    study = demo_study(options.folder)
    if options.scans_only:
        monitor.message(f"The demo's scans are in {study.layout.folder}.")
        return 0
    labels = None if study.layout.segmentation.exists() else demo_labels(study)
    return _summarise(
        study, study.build(labels=labels, jobs=options.jobs, monitor=monitor), monitor
    )


def _build(options: Namespace, monitor: Monitor) -> int:
    labels = dict(options.label)
    if len(labels) < len(set(options.label)):
        raise InputError("A subject is given two labels. Give each subject one.")
    given = ((field.name, getattr(options, field.name, None)) for field in fields(Settings))
    settings = {name: value for name, value in given if value is not None}
    existed = Study(options.folder).layout.state.exists() or not options.images
    before = {subject.id for subject in Study(options.folder).subjects} if existed else set()
    study = Study.create(options.folder, options.images or (), **settings)
    if options.add:
        study.add_subjects(options.add)
    if left := sorted(before - {subject.id for subject in study.subjects}):
        monitor.message(
            f"No longer in the cohort: {', '.join(left)}. --images gives the whole cohort; "
            "--add adds to it."
        )
    model = study.build(
        options.segmentation,
        labels,
        until=options.until,
        rebuild_mean=options.rebuild_mean,
        jobs=options.jobs,
        monitor=monitor,
    )
    return _summarise(study, model, monitor)


def _summarise(study: Study, model: ShapeModel | None, monitor: Monitor) -> int:
    layout = study.layout
    if model:
        shown = min(model.mode_count, 3)
        share = f"the first {shown} hold {compactness(model)[shown - 1]:.0%}" if shown else "none"
        size = "Size is taken out" if model.scaled else "Size is left in"
        monitor.message(
            f"Built a model of {len(model.subjects)} subjects and {len(model.mean.vertices)} "
            f"vertices. Of its {model.mode_count} modes, {share} of the variance. {size}."
        )
        for verdict in study.verdicts():
            if verdict.status is not Status.OK:
                monitor.message(f"Not in the model: {verdict.subject}. {verdict.reason}")
        monitor.message(f"The model, the meshes and qa.csv are in {layout.folder}.")
    elif not layout.segmentation.exists():
        monitor.message(
            f"The mean image is {layout.mean}. Outline the structure on it, then build again "
            "with --segmentation FILE."
        )
    else:
        monitor.message(f"Done. The results are in {layout.folder}.")
    return SOME_FAILED if study.failures else 0


def _register(options: Namespace, monitor: Monitor) -> int:
    out, resampled = (
        transform_path(options.out),
        options.resampled and image_path(options.resampled),
    )
    if resampled and resampled.resolve() in (options.fixed.resolve(), options.moving.resolve()):
        raise InputError(f"--resampled would write over {resampled.name}. Choose another name.")
    fixed, moving = read_image(options.fixed), read_image(options.moving)
    transform = register(fixed, moving, options.metric)
    write_transform(transform, out)
    if resampled:
        write_image(transform.resample(moving, fixed.grid), resampled)
    monitor.message(f"Saved {out}.")
    return 0


def _view(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.viewer import run

    return run(options.folder and Study.open(options.folder).layout.folder)


COMMANDS: dict[str, Callable[[Namespace, Monitor], int]] = {
    "demo": _demo,
    "build": _build,
    "register": _register,
    "view": _view,
}
