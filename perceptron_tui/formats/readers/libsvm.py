"""Reads LIBSVM's sparse format: a label, then `index:value` for each feature that is not zero."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.data.numbered import NumberedNames
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import should_stay_sparse
from perceptron_tui.core.sparse import stack_sparse_rows
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.inference.column_mapping import has_generated_names
from perceptron_tui.formats.matching import get_match_key
from perceptron_tui.formats.readers.builder import BATCH_BYTES, TableBuilder
from perceptron_tui.formats.readers.libsvm_pairs import (
    ParsedLines,
    parse_lines,
    parse_regular_block,
    strip_comment,
)
from perceptron_tui.formats.readers.lines import LineReader, Position
from perceptron_tui.formats.table import FileFormat, SparseColumns, Table

LABEL_NAME = "label"
_LINE = re.compile(r"\s*([^\s:,;]+(,[0-9]+)*\s+)?(qid:\S+\s+)?([0-9]+:[^\s:,;]+(\s+|$))+")
_SNIFF_LINE_COUNT = 20
# For a smaller file, importing Polars takes longer than parsing without it.
_MIN_POLARS_BYTES = 3_000_000
_BLOCK_BYTES = 2**22
# Polars parses one block on one core, without the GIL.
_THREAD_COUNT = 2


class _Block(NamedTuple):
    data: bytes
    preceding_line_count: int


def is_libsvm(head: list[str]) -> bool:
    # A line with only a label is a row of zeros, and does not identify the format.
    lines = [line for line in map(strip_comment, head) if ":" in line or len(line.split()) > 1]
    sample = lines[:_SNIFF_LINE_COUNT]
    return 2 * sum(_LINE.fullmatch(line) is not None for line in sample) > len(sample)


def has_only_labels(head: list[str], schema: Schema) -> bool:
    """Return whether the lines are rows of zeros, for a schema that was itself read from LIBSVM."""
    if (
        schema.source_columns[:1] != (LABEL_NAME,)
        or len(schema.features) < 2
        or not has_generated_names(schema)
    ):
        return False
    labels = {strip_comment(line).strip() for line in head} - {""}
    return bool(labels) and set(map(get_match_key, labels)) <= set(map(get_match_key, schema.classes))


def read_libsvm(lines: LineReader, keep_sparse: bool = False) -> Table:
    """Return the features as sparse columns or, if that saves little and not keep_sparse, ordinary ones."""
    # A pair takes at least four bytes, so only a very large file needs this pass.
    if lines.size > 4 * limits.MAX_STORED_VALUES:
        limits.check_sparse_size(0, 0, lines.count_remaining(":"))
    label_builder = TableBuilder((LABEL_NAME,), text_columns=[0])
    blocks = []
    for parsed in _iter_parsed_lines(lines):
        label_builder.add_cells([parsed.labels], parsed.row_numbers)
        blocks.append(parsed.matrix)
    table = replace(label_builder.build(FileFormat.LIBSVM, True, lines.progress), is_sparse=True)
    for label in table.get_column(0).texts:
        if "," in label:
            raise InputError(
                f"{quote_text(label)} is several labels, and a LIBSVM row can have only one here"
            )
    matrix = stack_sparse_rows(blocks, np.result_type(*{block.dtype for block in blocks}))
    names = NumberedNames(range(int(matrix.indices.min(initial=1)), matrix.column_count))
    if "x0" not in names:
        # The array was just concatenated, so nothing else refers to it.
        np.subtract(matrix.indices, 1, out=matrix.indices)
    matrix = replace(matrix, column_count=len(names))
    limits.check_sparse_size(*matrix.shape, matrix.size)
    if keep_sparse or should_stay_sparse(*matrix.shape, matrix.size):
        return replace(table, sparse_columns=SparseColumns(names, matrix))
    # The label is an override, so column 0 of the matrix holds zeros.
    dense = replace(matrix, indices=matrix.indices + 1, column_count=len(names) + 1).to_dense()
    return replace(table, names=(LABEL_NAME, *names), matrix=dense)


def _iter_parsed_lines(lines: LineReader) -> Iterator[ParsedLines]:
    if lines.size >= _MIN_POLARS_BYTES:
        blocks = _iter_blocks(lines, lines.find_tail_offset(1))
        # The first block imports Polars, which two threads should not do at once.
        for block in islice(blocks, 1):
            yield from _parse_block(block)
        with ThreadPoolExecutor(_THREAD_COUNT) as executor:
            for parsed in executor.map(_parse_block, blocks, buffersize=_THREAD_COUNT + 1):
                yield from parsed
    yield from map(parse_lines, lines.iter_batches(BATCH_BYTES))


def _iter_blocks(lines: LineReader, stop_offset: int) -> Iterator[_Block]:
    while lines.offset < stop_offset:
        preceding_line_count = lines.line_number
        yield _Block(lines.read_block(min(_BLOCK_BYTES, stop_offset - lines.offset)), preceding_line_count)
        lines.report_progress()


def _parse_block(block: _Block) -> list[ParsedLines]:
    if parsed := parse_regular_block(block.data, block.preceding_line_count + 1):
        return [parsed]
    lines = LineReader(io.BytesIO(block.data))
    lines.seek(Position(0, block.preceding_line_count))
    return list(map(parse_lines, lines.iter_batches(BATCH_BYTES)))
