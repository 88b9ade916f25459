"""The confusion matrix, with each class's recall and precision."""

from textual.geometry import Size

from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.explain.metrics import get_confusion_column_titles
from perceptron_tui.tui.text import ERROR, MUTED, SUCCESS
from perceptron_tui.tui.widgets.lines import Align, Span, measure_text
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

MAX_ROW_NAME_WIDTH = 12
MAX_COLUMN_NAME_WIDTH = 9
MAX_VISIBLE_ROWS = 16
RATE_COLUMNS = (Column("recall"), Column("precision"))


class ConfusionTable(VirtualTable):
    def __init__(self, id: str) -> None:
        super().__init__(CursorType.CELL, first_cursor_column=1, id=id, classes="panel")
        self._metrics: ClassificationMetrics | None = None
        self._content_size = Size()

    @property
    def selected_cell(self) -> tuple[int, int]:
        """The cursor's row and column in the confusion matrix."""
        return self.cursor_row, self.cursor_column - 1

    @property
    def full_size(self) -> Size:
        """The size, with the border, at which nothing scrolls."""
        return self._content_size + Size(2, 2)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self._content_size.width

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._content_size.height

    def show_metrics(self, metrics: ClassificationMetrics) -> None:
        if metrics is self._metrics:
            return
        self._metrics = metrics
        names, confusion, rates = metrics.class_names, metrics.confusion, (metrics.recall, metrics.precision)
        titles = get_confusion_column_titles(metrics)

        def get_cell(row: int, column: int) -> Span:
            if column == 0:
                return Span(names[row], "bold")
            index = column - 1
            if index >= len(titles):
                return Span(format_percent(rates[index - len(titles)][row]))
            if confusion[row, index] == 0:
                return Span(".", MUTED)
            return Span(str(confusion[row, index]), SUCCESS if metrics.is_correct_cell(row, index) else ERROR)

        digit_count = len(str(confusion.max()))
        widths = [min(MAX_ROW_NAME_WIDTH, max(map(measure_text, names)))]
        widths += [max(digit_count, min(MAX_COLUMN_NAME_WIDTH, measure_text(title))) for title in titles]
        widths += [len(column.title) for column in RATE_COLUMNS]
        self._content_size = Size(sum(widths) + len(widths) + 1, min(len(names), MAX_VISIBLE_ROWS) + 1)

        count_columns = [Column(title, max_width=MAX_COLUMN_NAME_WIDTH) for title in titles]
        columns = [Column("", Align.LEFT, MAX_ROW_NAME_WIDTH), *count_columns, *RATE_COLUMNS]
        self.last_cursor_column = len(titles)
        self.show(TableData(columns, len(names), get_cell, pinned_left=1, pinned_right=len(RATE_COLUMNS)))
        self.refresh(layout=True)
