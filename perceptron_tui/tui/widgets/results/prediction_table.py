"""Every sample with its label and the model's prediction."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.plots.images import build_sample_image
from perceptron_tui.tui.text import ERROR, MUTED, SUCCESS
from perceptron_tui.tui.widgets.feature_columns import (
    build_feature_columns,
    format_bit_string,
    format_feature_cell,
)
from perceptron_tui.tui.widgets.lines import Span
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
from perceptron_tui.workspace.model_evaluation import ModelEvaluation

MAX_BIT_COUNT = 36
MAX_LABEL_WIDTH = 14
# Data with a shape is shown as bits if this many of its first rows hold only zeros and ones.
INSPECTED_ROW_COUNT = 100


class PredictionPanel(Horizontal):
    """The table and, for image data, the selected sample's image."""

    DEFAULT_CSS = """
    PredictionPanel {
        & > VirtualTable { width: 1fr; min-width: 26; height: 1fr; }
        & > Plot { width: 1fr; }
    }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self.table = VirtualTable(CursorType.ROW, id="sample-table")
        self._image = Plot(id="sample-image")
        self._inputs: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._image

    def show_evaluation(self, evaluation: ModelEvaluation, row: int) -> None:
        if (evaluation, row) == self._inputs:
            return
        self._inputs = (evaluation, row)
        dataset = evaluation.dataset
        self.table.show(_build_table(evaluation), cursor_row=row)
        self._image.display = len(dataset.schema.shape) == 2 and not _is_bit_data(dataset)
        if self._image.display:
            self._image.show(build_sample_image(dataset.x[row], dataset.schema.shape))


def _is_bit_data(dataset: Dataset) -> bool:
    if not dataset.schema.shape or len(dataset.schema.features) > MAX_BIT_COUNT:
        return False
    return bool(np.isin(dataset.x[:INSPECTED_ROW_COUNT], (0, 1)).all())


def _build_table(model_evaluation: ModelEvaluation) -> TableData:
    dataset, evaluation = model_evaluation.dataset, model_evaluation.evaluation
    schema, is_bit_data = dataset.schema, _is_bit_data(dataset)
    has_test_split = evaluation.test and len(evaluation.test.rows) < np.count_nonzero(dataset.labelled_mask)
    test_rows = evaluation.test.rows if evaluation.test and has_test_split else np.empty(0, np.int64)
    input_columns = []
    if is_bit_data:
        input_columns = [Column("input", max_width=MAX_BIT_COUNT)]
    elif not schema.shape:
        input_columns = build_feature_columns(dataset)
    # Bits and images need the width more than the title does.
    label_titles = ("label", "pred." if schema.shape else "predicted", "")
    label_columns = [Column(title, max_width=MAX_LABEL_WIDTH) for title in label_titles]

    def get_name_cell(row: int) -> Span:
        name = (dataset.row_names and dataset.row_names[row]) or str(dataset.get_row_number(row))
        index = int(np.searchsorted(test_rows, row))
        is_test_row = index < len(test_rows) and test_rows[index] == row
        return Span(f"test {name}" if is_test_row else name, MUTED)

    def get_label_cells(row: int) -> tuple[Span, Span, Span]:
        prediction = schema.format_label(evaluation.y_pred[row])
        if not dataset.labelled_mask[row]:
            return Span("?", MUTED), Span(prediction), Span("")
        label = schema.format_label(dataset.labels[row])
        if evaluation.is_correct[row]:
            return Span(label), Span(prediction), Span("✓", SUCCESS)
        return Span(label), Span(prediction, ERROR), Span("✗", ERROR)

    def get_cell(row: int, column: int) -> Span:
        if column == 0:
            return get_name_cell(row)
        index = column - 1
        if index >= len(input_columns):
            return get_label_cells(row)[index - len(input_columns)]
        if is_bit_data:
            return Span(format_bit_string(dataset, row))
        return Span(format_feature_cell(dataset, row, index))

    columns = [Column("", max_width=MAX_LABEL_WIDTH), *input_columns, *label_columns]
    return TableData(columns, len(dataset), get_cell, pinned_left=1, pinned_right=len(label_columns))
