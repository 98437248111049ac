"""Write a finished study for ShapeWorks, Statismo, SlicerSALT or SlicerMorph, or as plain files."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import SOME_FAILED, add_progress, path
from ssmkit.exchange.formats import DEFAULT_POINTS, Format
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="STUDY", type=path, help="a study with a shape model")
    add("--format", required=True, choices=list(map(str, Format)), help="the layout to write")
    add("--out", metavar="PATH", required=True, type=path, help="a folder, or the main file")
    defaults = ", ".join(f"{name} {count}" for name, count in DEFAULT_POINTS.items())
    add("--points", metavar="N", type=int, help=f"evenly spread; 0 is all (default: {defaults})")
    add_columns = parser.add_mutually_exclusive_group().add_argument
    add_columns(
        "--column",
        action="append",
        help='a cohort table column to export; repeat it for several (default: "group")',
    )
    add_columns("--no-columns", dest="column", action="store_const", const=[], help="export none")
    add_progress(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.exchange.exporting import export

    done = export(
        options.folder,
        options.format,
        options.out,
        points=options.points,
        columns=options.column,
        monitor=monitor,
    )
    return SOME_FAILED if done.missed else 0
