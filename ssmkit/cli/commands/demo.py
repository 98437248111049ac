"""Build a model of generated vertebra phantoms."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import add_work_options, path
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=path, nargs="?", default="ssmkit-demo")
    parser.add_argument("--scans-only", action="store_true", help="make the cohort, build nothing")
    add_work_options(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.cli.summary import summarise
    from ssmkit.study.demo import demo_labels, demo_study

    study = demo_study(options.folder)
    if options.scans_only:
        monitor.message(f"The demo's scans are in {study.layout.folder}.")
        return 0
    labels = None if study.layout.segmentation.exists() else demo_labels(study)
    return summarise(study, study.build(labels=labels, jobs=options.jobs, monitor=monitor), monitor)
