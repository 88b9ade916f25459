"""Converts a Polars frame to a table, keeping each column's declared type."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.inference.column_types import DATE_REASON
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.arrays import MAX_DECIMAL_ROUNDING_SIZE
from perceptron_tui.formats.readers.builder import ColumnBlock, TableBuilder, is_exactly_representable
from perceptron_tui.formats.readers.columnar import factorize_columns
from perceptron_tui.formats.table import CategoryOrigin, FileFormat, Table, deduplicate_names

_PANDAS_INDEX_PREFIX = "__index_level_"
# In these, a column of numbers becomes text as soon as one cell is a word such as "?".
_LOOSELY_TYPED_FORMATS = {FileFormat.JSON_LINES, FileFormat.DATA_FRAME}


def convert_frame(frame: pl.DataFrame, file_format: FileFormat, progress: ProgressTracker) -> Table:
    if not frame.height or not frame.width:
        raise InputError("there are no rows of data")
    limits.check_size(*frame.shape)
    columns = [flat for series in frame.get_columns() for flat in _flatten_series(series)]
    limits.check_size(frame.height, len(columns))
    rounds_floats = frame.height * len(columns) <= MAX_DECIMAL_ROUNDING_SIZE
    blocks = [_convert_series(series, rounds_floats) for series in columns]
    origins = {index: _get_category_origin(series, file_format) for index, series in enumerate(columns)}
    reasons = {
        index: reason for index, series in enumerate(columns) if (reason := _get_exclusion_reason(series))
    }
    verbatim_columns = [index for index, origin in origins.items() if origin or index in reasons]
    verbatim_columns = [index for index in verbatim_columns if not isinstance(blocks[index], np.ndarray)]
    builder = TableBuilder(
        deduplicate_names(series.name for series in columns), verbatim_columns=verbatim_columns
    )
    builder.add_columns(blocks, np.arange(1, frame.height + 1))
    table = builder.build(file_format, True, progress)
    categorical_columns = {
        index: replace(table.get_column(index), category_origin=origin)
        for index, origin in origins.items()
        if origin
    }
    return replace(table.replace_columns(categorical_columns), exclusion_reasons=reasons)


def _flatten_series(series: pl.Series) -> Iterator[pl.Series]:
    """Yield `a.b` for each field of a struct, and `a[0]` for each element of equal-length number lists."""
    if isinstance(series.dtype, pl.Struct):
        for field in series.struct.unnest().get_columns():
            yield from _flatten_series(field.alias(f"{series.name}.{field.name}"))
        return
    if isinstance(series.dtype, pl.List | pl.Array) and series.dtype.inner.is_numeric():
        lists = series.cast(pl.List(series.dtype.inner))
        lengths = lists.list.len().drop_nulls().unique().to_list()
        if len(lengths) == 1 and lengths[0]:
            limits.check_size(len(series), lengths[0])
            for index in range(lengths[0]):
                yield lists.list.get(index, null_on_oob=True).alias(f"{series.name}[{index}]")
            return
    yield series


def _get_exclusion_reason(series: pl.Series) -> str | None:
    if series.name.startswith(_PANDAS_INDEX_PREFIX):
        return "row names"
    if series.dtype.is_temporal():
        return DATE_REASON
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object):
        return "lists or binary data"
    return None


def _get_category_origin(series: pl.Series, file_format: FileFormat) -> CategoryOrigin | None:
    """Return None for a column whose type is to be inferred from its cells, as in delimited text."""
    if series.dtype in (pl.Categorical, pl.Enum):
        return CategoryOrigin.DECLARED
    if series.dtype != pl.String:
        return None
    present_count = len(series) - series.null_count()
    if file_format in _LOOSELY_TYPED_FORMATS:
        number_count = len(series) - series.cast(pl.Float64, strict=False).null_count()
        if present_count / 2 < number_count < present_count:
            return None
    return CategoryOrigin.TYPED


def _convert_series(series: pl.Series, rounds_floats: bool) -> ColumnBlock:
    if series.dtype.is_numeric() or series.dtype == pl.Null:
        # A narrow float stands for the short decimal that it prints as.
        is_narrow_float = series.dtype.is_float() and series.dtype != pl.Float64
        numbers = (series.cast(pl.String) if is_narrow_float and rounds_floats else series).cast(pl.Float64)
        values = numbers.to_numpy()
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise InputError(
                f'row {row + 1}, column {quote_text(series.name)}: "{values[row]}" is not a finite number'
            )
        # A larger integer is an identifier, which float64 would round.
        if not series.dtype.is_integer() or is_exactly_representable(values):
            return values
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object, pl.Duration):
        series = pl.Series(
            [None if value is None else str(value) for value in series.to_list()], dtype=pl.String
        )
    return factorize_columns([series.cast(pl.String).alias("cells")])[0]
