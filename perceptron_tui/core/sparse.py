"""A matrix that stores only some of its values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Never, Self, overload

import numpy as np
from numpy.typing import DTypeLike
lazy import scipy.sparse

from perceptron_tui.core.arrays import Array, BoolArray, IntArray

# The limit on stored values keeps every offset and column index within this type.
INDEX_DTYPE = np.int32

type RowSelection = slice | IntArray | BoolArray | list[int]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """An immutable matrix in compressed sparse row (CSR) format.

    Row r has the values `data[indptr[r]:indptr[r + 1]]`, in the columns that `indices` lists in ascending
    order. `data` may include zeros.

    Unlike SciPy's arrays it has a length and indexes like an ndarray, so most code handles both alike:
    `x[rows]` is sparse, while `x[row]` and `x[rows, column]` are dense. SciPy is imported only to multiply.
    """

    data: Array
    indices: IntArray
    indptr: IntArray
    column_count: int

    # NumPy then leaves `dense @ sparse` to __rmatmul__.
    __array_ufunc__ = None

    @classmethod
    def from_row_lengths(cls, data: Array, indices: Array, row_lengths: Array, column_count: int) -> Self:
        indptr = np.zeros(len(row_lengths) + 1, INDEX_DTYPE)
        np.cumsum(row_lengths, out=indptr[1:])
        return cls(data, indices.astype(INDEX_DTYPE, copy=False), indptr, column_count)

    @classmethod
    def from_dense(cls, x: Array) -> Self:
        rows, columns = np.nonzero(x)
        return cls.from_row_lengths(
            x[rows, columns], columns, np.bincount(rows, minlength=len(x)), x.shape[1]
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    def __array__(self, *arguments: object, **options: object) -> Never:
        raise TypeError("NumPy would expand a SparseMatrix row by row; call to_dense instead")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.column_count

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def size(self) -> int:
        """The number of stored values, as in SciPy."""
        return len(self.data)

    @property
    def nbytes(self) -> int:
        return self.data.nbytes + self.indices.nbytes + self.indptr.nbytes

    @property
    def row_lengths(self) -> IntArray:
        """(rows,) the number of stored values in each row."""
        return np.diff(self.indptr)

    @property
    def row_indices(self) -> IntArray:
        """(size,) the row of each stored value."""
        return np.repeat(np.arange(len(self), dtype=INDEX_DTYPE), self.row_lengths)

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Array: ...
    @overload
    def __getitem__(self, key: RowSelection) -> Self: ...
    @overload
    def __getitem__(self, key: tuple[RowSelection | int, int]) -> Array: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            rows, column = key
            if isinstance(rows, int | np.integer):
                return self[[int(rows)]]._get_column(column)[0]
            return self._get_column(column)[rows]
        if isinstance(key, int | np.integer):
            return self[[int(key)]].to_dense()[0]
        if not isinstance(key, slice) or key.step not in (None, 1):
            return self._take_rows(key)
        start, stop, _ = key.indices(len(self))
        indptr = self.indptr[start : max(start, stop) + 1]
        stored = slice(indptr[0], indptr[-1])
        return replace(self, data=self.data[stored], indices=self.indices[stored], indptr=indptr - indptr[0])

    def _take_rows(self, rows: RowSelection) -> Self:
        starts = self.indptr[:-1][rows]
        lengths = self.indptr[1:][rows] - starts
        positions = concatenate_ranges(starts, lengths)
        data, indices = self.data[positions], self.indices[positions]
        return self.from_row_lengths(data, indices, lengths, self.column_count)

    def _get_column(self, column: int) -> Array:
        positions = np.flatnonzero(self.indices == range(self.column_count)[column])
        values = np.zeros(len(self), self.dtype)
        values[np.searchsorted(self.indptr, positions, side="right") - 1] = self.data[positions]
        return values

    def __matmul__(self, dense: Array) -> Array:
        # SciPy makes a contiguous copy of dense, most of which a few rows would not use.
        if 2 * self.size < self.column_count:
            return np.asarray(self.select_columns(self.used_columns).to_scipy() @ dense[self.used_columns])
        return np.asarray(self.to_scipy() @ dense)

    def __rmatmul__(self, dense: Array) -> Array:
        return np.asarray(dense @ self.to_scipy())

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        return self.with_data(self.data.astype(dtype, copy=copy))

    def copy(self) -> Self:
        return replace(self, data=self.data.copy(), indices=self.indices.copy(), indptr=self.indptr.copy())

    def to_scipy(self) -> Any:
        return scipy.sparse.csr_array((self.data, self.indices, self.indptr), self.shape)

    def to_dense(self) -> Array:
        dense = np.zeros(self.shape, self.dtype)
        dense[self.row_indices, self.indices] = self.data
        return dense

    def with_data(self, data: Array) -> Self:
        """Return a matrix with these values in the same positions."""
        return replace(self, data=data)

    def filter_values(self, is_kept: BoolArray) -> Self:
        """Return the matrix with only the stored values where the (size,) mask is true."""
        if is_kept.all():
            return self
        removed_counts = np.searchsorted(np.flatnonzero(~is_kept), self.indptr)
        indptr = (self.indptr - removed_counts).astype(INDEX_DTYPE)
        return replace(self, data=self.data[is_kept], indices=self.indices[is_kept], indptr=indptr)

    def map_columns(self, new_columns: IntArray, column_count: int) -> Self:
        """Move column c to new_columns[c], or drop it if that is -1. If that reorders, sort_indices next."""
        indices = new_columns.astype(INDEX_DTYPE, copy=False)[self.indices]
        return replace(self, indices=indices, column_count=column_count).filter_values(indices >= 0)

    def select_columns(self, columns: IntArray) -> Self:
        """Return the given columns, which must be in ascending order."""
        # Untouched pages of zeros take no memory, which matters for a few values among millions of columns.
        new_numbers = np.zeros(self.column_count, INDEX_DTYPE)
        new_numbers[columns] = np.arange(1, len(columns) + 1)
        indices = new_numbers[self.indices] - 1
        return replace(self, indices=indices, column_count=len(columns)).filter_values(indices >= 0)

    def find_unordered_positions(self) -> IntArray:
        """Return the positions in `indices` that are not above their predecessor in the same row."""
        is_unordered = np.zeros(self.size + 1, bool)
        np.less_equal(self.indices[1:], self.indices[:-1], out=is_unordered[1:-1])
        is_unordered[self.indptr] = False
        return np.flatnonzero(is_unordered)

    def sort_indices(self) -> Self:
        """Restore the order within each row, for a matrix that was built without regard to it."""
        if not len(self.find_unordered_positions()):
            return self
        order = np.argsort(self.row_indices.astype(np.int64) * self.column_count + self.indices)
        return replace(self, data=self.data[order], indices=self.indices[order])

    @cached_property
    def used_columns(self) -> IntArray:
        """The columns that have a stored value, in ascending order."""
        is_used = np.zeros(self.column_count, bool)
        is_used[self.indices] = True
        return np.flatnonzero(is_used)

    def reduce_rows(self, values: Array) -> Array:
        """Return the (rows,) sums of a (size,) array that has one entry for each stored value."""
        is_nonempty = self.row_lengths > 0
        nonempty_sums = np.add.reduceat(values, self.indptr[:-1][is_nonempty])
        sums = np.zeros(len(self), nonempty_sums.dtype)
        sums[is_nonempty] = nonempty_sums
        return sums

    def reduce_columns(self, values: Array | None = None) -> Array:
        """Return the (columns,) sums of a (size,) array, or else the number of stored values in each."""
        return np.bincount(self.indices, values, self.column_count)


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return the concatenation of range(start, start + length) for each pair."""
    stops = np.cumsum(lengths, dtype=starts.dtype)
    positions = np.repeat(starts - (stops - lengths), lengths)
    positions += np.arange(len(positions), dtype=starts.dtype)
    return positions


def stack_sparse_rows(parts: Sequence[SparseMatrix], dtype: np.dtype[Any]) -> SparseMatrix:
    return SparseMatrix.from_row_lengths(
        np.concatenate([part.data for part in parts], dtype=dtype, casting="unsafe"),
        np.concatenate([part.indices for part in parts]),
        np.concatenate([part.row_lengths for part in parts]),
        max(part.column_count for part in parts),
    )


def stack_sparse_columns(parts: Sequence[SparseMatrix]) -> SparseMatrix:
    """Return the parts side by side."""
    if len(parts) == 1:
        return parts[0]
    size = sum(part.size for part in parts)
    stacked = SparseMatrix.from_row_lengths(
        np.empty(size, np.result_type(*{part.dtype for part in parts})),
        np.empty(size, INDEX_DTYPE),
        np.sum([part.row_lengths for part in parts], axis=0),
        sum(part.column_count for part in parts),
    )
    next_positions, first_column = stacked.indptr[:-1].copy(), 0
    for part in parts:
        positions = concatenate_ranges(next_positions, part.row_lengths)
        stacked.data[positions] = part.data
        stacked.indices[positions] = part.indices + first_column
        next_positions += part.row_lengths
        first_column += part.column_count
    return stacked
