"""Do whatever a study is missing, up to its shape model."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import fields
from functools import partial
from pathlib import Path

from ssmkit.cli.options import add_metric, add_scheduler, add_segments, add_work_options, path
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor
from ssmkit.study.settings import Settings, Stage


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="STUDY", type=path, help="the study's folder")
    add_scans = partial(add, nargs="+", action="extend", type=path, metavar="PATH")
    add_scans("--images", help="the whole cohort: a folder, files, or a cohort.csv")
    add_scans("--add", help="scans to add to the cohort")
    add("--segmentation", metavar="FILE", type=path, help="drawn on STUDY/template/mean.nrrd")
    add(
        "--label",
        metavar="ID=FILE",
        type=_label,
        action="append",
        default=[],
        help="drawn on a subject's scan instead; repeat it to fuse several",
    )
    add_each = partial(add, action="append", default=[])
    add_segments(parser)
    add_each(
        "--box",
        metavar="ID=X,Y,Z,X,Y,Z",
        type=_numbers,
        help="crop a scan to two corners, in LPS mm",
    )
    add_each(
        "--point",
        metavar="ID=X,Y,Z",
        type=_numbers,
        help="or find the structure from a point in it",
    )
    add(
        "--size-mm",
        metavar="MM",
        type=float,
        help="the cube to take about each point, if no scan is cropped",
    )
    add_each("--accept", metavar="ID", help="put a subject that was held back into the model")
    add_each("--exclude", metavar="ID", help="keep a subject out of the model")
    add("--reference", metavar="DIR", type=path, help="true labels, to measure the meshes against")
    add("--rebuild-mean", action="store_true", help="remake it, and carry the outline over")
    add("--until", choices=list(map(str, Stage)), default=Stage.MODEL, help="the last stage to do")
    add_metric(parser, None)
    add("--vertices", metavar="N", type=int, help="of each mesh (default 0: as fine as the image)")
    add("--refine", action=BooleanOptionalAction, help="move meshes onto the edges (default: on)")
    add("--scaling", action=BooleanOptionalAction, help="take size out of the model (default: on)")
    add_work_options(parser)
    add_scheduler(parser)
    parser.epilog = "The study remembers its scans, outline and settings."


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.cli.summary import summarise
    from ssmkit.study.edits import Edits
    from ssmkit.study.study import Study

    labels = dict(options.label)
    if len(labels) < len(set(options.label)):
        raise InputError("A subject is given two labels. Give each subject one.")
    given = ((field.name, getattr(options, field.name, None)) for field in fields(Settings))
    settings = {name: value for name, value in given if value is not None}
    changes: dict[str, dict[str, object]] = {}
    for name, box in options.box:
        if box and len(box) == 6:
            box = [pick(pair) for pick in (min, max) for pair in zip(box, box[3:], strict=False)]
        changes.setdefault(name, {})["box"] = box
    for name, point in options.point:
        changes.setdefault(name, {})["point"] = point
    edits = Edits(options.images or (), options.add or (), (), changes, settings, options.reference)
    if options.images and not Study(options.folder).layout.state.exists():
        Study.create(options.folder, options.images, **settings)
    study = Study.open(options.folder)
    for decision in ("accept", "exclude"):
        for name in getattr(options, decision):
            study.set_review(name, decision)
    model = study.build(
        options.segmentation,
        labels,
        segments=options.segment,
        until=options.until,
        rebuild_mean=options.rebuild_mean,
        jobs=options.jobs,
        scheduler=options.scheduler,
        monitor=monitor,
        edits=edits,
    )
    return summarise(study, model, monitor)


def _numbers(text: str) -> tuple[str, tuple[float, ...] | None]:
    name, _, numbers = text.rpartition("=")
    try:
        return name, None if numbers == "none" else tuple(map(float, numbers.split(",")))
    except ValueError:
        raise ArgumentTypeError(
            f'"{text}" must be an id, then =, then numbers with commas'
        ) from None


def _label(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError(f'"{text}" must be a subject\'s id, then =, then its label file')
    return name, path(file)
