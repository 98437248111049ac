"""Train a model that finds a structure in new scans."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import SOME_FAILED, add_scheduler, add_segments, add_work_options, path
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    add, source = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    add("model", metavar="MODEL", type=path, help="the file to save, such as lumbar.npz")
    source.add_argument("--study", type=path, help="learn from a built study's trusted meshes")
    source.add_argument(
        "--images", nargs="+", type=path, metavar="PATH", help="a folder, files, or a cohort.csv"
    )
    add("--surfaces", metavar="DIR", type=path, help="meshes or label images, named as the scans")
    add_segments(parser)
    add("--landmarks", metavar="DIR", type=path, help="normalise by <id>.mrk.json or <id>.fcsv")
    add("--points", metavar="N", type=int, help="of the model (default: 128 to 1,024, by its size)")
    add(
        "--recalibrate",
        action="store_true",
        help="only measure the uncertainty of MODEL afresh, against the experts' --surfaces",
    )
    add_work_options(parser)
    add_scheduler(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.fitting.model import ParticleModel
    from ssmkit.fitting.pairs import subjects_of
    from ssmkit.io.images import tell_of_several_labels
    from ssmkit.study.study import Study
    from ssmkit.study.surfaces import find_surfaces

    if options.surfaces is None and (options.images or options.recalibrate):
        raise InputError("Give --surfaces too: a folder of meshes or label images.")
    if options.recalibrate and options.points:
        raise InputError("Recalibrating keeps the model's points. Leave --points out.")
    images = (
        subjects_of(options.images, monitor.message)
        if options.images
        else Study.open(options.study)
    )
    if options.segment and not options.surfaces:
        raise InputError("--segment chooses among the labels in --surfaces. Give those too.")
    if options.surfaces and not options.segment:
        tell_of_several_labels(find_surfaces(options.surfaces).values(), monitor.message)
    skipped: dict[str, str] = {}
    given = {
        "segments": options.segment,
        "landmarks": options.landmarks,
        "jobs": options.jobs,
        "scheduler": options.scheduler,
        "monitor": monitor,
    }
    if options.recalibrate:
        earlier = ParticleModel.load(options.model)
        model = earlier.recalibrated(images, options.surfaces, skipped=skipped, **given)
    else:
        ParticleModel.require_room(options.model)
        model = ParticleModel.train(
            images, options.surfaces, points=options.points, skipped=skipped, **given
        )
    model.save(options.model)
    scans, points, _ = model.particles.shape
    monitor.message(f"Saved {options.model}: {points} points, learnt from {scans} scans.")
    monitor.message(str(model.validation))
    return SOME_FAILED if skipped else 0
