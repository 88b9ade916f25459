"""Reads, removes and inserts whole columns of a dataset, whatever their role."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, downcast_array, iter_row_blocks
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import parse_name_number, select_elements
from perceptron_tui.core.data.schema import (
    UNLABELLED,
    UNLABELLED_OUTPUT,
    Feature,
    NumberedFeatures,
    expand_features,
    find_coded_features,
)
from perceptron_tui.core.matrices import Matrix, check_matrix_size, downcast_matrix
from perceptron_tui.core.sparse import SparseMatrix, stack_sparse_columns

# It takes the completed fraction, and may raise OperationCancelledError.
type ReportProgress = Callable[[float], None]

_BLOCK_CELLS = 2**19
_MATRIX_FIELDS = {ColumnRole.FEATURE: "x", ColumnRole.UNUSED: "unused_x"}


@dataclass(frozen=True, eq=False)
class DetachedColumn:
    """`values` is encoded as in `Dataset.x`: one for each sample, and then one for each excluded row."""

    feature: Feature
    values: FloatArray
    position: int


def ignore_progress(fraction: float) -> None:
    pass


def get_column_feature(dataset: Dataset, column: ColumnReference) -> Feature:
    """Return a column's name and type. A label is categorical, and an output of several is numeric."""
    schema = dataset.schema
    if column.role is ColumnRole.FEATURE:
        return schema.features[column.column_index]
    if column.role is ColumnRole.UNUSED:
        return dataset.unused_features[column.column_index]
    if schema.is_multilabel:
        return Feature(schema.classes[column.column_index])
    return Feature(schema.label_name, schema.classes)


def get_column_values(dataset: Dataset, column: ColumnReference) -> FloatArray:
    """Return the (samples,) values in the encoding of `get_column_feature`, with NaN where missing."""
    if column.role is not ColumnRole.LABEL:
        matrix = getattr(dataset, _MATRIX_FIELDS[column.role])
        return np.array(matrix[:, column.column_index], np.float64)
    if dataset.schema.is_multilabel:
        outputs = dataset.labels[:, column.column_index]
        return np.where(outputs == UNLABELLED_OUTPUT, np.nan, outputs)
    return np.where(dataset.labels == UNLABELLED, np.nan, dataset.labels)


def assign_positions(dataset: Dataset) -> Dataset:
    """Give each column a position of its own, so that it keeps its order when its role changes.

    Sparse features have no positions: their names order them.
    """
    if dataset.is_sparse:
        return dataset
    positions = {column: position for position, column in enumerate(dataset.list_columns())}

    def list_positions(role: ColumnRole) -> tuple[int, ...]:
        columns = sorted(
            (column for column in positions if column.role is role), key=attrgetter("column_index")
        )
        return tuple(positions[column] for column in columns)

    layout = replace(
        dataset.layout,
        feature_positions=list_positions(ColumnRole.FEATURE),
        unused_positions=list_positions(ColumnRole.UNUSED),
        label_positions=list_positions(ColumnRole.LABEL),
    )
    if dataset.schema.shape:
        layout = replace(layout, shape=dataset.schema.shape, shape_positions=layout.feature_positions)
    return replace(dataset, layout=layout)


def read_column(dataset: Dataset, column: ColumnReference) -> DetachedColumn:
    """Return a copy of a column. To read the label, restore the excluded rows first."""
    values = get_column_values(dataset, column)
    if dataset.excluded:
        matrix = dataset.excluded.arrays[_MATRIX_FIELDS[column.role]]
        values = np.concatenate([values, matrix[:, column.column_index]])
    positions = dataset.layout.get_positions(column.role)
    has_position = column.column_index < len(positions)
    position = positions[column.column_index] if has_position else dataset.layout.next_position
    return DetachedColumn(get_column_feature(dataset, column), values, position)


def remove_column(dataset: Dataset, column: ColumnReference, progress: ReportProgress) -> Dataset:
    """Remove a feature or an unused column."""
    return _splice_column(dataset, column.role, column.column_index, 1, None, progress)


def replace_column(
    dataset: Dataset, column: ColumnReference, replacement: DetachedColumn, progress: ReportProgress
) -> Dataset:
    return _splice_column(dataset, column.role, column.column_index, 1, replacement, progress)


def insert_column(
    dataset: Dataset, role: ColumnRole, column: DetachedColumn, progress: ReportProgress
) -> Dataset:
    """Insert a feature or an unused column, in the order of the positions."""
    if role is ColumnRole.FEATURE:
        check_matrix_size(dataset.x, added_column_count=1)
    if role is ColumnRole.FEATURE and dataset.is_sparse:
        index = bisect_left(dataset.schema.features, _get_sort_number(column.feature), key=_get_sort_number)
    else:
        index = sum(position < column.position for position in dataset.layout.get_positions(role))
    return _splice_column(dataset, role, index, 0, column, progress)


def _get_sort_number(feature: Feature) -> float:
    number = parse_name_number(feature.name)
    return math.inf if number is None else number


def _splice_column(
    dataset: Dataset,
    role: ColumnRole,
    index: int,
    removed_count: int,
    column: DetachedColumn | None,
    progress: ReportProgress,
) -> Dataset:
    """Replace the `removed_count` columns of `role` from `index` on with `column`, if there is one."""
    stop, schema, layout = index + removed_count, dataset.schema, dataset.layout
    old_positions = layout.get_positions(role)
    positions = (*old_positions[:index], *([column.position] if column else []), *old_positions[stop:])
    if role is ColumnRole.UNUSED:
        features = _splice_features(dataset.unused_features, index, stop, column)
        edited = replace(
            dataset, unused_features=tuple(features), layout=replace(layout, unused_positions=positions)
        )
    else:
        features = _splice_features(schema.features, index, stop, column)
        positions = () if dataset.is_sparse else positions
        has_shape = positions == layout.shape_positions and not find_coded_features(features)
        edited = replace(
            dataset,
            schema=replace(schema, features=features, shape=layout.shape if has_shape else ()),
            layout=replace(layout, feature_positions=positions),
        )

    field_name = _MATRIX_FIELDS[role]

    def splice_rows(arrays: dict[str, Matrix], rows: slice) -> Matrix:
        matrix = arrays.get(field_name, np.empty((len(arrays["x"]), 0), np.uint8))
        block = column.values[rows, None] if column else np.empty((len(matrix), 0))
        return _splice_matrix(matrix, index, stop, downcast_array(block), progress)

    is_emptied = role is ColumnRole.UNUSED and not features
    matrix = None if is_emptied else splice_rows(dataset.get_row_arrays(), slice(len(dataset)))
    edited = edited.replace_row_arrays({field_name: matrix})
    if dataset.excluded is None:
        return edited
    arrays = {name: array for name, array in dataset.excluded.arrays.items() if name != field_name}
    if not is_emptied:
        arrays[field_name] = splice_rows(dataset.excluded.arrays, slice(len(dataset), None))
    return replace(edited, excluded=replace(dataset.excluded, arrays=arrays))


def _splice_features(
    features: Sequence[Feature], start: int, stop: int, column: DetachedColumn | None
) -> Sequence[Feature]:
    """NumberedFeatures stay lazy, unless the new feature has a name or a type of its own."""
    if column is None:
        return select_elements(features, np.delete(np.arange(len(features)), slice(start, stop)))
    number = parse_name_number(column.feature.name)
    if isinstance(features, NumberedFeatures) and column.feature.is_numeric and number is not None:
        numbers = features.to_array()
        return NumberedFeatures(np.concatenate([numbers[:start], [number], numbers[stop:]]))
    expanded = expand_features(features)
    return (*expanded[:start], column.feature, *expanded[stop:])


def _splice_matrix(matrix: Matrix, start: int, stop: int, block: Array, progress: ReportProgress) -> Matrix:
    """Return matrix with its columns start:stop replaced by the (rows, 0 or 1) block."""
    if isinstance(matrix, SparseMatrix):
        left = matrix.select_columns(np.arange(start))
        progress(1 / 3)
        right = matrix.select_columns(np.arange(stop, matrix.column_count))
        progress(2 / 3)
        return downcast_matrix(stack_sparse_columns([left, SparseMatrix.from_dense(block), right]))
    column_count = matrix.shape[1] - (stop - start) + block.shape[1]
    spliced = np.empty((len(matrix), column_count), np.result_type(matrix, block))
    for rows in iter_row_blocks(len(matrix), column_count, _BLOCK_CELLS):
        progress(rows.start / len(matrix))
        np.concatenate([matrix[rows, :start], block[rows], matrix[rows, stop:]], axis=1, out=spliced[rows])
    return downcast_array(spliced)
