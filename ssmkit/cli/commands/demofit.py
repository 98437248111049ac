"""Make a model of generated aortic arches, and a scan to fit it to."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import add_work_options, path
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=path, help="for the model and the scan")
    add_work_options(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.fitting.demo import MODEL, SCAN, write_demo

    write_demo(options.folder, options.jobs, monitor)
    monitor.message(f"The model is {options.folder / MODEL}, and the scan {options.folder / SCAN}.")
    return 0
