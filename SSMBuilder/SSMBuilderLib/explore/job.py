"""The Explore step's long work, as a script for a JobRunner. It imports nothing of Slicer's."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from ssmkit.cli.commands import stats
from ssmkit.cli.monitors import JsonMonitor
from ssmkit.cli.options import BAD_INPUT
from ssmkit.errors import InputError
from ssmkit.exchange.opening import open_model
from ssmkit.io.models import read_model, write_model
from ssmkit.shape.merit import generalization, specificity
from ssmkit.study.progress import Monitor


def convert(options: Namespace, monitor: Monitor) -> int:
    """Any tool's model, saved as ssmkit's own."""
    write_model(open_model(options.source, monitor), options.out)
    return 0


def judge(options: Namespace, monitor: Monitor) -> int:
    """Adds the curves of merit to a file that names each subject's person, and the seed."""
    model, given = read_model(options.source), json.loads(options.out.read_bytes())
    curves = {"specificity": specificity(model, given["seed"]).tolist()}
    if len(set(given["persons"])) > 1:
        errors = generalization(model, persons=given["persons"])
        curves["generalization"] = errors.mean(axis=0).tolist()
    options.out.write_text(json.dumps(curves))
    return 0


def main() -> int:
    parser = ArgumentParser()
    commands = parser.add_subparsers()
    for name, run in (("convert", convert), ("judge", judge), ("stats", stats.run)):
        command = commands.add_parser(name, conflict_handler="resolve")
        if run is stats.run:
            stats.add_options(command)
        else:
            command.add_argument("source", type=Path)
            command.add_argument("out", type=Path)
        command.add_argument("--progress")
        command.set_defaults(run=run)
    options = parser.parse_args()
    with closing(JsonMonitor()) as monitor:
        try:
            return int(options.run(options, monitor))
        except (InputError, OSError) as error:
            monitor.error(str(error))
            return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())
