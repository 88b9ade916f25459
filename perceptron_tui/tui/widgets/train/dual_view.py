"""The dual form of a run: α for each row, and the Gram matrix."""

from perceptron_tui.explain.dual import DualTable
from perceptron_tui.tui.widgets.lines import Span, set_border_titles
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable


class DualView(VirtualTable, can_focus=False):
    """The cursor row is the sample of the current step."""

    DEFAULT_CSS = "DualView { height: 1fr; }"

    def __init__(self, id: str) -> None:
        super().__init__(CursorType.ROW, id=id, classes="panel")
        self._table: DualTable | None = None

    def show_run(self, view: RunView) -> None:
        run, record = view.snapshot.run, view.step_record
        if self._table is None or self._table.run is not run:
            self._table = DualTable(run)
        table = self._table
        leading_cells, leading_count = (
            table.list_leading_cells(view.snapshot.state),
            len(table.leading_titles),
        )

        def get_cell(row: int, column: int) -> Span:
            if column < leading_count:
                return Span(leading_cells[row][column], "bold" if column else "")
            return Span(table.format_gram_value(row, column - leading_count))

        columns = [Column(title) for title in table.header]
        data = TableData(columns, len(leading_cells), get_cell, pinned_left=min(2, leading_count))
        self.show(data, cursor_row=int(run.data.train_rows.searchsorted(record.row)) if record else None)
        set_border_titles(self, "Dual form: α and the Gram matrix", "w = Σ α·y·x")
