"""Edits of many rows at once. `rows` are distinct indices, and the dataset given is left unchanged."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray, downcast_array
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.presets import PRESETS
from perceptron_tui.core.data.buffer_pool import concatenate_rows
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import ReportProgress, get_column_feature, ignore_progress
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import UNLABELLED_TEXT, Feature
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import check_matrix_size, downcast_matrix, to_dense
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.typed_input import parse_sparse_sample, parse_value
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.table.columns import LABEL_COLUMN, SPARSE_COLUMN


def delete_rows(dataset: Dataset, rows: IntArray) -> Dataset:
    return dataset.select_rows(np.delete(np.arange(len(dataset)), rows))


def duplicate_rows(dataset: Dataset, rows: IntArray) -> Dataset:
    """Insert a copy after each row. The copies get new ids."""
    check_matrix_size(dataset.x, added_row_count=len(rows))
    rows = np.sort(rows)
    edited = dataset.select_rows(np.insert(np.arange(len(dataset)), rows + 1, rows))
    copies = rows + 1 + np.arange(len(rows))
    # select_rows made these arrays, so nothing else refers to them yet.
    edited.row_ids[copies] = dataset.continue_sequence("row_ids", 0, len(rows))
    if edited.line_numbers is not None:
        edited.line_numbers[copies] = dataset.continue_sequence("line_numbers", 1, len(rows))
    return edited


def reorder_rows(dataset: Dataset, rows: IntArray) -> Dataset:
    """Put these rows in this order. Every other row keeps its index."""
    order = np.arange(len(dataset))
    order[np.sort(rows)] = rows
    return dataset.select_rows(order)


def mark_test_rows(
    dataset: Dataset, config: TrainingConfig, rows: IntArray, is_test: bool
) -> tuple[Dataset, TrainingConfig]:
    """Return a config that tests on the marked rows or, if none is left, as its preset does."""
    test_mask = np.zeros(len(dataset), bool)
    if dataset.test_mask is not None and config.test_size is SplitMethod.GIVEN:
        test_mask = dataset.test_mask.copy()
    test_mask[rows] = is_test
    if is_test and test_mask[dataset.labelled_mask].all():
        raise InputError("that would leave no labelled row to train on; mark fewer rows as test rows")
    test_size = SplitMethod.GIVEN if test_mask.any() else PRESETS[config.preset].test_size
    return replace(dataset, test_mask=test_mask), replace(config, test_size=test_size, fold_count=None)


def write_cells(
    dataset: Dataset,
    rows: IntArray,
    texts_by_column: Mapping[ColumnReference, Sequence[str]],
    progress: ReportProgress = ignore_progress,
) -> Dataset:
    """Parse and store, for each column, one text for each row or one for all. New categories are added."""
    values_by_field: dict[str, dict[int, FloatArray]] = {}
    for number, (column, texts) in enumerate(texts_by_column.items()):
        progress(number / len(texts_by_column))
        if column == LABEL_COLUMN:
            dataset = _write_labels(dataset, rows, texts)
        elif column == SPARSE_COLUMN:
            dataset = _write_sparse_rows(dataset, rows, texts)
        else:
            dataset, values = _parse_cells(dataset, column, texts, is_named=len(texts_by_column) > 1)
            field_name = "x" if column.role is ColumnRole.FEATURE else "unused_x"
            values_by_field.setdefault(field_name, {})[column.column_index] = values
    for field_name, values_by_index in values_by_field.items():
        old = getattr(dataset, field_name)
        block = downcast_array(np.column_stack(list(values_by_index.values())))
        matrix = to_dense(concatenate_rows([old], np.result_type(old, block)))
        matrix[rows[:, None], list(values_by_index)] = block
        dataset = dataset.replace_row_arrays({field_name: matrix})
    return dataset


def _write_labels(dataset: Dataset, rows: IntArray, texts: Sequence[str]) -> Dataset:
    distinct_texts = dict.fromkeys(texts)
    # A new class can change the index of every other, so all are added before any is looked up.
    for text in distinct_texts:
        dataset, _ = edits.parse_label(dataset, text)
    labels_by_text = {text: edits.parse_label(dataset, text)[1] for text in distinct_texts}
    labels = dataset.labels.copy()
    labels[rows] = [labels_by_text[text] for text in texts]
    return replace(dataset, labels=labels)


def _write_sparse_rows(dataset: Dataset, rows: IntArray, texts: Sequence[str]) -> Dataset:
    samples = [downcast_matrix(parse_sparse_sample(text, dataset.schema)) for text in texts]
    dtype = np.result_type(dataset.x.dtype, *{sample.dtype for sample in samples})
    sources = np.arange(len(dataset))
    sources[rows] = len(dataset) + np.arange(len(samples))
    return replace(dataset, x=concatenate_rows([dataset.x, *samples], dtype)[sources])


def _parse_cells(
    dataset: Dataset, column: ColumnReference, texts: Sequence[str], is_named: bool
) -> tuple[Dataset, FloatArray]:
    """Return the dataset with any new categories, and the values. `is_named` names the column in errors."""
    feature = get_column_feature(dataset, column)
    indices = {category: index for index, category in enumerate(feature.categories)}

    def parse_text(text: str) -> float:
        if text in indices:
            return indices[text]
        if _is_verbatim(feature, column):
            is_missing = not text or (text == UNLABELLED_TEXT and not feature.is_text)
            return math.nan if is_missing else indices.setdefault(text, len(indices))
        value = float(parse_value(text, feature))
        is_new_category = not feature.is_numeric and value == len(feature.categories)
        return indices.setdefault(text, len(indices)) if is_new_category else value

    try:
        values_by_text = {text: parse_text(text.strip()) for text in dict.fromkeys(texts)}
    except InputError as error:
        if is_named:
            raise InputError(t"column {quote_text(feature.name)}: {error}") from None
        raise
    if len(indices) > len(feature.categories):
        dataset = _replace_column_feature(dataset, column, replace(feature, categories=tuple(indices)))
    return dataset, np.array([values_by_text[text] for text in texts], np.float64)


def _is_verbatim(feature: Feature, column: ColumnReference) -> bool:
    """Texts, names and ids are stored as typed, and never merged with a similar spelling."""
    return feature.is_text or (column.role is ColumnRole.UNUSED and not feature.is_numeric)


def _replace_column_feature(dataset: Dataset, column: ColumnReference, feature: Feature) -> Dataset:
    if column.role is ColumnRole.FEATURE:
        return replace(dataset, schema=dataset.schema.replace_features({column.column_index: feature}))
    features = list(dataset.unused_features)
    features[column.column_index] = feature
    return replace(dataset, unused_features=tuple(features))
