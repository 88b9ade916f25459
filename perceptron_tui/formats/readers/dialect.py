"""Detects the separator of delimited text."""

import re
from contextlib import suppress

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.cells import is_number, is_word
from perceptron_tui.formats.inference.rows import Row, find_modal_width, is_blank, is_comment
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.readers.row_splitter import RowSplitter, Separator

# Excel honors a first line such as `sep=;`.
_SEPARATOR_DECLARATION = re.compile(r'"?sep=([\t;,|])"?[\t;,| ]*', re.IGNORECASE)
# Spaces also occur inside values, so they must score higher than another separator to be selected.
_SEPARATOR_WEIGHTS = {Separator.WHITESPACE: 0.9, Separator.NONE: 0.3}
_SCORED_ROW_COUNT = 12
_SCORED_COLUMN_COUNT = 30


def detect_separator(head: list[str]) -> Separator:
    """Return the separator that splits the lines most evenly, into cells that look like single values."""
    declaration = _SEPARATOR_DECLARATION.fullmatch(head[0]) if head else None
    if declaration:
        return Separator(declaration[1])
    lines = [line for line in head if not is_comment(line)] or head
    text = "".join(lines)
    candidates = [separator for separator in Separator if separator in text or separator is Separator.NONE]
    return max(candidates, key=lambda separator: _score_separator(_split_rows(lines, separator), separator))


def split_head(head: list[str], separator: Separator) -> list[Row]:
    """Return the non-blank rows in the first lines of a file."""
    rows = _split_rows(head, separator)
    return _rejoin_phrases(rows, head) if rows and separator is Separator.WHITESPACE else rows


def _split_rows(head: list[str], separator: Separator) -> list[Row]:
    lines = LineReader.from_text("\n".join(head))
    rows = []
    # The last row may continue past these lines. A real error recurs when the whole file is read.
    with suppress(InputError):
        for row in RowSplitter(lines, separator).iter_rows(lines.size):
            if not is_blank(row.cells):
                rows.append(row)
    return rows


def _rejoin_phrases(rows: list[Row], head: list[str]) -> list[Row]:
    """Split a header or title that has too many words only at tabs and at runs of several spaces."""
    width = find_modal_width(rows)
    data_rows = (row for row in rows if len(row.cells) == width and not all(map(is_word, row.cells)))
    first_data_number = next((row.number for row in data_rows), 0)

    def rejoin_row(row: Row) -> Row:
        if row.number >= first_data_number or len(row.cells) <= width or is_comment(row.cells[0]):
            return row
        if 2 * sum(map(is_word, row.cells)) <= len(row.cells):
            return row
        return Row(row.number, re.split(r"\s{2,}|\t", head[row.number - 1].strip()))

    return [rejoin_row(row) for row in rows]


def _score_separator(rows: list[Row], separator: Separator) -> float:
    if not rows:
        return 0
    width = find_modal_width(rows)
    if width == 1 and separator is not Separator.NONE:
        return 0
    regular_rows = [row.cells for row in rows if len(row.cells) == width]
    scored_rows = regular_rows[-_SCORED_ROW_COUNT:]
    cells = [cell.strip() for row in scored_rows for cell in row[:_SCORED_COLUMN_COUNT]]
    mean_cell_score = sum(map(_score_cell, cells)) / len(cells)
    return _SEPARATOR_WEIGHTS.get(separator, 1) * len(regular_rows) / len(rows) * (0.1 + mean_cell_score)


def _score_cell(cell: str) -> float:
    """Return how much a cell looks like a single value, from 0 to 1."""
    if not is_word(cell):
        return 1
    if re.search(r"[\t;,|]", cell):
        return 0
    tokens = cell.split()
    if len(tokens) == 1:
        return 0.8
    return 0 if all(map(is_number, tokens[:2])) else 0.7
