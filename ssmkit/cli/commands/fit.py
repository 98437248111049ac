"""Find a model's structure in new scans, with each point's uncertainty."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ssmkit.cli.options import SOME_FAILED, add_scheduler, add_work_options, path
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=path, help="from ssmkit train")
    add("images", metavar="IMAGE", nargs="+", type=path, help="files, folders, or a cohort.csv")
    add("--out", metavar="DIR", type=path, required=True, help="the folder for the results")
    add("--landmarks", metavar="DIR", type=path, help="<id>.mrk.json or <id>.fcsv, as in training")
    add("--mirror", action="store_true", help="all the scans are of the other side than the model")
    add(
        "--scheme",
        choices=("particles", "mixtures"),
        default="particles",
        help="of belief propagation; mixtures is the paper's, and slower (default: particles)",
    )
    add_work_options(parser)
    add_scheduler(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.fitting.batch import TABLE
    from ssmkit.fitting.model import ParticleModel
    from ssmkit.fitting.pairs import subjects_of

    model, subjects = ParticleModel.load(options.model), subjects_of(options.images)
    batch = model.fit_all(
        [replace(subject, mirrored=True) for subject in subjects] if options.mirror else subjects,
        options.out,
        landmarks=options.landmarks,
        scheme=options.scheme,
        jobs=options.jobs,
        scheduler=options.scheduler,
        monitor=monitor,
    )
    if not batch.fits:
        raise InputError(f"No scan could be fitted. {next(iter(batch.failures.values()))}")
    flagged = f", of which {len(batch.warnings)} should not be trusted" if batch.warnings else ""
    monitor.message(
        f"Fitted {len(batch.fits)} of {len(subjects)} scans{flagged}. "
        f"Their volumes are in {options.out / TABLE}."
    )
    if model.validation.against_study:
        monitor.message(str(model.validation))
    return SOME_FAILED if batch.failures else 0
