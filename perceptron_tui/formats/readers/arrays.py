"""Converts binary arrays to tables, for both NumPy's formats and IDX."""

import math
from collections.abc import Iterator
from typing import IO

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import NUMERIC_KINDS, Array, downcast_array
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.builder import BATCH_CELLS, TableBuilder
from perceptron_tui.formats.source import CHUNK_SIZE, check_uncompressed_size
from perceptron_tui.formats.table import FileFormat, Table, create_numbered_names, deduplicate_names

# Larger arrays of float32 are widened directly, because a round trip through text is slow.
MAX_DECIMAL_ROUNDING_SIZE = 100_000


def read_array(
    stream: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[np.generic], progress: ProgressTracker
) -> Array:
    """Read the next array in stream as a flat array, if a table of this shape is within the limits."""
    if not shape or min(shape) < 1 or not dtype.itemsize:
        raise InputError("the array has no rows of data")
    limits.check_size(shape[0], math.prod(shape[1:]))
    size = math.prod(shape) * dtype.itemsize
    check_uncompressed_size(size)
    data = np.empty(size, np.uint8)
    for start in range(0, size, CHUNK_SIZE):
        target = data[start : start + CHUNK_SIZE]
        chunk = stream.read(len(target))
        if len(chunk) < len(target):
            raise InputError(f"it is truncated: its header declares {shape[0]:,} rows")
        target[:] = np.frombuffer(chunk, np.uint8)
        progress.report(0.95 * start / size)
    # A compressed stream verifies its checksum only when it reaches its end.
    stream.read(1)
    return data.view(dtype)


def convert_array(array: Array, file_format: FileFormat, progress: ProgressTracker) -> Table:
    """Return a table with one row per index of the first axis. Rows of shape (height, width) are images."""
    if array.dtype.kind in "SUV":
        return _convert_text_or_records(array, file_format, progress)
    if array.dtype.kind not in NUMERIC_KINDS:
        raise InputError(f"the array holds {array.dtype.name} values, not plain numbers or text")
    matrix = downcast_array(array.reshape(len(array), -1))
    is_narrow_float = array.dtype.kind == "f" and array.itemsize < 8 and matrix.dtype != np.uint8
    if is_narrow_float and array.size <= MAX_DECIMAL_ROUNDING_SIZE:
        # A narrow float stands for the short decimal that it prints as.
        matrix = array.reshape(matrix.shape).astype(str).astype(np.float64)
    sides = tuple(side for side in array.shape[1:] if side > 1)
    names = create_numbered_names(matrix.shape[1])
    table = Table(names, matrix, file_format, image_shape=sides if len(sides) == 2 else ())
    if matrix.dtype != np.uint8 and np.isinf(matrix).any():
        row, index = np.argwhere(np.isinf(matrix))[0]
        location = table.format_cell_location(row, index)
        raise InputError(f'{location}: "{matrix[row, index]}" is not a finite number')
    return table


def _convert_text_or_records(array: Array, file_format: FileFormat, progress: ProgressTracker) -> Table:
    has_fields = bool(array.dtype.names)
    if has_fields and array.ndim > 1:
        raise InputError("the array holds records in several dimensions; save one record per row")
    named_columns = list(_iter_columns("", array))
    builder = TableBuilder(deduplicate_names(name if has_fields else "" for name, _ in named_columns))
    batch_size = max(1, BATCH_CELLS // len(named_columns))
    for start in range(0, len(array), batch_size):
        columns = [_format_cells(column[start : start + batch_size]) for _, column in named_columns]
        builder.add_cells(columns, range(start + 1, start + 1 + len(columns[0])))
        progress.report()
    return builder.build(file_format, has_fields, progress)


def _iter_columns(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    """Yield a name and a (rows,) array per scalar field: `a[0]` in a subarray, `a.b` in a record."""
    if array.ndim > 1:
        limits.check_size(len(array), math.prod(array.shape[1:]))
        for index, column in enumerate(array.reshape(len(array), -1).T):
            yield from _iter_columns(f"{name}[{index}]", column)
    elif array.dtype.names:
        for field in array.dtype.names:
            yield from _iter_columns(f"{name}.{field}" if name else field, array[field])
    elif array.dtype.kind == "V":
        raise InputError("the array holds raw bytes, not plain numbers or text")
    else:
        yield name, array


def _format_cells(column: Array) -> list[str]:
    if column.dtype.kind == "S":
        return [cell.decode(errors="replace") for cell in column.tolist()]
    return [str(cell) for cell in column]
