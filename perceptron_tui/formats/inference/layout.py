"""Locates a table among rows of cells, between any titles above it and notes or totals below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_tui.core import limits
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.cells import (
    ZERO_PADDED_INTEGER,
    DecimalSeparator,
    format_cell_number,
    infer_decimal_separator,
    is_number,
    is_plain_number,
    normalize_cell,
)
from perceptron_tui.formats.inference.column_names import ROW_NAMES
from perceptron_tui.formats.inference.header import HeaderDetector, select_header_row, strip_comment_prefix
from perceptron_tui.formats.inference.missing_values import CODE_PATTERNS
from perceptron_tui.formats.inference.orange import OrangeHeader, parse_orange_header
from perceptron_tui.formats.inference.rows import (
    Row,
    find_modal_width,
    get_filled_width,
    is_comment,
    quote_cells,
)
from perceptron_tui.formats.matching import is_missing
from perceptron_tui.formats.table import deduplicate_names

_MAX_LISTED_SKIPPED_ROWS = 3
# A wide table needs fewer rows to show its column types, so these samples are sized in cells.
_TYPE_SAMPLE_CELLS = 3_000
_SPELLING_SAMPLE_CELLS = 1_500
_BIT_STRING = re.compile(r"[01]{3,}")


@dataclass(frozen=True)
class Layout:
    """`header` holds the cells of the header row, or is empty. `sample_rows` are the first data rows.

    Columns past `required_width` come from trailing separators. `text_columns` must be stored as text.
    `decimal_separator` is None unless the first rows determine it.
    """

    names: tuple[str, ...]
    header: list[str]
    first_row_number: int
    required_width: int
    sample_rows: list[list[str]]
    numeric_columns: frozenset[int]
    text_columns: frozenset[int]
    decimal_separator: DecimalSeparator | None
    orange_header: OrangeHeader | None
    notes: tuple[str, ...]

    @property
    def has_header(self) -> bool:
        return bool(self.header)


def infer_layout(head: list[Row], expected_schema: Schema | None = None) -> Layout:
    """Return the layout of a table whose first non-blank rows are head."""
    if not head:
        raise InputError("there are no rows of data")
    width = find_modal_width([row for row in head if not is_comment(row.cells[0])] or head)
    limits.check_size(0, width)
    rows = [Row(number, [normalize_cell(cell) for cell in cells]) for number, cells in head]
    numeric_columns = _find_numeric_columns(rows, width)
    orange_header = parse_orange_header(rows, width)
    if orange_header:
        data_start = orange_header.row_count
    else:
        data_start = HeaderDetector(width, numeric_columns, expected_schema).find_first_data_row(rows)
    rows_above = rows[: 1 if orange_header else data_start]
    data_rows = [row.cells for row in rows[data_start:] if len(row.cells) == width]
    data_width = max(map(get_filled_width, data_rows), default=width)

    header_index = select_header_row(rows_above, data_width)
    names = []
    if header_index is not None:
        names = _parse_names(rows[header_index].cells, width, data_width)
        if names and not names[0] and any(cells[0] for cells in data_rows):
            names[0] = ROW_NAMES
    skipped_rows = [row for index, row in enumerate(rows_above) if index != header_index]
    sample_rows = data_rows[: max(10, _SPELLING_SAMPLE_CELLS // width)]
    text_columns = _find_text_columns(sample_rows, numeric_columns)
    text_columns |= _find_expected_text_columns(names, width, expected_schema)
    return Layout(
        names=deduplicate_names(names + [""] * (width - len(names))),
        header=[] if header_index is None else rows[header_index].cells,
        first_row_number=rows[data_start].number if data_start < len(rows) else rows[-1].number + 1,
        required_width=max(data_width, len(names)),
        sample_rows=sample_rows,
        numeric_columns=numeric_columns,
        text_columns=frozenset(text_columns),
        decimal_separator=infer_decimal_separator(
            cells[index] for cells in sample_rows for index in numeric_columns
        ),
        orange_header=orange_header,
        notes=_describe_skipped_rows(skipped_rows),
    )


def _parse_names(header: list[str], width: int, data_width: int) -> list[str]:
    names = strip_comment_prefix(header, data_width)
    # R omits the name of its column of row names.
    if len(names) == width - 1 and data_width == width:
        names = ["", *names]
    return [" ".join(name.split()) for name in names[: get_filled_width(names)]]


def _describe_skipped_rows(rows: list[Row]) -> tuple[str, ...]:
    listed_rows = rows[:_MAX_LISTED_SKIPPED_ROWS]
    notes = [f"skipped row {number}, above the data: {quote_cells(cells)}" for number, cells in listed_rows]
    if len(rows) > len(listed_rows):
        notes.append(f"skipped {format_count(len(rows) - len(listed_rows), 'more row')} above the data")
    return tuple(notes)


def _find_numeric_columns(rows: list[Row], width: int) -> frozenset[int]:
    complete_rows = [row.cells for row in rows if len(row.cells) == width]
    # The last rows are the least likely to be titles.
    sample = complete_rows[len(complete_rows) // 2 :][-max(5, _TYPE_SAMPLE_CELLS // width) :]
    columns = enumerate(zip(*sample, strict=True))
    return frozenset(index for index, cells in columns if _is_mostly_numeric(cells))


def _is_mostly_numeric(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def _find_text_columns(sample_rows: list[list[str]], numeric_columns: frozenset[int]) -> set[int]:
    text_columns = set()
    for index, cells in enumerate(zip(*sample_rows, strict=True)):
        values = {cell for cell in cells if not is_missing(cell)}
        if not values:
            # In a sorted file, the first rows may all hold the code NA.
            is_text = not CODE_PATTERNS.keys().isdisjoint(cells)
        else:
            is_text = index not in numeric_columns or _has_significant_spelling(values)
        if is_text:
            text_columns.add(index)
    return text_columns


def _has_significant_spelling(numbers: set[str]) -> bool:
    """Return whether conversion to float would lose the class +1, the code 007 or the bit string 1011."""
    if "+1" in numbers or any(map(ZERO_PADDED_INTEGER.fullmatch, numbers)):
        return True
    return all(map(_BIT_STRING.fullmatch, numbers))


def _find_expected_text_columns(names: list[str], width: int, schema: Schema | None) -> set[int]:
    """Return the columns that may hold a category of schema which conversion to float would alter."""
    if schema is None:
        return set()
    values = [*schema.classes, *(category for feature in schema.features for category in feature.categories)]
    if not any(map(_is_altered_by_float, values)):
        return set()
    numeric_names = {feature.name for feature in schema.features if not feature.categories}
    return set(range(width)) - {index for index, name in enumerate(names) if name in numeric_names}


def _is_altered_by_float(text: str) -> bool:
    if is_plain_number(text):
        return format_cell_number(float(text)) != text.removeprefix("+")
    return is_missing(text)
