"""Array type aliases, and a helper for processing large arrays in blocks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.integer[Any]]
type BoolArray = NDArray[np.bool_]

# The NumPy dtype kinds of booleans, integers and floats.
NUMERIC_KINDS = "biuf"
# This many float64 values fit in a processor's second-level cache.
CACHED_BLOCK_SIZE = 2**15


def iter_row_blocks(row_count: int, column_count: int, block_size: int) -> Iterator[slice]:
    """Yield consecutive row slices of about block_size values each, so that temporaries stay in cache."""
    rows_per_block = max(1, block_size // max(1, column_count))
    for start in range(0, row_count, rows_per_block):
        yield slice(start, start + rows_per_block)


def map_row_blocks(function: Callable[[Array], Array], x: Array, output_column_count: int) -> Array:
    """Return function(x), which maps each row on its own, without temporaries as large as the result."""
    blocks = list(iter_row_blocks(len(x), output_column_count, CACHED_BLOCK_SIZE))
    if len(blocks) <= 1:
        return function(x)
    first_block = function(x[blocks[0]])
    result = np.empty((len(x), output_column_count), first_block.dtype)
    result[blocks[0]] = first_block
    for block in blocks[1:]:
        values = function(x[block])
        # Earlier blocks may have fitted a narrower dtype.
        result = result.astype(np.result_type(result, values), copy=False)
        result[block] = values
    return result


def compute_max_abs(values: Array) -> float:
    """Return max(abs(values)), or 0 for an empty array, without allocating a temporary."""
    maximum = float(values.max(initial=0))
    if values.dtype == np.uint8:
        return maximum
    return max(maximum, -float(values.min(initial=0)))


def find_largest(values: Array, count: int) -> IntArray:
    """Return the indices of the count largest values, in descending order. The first wins a tie."""
    candidates = np.arange(min(len(values), count))
    if 0 < count < len(values):
        # Sorting millions of weights would take longer than a frame.
        threshold = np.partition(values, -count)[-count]
        candidates = np.r_[np.flatnonzero(values > threshold), np.flatnonzero(values == threshold)[:count]]
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def downcast_array(x: Array) -> Array:
    """Return x as a C-contiguous uint8 array if that is lossless, and as float64 otherwise."""
    if x.dtype == np.uint8:
        return np.ascontiguousarray(x)
    downcast = np.empty(x.shape, dtype=np.uint8)
    with np.errstate(invalid="ignore"):
        for block in iter_row_blocks(len(x), x.shape[-1], 2**16):
            downcast[block] = x[block]
            if not (downcast[block] == x[block]).all():
                return np.ascontiguousarray(x, dtype=np.float64)
    return downcast
