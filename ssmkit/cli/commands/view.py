"""Open the Slicer modules in a window of their own."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import path
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="STUDY", type=path, nargs="?")


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit import viewer
    from ssmkit.study.study import Study

    return viewer.run(options.folder and Study.open(options.folder).layout.folder)
