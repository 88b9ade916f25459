"""Output of the commands. Results go to standard output; notes and errors go to standard error."""

import codecs
import io
import json
import sys
from collections.abc import Iterable
from string.templatelib import Template

from perceptron_tui.core.config.fields import OPTIONS
from perceptron_tui.core.errors import Message, Parameter, render_message
from perceptron_tui.core.text import escape_control_characters
lazy from perceptron_tui.cli.tables import render_table
lazy from perceptron_tui.explain.ascii import TEXT_TRANSLATION
lazy from perceptron_tui.explain.report import ReportTable
lazy from perceptron_tui.workspace.command import format_option

PROGRAM_NAME = "perceptron-tui"
_ENCODING_ERROR_HANDLER = "perceptron_tui_transliterate"

_deferred_notes: list[Message] = []


def configure_streams() -> None:
    """Make standard output and standard error writable, whatever their encoding and even if closed."""
    codecs.register_error(_ENCODING_ERROR_HANDLER, _transliterate_to_ascii)
    # Python sets a stream that the shell has closed to None.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ENCODING_ERROR_HANDLER)


def _transliterate_to_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    replacement = error.object[error.start : error.end].translate(TEXT_TRANSLATION)
    return replacement.encode("ascii", "backslashreplace").decode(), error.end


def format_parameter(parameter: Parameter) -> str:
    """Return the parameter as an option, such as `--label`, `--test FILE` or `--no-fixed-bias`."""
    if parameter.value and parameter.name in OPTIONS:
        return format_option(parameter.name, parameter.value)
    option = f"--{parameter.name.replace('_', '-')}"
    return f"{option} {parameter.value}" if parameter.value else option


def format_message(message: Message) -> str:
    return render_message(message, format_parameter)


def defer_notes(*notes: Message) -> None:
    """Queue notes until the next output, so that an error which follows is the only line printed."""
    _deferred_notes.extend(notes)


def print_notes(*notes: Message) -> None:
    """Print the deferred notes, then these."""
    for note in (*_deferred_notes, *notes):
        print(escape_control_characters(format_message(note)), file=sys.stderr)
    _deferred_notes.clear()


def print_error(message: Message) -> None:
    _deferred_notes.clear()
    print_notes(t"{PROGRAM_NAME}: {message}")


def print_result(blocks: Iterable[Message | ReportTable]) -> None:
    """Print the deferred notes, then each line or table."""
    # Formatting can raise InputError, so it finishes before anything is printed.
    lines = []
    for block in blocks:
        if isinstance(block, str | Template):
            lines.append(escape_control_characters(format_message(block)))
        else:
            lines.extend(render_table(block))
    print_notes()
    sys.stdout.writelines(f"{line}\n" for line in lines)


def print_json(value: object) -> None:
    print_result([json.dumps(value, allow_nan=False)])
