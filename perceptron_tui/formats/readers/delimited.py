"""Reads text whose cells are separated by commas, semicolons, tabs, bars or whitespace.

Polars parses the body of a large file, a block of lines at a time. It accepts only strict RFC 4180, so
RowSplitter handles the remainder: the footer, and any block with a comment, a ragged row or an unpaired
quotation mark. It also handles a small file, which takes less time to read than Polars takes to import.
"""

import numpy as np

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.data.tokens import MIN_POLARS_CHARACTERS
from perceptron_tui.formats.cells import DecimalSeparator
from perceptron_tui.formats.inference.layout import infer_layout
from perceptron_tui.formats.inference.row_filter import MAX_FOOTER_ROWS, RowFilter
from perceptron_tui.formats.inference.rows import HEAD_ROW_COUNT
from perceptron_tui.formats.readers.builder import BATCH_BYTES, TableBuilder
from perceptron_tui.formats.readers.dialect import detect_separator, split_head
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.readers.row_splitter import RowSplitter, Separator
from perceptron_tui.formats.table import FileFormat, Table
lazy from perceptron_tui.formats.readers.columnar import ColumnarParser

MIN_COLUMNAR_CELLS = 300_000
MAX_BLOCK_BYTES = 2**24
_BLOCK_GROWTH_FACTOR = 4
_MAX_HEAD_CHARACTERS = 40_000
_MAX_HEAD_LINES = 100 * HEAD_ROW_COUNT
_FILE_FORMATS = {
    Separator.TAB: FileFormat.TAB_SEPARATED,
    Separator.SEMICOLON: FileFormat.SEMICOLON_SEPARATED,
    Separator.COMMA: FileFormat.COMMA_SEPARATED,
    Separator.BAR: FileFormat.BAR_SEPARATED,
    Separator.WHITESPACE: FileFormat.SPACE_SEPARATED,
    Separator.NONE: FileFormat.SINGLE_COLUMN,
}


def read_delimited(lines: LineReader, expected_schema: Schema | None = None) -> Table:
    head = _peek_head(lines)
    separator = detect_separator(head)
    layout = infer_layout(split_head(head, separator), expected_schema)
    default_decimal_separator = DecimalSeparator.POINT if separator is Separator.COMMA else None
    builder = TableBuilder(
        layout.names, layout.text_columns, layout.decimal_separator or default_decimal_separator
    )
    splitter = RowSplitter(lines, separator)
    row_filter = RowFilter(layout)
    lines.read_lines(layout.first_row_number - 1)

    footer_offset = lines.find_tail_offset(MAX_FOOTER_ROWS)
    cell_count = _estimate_row_count(head, lines.size) * len(layout.names)
    if cell_count >= MIN_COLUMNAR_CELLS or _is_long_unquoted_text(lines):
        parser = ColumnarParser(separator, layout, builder)
        _read_blocks(lines, footer_offset, parser, splitter, row_filter, builder)
    while lines.offset < footer_offset:
        stop_offset = min(footer_offset, lines.offset + BATCH_BYTES)
        builder.add_rows(row_filter.select_data_rows(splitter.iter_rows(stop_offset)))
        lines.report_progress()
    builder.add_rows(row_filter.select_last_data_rows(list(splitter.iter_rows(lines.size))))

    table = builder.build(_FILE_FORMATS[separator], layout.has_header, lines.progress)
    if layout.orange_header:
        table = layout.orange_header.annotate_table(table)
    return table.append_notes(*row_filter.describe_skipped_rows(), *splitter.describe_quoting())


def _peek_head(lines: LineReader) -> list[str]:
    """Return enough lines to infer the layout, however many comments precede the data."""
    line_count = HEAD_ROW_COUNT // 4
    while True:
        head = lines.peek_lines(line_count)
        lengths = [len(line) for line in head if line.strip() and not line.startswith(("#", "%"))]
        is_sufficient = len(lengths) >= HEAD_ROW_COUNT or sum(lengths) > _MAX_HEAD_CHARACTERS
        if is_sufficient or len(head) < line_count or line_count >= _MAX_HEAD_LINES:
            return head
        line_count *= 2


def _estimate_row_count(head: list[str], byte_count: int) -> float:
    """The later lines of head are the most likely to be data."""
    lines = head[len(head) // 2 :]
    return byte_count * len(lines) / sum(len(line) + 1 for line in lines)


def _is_long_unquoted_text(lines: LineReader) -> bool:
    """Polars will be imported to split its words. It would reject most blocks of prose that has quotes."""
    return lines.size >= MIN_POLARS_CHARACTERS and not lines.count_remaining('"')


def _read_blocks(
    lines: LineReader,
    stop_offset: int,
    parser: ColumnarParser,
    splitter: RowSplitter,
    row_filter: RowFilter,
    builder: TableBuilder,
) -> None:
    """Add the rows before stop_offset. A rejected block shrinks, so that few lines need the splitter."""
    block_size, has_empty_lines = MAX_BLOCK_BYTES, False
    while lines.offset < stop_offset:
        start = lines.tell()
        block = lines.read_block(min(block_size, stop_offset - start.offset))
        row_numbers: IntArray = np.arange(start.line_count + 1, lines.line_number + 1)
        columns = None if has_empty_lines else parser.parse_block(block, len(row_numbers))
        if columns is None and (has_empty_lines or b"\n\n" in b"\n" + block):
            has_empty_lines = True
            data, row_numbers = _drop_empty_lines(block, row_numbers)
            columns = parser.parse_block(data, len(row_numbers)) if data else None
        if columns is not None:
            builder.add_columns(columns, row_numbers)
            block_size = min(MAX_BLOCK_BYTES, block_size * _BLOCK_GROWTH_FACTOR)
        else:
            lines.seek(start)
            if block_size > BATCH_BYTES:
                block_size //= _BLOCK_GROWTH_FACTOR
            else:
                builder.add_rows(row_filter.select_data_rows(splitter.iter_rows(start.offset + len(block))))
        lines.report_progress()


def _drop_empty_lines(block: bytes, line_numbers: IntArray) -> tuple[bytes, IntArray]:
    """Return the other lines and their numbers. Some Windows programs write one after every row."""
    line_ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    is_empty = np.diff(line_ends, prepend=-1) == 1
    if not is_empty.any():
        return block, line_numbers
    return np.delete(np.frombuffer(block, np.uint8), line_ends[is_empty]).tobytes(), line_numbers[~is_empty]
