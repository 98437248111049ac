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
    add("--mirror", action="store_true", help="the model is of the other side than the cohort")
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
    from ssmkit.study.cohort_table import side_of

    model = ParticleModel.load(options.model)
    subjects = [
        replace(subject, mirrored=subject.mirrored != options.mirror)
        for subject in subjects_of(options.images, monitor.message)
    ]
    if sided := next(filter(side_of, subjects), None):
        side = "left" if (side_of(sided) == "left") != sided.mirrored else "right"
        monitor.message(
            f"The model is taken to be of the {side} side. If it is not, run this again "
            f"{'without' if options.mirror else 'with'} --mirror."
        )
    batch = model.fit_all(
        subjects,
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
