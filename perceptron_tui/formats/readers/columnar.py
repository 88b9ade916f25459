"""Tokenizes and converts blocks of delimited text with Polars."""

import re

import numpy as np
import polars as pl

from perceptron_tui.core.arrays import Array
from perceptron_tui.formats.cells import ZERO_PADDED_INTEGER, DecimalSeparator, is_plain_number
from perceptron_tui.formats.inference.layout import Layout
from perceptron_tui.formats.matching import MISSING_TOKENS
from perceptron_tui.formats.readers.builder import ColumnBlock, TableBuilder, is_exactly_representable
from perceptron_tui.formats.readers.lines import MAX_LINE_LENGTH, count_bytes
from perceptron_tui.formats.readers.row_splitter import Separator
from perceptron_tui.formats.readers.text_columns import FactorizedCells

type DataType = type[pl.UInt8 | pl.Float64 | pl.String]

# What `normalize_cell` removes from around a name in a repeated header, and from a blank cell.
_PADDING = " \t\xa0\ufeff'"
_MAX_UINT8 = 255
_MAX_EXACT_DIGITS = 16
# These rows usually hold every category of a column, and matching against a list is faster than hashing.
_VOCABULARY_SAMPLE_ROWS = 2_000
_MAX_FACTORIZED_FRACTION = 0.99
_WIDER_TYPES: dict[DataType, DataType] = {pl.UInt8: pl.Float64, pl.Float64: pl.String}


class ColumnarParser:
    """Parses each column as the narrowest type that has held it so far."""

    def __init__(self, separator: Separator, layout: Layout, builder: TableBuilder) -> None:
        self._separator = separator
        self._padded_quote = re.compile(rf' "(?<=[\n {re.escape(separator)}] ")'.encode())
        self._header = layout.header
        self._builder = builder
        # Integers of one length may be codes. A smaller value had a leading zero, which only text shows.
        self._min_values: dict[int, int] = {}
        self._dtypes = [
            pl.String if builder.is_text_column(index) else self._infer_dtype(index, cells)
            for index, cells in enumerate(zip(*layout.sample_rows, strict=True))
        ] or [pl.String] * len(layout.names)

    def _infer_dtype(self, index: int, cells: tuple[str, ...]) -> DataType:
        present = {cell for cell in cells if cell}
        lengths = set(map(len, present))
        are_digits = all(cell.isascii() and cell.isdigit() for cell in present)
        if are_digits and len(lengths) == 1 and lengths != {1}:
            self._min_values[index] = 10 ** min(lengths.pop() - 1, _MAX_EXACT_DIGITS)
        if are_digits and all(len(cell) <= 3 and int(cell) <= _MAX_UINT8 for cell in present):
            return pl.UInt8
        if self._builder.decimal_separator is DecimalSeparator.COMMA:
            return pl.String
        return pl.Float64 if all(map(is_plain_number, present)) else pl.String

    def parse_block(self, block: bytes, line_count: int) -> list[ColumnBlock] | None:
        """Return the columns of block, or None unless each of its lines is one complete row of data."""
        if _may_have_long_line(block):
            return None
        if self._separator is Separator.WHITESPACE:
            block = _collapse_whitespace(block)
        # Polars does not recognize a quotation mark that follows padding.
        elif b'"' in block and self._padded_quote.search(b"\n" + block):
            return None
        frame = self._read_narrowest_frame(block)
        if frame is None or frame.height != line_count:
            return None
        if self._has_short_row(frame, block) or self._has_non_data_row(frame):
            return None
        columns = [self._convert_column(index, series) for index, series in enumerate(frame.get_columns())]
        text_columns = [column for column in columns if isinstance(column, pl.Series)]
        factorized = iter(factorize_columns(text_columns))
        return [next(factorized) if isinstance(column, pl.Series) else column for column in columns]

    def _read_narrowest_frame(self, block: bytes) -> pl.DataFrame | None:
        frame = self._read_frame(block, self._dtypes)
        if frame is None and pl.UInt8 in self._dtypes:
            frame = self._read_frame(
                block, [pl.Float64 if dtype == pl.UInt8 else dtype for dtype in self._dtypes]
            )
        if frame is not None and not self._may_have_zero_padding(frame):
            return frame
        for index in self._min_values:
            self._dtypes[index] = pl.String
        self._min_values.clear()
        return self._read_frame(block, [pl.String] * len(self._dtypes))

    def _may_have_zero_padding(self, frame: pl.DataFrame) -> bool:
        columns = {index: frame.to_series(index) for index in self._min_values}
        return any(
            series.dtype != pl.String and series.lt(self._min_values[index]).any()
            for index, series in columns.items()
        )

    def _read_frame(self, block: bytes, dtypes: list[DataType]) -> pl.DataFrame | None:
        schema = {str(index): dtype for index, dtype in enumerate(dtypes)}
        # Without a header line, Polars would take a block that starts with `x^` for zlib data.
        header = f"{self._separator.join(schema)}\n".encode()
        try:
            frame = pl.read_csv(header + block, separator=self._separator, schema=schema)
        except pl.exceptions.PolarsError:
            return None
        floats = frame.select(pl.col(pl.Float64))
        extremes = pl.concat([floats.min(), floats.max()]).to_numpy().ravel()
        return frame if is_exactly_representable(extremes) else None

    def _has_short_row(self, frame: pl.DataFrame, block: bytes) -> bool:
        """Polars pads a short row with nulls, so only the separators distinguish it from empty cells."""
        if self._separator is Separator.WHITESPACE:
            return any(series.has_nulls() for series in frame.get_columns())
        if not frame.to_series(-1).has_nulls():
            return False
        separator_count = count_bytes(block, self._separator)
        if b'"' in block:
            for series in frame.select(pl.col(pl.String)).get_columns():
                separator_count -= int(series.str.count_matches(self._separator, literal=True).sum())
        return separator_count != frame.height * (frame.width - 1)

    def _has_non_data_row(self, frame: pl.DataFrame) -> bool:
        """Return whether a row is blank, or may repeat the header."""
        columns = frame.get_columns()
        if _has_row_matching(columns, [""] * frame.width):
            return True
        return bool(self._header) and _has_row_matching(columns, self._header)

    def _convert_column(self, index: int, series: pl.Series) -> Array | pl.Series:
        """Return the numbers of a column, or its series if it holds text."""
        if series.dtype == pl.String and self._builder.is_text_column(index):
            self._dtypes[index] = pl.String
        if series.dtype != self._dtypes[index]:
            series = self._cast_narrowest(index, series)
        if series.dtype != pl.String:
            return series.to_numpy()
        numbers = None if self._builder.is_text_column(index) else self._parse_numbers(series)
        return series if numbers is None else numbers

    def _cast_narrowest(self, index: int, series: pl.Series) -> pl.Series:
        """Widen the type of the column at index until it holds series, and return series in that type."""
        if series.dtype == pl.Float64:
            # A cast to integers would truncate. The builder narrows these values if that is lossless.
            if not series.is_between(0, _MAX_UINT8).all() or series.ne(series.floor()).any():
                self._dtypes[index] = pl.Float64
            return series
        while self._dtypes[index] != pl.String:
            converted = series.cast(self._dtypes[index], strict=False)
            if converted.null_count() == series.null_count() and is_exactly_representable(
                converted.to_numpy()
            ):
                return converted
            has_decimal_comma = self._builder.decimal_separator is DecimalSeparator.COMMA
            self._dtypes[index] = pl.String if has_decimal_comma else _WIDER_TYPES[self._dtypes[index]]
        return series

    def _parse_numbers(self, series: pl.Series) -> Array | None:
        """Return (rows,) floats, or None unless every cell is a plain number or a missing value."""
        cells = series.str.strip_chars()
        if cells.str.contains(f"^{ZERO_PADDED_INTEGER.pattern}$").any():
            return None
        digits = cells
        if self._builder.decimal_separator is DecimalSeparator.COMMA:
            # Beside decimal commas, 1.234 may mean 1234.
            if cells.str.contains(".", literal=True).any():
                return None
            digits = cells.str.replace(",", ".", literal=True)
        numbers = digits.cast(pl.Float64, strict=False)
        if not MISSING_TOKENS.issuperset(cells.filter(numbers.is_null()).drop_nulls().unique()):
            return None
        values = numbers.to_numpy()
        return values if is_exactly_representable(values) else None


def _may_have_long_line(block: bytes) -> bool:
    """A line past the limit contains one of these windows whole."""
    window = MAX_LINE_LENGTH // 2
    return any(block.find(b"\n", start, start + window) < 0 for start in range(0, len(block), window))


def _collapse_whitespace(block: bytes) -> bytes:
    """Leave one space between cells and none around them, unless the spaces may be quoted."""
    block = block.replace(b"\t", b" ")
    while b'"' not in block and b"  " in block:
        block = block.replace(b"  ", b" ")
    return block.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


def _has_row_matching(columns: list[pl.Series], cells: list[str]) -> bool:
    """Return whether some row equals cells, ignoring padding. An empty string matches null."""
    candidate_rows = np.arange(len(columns[0]))
    # Numeric columns eliminate rows faster than text does.
    for series, cell in sorted(
        zip(columns, cells, strict=False), key=lambda pair: pair[0].dtype == pl.String
    ):
        candidates = series if len(candidate_rows) == len(series) else series.gather(candidate_rows)
        if series.dtype == pl.String:
            is_equal = candidates.str.strip_chars(_PADDING).fill_null("") == cell
        elif is_plain_number(cell):
            is_equal = (candidates == float(cell)).fill_null(False)
        else:
            is_equal = candidates.is_null() & (not cell)
        candidate_rows = candidate_rows[is_equal.to_numpy()]
        if not len(candidate_rows):
            return False
    return True


def factorize_columns(columns: list[pl.Series]) -> list[FactorizedCells]:
    """Factorize string columns of distinct names in parallel. Null counts as the empty string.

    A column of mostly distinct texts keeps its repeats, which TableBuilder merges.
    """
    if not columns:
        return []
    frame = pl.DataFrame([series.fill_null("") if series.has_nulls() else series for series in columns])
    texts = _find_distinct_texts(frame.head(_VOCABULARY_SAMPLE_ROWS))
    # The builder hashes every text that it is given, so factorizing mostly distinct ones would gain nothing.
    factorized = {
        name: FactorizedCells(np.arange(frame.height), frame[name].to_list())
        for name, distinct in texts.items()
        if len(distinct) > _MAX_FACTORIZED_FRACTION * _VOCABULARY_SAMPLE_ROWS
    }
    frame = frame.drop(factorized)
    codes = _encode_texts(frame, texts)
    if incomplete_names := [series.name for series in codes.get_columns() if series.has_nulls()]:
        incomplete = frame.select(incomplete_names)
        texts |= _find_distinct_texts(incomplete)
        codes = codes.with_columns(_encode_texts(incomplete, texts))
    for series in codes.get_columns():
        factorized[series.name] = FactorizedCells(series.to_numpy(), texts[series.name].to_list())
    return [factorized[series.name] for series in columns]


def _find_distinct_texts(frame: pl.DataFrame) -> dict[str, pl.Series]:
    lists = frame.select(pl.all().unique(maintain_order=True).implode())
    return {series.name: series[0] for series in lists.get_columns()}


def _encode_texts(frame: pl.DataFrame, texts: dict[str, pl.Series]) -> pl.DataFrame:
    """Return each cell's index in the texts of its column, or null if it is not among them."""
    return frame.select(
        pl.col(name).cast(pl.Enum(texts[name]), strict=False).to_physical() for name in frame.columns
    )
