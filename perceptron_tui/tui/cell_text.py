"""What the editor of a table cell starts with."""

from collections.abc import Sequence
from typing import NamedTuple

from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import format_list
from perceptron_tui.formats.typed_input import describe_sparse_input, format_sparse_sample, format_value
from perceptron_tui.tui.modals.sample import format_label_help
from perceptron_tui.workspace.table.columns import LABEL_COLUMN

MAX_CATEGORIES_IN_HINT = 4


class CellText(NamedTuple):
    text: str
    hint: str
    choices: Sequence[str] = ()


def describe_cell(dataset: Dataset, row: int, column: ColumnReference) -> CellText:
    schema = dataset.schema
    if column == LABEL_COLUMN:
        return CellText(schema.format_label(dataset.labels[row]), format_label_help(schema), schema.classes)
    is_unused = column.role is ColumnRole.UNUSED
    matrix = dataset.unused_x if is_unused else dataset.x
    if isinstance(matrix, SparseMatrix):
        return CellText(format_sparse_sample(matrix[[row]], schema), describe_sparse_input(schema))
    assert matrix is not None
    feature = get_column_feature(dataset, column)
    text = format_value(float(matrix[row, column.column_index]), feature)
    if feature.is_numeric:
        return CellText(text, "A number; ? is a missing value.")
    if feature.is_text or is_unused:
        return CellText(text, "Any text.")
    categories = format_list(feature.categories, MAX_CATEGORIES_IN_HINT)
    return CellText(text, f"One of {categories}, or a new one; ? is a missing value.", feature.categories)
