"""Reads NumPy's npy and npz files, without ever unpickling."""

import io
import warnings
from tokenize import TokenError
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy_format

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.formats.cells import get_name_key
from perceptron_tui.formats.inference.column_types import are_integers, is_numeric
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.arrays import convert_array, read_array
from perceptron_tui.formats.table import FileFormat, Table

_SAMPLE_NAMES = ("x", "data", "features", "images", "inputs", "samples")
LABEL_NAMES = ("y", "labels", "label", "target", "targets", "classes")
# NumPy's default of 10,000 bytes is too small for a record with hundreds of fields.
_MAX_HEADER_SIZE = 2**20


def read_npy(stream: IO[bytes], progress: ProgressTracker, file_format: FileFormat = FileFormat.NPY) -> Table:
    try:
        # NumPy warns that a file written by Python 2 is slower to open.
        with warnings.catch_warnings(action="ignore"):
            shape, is_fortran_order, dtype = _read_header(stream)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise InputError("the array's header is damaged") from error
    if dtype.hasobject:
        raise InputError(
            "the array holds pickled objects, which are unsafe to open; save plain numbers or text"
        )
    if dtype.shape:
        raise InputError("the array's header is damaged")
    array = read_array(stream, shape, dtype, progress)
    return convert_array(array.reshape(shape, order="F" if is_fortran_order else "C"), file_format, progress)


def _read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[np.generic]]:
    major_version, _ = npy_format.read_magic(stream)
    if major_version == 1:
        return npy_format.read_array_header_1_0(stream, _MAX_HEADER_SIZE)
    if major_version == 3:
        # Version 3 is version 2 in UTF-8, and has no public reader. Its header is a Python literal, so
        # escaping makes it ASCII without changing its value.
        size = min(int.from_bytes(stream.read(4), "little"), _MAX_HEADER_SIZE)
        header = stream.read(size).decode().encode("ascii", "backslashreplace")
        stream = io.BytesIO(len(header).to_bytes(4, "little") + header)
    return npy_format.read_array_header_2_0(stream, _MAX_HEADER_SIZE)


def read_npz(archive: ZipFile, progress: ProgressTracker, prefer_test_split: bool) -> Table:
    """Return the samples with their labels attached. prefer_test_split selects `x_test` over `x_train`."""
    names = [name.removesuffix(".npy") for name in archive.namelist()]
    splits = ("test", "", "train") if prefer_test_split else ("", "train", "test")
    named_pair = _find_named_pair(names, splits)
    if not named_pair and len(names) > 2:
        raise InputError(
            f"cannot tell the samples from the labels among {format_list(names)}; name them X and y"
        )
    tables = {}
    for name in named_pair or names:
        with archive.open(f"{name}.npy") as member:
            tables[name] = read_npy(member, progress, FileFormat.NPZ)
    # The sort is stable, so of two equally likely arrays the second holds the labels.
    selected = named_pair or sorted(tables, key=lambda name: _rank_as_labels(name, tables[name]))
    table = tables[selected[0]]
    if len(selected) == 2:
        table = table.attach_labels(tables[selected[1]])
    unused = [name for name in names if name not in selected]
    if unused:
        table = table.append_notes(
            f"read {' and '.join(map(quote_text, selected))}, not {format_list(unused)}"
        )
    return table


def _find_named_pair(names: list[str], splits: tuple[str, ...]) -> list[str]:
    """Return the names of the samples and the labels of the first split that has both, or []."""
    names_by_key = {get_name_key(name): name for name in names}

    def find_name(stems: tuple[str, ...], split: str) -> str | None:
        keys = (key for stem in stems for key in (stem + split, split + stem))
        return next((names_by_key[key] for key in keys if key in names_by_key), None)

    for split in splits:
        sample_name, label_name = find_name(_SAMPLE_NAMES, split), find_name(LABEL_NAMES, split)
        if sample_name and label_name:
            return [sample_name, label_name]
    return []


def _rank_as_labels(name: str, table: Table) -> tuple[int, bool]:
    """Return a sort key that is greater for the array that is more likely to hold the labels."""
    key = get_name_key(name)
    name_rank = (key in LABEL_NAMES) - (key in _SAMPLE_NAMES)
    if table.column_count > 1:
        return name_rank, table.is_one_hot()
    column = table.get_column(0)
    return name_rank, not is_numeric(column) or are_integers(np.nan_to_num(column.to_numbers()))
