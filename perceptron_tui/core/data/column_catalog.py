"""Every column of a dataset in one sequence, which stays lazy for millions of sparse features."""

from collections import Counter

import numpy as np

from perceptron_tui.core.arrays import iter_row_blocks
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import find_columns
from perceptron_tui.core.data.schema import UNLABELLED_OUTPUT
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.sparse import SparseMatrix

_BLOCK_CELLS = 2**18


class ColumnCatalog:
    """The columns in the order of the file. Sparse features follow the label and the unused columns."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._lazy_count = len(dataset.schema.features) if dataset.is_sparse else 0
        if dataset.is_sparse:
            self._listed = dataset.layout.sort_columns(0, dataset.schema.label_column_count)
        else:
            self._listed = dataset.list_columns()

    def __len__(self) -> int:
        return len(self._listed) + self._lazy_count

    def __getitem__(self, index: int) -> ColumnReference:
        if index < len(self._listed):
            return self._listed[index]
        return ColumnReference(ColumnRole.FEATURE, range(self._lazy_count)[index - len(self._listed)])

    def get_index(self, column: ColumnReference) -> int:
        if self._lazy_count and column.role is ColumnRole.FEATURE:
            return len(self._listed) + column.column_index
        return self._listed.index(column)

    def find_name(self, name: str) -> int | None:
        """Return the index of the column with exactly this name, or None."""
        for index, column in enumerate(self._listed):
            if get_column_feature(self.dataset, column).name == name:
                return index
        feature_index = int(find_columns(self.dataset.schema.feature_names, [name])[0])
        return None if feature_index < 0 else len(self._listed) + feature_index


def count_missing_values(dataset: Dataset) -> Counter[ColumnReference]:
    """Return the number of samples that lack a value, for each column."""
    if dataset.schema.is_multilabel:
        label_counts = np.count_nonzero(dataset.labels == UNLABELLED_OUTPUT, axis=0).tolist()
    else:
        label_counts = [int(np.count_nonzero(~dataset.labelled_mask))]
    counts_by_role = {
        ColumnRole.FEATURE: _count_nans(dataset.x),
        ColumnRole.UNUSED: {} if dataset.unused_x is None else _count_nans(dataset.unused_x),
        ColumnRole.LABEL: dict(enumerate(label_counts)),
    }
    return Counter(
        {
            ColumnReference(role, index): count
            for role, counts in counts_by_role.items()
            for index, count in counts.items()
        }
    )


def _count_nans(matrix: Matrix) -> dict[int, int]:
    if matrix.dtype == np.uint8:
        return {}
    if isinstance(matrix, SparseMatrix):
        return Counter(matrix.indices[np.isnan(matrix.data)].tolist())
    counts = np.zeros(matrix.shape[1], np.int64)
    for rows in iter_row_blocks(len(matrix), matrix.shape[1], _BLOCK_CELLS):
        counts += np.isnan(matrix[rows]).sum(axis=0)
    return dict(enumerate(counts.tolist()))
