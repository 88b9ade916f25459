"""Reads Parquet, Arrow IPC and JSON Lines with Polars."""

import io
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.readers.frames import convert_frame
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.source import Source, buffer_chunks
from perceptron_tui.formats.table import FileFormat, Table


@contextmanager
def _report_damage(file_format: FileFormat) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"the {file_format} data is damaged or truncated") from error


def _collect_within_limits(query: pl.LazyFrame) -> pl.DataFrame:
    """The row count comes from the metadata, so a small file of too many rows is not decompressed."""
    limits.check_size(query.select(pl.len()).collect().item(), len(query.collect_schema()))
    return query.collect()


def read_parquet(source: Source) -> Table:
    content = buffer_chunks(source.iter_chunks(0.3))
    with _report_damage(FileFormat.PARQUET):
        frame = _collect_within_limits(pl.scan_parquet(content))
    return convert_frame(frame, FileFormat.PARQUET, source.progress)


def read_arrow(source: Source, is_stream: bool) -> Table:
    content = buffer_chunks(source.iter_chunks(0.3))
    with _report_damage(FileFormat.ARROW):
        frame = pl.read_ipc_stream(content) if is_stream else _collect_within_limits(pl.scan_ipc(content))
    return convert_frame(frame, FileFormat.ARROW, source.progress)


def read_json_lines(lines: LineReader) -> Table:
    content = lines.read_remainder()
    try:
        frame = pl.read_ndjson(io.BytesIO(content), infer_schema_length=None)
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        frame = _parse_each_line(content)
    return convert_frame(frame, FileFormat.JSON_LINES, lines.progress)


def _parse_each_line(content: bytes) -> pl.DataFrame:
    """Polars names no line in its errors, and rejects the NaN that Python's json module writes."""
    records = []
    for number, line in enumerate(content.split(b"\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_constant=lambda name: None if name == "NaN" else math.inf)
        except (ValueError, RecursionError) as error:
            reason = error.msg.lower() if isinstance(error, json.JSONDecodeError) else "it is too large"
            raise InputError(f"line {number} is not one JSON object: {reason}") from None
        if not isinstance(record, dict):
            raise InputError(f"line {number} is not a JSON object with a value for each column")
        records.append(record)
    try:
        return pl.from_dicts(records, infer_schema_length=None, strict=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, TypeError, OverflowError) as error:
        raise InputError("a field has values of incompatible types, such as a list and a number") from error
