"""Distinguishes the titles, header and units at the top of a table from its first row of data."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from perceptron_tui.core.data.schema import Schema
from perceptron_tui.formats.cells import get_name_key, is_number, is_word
from perceptron_tui.formats.inference.column_names import get_label_rank
from perceptron_tui.formats.inference.rows import (
    COMMENT_PREFIXES,
    HEAD_ROW_COUNT,
    Row,
    get_filled_width,
    is_comment,
)
from perceptron_tui.formats.matching import is_missing

_UNIT = re.compile(r"[(\[].*[)\]]|[a-zµ°%]{1,2}(/[a-z]{1,2})?[23²³]?|")
# These make up a horizontal rule below a header, or stand in a row of units for a column that has none.
_FILLER_CHARACTERS = "-–:=%[]()"
# In a table of words, at least this fraction of a header's cells do not recur in their column.
_MIN_UNSEEN_FRACTION = 0.75
_MAX_REPEATED_FRACTION = 0.1
# A first row 0, 1, 2, … is a header if a row of data would be that one with at most this probability.
_MAX_RANGE_PROBABILITY = 0.001


@dataclass(frozen=True)
class HeaderDetector:
    """`width` is the usual number of cells in a row. `numeric_columns` hold mostly numbers."""

    width: int
    numeric_columns: frozenset[int]
    expected_schema: Schema | None

    def find_first_data_row(self, rows: list[Row]) -> int:
        """Return the index of the first row that is not a title, a comment, a header or a row of units."""
        is_below_header = False
        for index, (_, cells) in enumerate(rows):
            filled_count = sum(map(bool, cells))
            is_leading_comment = is_comment(cells[0]) and not (
                is_missing(cells[0]) and len(cells) == self.width
            )
            if (
                not filled_count
                or _is_column_numbering(cells)
                or (is_leading_comment and not is_below_header)
            ):
                continue
            following = rows[index + 1 : index + HEAD_ROW_COUNT]
            later_rows = [row.cells for row in following if len(row.cells) == self.width]
            # R omits the name of its column of row names.
            has_header_width = len(cells) >= self.width - 1
            if has_header_width and not is_below_header and self._is_header(cells, later_rows):
                is_below_header = True
            elif self._is_data(cells, is_below_header) or self._is_irregular_data(
                cells, later_rows, is_below_header
            ):
                return index
            elif has_header_width and self.width > 2 and 2 * filled_count > self.width:
                is_below_header = True
        return len(rows)

    def _is_data(self, cells: list[str], is_below_header: bool) -> bool:
        filled = [cell for cell in cells if cell]
        if len(cells) != self.width:
            is_mostly_numeric = 2 * sum(map(is_number, filled)) > len(filled)
            return is_mostly_numeric or (is_below_header and not self.numeric_columns)
        if not self.numeric_columns:
            return is_below_header or 2 * len(filled) > self.width
        numeric_cells = [cells[index] for index in self.numeric_columns]
        number_count = sum(map(is_number, numeric_cells))
        word_count = sum(
            is_word(cell) and bool(cell.strip("0123456789.," + _FILLER_CHARACTERS)) for cell in numeric_cells
        )
        if not number_count and not word_count:
            is_horizontal_rule = not "".join(filled).strip(_FILLER_CHARACTERS)
            return (is_below_header or len(filled) > 1) and not is_horizontal_rule
        if number_count < word_count or cells[0].endswith(":"):
            return False
        # Above the header of a wide table, a word and a number are metadata such as `Rows,150`.
        return is_below_header or number_count > 1 or self.width < 4 or len(filled) > 2

    def _is_irregular_data(
        self, cells: list[str], later_rows: list[list[str]], is_below_header: bool
    ) -> bool:
        """Return whether a row is a sample with a typo, a lost cell, or a level such as `more`."""
        is_complete = len(cells) == self.width
        if is_complete and self.expected_schema and _match_schema(cells, self.expected_schema) is False:
            return True
        if not later_rows or (cells in later_rows and not _shares_value(cells, later_rows)):
            return False
        if is_below_header and self._has_malformed_numbers(cells):
            return True
        # A row with words in the numeric columns is a header, unless it holds values that other rows hold.
        header_follows = any(
            all(is_word(row[index]) for index in self.numeric_columns) and not _shares_value(row, later_rows)
            for row in later_rows[:10]
        )
        if header_follows or not self.numeric_columns:
            return False
        if is_below_header and any(map(is_number, cells)):
            return True
        # A word at either end that recurs in its column is a class name.
        return len(cells) > 1 and any(
            is_word(cells[end])
            and cells[end].strip(_FILLER_CHARACTERS)
            and any(row[end] == cells[end] for row in later_rows)
            for end in (0, -1)
        )

    def _has_malformed_numbers(self, cells: list[str]) -> bool:
        """Return whether a row is complete, unlike a row of units, and has mostly digits for each number."""
        if len(cells) != self.width or not all(cells) or not 0 < len(self.numeric_columns) < self.width:
            return False
        return all(
            sum(map(str.isdigit, cells[index])) > sum(map(str.isalpha, cells[index]))
            and not _UNIT.fullmatch(cells[index])
            for index in self.numeric_columns
        )

    def _is_header(self, cells: list[str], later_rows: list[list[str]]) -> bool:
        """Return whether a row is a header on other evidence than that it has words above numbers."""
        if self.expected_schema is not None:
            is_expected_header = _match_schema(cells, self.expected_schema)
            if is_expected_header is not None:
                return is_expected_header
        later_rows = _drop_repeated_headers(cells, later_rows)
        value_counts = [Counter(column) for column in zip(*later_rows, strict=True)]
        cells_with_counts = list(zip(cells, value_counts, strict=False))
        for cell, counts in cells_with_counts:
            if _is_label_name(cell) and cell not in counts:
                return True
        if self.numeric_columns:
            return _is_range_header(cells, later_rows)
        names = [cell for cell in cells if cell]
        if not later_rows:
            return self.expected_schema is None and len(names) > 1
        is_unseen = [cell not in counts for cell, counts in cells_with_counts if max(counts.values()) > 1]
        are_names_distinct = len(set(names)) == len(names) > len(cells) / 2
        is_mostly_unseen = sum(is_unseen) >= _MIN_UNSEEN_FRACTION * len(is_unseen)
        return are_names_distinct and is_mostly_unseen and len(later_rows) > 1


def _drop_repeated_headers(cells: list[str], later_rows: list[list[str]]) -> list[list[str]]:
    """Drop the copies of cells, if they look like the headers of concatenated files rather than data."""
    other_rows = [row for row in later_rows if row != cells]
    copy_count = len(later_rows) - len(other_rows)
    if not copy_count or not other_rows:
        return later_rows
    is_plausible = copy_count <= _MAX_REPEATED_FRACTION * len(later_rows) or any(map(_is_label_name, cells))
    return other_rows if is_plausible and not _shares_value(cells, other_rows) else later_rows


def _shares_value(cells: list[str], rows: list[list[str]]) -> bool:
    """Return whether a row that differs from cells has one of its non-empty values in the same column."""
    other_rows = (row for row in rows if row != cells)
    return any(cell and cell == other for row in other_rows for cell, other in zip(cells, row, strict=False))


def _is_column_numbering(cells: list[str]) -> bool:
    """Return whether the row is `(1)`, `(2)`, …, as in statistical tables, rather than negative amounts."""
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(cell == f"({number})" for number, cell in enumerate(filled, 1))


def _is_label_name(cell: str) -> bool:
    return len(cell) > 1 and get_label_rank(cell) is not None


def _match_schema(cells: list[str], schema: Schema) -> bool | None:
    """Return True if a cell is a column name of schema, False if one is a category, else None."""
    if len(cells) > 2 and tuple(cells) == schema.source_columns:
        return True
    name_keys = {get_name_key(name) for name in (*schema.feature_names, schema.label_name) if is_word(name)}
    values = {*schema.classes, *(category for feature in schema.features for category in feature.categories)}
    if any(get_name_key(cell) in name_keys and cell not in values for cell in cells):
        return True
    if any(cell in values and is_word(cell) for cell in cells):
        return False
    return None


def _is_range_header(cells: list[str], later_rows: list[list[str]]) -> bool:
    """Return whether the row is 0, 1, 2, …, which pandas writes for unnamed columns, or 1, 2, 3, …."""
    numbers = [cell for cell in cells if is_number(cell)]
    start = 1 if numbers[:1] == ["1"] else 0
    if len(numbers) < 2 or not later_rows or numbers != [str(start + step) for step in range(len(numbers))]:
        return False
    columns = list(zip(cells, zip(*later_rows, strict=True), strict=False))
    is_above_decimals = len(numbers) > 2 and all("." in row[1] for row in later_rows[:5])
    if start == 1:
        return is_above_decimals and len(later_rows) > 10
    is_above_words = any(is_number(cell) and all(map(is_word, column)) for cell, column in columns)
    if is_above_decimals or (is_above_words and len(later_rows) > 2) or len(numbers) >= 5:
        return True
    if len(numbers) < 3 or len(later_rows) < (3 if len(numbers) > 3 else 10):
        return False
    probability = math.prod(column.count(cell) / len(column) for cell, column in columns if cell)
    return probability <= _MAX_RANGE_PROBABILITY


def strip_comment_prefix(cells: list[str], width: int) -> list[str]:
    """Remove the `# ` that `numpy.savetxt` writes before a header, but keep names like `# of legs`."""
    if cells[0] in COMMENT_PREFIXES:
        return cells[1:] if len(cells) > width else cells
    return [re.sub(r"^#(?! of ) *", "", cells[0]), *cells[1:]]


def select_header_row(rows: list[Row], width: int) -> int | None:
    """Return the index of the row above the data that names the columns, rather than groups or units."""

    def rank_row(index: int) -> tuple[bool, bool, int, int]:
        number, cells = rows[index]
        is_adjacent = index > 0 and rows[index - 1].number + 1 == number
        is_units = is_adjacent and all(map(_UNIT.fullmatch, cells))
        return not is_comment(cells[0]), not is_units, len(set(cells) - {""}), index

    candidates = [index for index, row in enumerate(rows) if _can_be_header(row.cells, width)]
    return max(candidates, key=rank_row, default=None)


def _can_be_header(cells: list[str], width: int) -> bool:
    names = strip_comment_prefix(cells, width)
    if len(names) < width - 1 or (is_comment(cells[0]) and get_filled_width(names) != width):
        return False
    # pandas leaves the name of its index empty.
    if len(names) == width == 2 and not names[0]:
        return bool(names[1])
    return sum(map(bool, names)) >= max(min(2, width), width / 2)
