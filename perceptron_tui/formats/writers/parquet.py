"""Writes datasets and tables of results as Parquet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.column_layout import ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.excluded_rows import restore_excluded_rows
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.formats.table import deduplicate_names
from perceptron_tui.formats.writers.atomic import open_atomic
from perceptron_tui.formats.writers.csv import check_dense_export, get_export_matrix


def export_parquet_dataset(dataset: Dataset, path: Path) -> None:
    """Write every row, with the columns in the order of the dataset's file."""
    dataset = restore_excluded_rows(dataset)
    check_dense_export(dataset)
    dataset = replace(dataset, x=to_dense(dataset.x))
    columns = dataset.list_columns()
    matrices = {role: get_export_matrix(dataset, role) for role in {column.role for column in columns}}
    series = []
    for column in columns:
        features, matrix = matrices[column.role]
        converted = _convert_column(features[column.column_index], matrix[:, column.column_index])
        # Declaring the categories of a column of names would make it a feature when it is read back.
        is_unused_text = column.role is ColumnRole.UNUSED and converted.dtype == pl.Enum
        is_text = is_unused_text or features[column.column_index].is_text
        series.append(converted.cast(pl.String) if is_text else converted)
    _write_series(series, path)


def write_parquet_columns(columns: Mapping[str, Sequence[object] | Array], path: Path) -> None:
    _write_series([pl.Series(name, values) for name, values in columns.items()], path)


def _convert_column(feature: Feature, values: Array) -> pl.Series:
    series = pl.Series(feature.name, np.ascontiguousarray(values), nan_to_null=True)
    if not feature.categories:
        return series
    categories = pl.Series(feature.name, feature.categories, pl.Enum(list(dict.fromkeys(feature.categories))))
    return categories.gather(series.cast(pl.UInt32))


def _write_series(series: list[pl.Series], path: Path) -> None:
    names = deduplicate_names(column.name for column in series)
    with open_atomic(path) as stream:
        pl.DataFrame(dict(zip(names, series, strict=True))).write_parquet(stream)
