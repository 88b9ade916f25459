"""A preallocated buffer for the next edited copy of a large array.

Copying 55 MB takes a few milliseconds, but page-faulting as much new memory can take a hundred.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.matrices import Matrix, to_dense, to_sparse
from perceptron_tui.core.sparse import SparseMatrix, stack_sparse_rows

# A smaller array is fast to allocate anyway, and a larger one is too expensive to hold twice.
POOLED_BYTE_SIZES = range(2**23, 2**28)
_HEADROOM_BYTES = 2**20

_buffers: deque[Array] = deque(maxlen=1)


def preallocate_buffer(byte_count: int) -> None:
    """Allocate and touch a buffer of at least byte_count bytes, unless one is pooled. Thread-safe."""
    if not any(byte_count <= len(buffer) for buffer in tuple(_buffers)):
        _buffers.append(np.ones(byte_count + _HEADROOM_BYTES, np.uint8))


def concatenate_rows(parts: Sequence[Matrix], dtype: np.dtype[np.generic]) -> Matrix:
    """Concatenate parts along axis 0 as dtype. The result is sparse if the first part is."""
    if isinstance(parts[0], SparseMatrix):
        return stack_sparse_rows(list(map(to_sparse, parts)), dtype)
    return _concatenate_into_buffer(list(map(to_dense, parts)), dtype)


def _concatenate_into_buffer(parts: Sequence[Array], dtype: np.dtype[np.generic]) -> Array:
    shape = (sum(map(len, parts)), *parts[0].shape[1:])
    buffer = _acquire_buffer(sum(part.size for part in parts) * dtype.itemsize)
    return np.concatenate(parts, out=np.ndarray(shape, dtype, buffer), casting="unsafe")


def _acquire_buffer(byte_count: int) -> Array | None:
    if byte_count not in POOLED_BYTE_SIZES:
        return None
    try:
        buffer = _buffers.pop()
    except IndexError:
        return None
    return buffer if byte_count <= len(buffer) < 2 * byte_count else None
