"""Writes CSV that is safe to open in a spreadsheet, and that reads back as the same dataset."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import batched, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, IntArray, downcast_array, iter_row_blocks
from perceptron_tui.core.data.column_layout import ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.excluded_rows import restore_excluded_rows
from perceptron_tui.core.data.schema import UNLABELLED_OUTPUT, Feature
from perceptron_tui.core.errors import InputError, LimitExceededError
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.formats.cells import escape_formula, format_cell_number, format_cell_numbers
from perceptron_tui.formats.inference.column_names import (
    LABEL_SUFFIX,
    OUTPUT_SUFFIX,
    LabelRank,
    get_label_rank,
)
from perceptron_tui.formats.writers.atomic import open_atomic

_BLOCK_CELLS = 40_000
_BETWEEN_BREAKS = re.compile(r"[^\n\t]+")
# The digits of each uint8 and a comma, padded with NULs to 4 bytes, so that one lookup formats a block.
_UINT8_CELLS = np.array([f"{value}," for value in range(256)], "S4").view(np.uint32)


class _ColumnGroup(NamedTuple):
    """Adjacent columns of an export that are the columns `indices` of one matrix."""

    names: list[str]
    matrix: Matrix
    indices: IntArray
    category_cells: dict[int, list[str]]


def write_rows(stream: TextIO, rows: Iterable[Sequence[str | float | int]], delimiter: str = ",") -> None:
    """Write CSV in which text is neither a formula nor a terminal control sequence."""
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_format_cell, row) for row in rows)


def write_columns(stream: TextIO, columns: Collection[Sequence[str | float | int]]) -> None:
    """Like write_rows, but faster. The cells of a column must have one type."""
    for rows in iter_row_blocks(max(map(len, columns)), len(columns), _BLOCK_CELLS):
        stream.write(_join_columns([_format_column(cells[rows]) for cells in columns]))


def _join_columns(columns: Sequence[Iterable[str]]) -> str:
    """Return the lines of one or more rows, from columns of cells that are already quoted."""
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _format_column(cells: Sequence[Any]) -> Iterable[str]:
    if isinstance(cells[0], str):
        # A column of labels has few distinct cells.
        return map({cell: cell and _format_line([cell]) for cell in set(cells)}.__getitem__, cells)
    return map(str, cells) if isinstance(cells[0], int) else format_cell_numbers(np.array(cells))


def export_csv_dataset(dataset: Dataset, path: Path) -> None:
    """Write a header and every row, with the columns in the order of the dataset's file."""
    dataset = restore_excluded_rows(dataset)
    check_dense_export(dataset)
    columns = dataset.list_columns()
    groups = [
        _create_column_group(dataset, role, [column.column_index for column in adjacent_columns])
        for role, adjacent_columns in groupby(columns, key=attrgetter("role"))
    ]
    header = _format_line([name for group in groups for name in group.names])
    with open_atomic(path) as stream:
        stream.write(f"{header}\n".encode(errors="backslashreplace"))
        for rows in iter_row_blocks(len(dataset), len(columns), _BLOCK_CELLS):
            texts = [
                _format_matrix(to_dense(group.matrix[rows]).take(group.indices, axis=1), group.category_cells)
                for group in groups
            ]
            stream.write(_join_columns(texts).encode(errors="backslashreplace"))


def check_dense_export(dataset: Dataset) -> None:
    """Raise InputError if sparse data, written as a table, would be too large to read back."""
    if dataset.is_sparse:
        try:
            limits.check_size(len(dataset), len(dataset.schema.features) + 1)
        except LimitExceededError as error:
            raise InputError(t"as a table, {error}; export this sparse data to a .svm file") from None


def get_export_matrix(dataset: Dataset, role: ColumnRole) -> tuple[Sequence[Feature], Matrix]:
    """Return the columns that have this role, and their values in the encoding of features."""
    if role is ColumnRole.LABEL:
        return _convert_labels(dataset)
    if role is ColumnRole.UNUSED:
        assert dataset.unused_x is not None
        return dataset.unused_features, dataset.unused_x
    return dataset.schema.features, dataset.x


def _create_column_group(dataset: Dataset, role: ColumnRole, indices: list[int]) -> _ColumnGroup:
    all_features, matrix = get_export_matrix(dataset, role)
    features = [all_features[index] for index in indices]
    category_cells = {
        position: [
            _format_text(name) if feature.is_text else _format_line([name]) for name in feature.categories
        ]
        for position, feature in enumerate(features)
        if feature.categories
    }
    return _ColumnGroup([feature.name for feature in features], matrix, np.array(indices), category_cells)


def _convert_labels(dataset: Dataset) -> tuple[tuple[Feature, ...], Array]:
    """Return the label columns and their values in the encoding of features, with NaN where unlabelled."""
    schema, labels = dataset.schema, dataset.labels
    if schema.is_multilabel:
        outputs = tuple(Feature(name + OUTPUT_SUFFIX) for name in schema.classes)
        return outputs, downcast_array(np.where(labels == UNLABELLED_OUTPUT, np.nan, labels))
    name = schema.label_name + LABEL_SUFFIX if _needs_label_suffix(dataset) else schema.label_name
    return (Feature(name, schema.classes),), np.where(dataset.labelled_mask, labels, np.nan)[:, None]


def _needs_label_suffix(dataset: Dataset) -> bool:
    """Return whether reading the export could select another column as the label."""
    label_name = dataset.schema.label_name
    other_names = [feature.name for feature in (*dataset.schema.features, *dataset.unused_features)]
    other_ranks = set(map(get_label_rank, other_names))
    is_last = dataset.list_columns()[-1].role is ColumnRole.LABEL
    if label_name in other_names:
        return True
    if get_label_rank(label_name) is LabelRank.CERTAIN:
        return LabelRank.CERTAIN in other_ranks and not is_last
    if other_ranks & {LabelRank.CERTAIN, LabelRank.LIKELY}:
        return True
    return not (is_last or dataset.layout.is_label_inferred)


def _format_cell(value: str | float | int) -> str:
    if isinstance(value, str):
        return escape_formula(escape_control_characters(value))
    return str(value) if isinstance(value, int) else format_cell_number(value)


def _format_line(cells: Sequence[str]) -> str:
    buffer = io.StringIO()
    write_rows(buffer, [cells])
    return buffer.getvalue().removesuffix("\n")


def _format_text(text: str) -> str:
    """Quote a text with its line breaks and tabs intact, since their escapes would join the next word."""
    escaped = _BETWEEN_BREAKS.sub(lambda match: escape_control_characters(match[0]), text)
    return '"' + escape_formula(escaped).replace('"', '""') + '"'


def _format_matrix(x: Array, category_cells: dict[int, list[str]]) -> list[str]:
    """Return each row of x as comma-separated cells. category_cells is keyed by column index."""
    if x.dtype == np.uint8 and not category_cells:
        return [row.tobytes().translate(None, b"\0").decode().removesuffix(",") for row in _UINT8_CELLS[x]]
    cells, width = format_cell_numbers(x.ravel()), x.shape[1]
    for index, names in category_cells.items():
        cells[index::width] = [code and names[int(code)] for code in cells[index::width]]
    return list(map(",".join, batched(cells, width, strict=True)))
