"""Typed conditions on a column, such as `female`, `> 30`, `20..29`, `~smith` or `missing`."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import BoolArray, FloatArray, IntArray
from perceptron_tui.core.data.column_catalog import ColumnCatalog
from perceptron_tui.core.data.column_layout import ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.formats.typed_input import parse_value
from perceptron_tui.workspace.table.columns import (
    LABEL_COLUMN,
    VERDICTS,
    ModelColumn,
    TableColumn,
    read_table_column,
)
from perceptron_tui.workspace.table.predictor import RowPredictor

MISCLASSIFIED = VERDICTS[0]
_MISSING_WORDS = ("missing", "?")
_ORDER_OPERATORS: dict[str, Callable[[FloatArray, float], BoolArray]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_COMPARISON = re.compile(r"(.*?)\s*(<=|>=|!=|[<>=~])\s*(.*)", re.DOTALL)


class Condition(NamedTuple):
    """`operator` is one of `= != < <= > >= ~`. The operand of `=` and `!=` may be a range."""

    column: TableColumn
    operator: str
    operand: str


class Matches(NamedTuple):
    description: str
    mask: BoolArray


def parse_condition(text: str, dataset: Dataset, default_column: TableColumn) -> Condition:
    """Parse `[[column] operator] operand`. Text before an operator that names no column is an operand."""
    text = text.strip()
    if not text:
        raise InputError("type a value, a range such as 1..5 or > 3, missing, or misclassified")
    if text == MISCLASSIFIED:
        return Condition(ModelColumn.VERDICT, "=", text)
    if comparison := _COMPARISON.fullmatch(text):
        name, symbol, operand = comparison.groups()
        column = find_table_column(dataset, name) if name else default_column
        if column is not None:
            return Condition(column, symbol, operand)
    return Condition(default_column, "=", text)


def find_table_column(dataset: Dataset, name: str) -> TableColumn | None:
    if name == dataset.schema.label_name:
        return LABEL_COLUMN
    catalog = ColumnCatalog(dataset)
    index = catalog.find_name(name)
    if index is not None:
        is_class_label = catalog[index].role is ColumnRole.LABEL and not dataset.schema.is_multilabel
        return LABEL_COLUMN if is_class_label else catalog[index]
    return ModelColumn(name) if name in ModelColumn else None


def match_rows(
    dataset: Dataset, predictor: RowPredictor | None, condition: Condition, rows: IntArray
) -> Matches:
    """Return which of these rows meet the condition. A missing value meets no comparison but `!=`."""
    column, symbol, operand = condition
    feature, values = read_table_column(dataset, predictor, column, rows)
    description = f"{feature.name} {symbol} {operand}"
    # A category such as `<=50K` is a value, unless it is followed by one.
    if symbol + operand in feature.categories and operand not in feature.categories:
        symbol, operand = "=", symbol + operand
        description = f"{feature.name} = {operand}"
    if symbol == "~":
        if feature.is_numeric:
            raise InputError(f"~ searches text, and {quote_text(feature.name)} holds numbers")
        return Matches(description, look_up_categories(find_containing(feature.categories, operand), values))
    if symbol in _ORDER_OPERATORS:
        mask = _ORDER_OPERATORS[symbol](_convert_to_numbers(feature, values), _parse_bound(operand, feature))
        return Matches(description, mask)
    mask = _match_value(feature, values, operand)
    if symbol == "!=":
        return Matches(description, ~mask)
    return Matches(operand if column is ModelColumn.VERDICT else description, mask)


def find_containing(texts: Iterable[str], query: str) -> list[bool]:
    """Return whether each of texts contains query, ignoring case."""
    query = query.casefold()
    return [query in text.casefold() for text in texts]


def look_up_categories(is_match: list[bool] | BoolArray, values: FloatArray) -> BoolArray:
    """Return the entry of is_match for each category index in values, and False for NaN."""
    return np.asarray(np.append(is_match, False).astype(bool)[_to_indices(values)])


def _to_indices(values: FloatArray) -> IntArray:
    return np.where(np.isnan(values), -1, values.astype(np.float64)).astype(np.intp)


def _match_value(feature: Feature, values: FloatArray, operand: str) -> BoolArray:
    if operand in feature.categories:
        return np.asarray(values == feature.categories.index(operand))
    if operand.casefold() in _MISSING_WORDS:
        return np.isnan(values)
    if feature.is_text:
        return look_up_categories(find_containing(feature.categories, operand), values)
    low, separator, high = operand.partition("..")
    if separator:
        numbers = _convert_to_numbers(feature, values)
        minimum = _parse_bound(low, feature) if low.strip() else -math.inf
        maximum = _parse_bound(high, feature) if high.strip() else math.inf
        return np.asarray((minimum <= numbers) & (numbers <= maximum))
    if feature.is_numeric:
        return np.asarray(values == _parse_bound(operand, feature))
    is_equal = [category.casefold() == operand.casefold() for category in feature.categories]
    if not any(is_equal):
        names = format_list(feature.categories, 4)
        raise InputError(f"{quote_text(operand)} is not one of {names}; ~ matches part of a value")
    return look_up_categories(is_equal, values)


def _parse_bound(text: str, feature: Feature) -> float:
    bound = float(parse_value(text, Feature(feature.name, percent_convention=feature.percent_convention)))
    if math.isnan(bound):
        raise InputError(f"{quote_text(text.strip())} is not a number; type missing for the missing values")
    return bound


def _convert_to_numbers(feature: Feature, values: FloatArray) -> FloatArray:
    """Categories that are numbers, such as the classes 3 to 8, compare as numbers."""
    if feature.is_numeric:
        return values
    try:
        numbers = np.array([*map(float, feature.categories), math.nan])
    except ValueError:
        raise InputError(f"a range needs numbers, and {quote_text(feature.name)} holds text") from None
    return numbers[_to_indices(values)]
