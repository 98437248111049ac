"""Runs a command, and turns whatever stops it into a sentence and an exit code."""

import os
import pkgutil
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module

from ssmkit import __version__
from ssmkit.cli import commands
from ssmkit.cli.monitors import JsonMonitor, TerminalMonitor
from ssmkit.cli.options import BAD_INPUT, CANCELLED
from ssmkit.errors import CancelledError, InputError
from ssmkit.pipes import ONE_THREAD


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.update(ONE_THREAD)  # before NumPy loads
    options = _parser().parse_args(arguments)
    with closing(JsonMonitor() if options.progress == "json" else TerminalMonitor()) as monitor:
        try:
            return int(options.run(options, monitor))
        except InputError as error:
            monitor.error(str(error))
        except OSError as error:
            file = error.filename2 or error.filename or "A file"
            remedy = " Close it in other programs." if isinstance(error, PermissionError) else ""
            monitor.error(f"{file} could not be used: {error.strerror}.{remedy}")
        except (CancelledError, KeyboardInterrupt):
            monitor.message("Cancelled. What was finished is kept; run it again to go on.")
            return CANCELLED
        return BAD_INPUT


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="ssmkit", description="Statistical shape models from raw scans and one outline."
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(progress="bar")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(run=module.run)
    return parser
