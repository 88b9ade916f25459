"""Converts the sparse columns of a table to features, beside the few columns that need type inference."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, IntArray, downcast_array
from perceptron_tui.core.data.numbered import NumberedNames, find_columns, select_elements
from perceptron_tui.core.data.schema import (
    Feature,
    NumberedFeatures,
    Schema,
    expand_features,
    find_coded_features,
)
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.matrices import get_dense_block
from perceptron_tui.core.sparse import SparseMatrix, stack_sparse_columns
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.formats.inference.column_mapping import find_label_by_name, has_generated_names
from perceptron_tui.formats.matching import get_match_key
from perceptron_tui.formats.missing_tokens import find_masked_features
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.table import Column, Table

_COLUMN_OPTIONS = ("features", "categorical", "text", "exclude")
_MAX_POSITION_DIGITS = 9


def extract_requested_columns(table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """Make an ordinary column of each sparse one that options name, and replace positions by names."""
    if options.shape:
        raise InputError(t"{Parameter('shape')} is not available for sparse data")
    if any(isinstance(get_match_key(token), float) for token in options.missing):
        raise InputError(t"{Parameter('missing')}: in sparse data, a number cannot stand for a missing value")
    # With a file of labels, the label option names a column of that file.
    option_names = _COLUMN_OPTIONS if table.label_table else ("label", *_COLUMN_OPTIONS)
    resolved: dict[str, Any] = {
        option: tuple(_resolve_name(table, name.strip()) for name in getattr(options, option))
        for option in option_names
    }
    table = extract_columns(table, (name for names in resolved.values() for name in names))
    options = replace(options, **resolved)
    if options.features:
        table = replace(table, sparse_columns=None).append_notes("the other sparse columns are not kept")
    return table, options


def _resolve_name(table: Table, name_or_position: str) -> str:
    assert table.sparse_columns is not None
    sparse_names = table.sparse_columns.names
    if name_or_position in table.names or name_or_position in sparse_names:
        return name_or_position
    # A LIBSVM label is not among the sparse columns, and precedes them.
    leading_names = [name for name in table.names if name not in sparse_names]
    if name_or_position.isdecimal() and len(name_or_position) <= _MAX_POSITION_DIGITS:
        index = int(name_or_position) - 1
        if 0 <= index < len(leading_names):
            return leading_names[index]
        if 0 <= index - len(leading_names) < len(sparse_names):
            return sparse_names[index - len(leading_names)]
    raise InputError(
        f"there is no column {quote_text(name_or_position)}; the columns are {format_list(sparse_names, 12)}"
    )


def extract_columns(table: Table, names: Iterable[str]) -> Table:
    """Append an ordinary column for each name that has none. It is all zeros if the file omits the name."""
    assert table.sparse_columns is not None
    existing_names = set(table.names)
    new_names = [name for name in dict.fromkeys(names) if name not in existing_names]
    if not new_names:
        return table
    limits.check_size(len(table), table.column_count + len(new_names))
    indices = find_columns(table.sparse_columns.names, new_names)
    values = np.zeros((len(table), len(new_names)), table.sparse_columns.matrix.dtype)
    values[:, indices >= 0] = get_dense_block(table.sparse_columns.matrix, slice(None), indices[indices >= 0])
    table = replace(
        table, names=(*table.names, *new_names), matrix=np.pad(table.matrix, ((0, 0), (0, len(new_names))))
    )
    return table.replace_columns(dict(enumerate(map(Column, values.T), len(existing_names))))


def merge_features(
    table: Table, features: Sequence[Feature], x: Array
) -> tuple[Sequence[Feature], SparseMatrix]:
    """Return the features and values of the sparse columns, given those of the ordinary feature columns.

    An ordinary column replaces the sparse one of the same name, or removes it if it is not a feature.
    """
    assert table.sparse_columns is not None
    names, matrix = table.sparse_columns.names, table.sparse_columns.matrix
    feature_columns = find_columns(names, [feature.name for feature in features])
    if (feature_columns < 0).any():
        name = features[int(feature_columns.argmin())].name
        raise InputError(f"{quote_text(name)} starts each line, so it cannot be a feature of sparse data")
    matrix = replace_columns(matrix, feature_columns, x)
    merged: Sequence[Feature] = (
        NumberedFeatures(names.numbers) if isinstance(names, NumberedNames) else tuple(map(Feature, names))
    )
    if features:
        replacements = dict(zip(feature_columns.tolist(), features, strict=True))
        merged = tuple(
            replacements.get(index, feature) for index, feature in enumerate(expand_features(merged))
        )
    removed_columns = np.setdiff1d(find_columns(names, table.names), [-1, *feature_columns])
    if len(removed_columns):
        kept_columns = np.delete(np.arange(len(names)), removed_columns)
        merged, matrix = select_elements(merged, kept_columns), matrix.select_columns(kept_columns)
    return merged, matrix


def extract_label_columns(table: Table, schema: Schema) -> tuple[Table, list[int]]:
    """Return the table with the label of schema among its ordinary columns, and the label's indices."""
    assert table.sparse_columns is not None
    if table.is_sparse:
        return table, [0]
    label_names = schema.classes if schema.is_multilabel else (schema.label_name,)
    table = extract_columns(table, [name for name in label_names if name in table.sparse_columns.names])
    return table, find_label_by_name(table, schema, range(table.column_count))


def match_sparse_names(table: Table, schema: Schema) -> Sequence[str]:
    """Return what the table calls each feature of schema. Numbered columns match other names by position."""
    assert table.sparse_columns is not None
    available_names, names = table.sparse_columns.names, schema.feature_names
    if not isinstance(available_names, NumberedNames):
        absent_indices = np.flatnonzero(find_columns(available_names, names[: len(available_names) + 1]) < 0)
        if len(absent_indices):
            raise InputError(f"it lacks the feature column {quote_text(names[int(absent_indices[0])])}")
        return names
    if table.is_sparse and schema.source_columns[:1] == table.names[:1] and has_generated_names(schema):
        return names
    start = 0 if "x0" in available_names else 1
    return NumberedNames(range(start, start + len(names)))


def find_converted_features(table: Table, schema: Schema, names: Sequence[str]) -> list[int]:
    """Return the features whose values cannot be copied from a sparse column as they are."""
    ordinary_features = find_columns(names, table.names)
    features = schema.features
    return sorted(
        {
            *ordinary_features[ordinary_features >= 0].tolist(),
            *find_coded_features(features),
            *find_masked_features(features),
        }
    )


def reindex_columns(
    table: Table, names: Sequence[str], unused_names: Sequence[str]
) -> tuple[SparseMatrix, int]:
    """Return one column for each of names, and how many others hold values and are not in unused_names."""
    assert table.sparse_columns is not None
    matrix = table.sparse_columns.matrix
    if table.sparse_columns.names == names:
        return matrix, 0
    used_names = select_elements(table.sparse_columns.names, matrix.used_columns)
    new_columns = find_columns(names, used_names)
    # Memory is touched only for the columns that are used.
    new_columns_by_column = np.zeros(matrix.column_count, np.int32)
    new_columns_by_column[matrix.used_columns] = new_columns
    extra_names = select_elements(used_names, np.flatnonzero(new_columns < 0))
    extra_count = len(extra_names) - np.count_nonzero(find_columns(extra_names, unused_names) >= 0)
    return matrix.map_columns(new_columns_by_column, len(names)).sort_indices(), int(extra_count)


def replace_columns(matrix: SparseMatrix, columns: IntArray, values: Array) -> SparseMatrix:
    """Return matrix with these columns set to the (rows, columns) values."""
    if not len(columns):
        return matrix
    added = SparseMatrix.from_dense(values)
    added = replace(added, indices=columns.astype(np.int32)[added.indices])
    unchanged_columns = matrix.filter_values(~np.isin(matrix.indices, columns))
    # With no columns of its own, the first part does not shift the indices of the second.
    merged = stack_sparse_columns([replace(added, column_count=0), unchanged_columns]).sort_indices()
    return merged.with_data(downcast_array(merged.data[:, None])[:, 0])
