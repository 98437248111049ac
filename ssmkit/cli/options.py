"""What several commands share."""

from argparse import ArgumentParser
from pathlib import Path

from ssmkit.study.settings import METRICS

BAD_INPUT, SOME_FAILED, CANCELLED = 2, 3, 130


def path(text: str) -> Path:
    return Path(text).expanduser().absolute()  # a cluster's workers start in other folders


def add_metric(parser: ArgumentParser, default: str | None) -> None:
    parser.add_argument(
        "--metric",
        choices=METRICS,
        default=default,
        help="how images are compared; nmi suits contrasts that differ (default: correlation)",
    )


def add_segments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--segment",
        metavar="NAME",
        action="append",
        default=[],
        help="a name or label value to use; repeat it for several (default: all)",
    )


def add_work_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--jobs",
        metavar="N",
        type=int,
        help="subjects at once (default: as cores and memory allow)",
    )
    add_progress(parser)


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_progress(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--progress",
        choices=("bar", "json"),
        default="bar",
        help="json prints a line an event, and cancels when standard input closes",
    )
