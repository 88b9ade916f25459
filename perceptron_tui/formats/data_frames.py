"""Reads a pandas or Polars data frame as a file with the same columns would be read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.formats.align import align_table
from perceptron_tui.formats.labels import Labels
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.frames import convert_frame
from perceptron_tui.formats.table import FileFormat, Table, create_numbered_names, deduplicate_names
from perceptron_tui.formats.to_dataset import convert_table


def convert_data_frame(
    frame: Any,
    new_names: Sequence[str],
    class_names: tuple[str, ...],
    labels: Array,
    label_name: str | None,
    options: ReadOptions,
) -> Dataset:
    """Return the dataset of frame with these labels. A column named label_name is never a feature."""
    table = _read_frame(frame, new_names, dropped_name=label_name)
    return convert_table(table, options, Labels(label_name or "class", class_names, labels)).dataset


def align_data_frame(frame: Any, schema: Schema) -> tuple[Schema, Matrix]:
    """Return schema with the texts and categories of frame appended, and the samples."""
    if not frame.shape[0]:
        return schema, np.zeros((0, len(schema.features)))
    label_name = None if schema.label_name in schema.feature_names else schema.label_name
    try:
        rows = align_table(_read_frame(frame, dropped_name=label_name), schema)
    except InputError as error:
        raise InputError(t"x: {error}") from None
    return rows.schema, rows.x


def _read_frame(frame: Any, new_names: Sequence[str] = (), dropped_name: str | None = None) -> Table:
    """Column labels that are not strings, such as the default 0, 1, 2 of pandas, are no header."""
    has_header = bool(new_names) or any(isinstance(name, str) for name in frame.columns)
    names = (
        deduplicate_names(new_names or map(str, frame.columns))
        if has_header
        else create_numbered_names(frame.shape[1])
    )
    if isinstance(frame, pl.DataFrame):
        columns = frame.get_columns()
    else:
        columns = [_convert_pandas_series(series) for _, series in frame.items()]
    columns = [
        series.alias(name) for name, series in zip(names, columns, strict=True) if name != dropped_name
    ]
    table = convert_frame(pl.DataFrame(columns), FileFormat.DATA_FRAME, ProgressTracker())
    return replace(table, has_header=has_header)


def _convert_pandas_series(series: Any) -> pl.Series:
    """Polars' own conversion of anything but plain NumPy columns needs PyArrow."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufMm":
        return pl.Series(series.to_numpy())
    if series.dtype.kind == "c":
        raise InputError("x must hold real numbers, not complex ones")
    values = series.to_numpy(dtype=object, na_value=None).tolist()
    if series.dtype == "category":
        return pl.Series([None if value is None else str(value) for value in values], dtype=pl.Categorical)
    return pl.Series(values, strict=False)
