"""Detection of identical rows by hashing."""

import numpy as np

from perceptron_tui.core.arrays import Array, IntArray, iter_row_blocks
from perceptron_tui.core.matrices import Matrix, get_mean_row_length
from perceptron_tui.core.sparse import SparseMatrix

_BLOCK_SIZE = 2**16
_CONVERTED_BLOCK_SIZE = 2**20
_WORD_BYTES = 8
# 2**64 divided by the golden ratio.
_MIXING_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(x: Matrix) -> Array:
    """Return a (rows,) uint64 hash of a uint8 or float64 matrix. Missing values hash alike."""
    if isinstance(x, SparseMatrix):
        blocks = iter_row_blocks(len(x), get_mean_row_length(x), _BLOCK_SIZE)
        return np.concatenate([np.empty(0, np.uint64), *(_hash_sparse_rows(x[block]) for block in blocks)])
    word_count = -(-x.shape[1] // _WORD_BYTES) if x.dtype == np.uint8 else x.shape[1]
    multipliers = np.random.RandomState(0).randint(0, 2**63, word_count, dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(x), np.uint64)
    for block in iter_row_blocks(len(x), word_count, _BLOCK_SIZE):
        words = _to_words(x[block])
        # The shift mixes in the high bits, which are where round numbers differ.
        hashes[block] = (words ^ (words >> 32)) @ multipliers
    return hashes


def hash_rows_as_floats(x: Matrix) -> Array:
    """Like hash_rows, but independent of the dtype, which one edited cell can change."""
    if x.dtype == np.float64 or not len(x):
        return hash_rows(x)
    blocks = iter_row_blocks(len(x), get_mean_row_length(x), _CONVERTED_BLOCK_SIZE)
    return np.concatenate([hash_rows(x[block].astype(np.float64)) for block in blocks])


def _hash_sparse_rows(x: SparseMatrix) -> Array:
    words = x.data.astype(np.uint64) if x.dtype == np.uint8 else _to_words(x.data)
    # A table of random multipliers would be as long as a row, so each is mixed from its column index.
    multipliers = (x.indices.astype(np.uint64) + 1) * _MIXING_FACTOR
    multipliers = (multipliers ^ (multipliers >> 32)) * _MIXING_FACTOR
    multipliers ^= multipliers >> 32
    return x.reduce_rows((words ^ (words >> 32)) * (multipliers | 1))


def _to_words(x: Array) -> Array:
    if x.dtype == np.uint8:
        return np.pad(x, ((0, 0), (0, -x.shape[1] % _WORD_BYTES))).view(np.uint64)
    # Adding 0.0 normalizes -0.0.
    values = np.add(x, 0.0, dtype=np.float64, order="C")
    values[np.isnan(values)] = np.nan
    return values.view(np.uint64)


def find_first_occurrences(x: Matrix) -> IntArray:
    """Return, for each row, the index of the first row that is identical to it."""
    hashes = hash_rows(x)
    # Sorting values is several times as fast as sorting indices, and most data has no duplicates.
    sorted_hashes = np.sort(hashes)
    if (sorted_hashes[1:] != sorted_hashes[:-1]).all():
        return np.arange(len(x))
    _, first_indices, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first_indices[inverse]
