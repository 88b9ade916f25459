"""Parses the lines of a LIBSVM file into labels and a sparse matrix, a block at a time."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
lazy import polars as pl

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, FloatArray, downcast_array
from perceptron_tui.core.errors import InputError, LimitExceededError
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import is_plain_number

_PAIRS = re.compile(r"(?:[0-9]{1,15}:[0-9.eE+-]+(?:\s+|$))*+")
_LABEL_AND_QUERY_ID = re.compile(r"\s*(?:(?P<label>[^\s:]+)(?:\s+|$))?(?:qid:\S+\s*)?")
# It is past the limit of features, so no valid line has it.
_LINE_END_INDEX = 2**32 - 1


@dataclass(frozen=True)
class ParsedLines:
    """One element of each field for each row. The columns of `matrix` are the file's own indices."""

    row_numbers: Sequence[int]
    labels: list[str]
    matrix: SparseMatrix


def strip_comment(line: str) -> str:
    return line.partition("#")[0]


def parse_lines(lines_by_number: dict[int, str]) -> ParsedLines:
    """Parse lines of any form, or raise an InputError that names the first invalid pair."""
    labels, pairs_by_row = [], {}
    for number, line in lines_by_number.items():
        text = strip_comment(line)
        if text.strip():
            label, pairs_by_row[number] = _split_label(text)
            labels.append(label)
    numbers = _parse_numbers(" ".join(pairs_by_row.values()).strip())
    if numbers is None:
        pairs = ((number, pair) for number, text in pairs_by_row.items() for pair in text.split())
        number, pair = next((number, pair) for number, pair in pairs if not _is_valid_pair(pair))
        raise InputError(f"row {number}: {quote_text(pair)} is not an index and a finite number, as in 3:0.5")
    pair_counts = [text.count(":") for text in pairs_by_row.values()]
    row_numbers = list(pairs_by_row)
    return ParsedLines(
        row_numbers, labels, _build_matrix(numbers[::2], numbers[1::2], pair_counts, row_numbers)
    )


def parse_regular_block(block: bytes, first_row_number: int) -> ParsedLines | None:
    """Parse with Polars, or return None unless each line is a label and pairs, with single spaces between."""
    labels, pair_texts = zip(*_iter_labels_and_pairs(block), strict=True)
    if not all(label and label.isprintable() and not {":", "#"} & set(label) for label in set(labels)):
        return None
    # If a space ends a row, the pairs are a table of two columns. One more pair marks the end of each line.
    table = f" {_LINE_END_INDEX}:0".encode().join([b"index:value", *pair_texts, b""])
    try:
        schema = {"index": pl.UInt32, "value": pl.Float64}
        frame = pl.read_csv(table, separator=":", eol_char=" ", quote_char=None, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    if any(series.has_nulls() for series in frame.get_columns()):
        return None
    indices, values = (series.to_numpy() for series in frame.get_columns())
    is_pair = indices != _LINE_END_INDEX
    pair_counts = np.diff(np.flatnonzero(~is_pair)) - 1
    if len(pair_counts) != len(labels) or not np.isfinite(values).all():
        return None
    row_numbers = range(first_row_number, first_row_number + len(labels))
    matrix = _build_matrix(indices[is_pair], values[is_pair], pair_counts.tolist(), row_numbers)
    return ParsedLines(row_numbers, list(labels), matrix)


def _iter_labels_and_pairs(block: bytes) -> Iterator[tuple[str, memoryview]]:
    """Yield each line's label, and its pairs with a space before each. The views spare a copy of block."""
    view, start = memoryview(block), 0
    while (line_end := block.find(b"\n", start)) >= 0:
        stop = line_end - 1 if block.endswith(b" ", start, line_end) else line_end
        label_stop = block.find(b" ", start, stop)
        label_stop = stop if label_stop < 0 else label_stop
        yield block[start:label_stop].decode(), view[label_stop:stop]
        start = line_end + 1


def _build_matrix(
    indices: Array, values: Array, pair_counts: list[int], row_numbers: Sequence[int]
) -> SparseMatrix:
    max_index = int(indices.max(initial=0))
    if max_index > limits.MAX_SPARSE_COLUMNS:
        raise LimitExceededError("features", max_index, limits.MAX_SPARSE_COLUMNS)
    data = downcast_array(values[:, None])[:, 0]
    matrix = SparseMatrix.from_row_lengths(data, indices, np.array(pair_counts, np.intp), max_index + 1)
    matrix = matrix.sort_indices()
    for position in matrix.find_unordered_positions()[:1]:
        row_number, index = row_numbers[matrix.row_indices[position]], matrix.indices[position]
        raise InputError(f"row {row_number}: the index {index} is repeated; give each index once")
    return matrix


def _split_label(text: str) -> tuple[str, str]:
    match = _LABEL_AND_QUERY_ID.match(text)
    return (match["label"] or "", text[match.end() :]) if match else ("", text)


def _parse_numbers(pairs: str) -> FloatArray | None:
    """Return the indices and values in alternation, or None if a pair is invalid."""
    if not _PAIRS.fullmatch(pairs):
        return None
    try:
        numbers = np.array(pairs.replace(":", " ").split(), np.float64)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _is_valid_pair(pair: str) -> bool:
    value = pair.partition(":")[2]
    return bool(_PAIRS.fullmatch(pair)) and is_plain_number(value) and math.isfinite(float(value))
