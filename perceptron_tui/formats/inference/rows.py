"""Rows of text cells, as delimited text and spreadsheets yield them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from perceptron_tui.core.text import quote_text

# The layout of a table is inferred from this many rows at its top.
HEAD_ROW_COUNT = 120
COMMENT_PREFIXES = ("#", "%", "//", "```")


class Row(NamedTuple):
    """`number` is the 1-based line or spreadsheet row at which the row starts."""

    number: int
    cells: list[str]


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def is_comment(text: str) -> bool:
    return text.startswith(COMMENT_PREFIXES)


def quote_cells(cells: Sequence[str]) -> str:
    return quote_text(" ".join(filter(None, cells)))


def find_modal_width(rows: Sequence[Row]) -> int:
    """Return the most frequent number of cells. Titles are narrow, so the greater width wins a tie."""
    frequencies = Counter(len(row.cells) for row in rows)
    return max(frequencies, key=lambda width: (frequencies[width] * min(width, 2), width))


def get_filled_width(cells: Sequence[str]) -> int:
    """Return the number of cells up to and including the last non-empty one."""
    return next((index + 1 for index in reversed(range(len(cells))) if cells[index]), 0)
