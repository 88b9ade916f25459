"""Selects the feature columns of a table, and converts them to a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.schema import Feature, PercentConvention, create_bit_features
from perceptron_tui.core.errors import InputError, Message
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.conversion import (
    convert_to_bits,
    convert_to_numbers,
    encode_categories,
    encode_texts,
)
from perceptron_tui.formats.inference.column_types import find_exclusion_reason, is_numeric
from perceptron_tui.formats.inference.image_shape import infer_shape
from perceptron_tui.formats.matching import CategoryMatcher
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.sparse_columns import merge_features
from perceptron_tui.formats.table import CategoryOrigin, Column, Table

_MAX_SPELLING_NOTES = 3
_PERCENT_SAMPLE_SIZE = 1_000


@dataclass(frozen=True)
class ConvertedFeatures:
    """`x` is (rows, features). `shape` has the meaning of `Schema.shape`."""

    features: Sequence[Feature]
    x: Matrix
    shape: tuple[int, ...]
    notes: tuple[Message, ...]


def select_features(
    table: Table, label_indices: list[int], requested_indices: list[int], excluded_indices: list[int]
) -> tuple[list[int], dict[str, str]]:
    """Return the indices of the feature columns, and the reason for ignoring each other column by name."""
    for index in label_indices:
        if index in requested_indices:
            raise InputError(f"{quote_text(table.names[index])} cannot be both the label and a feature")
        if index in excluded_indices:
            raise InputError(f"{quote_text(table.names[index])} cannot be both the label and excluded")
    available = [index for index in range(table.column_count) if index not in label_indices]
    reasons: dict[int, str | None] = dict.fromkeys(excluded_indices, "excluded on request")
    remaining = [index for index in available if index not in reasons]
    if requested_indices:
        reasons |= dict.fromkeys(set(remaining) - set(requested_indices), "not among the chosen features")
    elif table.sparse_columns or not _is_sole_numeric_column(table, remaining):
        reasons |= {index: find_exclusion_reason(table, index) for index in remaining}
    ignored_columns = {table.names[index]: reason for index, reason in sorted(reasons.items()) if reason}
    selected = [index for index in requested_indices or available if not reasons.get(index)]
    if not selected and table.sparse_columns is None:
        message = "no column is left to be a feature"
        if ignored_columns:
            descriptions = (f"{name} ({reason})" for name, reason in ignored_columns.items())
            message += f": left out {format_list(descriptions)}"
        raise InputError(message)
    return selected, ignored_columns


def _is_sole_numeric_column(table: Table, indices: list[int]) -> bool:
    """Return whether there is only one column, which is a feature even if it looks like an identifier."""
    if len(indices) != 1 or indices[0] in table.exclusion_reasons or table.is_column_empty(indices[0]):
        return False
    return is_numeric(table.get_column(indices[0]))


def convert_features(table: Table, indices: list[int], options: ReadOptions) -> ConvertedFeatures:
    if table.sparse_columns:
        converted = _convert_columns(table, indices, options.missing)
        features, x = merge_features(table, converted.features, to_dense(converted.x))
        note = f"kept sparse, with {format_count(x.size, 'stored value')}"
        return ConvertedFeatures(features, x, (), (*converted.notes, note))
    bits = convert_to_bits(table.get_column(indices[0])) if len(indices) == 1 else None
    if bits is None:
        converted = _convert_columns(table, indices, options.missing)
    else:
        width = bits.shape[1]
        note = f"{quote_text(table.names[indices[0]])} is a string of {width} bits"
        converted = ConvertedFeatures(create_bit_features(width), bits, (), (note,))
    if options.shape:
        _check_shape(converted.features, options.shape)
    return replace(
        converted, shape=options.shape or infer_shape(table, converted.features, to_dense(converted.x))
    )


def _convert_columns(table: Table, indices: list[int], missing_tokens: tuple[str, ...]) -> ConvertedFeatures:
    features = []
    replacements: dict[int, Array] = {}
    notes: list[Message] = []
    for index in indices:
        name, column = table.names[index], table.get_column(index)
        if column.category_origin is CategoryOrigin.TEXT:
            encoded = encode_texts(column)
            features.append(Feature(name, encoded.categories, is_text=True))
            replacements[index] = encoded.to_feature_values()
            continue
        if is_numeric(column):
            features.append(Feature(name, (), missing_tokens, _infer_percent_convention(column)))
            if index in table.column_overrides:
                replacements[index] = convert_to_numbers(table, index)
            continue
        if column.distinct_text_count >= limits.MAX_COLUMNS:
            raise InputError(f"{quote_text(name)} is past the limit of {limits.MAX_COLUMNS:,} categories")
        encoded = encode_categories(column)
        features.append(Feature(name, encoded.categories, _collect_missing_tokens(column, missing_tokens)))
        if column.category_origin is CategoryOrigin.INFERRED:
            notes.append(f"{quote_text(name)} holds codes, so it is read as categories, not numbers")
        replacements[index] = encoded.to_feature_values()
        notes.extend(t"in {quote_text(name)}, {note}" for note in encoded.notes[:_MAX_SPELLING_NOTES])
    categorical_names = [feature.name for feature in features if feature.categories and not feature.is_text]
    if categorical_names:
        notes.append(f"categories become one-hot features: {format_list(categorical_names)}")
    if text_names := [feature.name for feature in features if feature.is_text]:
        notes.append(f"text becomes word features: {format_list(text_names)}")
    return ConvertedFeatures(tuple(features), table.stack_columns(indices, replacements), (), tuple(notes))


def _collect_missing_tokens(column: Column, requested_tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Add the placeholders, such as `none`, that were inferred to be missing in this column."""
    matcher = CategoryMatcher((), requested_tokens)
    return (
        *requested_tokens,
        *sorted(text for text in column.masked_texts if matcher.find_index(text) is None),
    )


def _infer_percent_convention(column: Column) -> PercentConvention:
    """Return how a percentage in a later input compares with the numbers in this column."""
    if any(text.endswith("%") for text in column.texts):
        return PercentConvention.POINTS
    sample = column.to_numbers()[:: max(1, len(column.values) // _PERCENT_SAMPLE_SIZE)]
    return PercentConvention.POINTS if (np.abs(sample) > 1).any() else PercentConvention.FRACTION


def _check_shape(features: Sequence[Feature], shape: tuple[int, int]) -> None:
    height, width = shape
    has_categories = any(feature.categories for feature in features)
    if has_categories or min(shape) < 1 or height * width != len(features):
        found = "categories" if has_categories else format_count(len(features), "feature")
        raise InputError(f"the shape {height}x{width} needs one number a pixel, and there are {found}")
