"""The default command, which starts the app."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from perceptron_tui import __version__
from perceptron_tui.cli.console import PROGRAM_NAME
from perceptron_tui.cli.options import SOURCE_HELP, add_config_options, add_read_options, build_source_request
from perceptron_tui.core.errors import InputError
from perceptron_tui.tui.preload import defer_imports
lazy from perceptron_tui.cli.jobs import open_with_progress
lazy from perceptron_tui.lessons.exercises.series import PracticeSeries
lazy from perceptron_tui.tui.launch import launch_app
lazy from perceptron_tui.workspace.sources import OpenedSource

SUMMARY = "A perceptron workbench for the terminal."
USAGE = "%(prog)s [SOURCE] [options]\n       %(prog)s COMMAND ..."

_STDIN_DESCRIPTOR = 0
_STDOUT_DESCRIPTOR = 1


class TerminalRequiredError(InputError):
    def __init__(self, source: str | None) -> None:
        example = f"{PROGRAM_NAME} train {source or 'gates'}"
        super().__init__(f"the app needs a terminal; without one, use a command such as: {example}")


def add_ascii_option(parser: ArgumentParser) -> None:
    parser.add_argument("--ascii", action="store_true", help="draw with ASCII characters only")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", nargs="?", help=f"{SOURCE_HELP}; Home if there is none")
    add_ascii_option(parser)
    parser.add_argument("--version", action="version", version=f"{PROGRAM_NAME} {__version__}")
    add_read_options(parser)
    add_config_options(parser)


@defer_imports()
def run_command(arguments: Namespace) -> None:
    request = build_source_request(arguments) if arguments.source else None
    require_terminal(arguments.source)
    if request is None and _has_source_options(arguments):
        raise InputError(f"those options need a SOURCE, such as: {PROGRAM_NAME} gates --rate 0.5")
    run_app(arguments, open_with_progress(request) if request else None)


def run_app(
    arguments: Namespace, opened: OpenedSource | None = None, practice_series: PracticeSeries | None = None
) -> NoReturn:
    if not os.isatty(_STDIN_DESCRIPTOR):
        # Standard input was a pipe of data, so keys must be read from the controlling terminal.
        try:
            os.dup2(os.open("/dev/tty", os.O_RDONLY), _STDIN_DESCRIPTOR)
        except OSError:
            raise TerminalRequiredError(arguments.source) from None

    exit_status = launch_app(opened, arguments.ascii, practice_series)
    # Threads may still be inside Numba or HiGHS, where interpreter finalization could hang or crash.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(exit_status)


def _has_source_options(arguments: Namespace) -> bool:
    names = vars(arguments).keys() - {"source", "ascii", "run_command"}
    return any(getattr(arguments, name) is not None for name in names)


def require_terminal(source: str | None) -> None:
    has_input = os.isatty(_STDIN_DESCRIPTOR) or source in ("-", "/dev/stdin")
    has_cursor_addressing = os.environ.get("TERM", "") not in ("dumb", "unknown", "")
    if not (has_input and os.isatty(_STDOUT_DESCRIPTOR) and has_cursor_addressing):
        raise TerminalRequiredError(source)
