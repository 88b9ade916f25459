"""Validates and writes the output files of the commands."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path

from perceptron_tui.cli.console import print_notes
from perceptron_tui.cli.interrupts import DeferredSignals
from perceptron_tui.core.errors import InputError, Message, Parameter
from perceptron_tui.core.text import quote_text
lazy from perceptron_tui.core.training.result import TrainingResult
lazy from perceptron_tui.formats.source import expand_user
lazy from perceptron_tui.formats.writers.atomic import is_special_file, write_text
lazy from perceptron_tui.formats.writers.python import generate_python_source
lazy from perceptron_tui.formats.writers.recognition import is_exported_python_file, is_trace_file
lazy from perceptron_tui.formats.writers.trace import export_trace, get_trace_writer
lazy from perceptron_tui.plots.figures.options import get_figure_format
lazy from perceptron_tui.plots.figures.signature import is_figure_file
lazy from perceptron_tui.workspace.sources import SourceRequest
lazy from perceptron_tui.workspace.storage import is_workspace_file, save_workspace
lazy from perceptron_tui.workspace.workspace import Workspace, record_result

MAX_DISPLAYED_PATH_LENGTH = 200
TRACE_TIMEOUT_SECONDS = 1.0


class OutputKind(StrEnum):
    """Each value is the name of the option that requests the file."""

    WORKSPACE = "save"
    TRACE = "trace"
    PYTHON = "python"
    FIGURE = "figure"
    PREDICTIONS = "output"


_CONTENT_DESCRIPTIONS = {
    OutputKind.WORKSPACE: "a workspace",
    OutputKind.TRACE: "a trace",
    OutputKind.PYTHON: "an exported model",
    OutputKind.FIGURE: "an unedited figure from this program",
    OutputKind.PREDICTIONS: "empty",
}


def resolve_output_paths(
    file_names: Mapping[OutputKind, str], request: SourceRequest, force: bool
) -> dict[OutputKind, Path]:
    """Return the paths, or raise InputError for one that cannot or must not be written.

    Call this before training, so that a long run is not lost to an invalid path.
    """
    paths: dict[OutputKind, Path] = {}
    for kind, file_name in file_names.items():
        if not file_name:
            raise InputError(t"{Parameter(kind)}: a file name is needed")
        path = Path(expand_user(file_name))
        reason = _find_write_error(path) or _find_overwrite_conflict(path, kind, request, force)
        if os.path.realpath(path) in map(os.path.realpath, paths.values()):
            reason = "is given twice; choose another name"
        if reason:
            raise InputError(
                t"{Parameter(kind)}: {quote_text(file_name, MAX_DISPLAYED_PATH_LENGTH)} {reason}"
            )
        # These raise InputError for an unsupported suffix.
        if kind is OutputKind.TRACE:
            get_trace_writer(path)
        elif kind is OutputKind.FIGURE:
            get_figure_format(path)
        paths[kind] = path
    return paths


def _find_write_error(path: Path) -> str | None:
    """Return the reason that the operating system would refuse to write path, if any."""
    # Path.exists() would return False for every error, such as a name that is too long.
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        if not path.parent.is_dir():
            return "is in a directory that does not exist"
        return None if os.access(path.parent, os.W_OK) else "is in a read-only directory"
    except OSError as error:
        return f"cannot be written: {error.strerror}"
    if path.is_dir():
        return "is a directory"
    return None if os.access(path, os.W_OK) else "is read-only"


def _find_overwrite_conflict(
    path: Path, kind: OutputKind, request: SourceRequest, force: bool
) -> Message | None:
    """Return the reason that replacing the file at path would destroy the user's data, if any."""
    if not path.is_file() or (kind is OutputKind.WORKSPACE and is_workspace_file(path)):
        return None
    output_stat = path.stat()
    if any(os.path.samestat(output_stat, input_stat) for input_stat in _stat_input_files(request)):
        return "is one of the input files; choose another name"
    if force or not output_stat.st_size or is_special_file(path):
        return None
    if kind is OutputKind.TRACE and is_trace_file(path):
        return None
    if kind is OutputKind.PYTHON and is_exported_python_file(path):
        return None
    if kind is OutputKind.FIGURE and is_figure_file(path):
        return None
    return (
        t"exists and is not {_CONTENT_DESCRIPTIONS[kind]}; "
        t"choose another name, or replace it with {Parameter('force')}"
    )


def _stat_input_files(request: SourceRequest) -> Iterator[os.stat_result]:
    for name in (request.source, request.read_options.labels, request.test_file, request.test_labels):
        # A lesson has no file, and sys.stdin is None if the shell closed it.
        with suppress(OSError):
            if name == "-" and sys.stdin is not None:
                yield os.fstat(sys.stdin.fileno())
            elif name:
                yield Path(expand_user(name)).stat()


def write_output_files(
    paths: Mapping[OutputKind, Path],
    workspace: Workspace,
    result: TrainingResult,
    is_scored: bool,
    signals: DeferredSignals,
) -> None:
    """The trace is written last, because it is the one file that can be truncated after a signal."""
    if path := paths.get(OutputKind.WORKSPACE):
        save_workspace(record_result(workspace, result, is_scored), path, compress=not signals.is_received)
    if path := paths.get(OutputKind.PYTHON):
        write_text(path, generate_python_source(result.model))
    if path := paths.get(OutputKind.TRACE):
        should_stop = partial(signals.has_timed_out, TRACE_TIMEOUT_SECONDS)
        if truncation_note := export_trace(path, result.run, result.step, should_stop):
            print_notes(truncation_note)
