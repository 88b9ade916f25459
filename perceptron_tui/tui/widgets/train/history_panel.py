"""A run over its epochs: updates, accuracy, the weights' paths, or a table."""

from enum import Enum, auto

import numpy as np
from textual.widgets import ContentSwitcher

from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.explain.formatting import format_number, format_percent
from perceptron_tui.plots.charts import Chart, MessageChart
from perceptron_tui.plots.curves import build_accuracy_chart, build_epoch_chart, build_weight_path_chart
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.widgets.lines import Span, set_border_titles
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

MAX_TABLE_EPOCHS = 1_000
PROGRESS_WIDTH = 8
# A voted run has the paths of its current weights, which are linear.
WEIGHT_PATH_MODEL_KINDS = {ModelKind.LINEAR, ModelKind.VOTED, ModelKind.MLP}


class HistoryKind(Enum):
    UPDATES = auto()
    ACCURACY = auto()
    WEIGHT_PATHS = auto()
    EPOCH_TABLE = auto()

    def get_next(self, step: int = 1) -> HistoryKind:
        return get_next_item(list(HistoryKind), self, step)


class HistoryPanel(ContentSwitcher):
    DEFAULT_CSS = """
    HistoryPanel {
        width: 1fr;
        height: 1fr;
        & > VirtualTable { height: 1fr; }
    }
    """

    def __init__(self, id: str) -> None:
        self._plot = Plot(id=f"{id}-plot", classes="panel")
        self._table = VirtualTable(CursorType.ROW, id=f"{id}-table", classes="panel")
        self._table.can_focus = False
        set_border_titles(self._table, "Epochs")
        super().__init__(self._plot, self._table, id=id, initial=self._plot.id)
        self._inputs: tuple[object, ...] = ()

    def show_run(self, view: RunView, kind: HistoryKind) -> None:
        run, epoch_count = view.snapshot.run, view.snapshot.result.epoch_count
        inputs = (run, kind, view.unit, epoch_count, () if kind is HistoryKind.UPDATES else view.curve_points)
        if inputs == self._inputs:
            return
        self._inputs = inputs
        self.current = self._table.id if kind is HistoryKind.EPOCH_TABLE else self._plot.id
        match kind:
            case HistoryKind.UPDATES:
                self._plot.show(build_epoch_chart(run, epoch_count))
            case HistoryKind.ACCURACY:
                self._plot.show(_build_accuracy_chart(view))
            case HistoryKind.WEIGHT_PATHS:
                self._plot.show(_build_path_chart(view))
            case HistoryKind.EPOCH_TABLE:
                data = _build_epoch_table(view)
                self._table.show(data, cursor_row=data.row_count - 1)


def _list_curve_epochs(view: RunView) -> list[float]:
    return [point.step / view.snapshot.run.steps_per_epoch for point in view.curve_points]


def _build_accuracy_chart(view: RunView) -> Chart:
    train = [point.train_accuracy for point in view.curve_points]
    test = [point.test_accuracy for point in view.curve_points if point.test_accuracy is not None]
    return build_accuracy_chart(
        _list_curve_epochs(view),
        train,
        test or None,
        is_train_sampled=view.curve is not None and view.curve.is_subsampled,
    )


def _build_path_chart(view: RunView) -> Chart:
    if view.model.kind not in WEIGHT_PATH_MODEL_KINDS:
        return MessageChart(
            title="Weights by epoch", message="A kernel model has no weight for each feature."
        )
    return build_weight_path_chart(
        _list_curve_epochs(view),
        np.array([point.weights[view.unit] for point in view.curve_points]),
        view.snapshot.current_model.term_names,
        input_deviations=view.input_deviations if view.has_input_weights else None,
        unit_name=view.unit_names[view.unit] if view.unit_count > 1 else "",
        as_threshold=view.as_threshold,
    )


def _build_epoch_table(view: RunView) -> TableData:
    """Return a row for each of the latest MAX_TABLE_EPOCHS epochs."""
    run, epoch_count = view.snapshot.run, view.snapshot.result.epoch_count
    update_counts, accuracies = run.get_history(epoch_count, last=MAX_TABLE_EPOCHS)
    first_epoch = epoch_count - len(update_counts) + 1
    test_accuracies = {point.step: point.test_accuracy for point in view.curve_points}
    columns = [Column(""), Column("updates"), Column("right")]
    squared_errors = run.get_squared_errors(epoch_count)
    if squared_errors is not None:
        columns[1] = Column("error²")
    if len(run.data.test_rows):
        columns.append(Column("test"))

    def get_cell(row: int, column: int) -> Span:
        epoch = first_epoch + row
        test_accuracy = test_accuracies.get(epoch * run.steps_per_epoch)
        test_text = "" if test_accuracy is None else format_percent(test_accuracy)
        progress = update_counts[row] if squared_errors is None else squared_errors[epoch - 1]
        texts = (
            str(epoch),
            format_number(float(progress), PROGRESS_WIDTH),
            format_percent(accuracies[row]),
            test_text,
        )
        return Span(texts[column])

    return TableData(columns, len(update_counts), get_cell, empty_text="A row appears when an epoch ends.")
