"""Rows of a file whose class was not selected. They are not samples, but are saved and exported."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.core.data.buffer_pool import concatenate_rows
from perceptron_tui.core.data.dataset import Dataset, ExcludedRows
from perceptron_tui.core.data.schema import UNLABELLED, remap_labels
from perceptron_tui.core.matrices import downcast_matrix


def restrict_classes(dataset: Dataset, class_indices: Sequence[int]) -> Dataset:
    """Return a dataset whose samples are the rows of these classes, with every other row excluded."""
    dataset = restore_excluded_rows(dataset)
    schema = dataset.schema
    new_indices = np.full(len(schema.classes), UNLABELLED)
    new_indices[list(class_indices)] = range(len(class_indices))
    labels = remap_labels(dataset.labels, new_indices)
    is_selected = labels != UNLABELLED
    selected_classes = tuple(schema.classes[index] for index in class_indices)
    restricted = replace(dataset, schema=replace(schema, classes=selected_classes), labels=labels)
    if is_selected.all():
        return restricted
    excluded_arrays = {name: array[~is_selected] for name, array in dataset.get_row_arrays().items()}
    restricted = restricted.select_rows(np.flatnonzero(is_selected))
    excluded = ExcludedRows(schema.classes, excluded_arrays)
    return replace(restricted, x=downcast_matrix(restricted.x), excluded=excluded)


def restore_excluded_rows(dataset: Dataset) -> Dataset:
    """Return a dataset with the excluded rows back in their file positions, and their classes appended."""
    excluded = dataset.excluded
    if excluded is None:
        return dataset
    classes = tuple(dict.fromkeys((*dataset.schema.classes, *excluded.classes)))
    new_indices = [classes.index(name) for name in excluded.classes]
    excluded_arrays = excluded.arrays | {"labels": remap_labels(excluded.arrays["labels"], new_indices)}
    # A row that was inserted has a high id. The minimum over each suffix makes the ids sorted again.
    sorted_ids = np.minimum.accumulate(dataset.row_ids[::-1])[::-1]
    positions = np.searchsorted(sorted_ids, excluded_arrays["row_ids"])
    order = np.insert(np.arange(len(dataset)), positions, len(dataset) + np.arange(len(positions)))
    arrays = {}
    for name, array in dataset.get_row_arrays().items():
        # Only `test_mask` can be absent, if test rows were added after these rows were excluded.
        rows = excluded_arrays.get(name, np.zeros(len(positions), bool))
        arrays[name] = concatenate_rows([array, rows], np.result_type(array.dtype, rows.dtype))[order]
    restored = replace(dataset, schema=replace(dataset.schema, classes=classes), excluded=None)
    return restored.replace_row_arrays(arrays)
