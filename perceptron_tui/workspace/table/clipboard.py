"""Cells as tab-separated text, which is how spreadsheets copy and paste them."""

import csv
import io
from collections.abc import Sequence

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import ReportProgress, get_column_feature, get_column_values
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import UNLABELLED_TEXT
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import get_mean_row_length
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.typed_input import format_sparse_sample
from perceptron_tui.formats.writers.csv import write_rows
from perceptron_tui.workspace.table.bulk_edits import write_cells
from perceptron_tui.workspace.table.columns import SPARSE_COLUMN

# Terminals limit the size of what a program may copy.
MAX_COPIED_CELLS = 100_000


def format_rows(dataset: Dataset, rows: IntArray) -> str:
    """Return these rows without a header, with the columns in the order of the file."""
    row_length = get_mean_row_length(dataset.x) + len(dataset.unused_features) + 1
    if len(rows) > 1 and len(rows) * row_length > MAX_COPIED_CELLS:
        raise InputError(
            f"at most {max(1, MAX_COPIED_CELLS // row_length):,} of these rows can be copied at once; "
            "select fewer, or export the data"
        )
    copied = dataset.select_rows(rows)
    stream = io.StringIO()
    if isinstance(copied.x, SparseMatrix):
        labels = copied.schema.format_labels(copied.labels)
        pairs = [format_sparse_sample(copied.x[[row]], copied.schema) for row in range(len(copied))]
        write_rows(stream, zip(labels, pairs, strict=True), delimiter="\t")
    else:
        columns = [_list_cells(copied, column) for column in copied.list_columns()]
        write_rows(stream, zip(*columns, strict=True), delimiter="\t")
    return stream.getvalue()


def _list_cells(dataset: Dataset, column: ColumnReference) -> Sequence[str | float]:
    categories = get_column_feature(dataset, column).categories
    values: list[float] = get_column_values(dataset, column).tolist()
    if not categories:
        return values
    return [categories[int(value)] if value >= 0 else "" for value in values]


def parse_block(text: str) -> list[list[str]]:
    """Return the rows of cells in pasted text, padded to one width."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    try:
        block = list(csv.reader(io.StringIO(f"{text}\n"), delimiter="\t", strict=True))
    except csv.Error:
        # The quotes are part of the text.
        block = [line.split("\t") for line in text.split("\n")]
    width = max(1, *map(len, block))
    return [cells + [""] * (width - len(cells)) for cells in block]


def paste_block(
    dataset: Dataset,
    block: list[list[str]],
    rows: IntArray,
    columns: Sequence[ColumnReference],
    progress: ReportProgress,
) -> Dataset:
    """Write block over the first of `rows` and `columns`. An empty cell is a missing value."""
    for noun, size, available in (("row", len(block), len(rows)), ("column", len(block[0]), len(columns))):
        if size > available:
            raise InputError(
                f"the paste has {format_count(size, noun)}, and the table has {available:,} from this cell on"
            )
    texts_by_column = {}
    for column, texts in zip(columns, zip(*block, strict=True), strict=False):
        is_text = column == SPARSE_COLUMN or (
            column.role is not ColumnRole.LABEL and get_column_feature(dataset, column).is_text
        )
        texts_by_column[column] = [text if text.strip() or is_text else UNLABELLED_TEXT for text in texts]
    return write_cells(dataset, rows[: len(block)], texts_by_column, progress)
