"""The panels of the Practice screen."""

from textual.content import Content
from textual.widgets import Static

from perceptron_tui.explain.formatting import format_cell, format_feature_name
from perceptron_tui.explain.rule_statement import list_rule_statements
from perceptron_tui.lessons.exercises.practice import Practice
from perceptron_tui.tui.text import MUTED, plain_text
from perceptron_tui.tui.widgets.lines import Span
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

MAX_PINNED_WEIGHT_COLUMNS = 4


class ProblemPanel(Static):
    """The values that the current step starts from, and the rule."""

    BORDER_TITLE = "Given"

    def show_practice(self, practice: Practice) -> None:
        problem = practice.problem
        statements = list_rule_statements(problem.notation, problem.run.data.output_coding)
        lines = [plain_text(line, "bold") for line in practice.describe_given_values()]
        content = Content("\n").join([*lines, *(plain_text(statement, MUTED) for statement in statements)])
        if content != self.content:
            self.update(content, layout=False)


class PracticeTable(VirtualTable, can_focus=False):
    """The trace as far as it has been answered."""

    def __init__(self) -> None:
        super().__init__(CursorType.ROW, classes="panel")
        self.border_title = "Steps"

    def show_practice(self, practice: Practice) -> None:
        table, rows = practice.problem.table, practice.list_answered_rows()
        columns = [Column(format_feature_name(title)) for title in table.header]
        weight_column_count = table.weight_column_count
        data = TableData(
            columns,
            len(rows),
            lambda row, column: Span(format_cell(rows[row][column])),
            pinned_left=2,
            pinned_right=weight_column_count if weight_column_count <= MAX_PINNED_WEIGHT_COLUMNS else 0,
        )
        self.show(data, cursor_row=len(rows) - 1)
