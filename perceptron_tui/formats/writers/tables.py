"""Exports a dataset or a table of results: as Parquet if the path ends in .parquet, and otherwise as CSV."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.formats.writers.atomic import write_text
from perceptron_tui.formats.writers.csv import export_csv_dataset, write_columns, write_rows
lazy from perceptron_tui.formats.writers.libsvm import LIBSVM_SUFFIXES, export_libsvm
lazy from perceptron_tui.formats.writers.parquet import export_parquet_dataset, write_parquet_columns

type Cells = Sequence[str | float | int]
type Columns = Mapping[str, Cells]


def _is_parquet_path(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def export_dataset(dataset: Dataset, path: Path) -> None:
    if _is_parquet_path(path):
        export_parquet_dataset(dataset, path)
    elif path.suffix.lower() in LIBSVM_SUFFIXES:
        export_libsvm(dataset, path)
    else:
        export_csv_dataset(dataset, path)


def write_csv_columns(columns: Columns, stream: TextIO) -> None:
    write_rows(stream, [list(columns)])
    write_columns(stream, columns.values())


def export_columns(columns: Columns, path: Path) -> None:
    if _is_parquet_path(path):
        write_parquet_columns(columns, path)
        return
    buffer = io.StringIO()
    write_csv_columns(columns, buffer)
    write_text(path, buffer.getvalue())
