"""Converts a column between numbers, categories and texts."""

import math
from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.data.columns import DetachedColumn
from perceptron_tui.core.data.schema import Feature, FeatureType, sort_classes
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import (
    BOOLEAN_WORDS,
    format_cell_number,
    is_plain_number,
    parse_number_candidates,
)
from perceptron_tui.formats.matching import is_missing


class NotNumericError(InputError):
    """`row` is the index, in the column's values, of the first text that is not a number."""

    def __init__(self, column: DetachedColumn, row: int) -> None:
        text = column.feature.categories[int(column.values[row])]
        super().__init__(f"column {quote_text(column.feature.name)}: {quote_text(text)} is not a number")
        self.row = row


def find_distinct_values(values: FloatArray) -> FloatArray:
    """Return the sorted distinct values that are not missing."""
    return np.unique(values[~np.isnan(values)])


def convert_column(column: DetachedColumn, feature_type: FeatureType) -> DetachedColumn:
    """Categories and texts are sorted, and those that no row has are dropped."""
    feature, distinct_values = column.feature, find_distinct_values(column.values)
    if not len(distinct_values):
        raise InputError(f"{quote_text(feature.name)} has no values")
    if feature.is_numeric and feature_type is FeatureType.NUMBER:
        return column
    is_present = ~np.isnan(column.values)
    distinct_indices = np.searchsorted(distinct_values, column.values[is_present])
    values = np.full(len(column.values), np.nan)

    if feature.is_numeric:
        categories = tuple(map(format_cell_number, distinct_values.tolist()))
        values[is_present] = distinct_indices
    else:
        texts = [feature.categories[code] for code in distinct_values.astype(np.intp).tolist()]
        if feature_type is FeatureType.NUMBER:
            categories, new_values = (), _parse_numbers(texts, feature)
        else:
            categories = tuple(texts) if feature_type is FeatureType.TEXT else sort_classes(texts)
            codes = {text: code for code, text in enumerate(categories)}
            new_values = np.array([codes[text] for text in texts], np.float64)
        values[is_present] = new_values[distinct_indices]
    if np.isinf(values).any():
        raise NotNumericError(column, int(np.isinf(values).argmax()))
    feature = replace(feature, categories=categories, is_text=feature_type is FeatureType.TEXT)
    return replace(column, feature=feature, values=values)


def _parse_numbers(texts: list[str], feature: Feature) -> FloatArray:
    """Return NaN for a missing value, and inf for a text that is not a number.

    The decimal separator is a point, unless more of the texts are numbers with a comma.
    """
    if all(map(is_plain_number, texts)):
        return np.array(texts, np.float64)
    is_absent = np.array([is_missing(text) or text in feature.missing_tokens for text in texts])
    truth_values = np.array([BOOLEAN_WORDS.get(text.casefold(), math.nan) for text in texts], np.float64)
    with_point, with_comma = np.array(list(map(parse_number_candidates, texts))).T
    numbers = min(with_point, with_comma, truth_values, key=lambda values: int(np.isnan(values).sum()))
    return np.where(is_absent, np.nan, np.where(np.isnan(numbers), np.inf, numbers))
