"""Blockwise scans of the sample matrix, with bounded temporary memory."""

from collections.abc import Iterator

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.data.duplicates import hash_rows
from perceptron_tui.core.separability.deadline import Deadline

MAX_BLOCK_CELLS = 2**18


def iterate_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    """Yield consecutive row slices of at most MAX_BLOCK_CELLS cells, and at least one row."""
    block_size = max(1, MAX_BLOCK_CELLS // max(1, column_count))
    for start in range(0, row_count, block_size):
        yield slice(start, start + block_size)


def compute_max_squared_norm(X: Array) -> float:
    """Return the largest squared Euclidean norm of a row of X, or 0 if X has no rows."""
    maximum = 0.0
    for block in iterate_blocks(*X.shape):
        squared_norms = np.einsum("ij,ij->i", X[block], X[block], dtype=np.float64)
        maximum = max(maximum, float(squared_norms.max()))
    return maximum


def compute_column_ranges(X: Array) -> tuple[FloatArray, FloatArray]:
    return X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)


def find_duplicate_candidates(X: Array, deadline: Deadline) -> IntArray:
    """Return (n_pairs, 2) indices of rows with equal hashes.

    Each group of identical rows is connected by a chain of consecutive pairs.
    """
    hashes = hash_rows(X)
    deadline.raise_if_expired()
    order = np.argsort(hashes, kind="stable")
    matches = np.flatnonzero(np.diff(hashes[order]) == 0)
    return np.column_stack([order[matches], order[matches + 1]])


def find_conflicting_duplicates(X: Array, labels: Array, candidates: IntArray) -> tuple[int, ...]:
    """Return the first pair in `candidates` of identical rows with different labels, or ()."""
    pairs = candidates[labels[candidates[:, 0]] != labels[candidates[:, 1]]]
    for first, second in pairs[np.argsort(pairs[:, 1])]:
        if np.array_equal(X[first], X[second]):
            return int(first), int(second)
    return ()
