"""Detection of a feature that determines the label by itself."""

import numpy as np

from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.data.dataset import Dataset, factorize_labels
from perceptron_tui.core.matrices import to_dense

_MIN_ROWS = 20
_MAX_SAMPLED_ROWS = 2000
_MAX_FEATURES = 2000
# With fewer rows than this for each distinct value, a column could match the labels by chance.
_MIN_ROWS_PER_VALUE = 4


def find_leaking_features(dataset: Dataset) -> list[int]:
    """Return the features whose value, or whose interval of values, gives the label of every sampled row."""
    rows = np.flatnonzero(dataset.labelled_mask)
    if len(rows) < _MIN_ROWS or not 1 < dataset.x.shape[1] <= _MAX_FEATURES or dataset.ground_truth:
        return []
    if len(rows) > _MAX_SAMPLED_ROWS:
        rows = np.random.RandomState(0).choice(rows, _MAX_SAMPLED_ROWS, replace=False)
    x, labels = to_dense(dataset.x[rows]), factorize_labels(dataset.labels[rows])
    class_count = len(np.unique(labels))
    if class_count < 2:
        return []
    return [
        index
        for index, feature in enumerate(dataset.schema.features)
        if not feature.is_text
        and _determines_labels(x[:, index], labels, class_count, is_ordered=not feature.categories)
    ]


def _determines_labels(column: Array, labels: IntArray, class_count: int, is_ordered: bool) -> bool:
    values, first_indices, inverse = np.unique(column, return_index=True, return_inverse=True)
    value_labels = labels[first_indices]
    if (value_labels[inverse] != labels).any():
        return False
    has_one_interval_per_class = is_ordered and np.count_nonzero(np.diff(value_labels)) < class_count
    return bool(has_one_interval_per_class or len(values) * _MIN_ROWS_PER_VALUE <= len(column))
