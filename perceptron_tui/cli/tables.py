"""Lays out the tables of a report as plain text."""

import io

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.explain.report import ReportTable

# Cells are never wrapped or truncated, so the output does not depend on the terminal's width.
MAX_LINE_WIDTH = 1_000_000


def render_table(table: ReportTable) -> list[str]:
    """Return the header line and one line per row, aligned by display width."""
    columns = (
        Column(justify="right" if column.is_numeric else "left", min_width=column.min_width)
        for column in table.columns
    )
    grid = Table.grid(*columns, padding=(0, 1))
    header = [column.title for column in table.columns]
    for row in (header, *table.rows):
        # Rich would parse markup in a str, but not in a Text.
        grid.add_row(*(Text(escape_control_characters(cell)) for cell in row))
    buffer = io.StringIO()
    Console(file=buffer, width=MAX_LINE_WIDTH, force_terminal=False, force_jupyter=False).print(grid)
    return [" " * table.indent + line.rstrip() for line in buffer.getvalue().splitlines()]
