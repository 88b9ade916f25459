"""Accumulates a table from blocks of rows, and stores each block in its narrowest type."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, FloatArray, IntArray, iter_row_blocks
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND
from perceptron_tui.formats.cells import ZERO_PADDED_INTEGER, DecimalSeparator, format_unambiguous_float
from perceptron_tui.formats.inference.rows import Row
from perceptron_tui.formats.matching import MISSING_TOKENS
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.text_columns import FactorizedCells, attach_text_columns
from perceptron_tui.formats.table import Column, FileFormat, Table

# One column of a block: (rows,) numbers with NaN where missing, or text.
type ColumnBlock = Array | FactorizedCells

# Readers process about this much input between two progress reports.
BATCH_BYTES = 2**18
BATCH_CELLS = 15_000
_TRANSPOSED_BLOCK_CELLS = 2**19
# The matrix is uint8 if at most this fraction of the columns needs float64.
_MAX_FLOAT_COLUMN_FRACTION = 1 / 8
_ZERO_PADDED_CELL = re.compile(rf"\0 *{ZERO_PADDED_INTEGER.pattern} *\0")
_NAN_BY_TOKEN = dict.fromkeys(MISSING_TOKENS, math.nan)


class TableBuilder:
    """text_columns are stored as text. Any other column becomes one at its first cell that is not a number.

    decimal_separator resolves a number such as 1,234. It is None if the file does not determine it.
    verbatim_columns are text columns whose cells are not normalized, and are missing only if empty.
    """

    def __init__(
        self,
        names: tuple[str, ...],
        text_columns: Collection[int] = (),
        decimal_separator: DecimalSeparator | None = DecimalSeparator.POINT,
        verbatim_columns: Collection[int] = (),
    ) -> None:
        limits.check_size(0, len(names))
        self.names = names
        self.decimal_separator = decimal_separator
        self.row_count = 0
        self._verbatim_columns = frozenset(verbatim_columns)
        self._vocabularies = {index: _create_vocabulary() for index in (*text_columns, *verbatim_columns)}
        self._float_columns: set[int] = set()
        self._row_numbers: list[IntArray] = []
        # Each block has a (rows,) array per column: uint8 or float64 numbers, or int32 codes of texts.
        self._blocks: list[list[Array]] = []

    def is_text_column(self, index: int) -> bool:
        return index in self._vocabularies

    def add_rows(self, rows: Sequence[Row]) -> None:
        """Add rows that have one cell per column."""
        self.add_cells(zip(*(row.cells for row in rows), strict=True), [row.number for row in rows])

    def add_cells(self, cells_by_column: Iterable[Sequence[str]], row_numbers: Sequence[int]) -> None:
        if not row_numbers:
            return
        columns: list[ColumnBlock] = []
        for index, cells in enumerate(cells_by_column):
            numbers = None if self.is_text_column(index) else self._parse_numbers(cells)
            columns.append(_factorize_cells(cells) if numbers is None else numbers)
        self.add_columns(columns, row_numbers)

    def add_columns(self, columns: Sequence[ColumnBlock], row_numbers: Sequence[int] | IntArray) -> None:
        self.row_count += len(row_numbers)
        limits.check_size(self.row_count, len(self.names))
        self._row_numbers.append(np.array(row_numbers, np.int32))
        block = []
        for index, column in enumerate(columns):
            if isinstance(column, FactorizedCells):
                block.append(self._encode_texts(index, column))
            else:
                block.append(_downcast_column(column))
                if block[-1].dtype != np.uint8:
                    self._float_columns.add(index)
        self._blocks.append(block)

    def build(self, file_format: FileFormat, has_header: bool, progress: ProgressTracker) -> Table:
        if not self.row_count:
            raise InputError("there are no rows of data" + (" below the header" if has_header else ""))
        text_columns = {index: self._pop_text_column(index) for index in sorted(self._vocabularies)}
        float_columns = self._float_columns - text_columns.keys()
        overrides = {}
        if len(float_columns) <= _MAX_FLOAT_COLUMN_FRACTION * len(self.names):
            overrides = {index: Column(np.concatenate(self._pop_column(index))) for index in float_columns}
        dtype = np.float64 if float_columns and not overrides else np.uint8
        matrix = np.empty((self.row_count, len(self.names)), dtype)
        # Each block is released once it is copied, so that the table is never in memory twice.
        stop = self.row_count
        while self._blocks:
            block = self._blocks.pop()
            start = stop - len(block[0])
            for rows in iter_row_blocks(stop - start, len(block), _TRANSPOSED_BLOCK_CELLS):
                matrix[start:stop][rows] = np.array([column[rows] for column in block], dtype).T
            stop = start
            progress.report()
        table = Table(
            self.names, matrix, file_format, overrides, has_header, np.concatenate(self._row_numbers)
        )
        return attach_text_columns(
            table, text_columns, self._verbatim_columns, self.decimal_separator, progress
        )

    def _parse_numbers(self, cells: Sequence[str]) -> FloatArray | None:
        """Return (rows,) floats, or None unless every cell is a plain number or a missing value."""
        joined = "\0" + "\0".join(cells) + "\0"
        # Python parses 1_2 as 12, and the code 007 as 7.
        if "_" in joined or _ZERO_PADDED_CELL.search(joined):
            return None
        if self.decimal_separator is DecimalSeparator.COMMA:
            # Beside decimal commas, 1.234 may mean 1234.
            if "." in joined:
                return None
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            values = np.fromiter(
                map(float, map(_NAN_BY_TOKEN.get, cells, cells, strict=True)), np.float64, len(cells)
            )
        except ValueError:
            return None
        return values if is_exactly_representable(values) else None

    def _encode_texts(self, index: int, cells: FactorizedCells) -> IntArray:
        """Translate the codes of one block into the codes of the whole column."""
        vocabulary = self._vocabularies.setdefault(index, _create_vocabulary())
        return np.array([vocabulary[text] for text in cells.texts], np.int32).take(cells.codes)

    def _pop_column(self, index: int) -> list[Array]:
        """Return the blocks of a column that is not stored in the matrix, and leave zeros instead."""
        parts = [block[index] for block in self._blocks]
        for block in self._blocks:
            block[index] = np.zeros(len(block[index]), np.uint8)
        return parts

    def _pop_text_column(self, index: int) -> FactorizedCells:
        parts = []
        for part in self._pop_column(index):
            if part.dtype == np.int32:
                parts.append(part)
            else:
                # This block was parsed as numbers before a later one turned the column into text.
                texts = [format_unambiguous_float(value) for value in part.tolist()]
                parts.append(self._encode_texts(index, _factorize_cells(texts)))
        return FactorizedCells(np.concatenate(parts), list(self._vocabularies[index]))


def is_exactly_representable(values: Array) -> bool:
    """Return False if a value is infinite, or so large that float64 may have rounded an identifier."""
    # Unlike max and min, these ignore NaN.
    largest, smallest = np.fmax.reduce(values, initial=0), np.fmin.reduce(values, initial=0)
    return float(max(largest, -float(smallest))) < EXACT_INTEGER_BOUND


def _downcast_column(values: Array) -> Array:
    if values.dtype == np.uint8:
        return values
    # The first value rules out most columns of measurements without a pass over them.
    if values[0].is_integer():
        with np.errstate(invalid="ignore"):
            narrow = values.astype(np.uint8)
        if (narrow == values).all():
            return narrow
    return values.astype(np.float64, copy=False)


def _create_vocabulary() -> defaultdict[str, int]:
    """Return a mapping that assigns the next code to each new text."""
    return defaultdict(count().__next__)


def _factorize_cells(cells: Sequence[str]) -> FactorizedCells:
    vocabulary = _create_vocabulary()
    codes = np.fromiter(map(vocabulary.__getitem__, cells), np.int32, len(cells))
    return FactorizedCells(codes, list(vocabulary))
