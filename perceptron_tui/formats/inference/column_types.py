"""Infers whether a column is numeric, categorical, or unusable as a feature."""

import re

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.formats.cells import ZERO_PADDED_INTEGER
from perceptron_tui.formats.inference.column_names import (
    ROW_NAMES,
    is_id_name,
    is_possible_id_name,
    is_postal_code_name,
)
from perceptron_tui.formats.table import CategoryOrigin, Column, Table

ID_REASON = "an id"
DATE_REASON = "dates or times"
_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][A-Za-z]{3}[- ]\d{2,4})([ T].*)?"
    r"|\d\d?:\d\d(:\d\d)?( ?[AP]M)?"
)
_DATE_SAMPLE_SIZE = 50
# A prefix and several digits. A lone l, I or O before them is more likely a mistyped digit.
_ALPHANUMERIC_CODE = re.compile(r"(?![lIOo][0-9])[A-Za-z][A-Za-z0-9 ./_-]{0,20}?[0-9]{3}[0-9A-Za-z-]{0,20}")
_CODE_SAMPLE_SIZE = 100
# Words are typos while there are at least this many numbers for each of them.
_MIN_NUMBERS_PER_TYPO = 20
_MAX_ORDINAL_LEVELS = 11
_MIN_LEVEL_FREQUENCY = 3
_MIN_DISTINCT_CODES = 10
# Distinct values identify rows only from this many rows on.
_MIN_ID_ROWS = 20
_MIN_SERIAL_NUMBER = 100_000


def is_numeric(column: Column) -> bool:
    """Return whether the column is intended to be numeric, so that any word in it is an error."""
    if not column.texts:
        return True
    distinct_word_count = int(column.word_mask.sum())
    word_count, number_count = column.word_count, column.number_count
    if column.category_origin or word_count > number_count or _has_alphanumeric_codes(column):
        return False
    if word_count <= 1 or _MIN_NUMBERS_PER_TYPO * word_count <= number_count:
        return True
    # Levels such as 2, 4 and "more" repeat, and codes such as 113803 and "PC 17599" have many forms.
    has_levels = (
        column.distinct_text_count <= _MAX_ORDINAL_LEVELS
        and word_count >= _MIN_LEVEL_FREQUENCY * distinct_word_count
    )
    return not has_levels and distinct_word_count < _MIN_DISTINCT_CODES


def _has_alphanumeric_codes(column: Column) -> bool:
    """Return whether the words are mostly codes such as `PC 17599`, beside integers that are codes too."""
    words = [column.texts[code] for code in np.flatnonzero(column.word_mask)[:_CODE_SAMPLE_SIZE]]
    if 2 * sum(_ALPHANUMERIC_CODE.fullmatch(word) is not None for word in words) <= len(words):
        return False
    return are_integers(column.numbers[~np.isnan(column.numbers)])


def find_code_columns(table: Table) -> list[int]:
    """Return the columns of integers that are codes, because of their leading zeros or their names."""
    padded = [index for index, column in table.column_overrides.items() if _has_leading_zeros(column)]
    # A fixed-width export pads all of its numbers, and a lone column of zeros and ones is a bit string.
    is_fixed_width = len(padded) > max(2, table.column_count / 2)
    bit_strings = [index for index in padded if not "".join(table.get_column(index).texts).strip("01")]
    if is_fixed_width:
        padded = []
    elif len(bit_strings) == 1:
        padded.remove(bit_strings[0])
    postal = [
        index for index, name in enumerate(table.names) if table.has_header and is_postal_code_name(name)
    ]
    return [index for index in {*padded, *postal} if not table.get_column(index).category_origin]


def _has_leading_zeros(column: Column) -> bool:
    padded_codes = [code for code, text in enumerate(column.texts) if ZERO_PADDED_INTEGER.fullmatch(text)]
    if not padded_codes:
        return False
    numbers = [column.texts[code] for code in np.flatnonzero(~np.isnan(column.numbers))]
    # Among integers of various lengths, a rare leading zero is a typo.
    is_frequent = _MIN_NUMBERS_PER_TYPO * column.text_counts[padded_codes].sum() > column.number_count
    return all(map(str.isdigit, numbers)) and (bool(is_frequent) or len(set(map(len, numbers))) == 1)


def are_integers(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def find_exclusion_reason(table: Table, index: int) -> str | None:
    """Return why the column is not a feature by default, or None if it is one."""
    if index in table.exclusion_reasons:
        return table.exclusion_reasons[index]
    if table.is_column_empty(index):
        return "empty"
    column = table.get_column(index)
    if column.category_origin in (CategoryOrigin.REQUESTED, CategoryOrigin.TEXT):
        return None
    if _is_id(table, index):
        return "row names" if table.names[index] == ROW_NAMES else ID_REASON
    if column.category_origin is CategoryOrigin.DECLARED or is_numeric(column):
        return None
    distinct_count = column.distinct_text_count
    filled_count = len(table) - column.missing_count
    # Beside numeric columns a constant text is a remark. Beside other categories it is one more of them.
    has_numeric_columns = len(table.column_overrides) < table.column_count
    if distinct_count == 1 and filled_count == len(table) > 10 and has_numeric_columns:
        return "the same text in every row"
    sample = column.texts[1 : _DATE_SAMPLE_SIZE + 1]
    if 2 * sum(_DATE_OR_TIME.fullmatch(text) is not None for text in sample) > len(sample):
        return DATE_REASON
    is_unique = distinct_count == filled_count > 4
    is_mostly_unique = distinct_count > _MIN_ID_ROWS and 2 * distinct_count > filled_count
    if is_unique or is_mostly_unique or distinct_count >= limits.MAX_COLUMNS:
        return f"free text or names: {distinct_count:,} different values in {filled_count:,} cells"
    return None


def _is_id(table: Table, index: int) -> bool:
    name = table.names[index]
    has_id_name = table.has_header and is_id_name(name)
    has_possible_id_name = table.has_header and is_possible_id_name(name)
    if table.image_shape or table.is_sparse or not (has_id_name or has_possible_id_name or index == 0):
        return False
    column = table.get_column(index)
    if not is_numeric(column):
        return has_id_name and 2 * len(column.texts) > len(table)
    values = column.to_numbers().astype(np.float64)
    values = values[~np.isnan(values)]
    if len(values) < 2 or not are_integers(values):
        return False
    distinct_fraction = len(np.unique(values)) / len(values)
    if has_id_name:
        return distinct_fraction > 0.5 or name.casefold() == "id"
    with np.errstate(over="ignore"):
        increments = np.diff(values)
    if has_possible_id_name:
        return bool((increments > 0).all()) or (distinct_fraction == 1 and len(values) >= _MIN_ID_ROWS)
    if (increments == 1).all():
        return len(values) > 30 or (not table.has_header and len(values) >= 10 and values[0] in (0, 1))
    is_mostly_distinct = distinct_fraction > 0.85 and len(values) >= _MIN_ID_ROWS
    return not table.has_header and is_mostly_distinct and _are_serial_numbers(table, values)


def _are_serial_numbers(table: Table, first_column: Array) -> bool:
    """Return whether the first column is large, and orders of magnitude larger than the other columns."""
    other_columns = [
        table.get_column(index).to_numbers()[:50] for index in range(1, min(100, table.column_count))
    ]
    max_abs = np.nan_to_num(np.abs(np.array(other_columns, np.float64))).max(initial=0)
    return bool(np.median(first_column) > max(_MIN_SERIAL_NUMBER, 100 * max_abs))
