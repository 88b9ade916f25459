"""Recognizes a trace or an exported model, from any release, to which the user has added nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from perceptron_tui.formats.writers.latex import TABLE_EPILOGUE, TABLE_PROLOGUE
lazy from perceptron_tui.formats.writers.python.module_source import MODULE_DOCSTRING

# A larger file is not read: a trace has at most a million cells.
_MAX_FILE_BYTES = 100_000_000


class _TraceSyntax(NamedTuple):
    """Regular expressions for the lines up to the row of initial weights, one step, and the rest."""

    head: str
    step: str
    tail: str = ""


_TRACE_SYNTAXES = (
    _TraceSyntax(r"epoch,row,.*\nstart,,.*\n", r"\d+,\d+,.*\n"),
    _TraceSyntax(r"\| epoch \| row \|.*\n\|(?:---:\|)+\n\| start \|  \|.*\n", r"\| \d+ \| \d+ \|.*\n"),
    _TraceSyntax(
        r"\\begin\{tabular\}\{r+\}\nepoch & row & .*\n\\hline\nstart &  & .*\n",
        r"\d+ & \d+ & .*\n",
        r"\\end\{tabular\}\n",
    ),
    _TraceSyntax(
        re.escape(TABLE_PROLOGUE) + r"\{\\footnotesize.*\n",
        r"(?:\\noindent\\begin\{tabular\}|(?:epoch|start|\d+) & |\\end\{tabular\}).*\n",
        r"\}\n" + re.escape(TABLE_EPILOGUE),
    ),
)


def is_trace_file(path: Path) -> bool:
    text = _read_text(path)
    return any(re.fullmatch(f"{head}(?:{step})*+{tail}", text) for head, step, tail in _TRACE_SYNTAXES)


def is_exported_python_file(path: Path) -> bool:
    lines = list(_iter_top_level_lines(_read_text(path)))
    return bool(lines) and lines[0] == MODULE_DOCSTRING and lines[-1].startswith("def predict(")


def _iter_top_level_lines(source: str) -> Iterator[str]:
    return (line for line in source.split("\n") if line and not line[0].isspace())


def _read_text(path: Path) -> str:
    """Return "" for a file that is unreadable or too large."""
    try:
        return path.read_text(errors="replace") if path.stat().st_size <= _MAX_FILE_BYTES else ""
    except OSError:
        return ""
