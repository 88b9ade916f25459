"""Separates the data rows of a table from the comments, repeated headers and footer among them."""

import re
from collections.abc import Iterable, Sequence

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.cells import is_number, is_word, normalize_cell
from perceptron_tui.formats.inference.layout import Layout
from perceptron_tui.formats.inference.rows import Row, is_blank, is_comment, quote_cells
from perceptron_tui.formats.matching import is_missing

MAX_FOOTER_ROWS = 30
_TOTAL_CAPTION = re.compile(r"(grand )?(totals?|sum|mean|average|summe|gesamt):?", re.IGNORECASE)


class RowFilter:
    """Filters the rows from `layout.first_row_number` on, and records each non-blank row that it drops."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._repeated_header_numbers: list[int] = []
        self._comment_numbers: list[int] = []
        self._footer_rows: list[Row] = []

    def select_data_rows(self, rows: Iterable[Row]) -> list[Row]:
        """Return the data rows, each with one cell per column."""
        data_rows = []
        for row in rows:
            if is_blank(row.cells):
                continue
            if self._is_header(row.cells):
                self._repeated_header_numbers.append(row.number)
            elif len(row.cells) == len(self._layout.names):
                data_rows.append(row)
            elif is_comment(row.cells[0]) and (len(row.cells) == 1 or not is_missing(row.cells[0])):
                self._comment_numbers.append(row.number)
            else:
                data_rows.append(self._resize_row(row))
        return data_rows

    def select_last_data_rows(self, last_rows: Sequence[Row]) -> list[Row]:
        """Like select_data_rows, but also drop the notes and totals at the end of the file."""
        rows = list(last_rows)
        while rows and rows[-1].number > self._layout.first_row_number and self._is_footer(rows[-1].cells):
            self._footer_rows.insert(0, rows.pop())
        return self.select_data_rows(rows)

    def describe_skipped_rows(self) -> list[str]:
        notes = list(self._layout.notes)
        for noun, numbers in (
            ("repeated header", self._repeated_header_numbers),
            ("comment", self._comment_numbers),
        ):
            if numbers:
                notes.append(
                    f"skipped {format_count(len(numbers), noun)} within the data, from row {numbers[0]}"
                )
        for number, cells in self._footer_rows:
            if not is_blank(cells):
                notes.append(f"skipped row {number}, below the data: {quote_cells(cells)}")
        return notes

    def _is_header(self, cells: list[str]) -> bool:
        header = self._layout.header
        if len(cells) != len(header) or normalize_cell(cells[0]) != header[0]:
            return False
        return list(map(normalize_cell, cells)) == list(header)

    def _resize_row(self, row: Row) -> Row:
        number, cells = row
        width, required_width = len(self._layout.names), self._layout.required_width
        filled = [cell for cell in cells if cell.strip()]
        # Doubled tabs align columns; they do not delimit missing cells.
        if len(filled) == width:
            return Row(number, filled)
        if len(cells) >= required_width and is_blank(cells[width:]):
            return Row(number, (cells + [""] * width)[:width])
        cell_count = format_count(len(cells), "cell")
        raise InputError(f"row {number} has {cell_count} where the table has {required_width:,}")

    def _is_footer(self, cells: list[str]) -> bool:
        filled = {index: cell.strip() for index, cell in enumerate(cells) if cell.strip()}
        if not filled:
            return True
        first_index, first_text = next(iter(filled.items()))
        if first_text.startswith("```"):
            return True
        width, numeric_columns = self._layout.required_width, self._layout.numeric_columns
        if width < 2 or not is_word(first_text):
            return False
        is_in_numeric_column = first_index in numeric_columns
        if _TOTAL_CAPTION.fullmatch(first_text) and numeric_columns:
            values = [text for text in list(filled.values())[1:] if not text.startswith("=")]
            return not any(map(is_word, values)) and (is_in_numeric_column or len(filled) < width)
        is_prose = " " in first_text or first_text.endswith(":")
        if len(cells) < width:
            has_number = any(map(is_number, filled.values()))
            return first_text.endswith(":") or (not has_number and (is_prose or is_in_numeric_column))
        return len(filled) == 1 and is_prose and (is_in_numeric_column or width > 2)
