"""Writes the trace table of a run as CSV, Markdown or LaTeX."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.core.text import quote_text
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import iter_step_records
from perceptron_tui.explain.mlp_trace_table import create_trace_table
from perceptron_tui.explain.trace_table import Cell
from perceptron_tui.formats.writers import latex, markdown
from perceptron_tui.formats.writers.atomic import write_text
from perceptron_tui.formats.writers.csv import write_rows
from perceptron_tui.formats.writers.document import DocumentTable, format_table_number

type TraceWriter = Callable[[TextIO, DocumentTable], None]

MAX_TRACE_CELLS = 1_000_000
# The epoch and the row identify a step.
KEY_COLUMN_COUNT = 2


def _format_csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    text = format_table_number(cell)
    # A spreadsheet would read 1/3 as a date.
    return format_exact_number(float(cell)) if "/" in text else text


def write_csv_table(stream: TextIO, table: DocumentTable) -> None:
    write_rows(stream, [table.header])
    write_rows(stream, ([_format_csv_cell(cell) for cell in row] for row in table.rows))


_WRITERS_BY_SUFFIX = {
    ".csv": write_csv_table,
    ".md": markdown.write_table,
    ".markdown": markdown.write_table,
    ".tex": latex.write_table,
}


def get_trace_writer(path: Path) -> TraceWriter:
    writer = _WRITERS_BY_SUFFIX.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"{quote_text(path.name)} must end in .csv, .md or .tex, to name the trace's format")
    return writer


def write_trace(
    stream: TextIO,
    path: Path,
    run: TrainingRun,
    step_count: int,
    should_stop: Callable[[], bool] = lambda: False,
) -> str:
    """Write the first step_count steps in the format of path. Return a note if it is truncated, else ""."""
    table = create_trace_table(run)
    max_count = min(step_count, max(1, MAX_TRACE_CELLS // len(table.header)))
    written_count = 0

    def iter_rows() -> Iterator[list[Cell]]:
        nonlocal written_count
        yield table.build_initial_row()
        for record in iter_step_records(run, 0, max_count):
            if should_stop():
                return
            written_count += 1
            yield table.build_row(record)

    get_trace_writer(path)(stream, DocumentTable(table.header, iter_rows(), KEY_COLUMN_COUNT))
    if written_count == step_count:
        return ""
    reason = (
        "writing it was interrupted"
        if written_count < max_count
        else f"it is limited to {MAX_TRACE_CELLS:,} cells"
    )
    return f"the trace holds the first {written_count:,} of {step_count:,} steps, as {reason}"


def export_trace(
    path: Path, run: TrainingRun, step_count: int, should_stop: Callable[[], bool] = lambda: False
) -> str:
    """Like write_trace, but replace the file at path atomically."""
    buffer = io.StringIO(newline="")
    note = write_trace(buffer, path, run, step_count, should_stop)
    write_text(path, buffer.getvalue())
    return note
