"""The columns and cells that show a dataset's features in a table."""

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.formats.typed_input import format_sparse_sample, format_value
from perceptron_tui.tui.widgets.lines import Align
from perceptron_tui.tui.widgets.virtual_table import Column

MIN_TEXT_WIDTH = 12
MAX_TEXT_WIDTH = 100
MAX_SHOWN_PAIRS = 25


def build_feature_columns(dataset: Dataset) -> list[Column]:
    """Sparse data has one column, which lists the values that are not 0."""
    if dataset.is_sparse:
        return [_build_text_column(f"values of {dataset.x.shape[1]:,} features")]
    return list(map(build_feature_column, dataset.schema.features))


def build_feature_column(feature: Feature) -> Column:
    title = format_feature_name(feature.name)
    if feature.is_text:
        return _build_text_column(title)
    return Column(title, Align.LEFT if feature.categories else Align.RIGHT)


def _build_text_column(title: str) -> Column:
    return Column(title, Align.LEFT, MAX_TEXT_WIDTH, min_width=MIN_TEXT_WIDTH)


def format_feature_cell(dataset: Dataset, row: int, column: int) -> str:
    if isinstance(dataset.x, SparseMatrix):
        return format_sparse_sample(dataset.x[row : row + 1], dataset.schema, MAX_SHOWN_PAIRS)
    return _format_cell(float(dataset.x[row, column]), dataset.schema.features[column])


def format_bit_string(dataset: Dataset, row: int) -> str:
    return "".join("1" if bit else "0" for bit in dataset.x[row].tolist())


def format_unused_cell(dataset: Dataset, row: int, column: int) -> str:
    assert dataset.unused_x is not None
    return _format_cell(float(dataset.unused_x[row, column]), dataset.unused_features[column])


def _format_cell(value: float, feature: Feature) -> str:
    text = format_value(value, feature)
    return " ".join(text[: 2 * MAX_TEXT_WIDTH].split()) if feature.is_text else text
