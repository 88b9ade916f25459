"""Stores sparse matrices and lists of strings as the plain arrays of an archive."""

import json
from collections.abc import Sequence

import msgspec
import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.sparse import INDEX_DTYPE, SparseMatrix
from perceptron_tui.workspace.serialization.documents import require_valid


def serialize_matrix(name: str, matrix: Matrix) -> dict[str, Array]:
    if not isinstance(matrix, SparseMatrix):
        return {name: matrix}
    # Unlike the offsets, the row lengths change only where a row is edited, which keeps an autosave small.
    return {
        f"{name}_data": matrix.data,
        f"{name}_indices": matrix.indices,
        f"{name}_lengths": matrix.row_lengths,
    }


def deserialize_matrix(arrays: dict[str, Array], name: str, column_count: int) -> Matrix:
    if f"{name}_data" not in arrays:
        return arrays[name]
    data, indices, lengths = (arrays[f"{name}_{part}"] for part in ("data", "indices", "lengths"))
    problem = f"`{name}` is not a valid sparse matrix"
    require_valid(indices.dtype == lengths.dtype == INDEX_DTYPE and lengths.ndim == 1, problem)
    require_valid(lengths.min(initial=0) >= 0 and data.shape == indices.shape == (lengths.sum(),), problem)
    # Compiled code indexes the weights without bounds checks.
    require_valid(indices.min(initial=0) >= 0 and indices.max(initial=0) < column_count, problem)
    matrix = SparseMatrix.from_row_lengths(data, indices, lengths, column_count)
    require_valid(not len(matrix.find_unordered_positions()), problem)
    return matrix


def encode_string_lists(string_lists: Sequence[Sequence[str]]) -> Array:
    """Return the bytes of a JSON list of lists. Unlike the document, an array is autosaved only once."""
    return np.frombuffer(json.dumps(string_lists).encode(), np.uint8)


def decode_string_lists(array: Array) -> list[tuple[str, ...]]:
    return msgspec.convert(json.loads(array.tobytes()), list[tuple[str, ...]])
