"""The entry point. It runs a command, and converts an error to one line and an exit status."""

import os
import sys
from collections.abc import Sequence
from enum import IntEnum

from perceptron_tui.cli.console import configure_streams, print_error
from perceptron_tui.cli.interrupts import SignalInterrupt, exit_if_worker_is_running
from perceptron_tui.cli.parser import parse_arguments
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.lazy_imports import enable_lazy_imports
lazy from perceptron_tui.cli.completer import complete_command_line

# Imports are most of a small job.
_LAZILY_IMPORTED_LIBRARIES = ("polars", "rich", "scipy._lib")


class ExitStatus(IntEnum):
    SUCCESS = 0
    INVALID_INPUT = 2
    INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in argv, which defaults to sys.argv[1:], and return its exit status."""
    # The completion script runs the program with this variable set.
    if "_ARGCOMPLETE" in os.environ:
        complete_command_line(os.environ["COMP_LINE"])
    configure_streams()
    if argv is None:
        enable_lazy_imports(_LAZILY_IMPORTED_LIBRARIES)
    exit_status = _run_command(sys.argv[1:] if argv is None else argv)
    exit_if_worker_is_running(exit_status)
    return exit_status


def _run_command(argv: Sequence[str]) -> int:
    try:
        arguments = parse_arguments(argv)
        arguments.run_command(arguments)
        sys.stdout.flush()
    except InputError as error:
        print_error(error.message)
        return ExitStatus.INVALID_INPUT
    except MemoryError:
        print_error("there is not enough memory for this data")
        return ExitStatus.INVALID_INPUT
    except OSError as error:
        return _handle_os_error(error)
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except SignalInterrupt as interrupt:
        return interrupt.exit_status
    return ExitStatus.SUCCESS


def _handle_os_error(error: OSError) -> ExitStatus:
    reason = error.strerror or str(error)
    if error.filename is None:
        # Writing to standard output failed. Python flushes it again at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    else:
        reason = f"{quote_text(str(error.filename))}: {reason}"
    if isinstance(error, BrokenPipeError):
        return ExitStatus.SUCCESS
    print_error(reason)
    return ExitStatus.INVALID_INPUT
