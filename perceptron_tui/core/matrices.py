"""Operations that give the same result on a dense and on a sparse matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import (
    CACHED_BLOCK_SIZE,
    Array,
    FloatArray,
    IntArray,
    downcast_array,
    iter_row_blocks,
)
from perceptron_tui.core.errors import InputError, LimitExceededError, Message
from perceptron_tui.core.sparse import SparseMatrix

type Matrix = Array | SparseMatrix

_BLOCK_SIZE = 2**17

# Data in a sparse format stays sparse if it has this many cells, of which at most this fraction are stored.
_MIN_SPARSE_CELLS = 1_000_000
_MAX_SPARSE_DENSITY = 1 / 16


def should_stay_sparse(row_count: int, column_count: int, stored_count: int) -> bool:
    cell_count = row_count * column_count
    # One column is reserved for the label.
    if column_count >= limits.MAX_COLUMNS or cell_count + row_count > limits.MAX_CELLS:
        return True
    return cell_count >= _MIN_SPARSE_CELLS and stored_count <= _MAX_SPARSE_DENSITY * cell_count


def check_matrix_size(x: Matrix, added_row_count: int = 0, added_column_count: int = 0) -> None:
    """Raise LimitExceededError if x, with this many more rows and columns, is too large for its format."""
    row_count, column_count = len(x) + added_row_count, x.shape[1] + added_column_count
    if isinstance(x, SparseMatrix):
        limits.check_sparse_size(row_count, column_count, x.size)
    else:
        limits.check_size(row_count, column_count)


def to_dense(x: Matrix) -> Array:
    """Return x as an ndarray. The caller bounds its size, usually by selecting a block of rows first."""
    return x.to_dense() if isinstance(x, SparseMatrix) else x


def to_sparse(x: Matrix) -> SparseMatrix:
    return x if isinstance(x, SparseMatrix) else SparseMatrix.from_dense(x)


def to_contiguous(x: Matrix) -> Matrix:
    return x if isinstance(x, SparseMatrix) else np.ascontiguousarray(x)


def convert_scipy_matrix(matrix: Any) -> SparseMatrix:
    """Convert a two-dimensional SciPy sparse matrix of any format. A malformed one raises ValueError."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError("a sparse matrix must have two dimensions, and hold real numbers")
    limits.check_sparse_size(matrix.shape[0], matrix.shape[1], matrix.nnz)
    # SciPy converts, and the training loop indexes, without bounds checks.
    if matrix.format in ("csr", "csc", "bsr"):
        matrix.check_format()
    csr = matrix.tocsr()
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    data = downcast_array(csr.data[:, None])[:, 0]
    indices = np.ascontiguousarray(csr.indices)
    return SparseMatrix.from_row_lengths(data, indices, np.diff(csr.indptr), csr.shape[1])


def require_dense(x: Matrix, purpose: Message) -> Array:
    """Return x as an ndarray, or raise an InputError that names purpose if that exceeds the dense limits."""
    if isinstance(x, SparseMatrix):
        try:
            limits.check_size(*x.shape)
        except LimitExceededError as error:
            raise InputError(t"{purpose} needs dense inputs, for which {error}") from None
    return to_dense(x)


def get_values(x: Matrix) -> Array:
    """Return the stored values: those of a sparse matrix as (size,), or a dense matrix itself."""
    return x.data if isinstance(x, SparseMatrix) else x


def replace_values(x: Matrix, values: Array) -> Matrix:
    """Return x with other stored values, which have the shape of get_values(x)."""
    return x.with_data(values) if isinstance(x, SparseMatrix) else values


def spread_column_values(x: Matrix, column_values: Array) -> Array:
    """Return a (columns,) array in a form that broadcasts against get_values(x)."""
    return column_values[x.indices] if isinstance(x, SparseMatrix) else column_values


def downcast_matrix(x: Matrix) -> Matrix:
    """Return x with uint8 values if that is lossless, and with float64 values otherwise."""
    if isinstance(x, SparseMatrix):
        return x.with_data(downcast_array(x.data[:, None])[:, 0])
    return downcast_array(x)


def get_row(x: Matrix, row: int) -> Matrix:
    """Return one sample: a (columns,) array, or a sparse matrix of one row."""
    return x[row : row + 1] if isinstance(x, SparseMatrix) else x[row]


def take_rows[Rows: Matrix](x: Rows, rows: IntArray) -> Rows:
    """Return x[rows]. For a small dense batch, `take` is faster than indexing."""
    return cast(Rows, x[rows] if isinstance(x, SparseMatrix) else cast(Array, x).take(rows, axis=0))


def select_columns(x: Matrix, columns: IntArray) -> Matrix:
    """Return the given columns, which must be in ascending order."""
    return x.select_columns(columns) if isinstance(x, SparseMatrix) else x.take(columns, axis=1)


def append_zero_column(x: Matrix) -> Matrix:
    if isinstance(x, SparseMatrix):
        return replace(x, column_count=x.column_count + 1)
    return np.pad(x, ((0, 0), (0, 1)))


def get_dense_block(x: Matrix, rows: IntArray | slice, columns: Sequence[int] | IntArray) -> Array:
    """Return x[rows][:, columns] as a column-major ndarray, without expanding any other column."""
    column_indices = np.asarray(columns, np.intp)
    row_indices = np.arange(*rows.indices(len(x))) if isinstance(rows, slice) else rows
    transposed = np.empty((len(column_indices), len(row_indices)), x.dtype)
    if not transposed.size:
        return transposed.T
    if isinstance(x, SparseMatrix):
        distinct_columns, positions = np.unique(column_indices, return_inverse=True)
        return x[rows].select_columns(distinct_columns).to_dense()[:, positions]
    # Blocks read x once, without copying its other columns.
    for block in iter_row_blocks(len(row_indices), x.shape[1], CACHED_BLOCK_SIZE):
        transposed[:, block] = x[row_indices[block]].T[column_indices]
    return transposed.T


def get_mean_row_length(x: Matrix) -> int:
    """Return the number of stored values in a typical row: the multiplications that one score takes."""
    return max(1, x.size // max(1, len(x))) if isinstance(x, SparseMatrix) else x.shape[1]


def iter_matrix_blocks[Rows: Matrix](x: Rows) -> Iterator[Rows]:
    """Yield views of consecutive rows, each small enough for its temporaries to stay in cache."""
    for rows in iter_row_blocks(len(x), get_mean_row_length(x), _BLOCK_SIZE):
        yield cast(Rows, x[rows])


def overwrite_blocks(function: Callable[[Matrix], Matrix], x: Matrix) -> Matrix:
    """Return function(x), which keeps the shape and maps each row on its own. A float64 x is overwritten."""
    if x.dtype != np.float64:
        return function(x)
    for block in iter_matrix_blocks(x):
        get_values(block)[:] = get_values(function(block))
    return x


def get_max_row_length(x: Matrix) -> int:
    return int(x.row_lengths.max(initial=1)) if isinstance(x, SparseMatrix) else x.shape[1]


def sum_row_values(x: Matrix, values: Array) -> Array:
    """Return the (rows,) sums of values, which have the shape of get_values(x)."""
    if isinstance(x, SparseMatrix):
        return x.reduce_rows(values)
    # A dense row of bytes cannot overflow 32 bits, which sum twice as fast as the default 64.
    return np.asarray(values.sum(axis=1, dtype=np.uint32 if values.dtype == np.uint8 else None))


def compute_squared_norms(x: Matrix) -> FloatArray:
    """Return the (rows,) squared Euclidean norms."""
    if isinstance(x, SparseMatrix):
        return x.reduce_rows(np.square(x.data, dtype=np.float64))
    # Unlike squaring and summing, this allocates no copy of x.
    return np.asarray(np.einsum("ij,ij->i", x, x, dtype=np.float64))


def compute_column_moments(x: Matrix, rows: IntArray | None = None) -> tuple[FloatArray, FloatArray]:
    """Return the (columns,) means and standard deviations of x[rows]. A constant column's is exactly 0."""
    if rows is not None and len(rows) == len(x):
        rows = None
    if isinstance(x, SparseMatrix):
        return _compute_sparse_moments(x if rows is None else x[rows])
    # Subtracting the first row makes the variance of a constant column exactly 0.
    origin = x[0 if rows is None else rows[0]]
    count, mean, squared_sum = 0, np.zeros(x.shape[1]), np.zeros(x.shape[1])
    for block in iter_row_blocks(len(x if rows is None else rows), x.shape[1], _BLOCK_SIZE):
        deviations = np.subtract(x[block if rows is None else rows[block]], origin, dtype=np.float64)
        block_mean = np.einsum("ij->j", deviations) / len(deviations)
        deviations -= block_mean
        # The pairwise update of Chan, Golub and LeVeque.
        block_fraction = len(deviations) / (count + len(deviations))
        shift = block_mean - mean
        squared_sum += np.einsum("ij,ij->j", deviations, deviations) + shift * (
            shift * count * block_fraction
        )
        mean += shift * block_fraction
        count += len(deviations)
    return origin + mean, np.sqrt(squared_sum / count)


def _compute_sparse_moments(x: SparseMatrix) -> tuple[FloatArray, FloatArray]:
    first_row = x[0].astype(np.float64)
    zero_counts = len(x) - x.reduce_columns()

    def compute_deviations(centres: FloatArray) -> FloatArray:
        deviations = centres[x.indices]
        return np.subtract(x.data, deviations, out=deviations)

    means = first_row + (x.reduce_columns(compute_deviations(first_row)) - zero_counts * first_row) / len(x)
    deviations = compute_deviations(means)
    squared_sums = x.reduce_columns(np.square(deviations, out=deviations)) + zero_counts * means**2
    return means, np.sqrt(squared_sums / len(x))


def are_matrices_equal(first: Matrix, second: Matrix) -> bool:
    """Return whether the shapes and the stored values are equal, with NaN equal to NaN."""
    if isinstance(first, SparseMatrix) or isinstance(second, SparseMatrix):
        first, second = to_sparse(first), to_sparse(second)
        if not (
            np.array_equal(first.indptr, second.indptr) and np.array_equal(first.indices, second.indices)
        ):
            return False
    values = get_values(first)
    return first.shape == second.shape and np.array_equal(
        values, get_values(second), equal_nan=values.dtype.kind == "f"
    )
