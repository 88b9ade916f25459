"""Accumulates sparse numeric columns from rows of text cells."""

import math
from array import array
from collections.abc import Container, Mapping, Sequence

import numpy as np

from perceptron_tui.core.arrays import downcast_array
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import is_plain_number
from perceptron_tui.formats.table import SparseColumns


class SparseBuilder:
    """The columns at binary_indices accept only 0 and 1. An empty cell is a missing value."""

    def __init__(self, names: Sequence[str], binary_indices: Container[int]) -> None:
        self._names = names
        self._binary_indices = binary_indices
        self._values = array("d")
        self._indices = array("i")
        self._row_lengths = array("i")

    def add_row(self, row_number: int, cells_by_index: Mapping[int, str]) -> None:
        start = len(self._values)
        for index, cell in cells_by_index.items():
            if cell != "0":
                self._values.append(1 if cell == "1" else self._parse_cell(cell, row_number, index))
                self._indices.append(index)
        self._row_lengths.append(len(self._values) - start)

    def _parse_cell(self, cell: str, row_number: int, index: int) -> float:
        if not cell:
            return math.nan
        if index in self._binary_indices:
            expected = "one of the declared values"
        elif is_plain_number(cell) and math.isfinite(value := float(cell)):
            return value
        else:
            expected = "a number"
        location = f"row {row_number}, column {quote_text(self._names[index])}"
        raise InputError(f"{location}: {quote_text(cell)} is not {expected}")

    def build(self) -> SparseColumns:
        data = downcast_array(np.asarray(self._values)[:, None])[:, 0]
        indices, row_lengths = np.asarray(self._indices), np.asarray(self._row_lengths)
        matrix = SparseMatrix.from_row_lengths(data, indices, row_lengths, len(self._names))
        return SparseColumns(self._names, matrix.sort_indices())
