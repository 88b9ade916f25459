"""The difference between two arrays, small enough to store for every edit of a large dataset."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.data.buffer_pool import concatenate_rows
from perceptron_tui.core.matrices import Matrix, to_sparse
from perceptron_tui.core.sparse import SparseMatrix

_BLOCK_BYTES = 2**18


@dataclass(frozen=True, eq=False)
class Splice:
    """Replaces the rows `start:stop` of an array with `rows`. The result has the dtype of `rows`."""

    start: int
    stop: int
    rows: Matrix

    def apply(self, array: Matrix) -> Matrix:
        if self.start == 0 and self.stop == len(array):
            return self.rows
        if self.is_identity(array):
            return array
        return concatenate_rows([array[: self.start], self.rows, array[self.stop :]], self.rows.dtype)

    def is_identity(self, array: Matrix) -> bool:
        """Return whether applying this splice would leave `array` unchanged."""
        has_same_layout = self.rows.dtype == array.dtype and self.rows.shape[1:] == array.shape[1:]
        return self.start == self.stop and not len(self.rows) and has_same_layout


def compute_splice(old: Matrix, new: Matrix) -> Splice:
    """Return the smallest splice that turns `old` into `new`."""
    if old.shape[1:] != new.shape[1:] or type(old) is not type(new):
        return Splice(0, len(old), new)
    min_length = min(len(old), len(new))
    prefix_length = min_length if old is new else _count_equal_rows(old[:min_length], new[:min_length], 1)
    remaining = min_length - prefix_length
    suffix_length = _count_equal_rows(old[len(old) - remaining :], new[len(new) - remaining :], -1)
    changed_rows = new[prefix_length : len(new) - suffix_length].copy()
    return Splice(prefix_length, len(old) - suffix_length, changed_rows)


def _count_equal_rows(first: Matrix, second: Matrix, direction: int) -> int:
    """Count the leading (`direction` 1) or trailing (-1) rows that are equal, with NaN equal to NaN."""
    if isinstance(first, SparseMatrix) or isinstance(second, SparseMatrix):
        return _count_equal_sparse_rows(to_sparse(first), to_sparse(second), direction)
    block_length = max(1, _BLOCK_BYTES // max(1, first[:1].nbytes))
    for offset in range(0, len(first), block_length):
        # Each block is compared in memory order, which is several times faster than in reverse.
        first_block = first[::direction][offset : offset + block_length][::direction]
        second_block = second[::direction][offset : offset + block_length][::direction]
        differs = first_block != second_block
        if differs.any():
            differs &= (first_block == first_block) | (second_block == second_block)
        if differs.any():
            row_differs = differs.reshape(len(first_block), -1).any(axis=1)
            return offset + int(row_differs[::direction].argmax())
    return len(first)


def _count_equal_sparse_rows(first: SparseMatrix, second: SparseMatrix, direction: int) -> int:
    lengths = first.row_lengths[::direction][
        : _count_equal_rows(first.row_lengths, second.row_lengths, direction)
    ]
    value_count = int(lengths.sum())
    for first_part, second_part in ((first.indices, second.indices), (first.data, second.data)):
        first_values, second_values = (
            part[::direction][:value_count][::direction] for part in (first_part, second_part)
        )
        value_count = _count_equal_rows(first_values, second_values, direction)
    return int(np.searchsorted(lengths.cumsum(), value_count, side="right"))
