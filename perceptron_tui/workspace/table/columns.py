"""The columns of the table: those of the file, the label, and those of the model."""

from enum import StrEnum

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature, get_column_values
from perceptron_tui.core.data.dataset import Dataset, factorize_labels
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.workspace.table.predictor import RowPredictor


class ModelColumn(StrEnum):
    VERDICT = "verdict"
    PREDICTED = "predicted"
    SCORE = "score"
    MARGIN = "margin"


type TableColumn = ColumnReference | ModelColumn

# The table has one column for all the outputs of multilabel data, and one for all sparse features.
LABEL_COLUMN = ColumnReference(ColumnRole.LABEL, -1)
SPARSE_COLUMN = ColumnReference(ColumnRole.FEATURE, -1)
VERDICTS = ("misclassified", "right")


def list_data_columns(dataset: Dataset) -> list[ColumnReference]:
    """Return the features and the unused columns in the order of the file, and then the label."""
    if dataset.is_sparse:
        return [
            *dataset.layout.sort_columns(0, 0)[: len(dataset.unused_features)],
            SPARSE_COLUMN,
            LABEL_COLUMN,
        ]
    columns = [column for column in dataset.list_columns() if column.role is not ColumnRole.LABEL]
    return [*columns, LABEL_COLUMN]


def get_column_name(dataset: Dataset, column: TableColumn) -> str:
    if isinstance(column, ModelColumn):
        return column.value
    if column == LABEL_COLUMN:
        return dataset.schema.label_name
    return "values" if column == SPARSE_COLUMN else get_column_feature(dataset, column).name


def require_predictor(predictor: RowPredictor | None) -> RowPredictor:
    if predictor is None:
        raise InputError("there are no predictions for this data yet; train first")
    return predictor


def read_table_column(
    dataset: Dataset, predictor: RowPredictor | None, column: TableColumn, rows: IntArray
) -> tuple[Feature, FloatArray]:
    """Return a column's type, and its values in these rows: numbers or category indices, NaN if missing."""
    name = get_column_name(dataset, column)
    if column == SPARSE_COLUMN:
        raise InputError("name one of the sparse features first, as in x5 > 0")
    if column == LABEL_COLUMN:
        feature, values = _encode_labels(name, dataset.schema, dataset.labels[rows])
        return feature, np.where(dataset.labelled_mask[rows], values, np.nan)
    if not isinstance(column, ModelColumn):
        return get_column_feature(dataset, column), get_column_values(dataset, column)[rows]
    predictor = require_predictor(predictor)
    if column is ModelColumn.VERDICT:
        is_right = ~predictor.find_mistakes(rows)
        return Feature(name, VERDICTS), np.where(dataset.labelled_mask[rows], is_right, np.nan)
    scores = predictor.score_rows(rows)
    if column is ModelColumn.PREDICTED:
        return _encode_labels(name, dataset.schema, scores.y_pred)
    return Feature(name), scores.top_scores if column is ModelColumn.SCORE else scores.margins


def _encode_labels(name: str, schema: Schema, labels: Array) -> tuple[Feature, FloatArray]:
    """With several outputs, each combination that occurs is a category."""
    if not schema.is_multilabel or not len(labels):
        return Feature(name, schema.classes), labels.astype(np.float64).ravel()
    outputs = (labels == 1).astype(np.uint8)
    codes = factorize_labels(outputs)
    first_rows = np.unique(codes, return_index=True)[1]
    return Feature(name, tuple(schema.format_labels(outputs[first_rows]))), codes.astype(np.float64)
