"""Infers which column is the label."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import BOOLEAN_WORDS, get_name_key
from perceptron_tui.formats.inference.column_names import (
    LABEL_SUFFIX,
    OUTPUT_SUFFIX,
    LabelRank,
    get_label_rank,
    is_quantity_name,
)
from perceptron_tui.formats.inference.column_types import are_integers, find_exclusion_reason, is_numeric
from perceptron_tui.formats.inference.image_shape import IMAGE_SHAPES
from perceptron_tui.formats.table import CategoryOrigin, Column, Table

# In a wider table, a numeric column is a candidate only by its name, or at either end.
_MAX_SEARCHED_COLUMNS = 60
_MAX_SMALL_TABLE_ROWS = 30
# Integers with more distinct values are classes only if they are consecutive.
_MAX_ARBITRARY_CLASSES = 20
_MAX_CONSECUTIVE_CLASSES = 100
_MAX_FRACTIONAL_CLASSES = 10
# Integers with more distinct values than the digits have are more likely a count than classes.
_MAX_UNNAMED_NUMERIC_CLASSES = 10


@dataclass(frozen=True)
class LabelSelection:
    """The indices of the label's columns, and why they were selected."""

    indices: list[int]
    reason: str


def find_label_candidates(table: Table) -> list[int]:
    """Return the indices of the columns that look like class labels."""

    def is_searched(index: int) -> bool:
        if table.column_count <= _MAX_SEARCHED_COLUMNS or index in (0, table.column_count - 1):
            return True
        return index in table.column_overrides or _get_rank(table, index) is not None

    return [
        index for index in range(table.column_count) if is_searched(index) and _has_class_values(table, index)
    ]


def sort_by_likelihood(table: Table, candidates: list[int]) -> list[int]:
    """Sort by name, then put yes/no columns first and counts last, and otherwise keep the order."""

    def get_sort_key(index: int) -> tuple[int, bool, bool]:
        rank = _get_rank(table, index)
        is_yes_no = _is_yes_no(table.get_column(index))
        return len(LabelRank) if rank is None else rank, not is_yes_no, _is_count(table, index)

    return sorted(candidates, key=get_sort_key)


def select_label(
    table: Table, candidates: list[int], excluded_indices: Collection[int] = ()
) -> LabelSelection:
    """Select one of candidates or, if the header or its position calls for it, any column not excluded."""
    return _select_by_header(table, candidates, excluded_indices) or _select_by_values(
        table, candidates, excluded_indices
    )


def _select_by_header(
    table: Table, candidates: list[int], excluded_indices: Collection[int]
) -> LabelSelection | None:
    for suffix in (LABEL_SUFFIX, OUTPUT_SUFFIX):
        marked = [index for index, name in enumerate(table.names) if name.endswith(suffix)]
        if marked:
            return LabelSelection(marked, "the header marks it")
    if table.declared_label_indices:
        return LabelSelection(list(table.declared_label_indices), "the header marks it")
    if table.is_sparse:
        return LabelSelection([0], "it starts each line")
    last = table.column_count - 1
    ranks = [
        None if index in excluded_indices else _get_rank(table, index) for index in range(table.column_count)
    ]
    certain = [index for index, rank in enumerate(ranks) if rank is LabelRank.CERTAIN]
    likely = [index for index in candidates if ranks[index] is LabelRank.LIKELY]
    named = [index for index in certain if index in candidates] or certain or likely
    if named:
        return LabelSelection([last if last in named else named[0]], "the header names it")
    if ranks[last] is LabelRank.LIKELY and not table.is_column_empty(last):
        return LabelSelection([last], "the header names it")
    return None


def _select_by_values(
    table: Table, candidates: list[int], excluded_indices: Collection[int]
) -> LabelSelection:
    has_image_width = table.column_count in IMAGE_SHAPES and table.column_count > 100
    if table.image_shape or (has_image_width and not table.column_overrides):
        raise InputError(
            t"these are images without labels; give the file of labels with {Parameter('labels')}"
        )
    last = table.column_count - 1
    while last and (table.is_column_empty(last) or last in excluded_indices):
        last -= 1
    is_last_candidate = last in candidates and not _is_corner_pixel(table, last, candidates)
    if is_last_candidate:
        outcome = _find_outcome_beside_count(table, last, candidates)
        if outcome is not None:
            return LabelSelection([outcome], "it has two classes, and the last column looks like a count")
    if is_last_candidate or _is_degenerate_label(table, last, candidates):
        return LabelSelection([last], "it is the last column, and looks like a class")
    suggested = [index for index in candidates if _get_rank(table, index) is LabelRank.POSSIBLE]
    if suggested:
        reason = "the header suggests it, and the last column does not look like a class"
        return LabelSelection(suggested[:1], reason)
    outcomes = [index for index in candidates if table.has_header and _is_yes_no(table.get_column(index))]
    if outcomes and outcomes[0] != candidates[0] and is_numeric(table.get_column(candidates[0])):
        return LabelSelection(outcomes[:1], "it is the first yes/no column, and the last is not a class")
    if candidates:
        reason = "it is the first column that looks like a class, and the last does not"
        return LabelSelection(candidates[:1], reason)
    reason = find_invalid_label_reason(table.get_column(last)) or "has too many different values"
    raise InputError(
        t"no column looks like a class: the last, {quote_text(table.names[last])}, {reason}; "
        t"name the label with {Parameter('label')}, or a file of labels with {Parameter('labels')}"
    )


def _is_yes_no(column: Column) -> bool:
    return {BOOLEAN_WORDS.get(text.casefold()) for text in column.texts[1:20]} == {False, True}


def _is_count(table: Table, index: int) -> bool:
    column = table.get_column(index)
    if not is_numeric(column):
        return False
    distinct_count = len(_get_distinct_numbers(column))
    return distinct_count > (2 if is_quantity_name(table.names[index]) else _MAX_UNNAMED_NUMERIC_CLASSES)


def _find_outcome_beside_count(table: Table, last: int, candidates: list[int]) -> int | None:
    """Return a two-class column that is a more likely label than a count in the last column."""
    if not _is_count(table, last) or _get_rank(table, last) is not None:
        return None
    # Columns of 0 and 1 are common features, so only the name of the count can justify selecting one.
    accepts_numbers = is_quantity_name(table.names[last])
    for index in sort_by_likelihood(table, candidates):
        column = table.get_column(index)
        if _is_yes_no(column):
            return index
        is_named_binary = table.has_header and column.to_categorical().distinct_text_count == 2
        is_demographic = get_name_key(table.names[index]) in ("sex", "gender")
        if is_named_binary and not is_demographic and (accepts_numbers or not is_numeric(column)):
            return index
    return None


def find_invalid_label_reason(column: Column) -> str | None:
    """Return why the column cannot be the label even on request, or None if it can."""
    filled_count = len(column.values) - column.missing_count
    if not filled_count:
        return "is empty"
    class_count = column.distinct_text_count
    if is_numeric(column):
        values = _get_distinct_numbers(column)
        class_count = len(values)
        if _is_continuous(values, filled_count):
            extent = f"{class_count:,} different numbers from {values[0]:g} to {values[-1]:g}"
            return f"is continuous ({extent}), and a perceptron learns classes"
    if class_count > limits.MAX_CLASSES:
        return f"has {class_count:,} classes, which is past the limit of {limits.MAX_CLASSES:,}"
    return None


def _is_continuous(distinct_values: Array, row_count: int) -> bool:
    count = len(distinct_values)
    if not are_integers(distinct_values):
        return count > _MAX_FRACTIONAL_CLASSES or count > max(2, row_count / 2)
    if count <= _MAX_ARBITRARY_CLASSES:
        return False
    return not _are_consecutive(distinct_values) or count > max(_MAX_CONSECUTIVE_CLASSES, row_count / 2)


def _get_rank(table: Table, index: int) -> LabelRank | None:
    name = table.names[index]
    is_coordinate = name.lower() == "y" and ("x" in table.names or "X" in table.names)
    return get_label_rank(name) if table.has_header and not is_coordinate else None


def _get_distinct_numbers(column: Column) -> Array:
    values = np.unique(column.to_numbers()).astype(np.float64)
    return values[~np.isnan(values)]


def _has_class_values(table: Table, index: int) -> bool:
    column = table.get_column(index)
    if column.category_origin is CategoryOrigin.TEXT:
        return False
    if not is_numeric(column):
        return 1 < column.distinct_text_count <= limits.MAX_CLASSES and not find_exclusion_reason(
            table, index
        )
    # The first rows rule out most columns of measurements without sorting them.
    if not column.texts and len(np.unique(column.values[:2_000])) > 2 * _MAX_CONSECUTIVE_CLASSES:
        return False
    values = _get_distinct_numbers(column)
    count = len(values)
    if count < 2 or not are_integers(values) or find_exclusion_reason(table, index):
        return False
    if count <= _MAX_ARBITRARY_CLASSES:
        return count <= max(2, len(table) / 2) or (_are_consecutive(values) and count < len(table))
    return _are_consecutive(values) and count <= min(_MAX_CONSECUTIVE_CLASSES, len(table) / 5)


def _are_consecutive(sorted_integers: Array) -> bool:
    """Return whether the integers count up from -1, 0 or 1 with few gaps."""
    return bool(abs(sorted_integers[0]) <= 1 and sorted_integers[-1] < 1.25 * len(sorted_integers) + 1)


def _is_corner_pixel(table: Table, last: int, candidates: list[int]) -> bool:
    """Return whether the last column is an almost constant pixel of an image whose label comes first."""
    if last not in IMAGE_SHAPES or 0 not in candidates:
        return False
    return float(np.mean(table.get_column(last).to_numbers() == 0)) > 0.8


def _is_degenerate_label(table: Table, last: int, candidates: list[int]) -> bool:
    """Return whether the last column is a label with a single class or, in a small table, one per row."""
    column = table.get_column(last)
    is_small = len(table) <= _MAX_SMALL_TABLE_ROWS
    if not is_numeric(column):
        if column.distinct_text_count != 1:
            return is_small and not candidates
        if table.has_header and not is_small:
            return not candidates
        return all(is_numeric(table.get_column(index)) for index in candidates)
    values = _get_distinct_numbers(column)
    if not len(values) or not are_integers(values):
        return False
    if len(values) == 1:
        return not candidates or (is_small and last < _MAX_SEARCHED_COLUMNS)
    return is_small and not candidates and _are_consecutive(values)
