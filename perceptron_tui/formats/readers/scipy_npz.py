"""Reads a sparse matrix that SciPy's `save_npz` wrote."""

from typing import IO
from zipfile import ZipFile

import numpy as np
lazy import scipy.sparse

from perceptron_tui.core import limits
from perceptron_tui.core.data.numbered import NumberedNames
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import convert_scipy_matrix, should_stay_sparse
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.arrays import convert_array
from perceptron_tui.formats.readers.npy import LABEL_NAMES, read_npy
from perceptron_tui.formats.table import FileFormat, SparseColumns, Table

_REQUIRED_MEMBERS = {"format.npy", "shape.npy", "data.npy"}


def is_scipy_npz(member_names: list[str]) -> bool:
    return _REQUIRED_MEMBERS.issubset(member_names)


def read_scipy_npz(archive: ZipFile, stream: IO[bytes], progress: ProgressTracker) -> Table:
    """Return the matrix, with labels attached if the archive also has an array such as `y`."""
    try:
        # SciPy allocates an offset for each row that the file declares.
        with archive.open("shape.npy") as member:
            row_count, column_count = np.lib.format.read_array(member).tolist()
        limits.check_sparse_size(row_count, column_count, 0)
        stream.seek(0)
        matrix = convert_scipy_matrix(scipy.sparse.load_npz(stream))
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, NotImplementedError) as error:
        raise InputError("it is not a valid two-dimensional SciPy sparse matrix") from error
    if not (row_count and column_count):
        raise InputError("the matrix has no rows of data")
    if np.isinf(matrix.data).any():
        raise InputError("the matrix holds an infinite value")
    if should_stay_sparse(row_count, column_count, matrix.size):
        columns = SparseColumns(NumberedNames(range(1, column_count + 1)), matrix)
        table = Table((), np.empty((row_count, 0), np.uint8), FileFormat.SCIPY_NPZ, sparse_columns=columns)
    else:
        table = convert_array(matrix.to_dense(), FileFormat.SCIPY_NPZ, progress)
    for name in archive.namelist():
        if name.removesuffix(".npy").lower() in LABEL_NAMES:
            with archive.open(name) as member:
                return table.attach_labels(read_npy(member, progress, FileFormat.NPZ))
    return table
