"""Splits delimited lines into rows, whether or not they conform to RFC 4180."""

import csv
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.cells import is_number
from perceptron_tui.formats.inference.rows import Row
from perceptron_tui.formats.readers.lines import MAX_LINE_LENGTH, LineReader

# The number of lines of a multiline cell that are examined to decide whether they are separate rows.
_MAX_EXAMINED_LINES = 50


class Separator(StrEnum):
    """The members are in order of preference."""

    TAB = "\t"
    SEMICOLON = ";"
    COMMA = ","
    BAR = "|"
    # Any run of spaces and tabs.
    WHITESPACE = " "
    # The ASCII unit separator does not occur in text, so each line is one cell.
    NONE = "\x1f"


class RowSplitter:
    """Reads rows from the current position of `lines`, and reads no line before it is needed.

    A quoted cell may span lines. An unpaired quotation mark looks the same and would absorb the rows
    after it, so the lines of each such cell are examined, and either outcome gets a note.
    """

    def __init__(self, lines: LineReader, separator: Separator) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH + 1))
        self._lines = lines
        self._separator = separator
        self._padded_separator = None if separator is Separator.WHITESPACE else f"{separator} "
        self._multiline_rows: list[int] = []
        self._unpaired_quote_rows: list[int] = []

    def iter_rows(self, stop_offset: int) -> Iterator[Row]:
        """Yield the rows that start before the byte offset stop_offset."""
        while self._lines.offset < stop_offset:
            line = next(self._lines)
            number = self._lines.line_number
            cells = line.split(self._separator) if self._is_plain(line) else self._split_lines([line])
            # The line ending is part of the last cell only if its quotation mark is still open.
            if cells and cells[-1].endswith("\n"):
                cells = self._split_open_quote(number, line, cells[-1])
            yield Row(number, cells)

    def _is_plain(self, line: str) -> bool:
        """Return whether line has cells, and neither a quotation mark nor padding before any of them."""
        if self._padded_separator is None or not line:
            return False
        return line[0] != " " and '"' not in line and self._padded_separator not in line

    def describe_quoting(self) -> list[str]:
        descriptions = {
            "a quoted cell that spans several lines": self._multiline_rows,
            'an unpaired quotation mark ("), which is read as text': self._unpaired_quote_rows,
        }
        return [
            f"found {format_count(len(numbers), 'row')} with {description}; the first is row {numbers[0]}"
            for description, numbers in descriptions.items()
            if numbers
        ]

    def _split_lines(
        self, lines: Iterable[str], *, is_quoted: bool = True, strict: bool = False
    ) -> list[str]:
        """Return the cells of the first row in lines."""
        if self._separator is Separator.WHITESPACE:
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(
            (line + "\n" for line in lines),
            delimiter=self._separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            strict=strict,
        )
        return next(reader)

    def _split_open_quote(self, number: int, line: str, open_cell: str) -> list[str]:
        """Return the cells of the row that starts with line, which ends inside the quoted open_cell."""
        position = self._lines.tell()
        # A file with one unpaired mark does not escape its quotation marks, so it has no multiline cells.
        cells = None if self._unpaired_quote_rows else self._split_multiline_row(line)
        end = self._lines.tell()
        self._lines.seek(position)
        following = self._lines.peek_lines(min(_MAX_EXAMINED_LINES, end.line_count - number))
        unquoted_rows = [self._split_lines([text], is_quoted=False) for text in (line, *following) if text]
        if cells is not None and not self._are_separate_rows(unquoted_rows, len(cells)):
            self._lines.seek(end)
            self._multiline_rows.append(number)
            return cells
        is_prose = self._separator is Separator.TAB or " " in open_cell.strip()
        if cells is None and not self._unpaired_quote_rows and not is_prose:
            raise InputError(f'row {number}: a quotation mark (") is opened and never closed')
        self._unpaired_quote_rows.append(number)
        return unquoted_rows[0]

    def _split_multiline_row(self, first_line: str) -> list[str] | None:
        """Return the cells of the row, or None if its quoted cell is not closed as RFC 4180 requires."""
        try:
            return self._split_lines(chain([first_line], self._lines), strict=True)
        except csv.Error:
            return None

    def _are_separate_rows(self, unquoted_rows: list[list[str]], cell_count: int) -> bool:
        """Return whether each line of a multiline row is a complete row on its own."""
        if cell_count == 1 or any(len(cells) != cell_count for cells in unquoted_rows):
            return False
        # Prose contains commas, so a matching number of them is not sufficient evidence.
        has_numeric_column = any(all(map(is_number, column)) for column in zip(*unquoted_rows, strict=True))
        return self._separator is Separator.TAB or has_numeric_column
