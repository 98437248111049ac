"""Runs a command, and turns whatever stops it into a sentence and an exit code."""

import os
from collections.abc import Sequence
from contextlib import closing

from ssmkit.cli.parser import make_parser
from ssmkit.errors import CancelledError, InputError
from ssmkit.pipes import ONE_THREAD

BAD_INPUT, CANCELLED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser().parse_args(arguments)
    from ssmkit.cli.monitors import JsonMonitor, TerminalMonitor

    os.environ.update(ONE_THREAD)  # before NumPy loads
    with closing(JsonMonitor() if options.progress == "json" else TerminalMonitor()) as monitor:
        try:
            from ssmkit.cli.commands import COMMANDS

            return COMMANDS[options.command](options, monitor)
        except InputError as error:
            monitor.error(str(error))
        except OSError as error:
            monitor.error(f"{error.filename or 'A file'} could not be used: {error.strerror}.")
        except (CancelledError, KeyboardInterrupt):
            monitor.message("Cancelled. What was finished is kept; run it again to go on.")
            return CANCELLED
        return BAD_INPUT
