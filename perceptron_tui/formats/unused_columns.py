"""Keeps the columns of a file that are neither a feature nor the label."""

from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import Array, downcast_array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.matrices import check_matrix_size
from perceptron_tui.formats.align import AlignedRows
from perceptron_tui.formats.cells import format_cell_number
from perceptron_tui.formats.inference.column_types import ID_REASON, find_exclusion_reason
from perceptron_tui.formats.table import MISSING_CODE, Column, Table

_ID_NAME = "id"


def convert_unused_columns(table: Table, indices: list[int]) -> tuple[tuple[Feature, ...], Array | None]:
    """Return `Dataset.unused_features` and `Dataset.unused_x`. Text is neither merged nor parsed."""
    if not indices:
        return (), None
    features = []
    replacements = {}
    for index in indices:
        column = table.get_column(index).get_as_written()
        features.append(Feature(_get_column_name(table, index), column.texts[MISSING_CODE + 1 :]))
        if column.texts:
            replacements[index] = np.where(column.values == MISSING_CODE, np.nan, column.values - 1.0)
        elif index in table.column_overrides:
            replacements[index] = column.values
    return tuple(features), table.stack_columns(indices, replacements)


def append_aligned_rows(dataset: Dataset, rows: AlignedRows, labels: Array, is_test: bool = False) -> Dataset:
    """Append rows of a second file or of pasted text, with their cells of the dataset's unused columns."""
    check_matrix_size(dataset.x, added_row_count=len(rows.x))
    dataset = replace(dataset, schema=rows.schema)
    if dataset.unused_x is None:
        return dataset.append_rows(rows.x, labels, is_test)
    table = rows.table
    unused_x = np.full((len(table), len(dataset.unused_features)), np.nan)
    for index in range(len(dataset.unused_features)):
        table_index = _find_unused_column(dataset, index, table)
        if table_index is not None:
            dataset, unused_x[:, index] = _encode_cells(
                dataset, index, table.get_column(table_index).get_as_written()
            )
    return dataset.append_rows(rows.x, labels, is_test, unused_x)


def _get_column_name(table: Table, index: int) -> str:
    """Name the id column of a file without a header, since an export has one and would make it a feature."""
    is_unnamed_id = index == 0 and not table.has_header and find_exclusion_reason(table, index) == ID_REASON
    return _ID_NAME if is_unnamed_id else table.names[index]


def _find_unused_column(dataset: Dataset, index: int, table: Table) -> int | None:
    """Return the index in table of the unused column `index`: by name or, without a header, by position."""
    name, source_columns = dataset.unused_features[index].name, dataset.schema.source_columns
    if table.has_header:
        return table.names.index(name) if name in table.names else None
    if table.column_count != len(source_columns):
        return None
    if name in source_columns:
        return source_columns.index(name)
    return 0 if name == _ID_NAME else None


def _encode_cells(dataset: Dataset, index: int, column: Column) -> tuple[Dataset, Array]:
    """Return the dataset, with any new text added to its unused column `index`, and the cells' values."""
    if not dataset.unused_features[index].categories:
        if not column.texts:
            return dataset, column.values
        dataset = _convert_to_text(dataset, index)
    column = column.to_categorical()
    texts = column.texts[MISSING_CODE + 1 :]
    categories = tuple(dict.fromkeys((*dataset.unused_features[index].categories, *texts)))
    codes = {text: code for code, text in enumerate(categories)}
    values = np.array([np.nan, *(codes[text] for text in texts)])[column.values]
    return _replace_categories(dataset, index, categories), values


def _convert_to_text(dataset: Dataset, index: int) -> Dataset:
    """Turn the numeric unused column `index` into a categorical one, in the excluded rows too."""
    assert dataset.unused_x is not None
    excluded = dataset.excluded
    matrices = [dataset.unused_x, *([excluded.arrays["unused_x"]] if excluded else [])]
    numbers = np.unique(np.concatenate([matrix[:, index] for matrix in matrices]))
    numbers = numbers[~np.isnan(numbers)]

    def encode_column(matrix: Array) -> Array:
        matrix = matrix.astype(np.float64)
        is_present = ~np.isnan(matrix[:, index])
        matrix[is_present, index] = np.searchsorted(numbers, matrix[is_present, index])
        return downcast_array(matrix)

    dataset = dataset.transform_columns("unused_x", encode_column)
    return _replace_categories(dataset, index, tuple(map(format_cell_number, numbers.tolist())))


def _replace_categories(dataset: Dataset, index: int, categories: tuple[str, ...]) -> Dataset:
    features = list(dataset.unused_features)
    features[index] = replace(features[index], categories=categories)
    return replace(dataset, unused_features=tuple(features))
