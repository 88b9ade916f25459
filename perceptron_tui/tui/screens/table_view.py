"""Finding, sorting and filtering in the table, and the status line that lists the active filters and sort."""

from collections.abc import Callable
from functools import partial

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from perceptron_tui.core.data.column_layout import ColumnReference
from perceptron_tui.core.data.columns import ReportProgress, ignore_progress
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import SampleOrder
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count, quote_text
from perceptron_tui.tui.sample_list import describe_run
from perceptron_tui.tui.screens.table_and_plot import TableAndPlotScreen
from perceptron_tui.tui.text import MUTED, plain_text
from perceptron_tui.tui.widgets.point_plot import PointPlot
from perceptron_tui.workspace.table.columns import SPARSE_COLUMN, ModelColumn, TableColumn, get_column_name
from perceptron_tui.workspace.table.view import RowView
lazy from perceptron_tui.tui.modals.form import PromptModal
lazy from perceptron_tui.workspace.table import bulk_edits, conditions, search

# Beyond these sizes a job runs in a worker, where it shows progress and can be cancelled.
MAX_INLINE_ROWS = 200_000
MAX_INLINE_VALUES = 8_000_000
CONDITION_HELP = (
    "A value, 1..5, > 3, != 0, ~part of a text, missing or misclassified. "
    "Another column's name may come first, as in age > 30."
)


class TableViewScreen(TableAndPlotScreen):
    DEFAULT_CSS = """
    TableViewScreen {
        #status { display: none; height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """
    BINDINGS = [
        Binding("/", "find", "find", id="find", tooltip="Find text or a number in any column"),
        Binding("n", "find_next(1)", id="find_next", tooltip="Find the next row"),
        Binding("N", "find_next(-1)", id="find_previous", tooltip="Find the previous row"),
        Binding("S", "sort", "sort", id="sort", tooltip="Sort by this column: up, down, or not at all"),
        Binding("|", "filter", "filter", id="filter", tooltip="Filter by a value, a range, or missing"),
        Binding("m", "filter_mistakes", id="mistakes", tooltip="Filter: only the misclassified rows"),
        Binding("W", "sort_by_margin", id="worst_first", tooltip="Sort by worst margin: likely label errors"),
        Binding("O", "apply_order", id="apply_order", tooltip="Make the sorted order the training order"),
        Binding("z", "zoom", id="zoom", tooltip="Give the table the whole width, or show the plot"),
    ]

    _query = ""
    # None leaves the choice to `_update_zoom`.
    _is_zoomed: bool | None = None
    # The number of the run whose predictions the view was last sorted by.
    _sorted_run = 0
    _status = Content()

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield Static(id="status")

    def refresh_view(self) -> None:
        self._sort_after_new_run()
        self._update_zoom()
        super().refresh_view()
        status = Content(" · ").join(self.list_status_parts())
        if not status and self._status and self.samples.is_long_or_filtered:
            # Removing the line would resize every panel, and redraw the plot after each edit of a selection.
            status = plain_text("all rows, in training order", MUTED)
        if status.plain != self._status.plain:
            self._status = status
            line = self.query_one("#status", Static)
            line.display = bool(status)
            line.update(status, layout=False)

    def list_status_parts(self) -> list[Content]:
        parts = [plain_text(text) for text in self.samples.view_descriptions]
        snapshot, evaluated = self.session.training_snapshot, self.session.model_evaluation
        if snapshot and snapshot.is_playing:
            epochs = f"{snapshot.result.epoch_count + 1:,} of {snapshot.run.resolved_config.max_epochs:,}"
            parts.insert(
                0, plain_text(f"training, epoch {epochs} ({self.app.get_key_label('retrain')} pauses)")
            )
        elif evaluated and evaluated.is_cross_validating:
            parts.insert(0, plain_text("cross-validating…"))
        return parts

    def _update_zoom(self) -> None:
        """A sorted or filtered table takes the plot's width, if it needs it and the terminal is not wide."""
        is_zoomed = self._is_zoomed
        if is_zoomed is None:
            is_overflowing = self.table.estimate_width(self.samples) > self.size.width
            is_zoomed = self.samples.view is not None and is_overflowing and not self.has_class("-wide")
        plot = self.query_one(PointPlot)
        if is_zoomed == plot.display:
            # A class would restyle the whole screen, which takes longer than sorting 100,000 rows.
            plot.display = not is_zoomed
            styles = self.query_one("#table-column").styles
            styles.min_width = styles.max_width = "100%" if is_zoomed else None

    def _sort_after_new_run(self) -> None:
        view, evaluated = self.view_state.row_view, self.session.model_evaluation
        key = view and view.sort_key
        if not (view and key and isinstance(key.column, ModelColumn) and evaluated):
            return
        snapshot = self.session.training_snapshot
        is_finished = snapshot and snapshot.is_finished and not evaluated.is_cross_validating
        if is_finished and self._sorted_run != self.session.run_count:
            self._sorted_run, position = self.session.run_count, self.selected_position
            self.view_state.row_view = view.sort_rows(
                self.dataset, self.samples.predictor, key.column, key.is_descending
            )
            self.select_position(position)

    def get_footer_label(self, binding: Binding) -> str:
        samples = self.samples
        unlisted = set() if samples.is_long_or_filtered else {"find", "sort", "filter"}
        if samples.is_long_or_filtered and len(self.dataset.schema.features) > 2:
            unlisted |= {"flip", "place_points", "view"}
        if samples.view:
            unlisted |= {"add", "show_train"} if self.session.is_stale else {"add"}
        if binding.id in unlisted:
            return ""
        return super().get_footer_label(binding)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "apply_order":
            return bool(self.samples.view and self.samples.view.sort_key)
        return super().check_action(action, parameters)

    def _is_slow(self) -> bool:
        predictor = self.samples.predictor
        cost = self.dataset.x.size
        if predictor and predictor.model_evaluation is None:
            cost = max(cost, len(self.dataset) * predictor.model.prediction_cost)
        return len(self.dataset) > MAX_INLINE_ROWS or cost > MAX_INLINE_VALUES

    def run_table_job[Result](
        self, title: str, job: Callable[[ReportProgress], Result], on_done: Callable[[Result], object]
    ) -> None:
        """Run `job` at once or, on large data, in a worker. It must read nothing of the screen."""
        if self._is_slow():
            self.app.run_job(title, job, on_done, cancellable=True)
        else:
            on_done(job(ignore_progress))

    def get_view(self) -> RowView:
        return self.view_state.row_view or RowView.from_dataset(self.dataset)

    def open_condition_prompt(self, title: str, on_match: Callable[[conditions.Matches], object]) -> None:
        """Ask for a condition, and call `on_match` with the listed rows that meet it, if there are any."""
        samples, column = self.samples, self.table.cursor_table_column
        is_slow = self._is_slow()

        def check_condition(text: str) -> Callable[[], object]:
            condition = conditions.parse_condition(text, samples.dataset, column)
            job = self._create_match_job(condition)
            if is_slow:
                return partial(self.run_table_job, title, job, on_match)
            # An error here keeps the prompt open.
            return partial(on_match, job(ignore_progress))

        name = get_column_name(samples.dataset, column)
        self.app.open_modal(
            PromptModal(title, name, check_condition, help=CONDITION_HELP), lambda apply: apply()
        )

    def _create_match_job(
        self, condition: conditions.Condition
    ) -> Callable[[ReportProgress], conditions.Matches]:
        samples = self.samples
        suffix = describe_run(self.session) if isinstance(condition.column, ModelColumn) else ""

        def match_rows(progress: ReportProgress) -> conditions.Matches:
            description, mask = conditions.match_rows(
                samples.dataset, samples.predictor, condition, samples.rows
            )
            if not mask.any():
                raise InputError(f"no listed row matches {quote_text(description)}")
            return conditions.Matches(description + suffix, mask)

        return match_rows

    def _apply_filter(self, matches: conditions.Matches) -> None:
        rows = self.samples.rows[matches.mask]
        self.view_state.row_view = self.get_view().filter_rows(self.dataset, rows, matches.description)
        self.select_position(0)

    def action_filter(self) -> None:
        self.open_condition_prompt("Filter", self._apply_filter)

    def action_filter_mistakes(self) -> None:
        condition = conditions.Condition(ModelColumn.VERDICT, "=", conditions.MISCLASSIFIED)
        self.run_table_job("Filtering", self._create_match_job(condition), self._apply_filter)

    def _sort_rows(self, column: TableColumn, is_descending: bool) -> None:
        samples, view = self.samples, self.get_view()

        def show_view(sorted_view: RowView) -> None:
            self.view_state.row_view = sorted_view
            evaluated = self.session.model_evaluation
            self._sorted_run = 0 if evaluated and evaluated.is_cross_validating else self.session.run_count
            self.select_position(0)

        self.run_table_job(
            "Sorting",
            lambda _: view.sort_rows(samples.dataset, samples.predictor, column, is_descending),
            show_view,
        )

    def _cycle_sort(self, column: TableColumn) -> None:
        view = self.get_view()
        if view.sort_key is None or not view.sort_key.matches(self.dataset, column):
            self._sort_rows(column, is_descending=False)
        elif not view.sort_key.is_descending:
            self._sort_rows(column, is_descending=True)
        else:
            self.view_state.row_view = view.remove_sort()

    def action_sort(self) -> None:
        column, key = self.table.cursor_table_column, self.get_view().sort_key
        if column != SPARSE_COLUMN:
            self._cycle_sort(column)
            return

        def find_column(text: str) -> TableColumn:
            found = conditions.find_table_column(self.dataset, text.strip())
            if found is None:
                raise InputError(f"there is no column {quote_text(text.strip())}")
            return found

        name = key.name if key else self.dataset.schema.features[0].name
        self.app.open_modal(PromptModal("Sort", "Feature", find_column, name), self._cycle_sort)

    def action_sort_by_margin(self) -> None:
        self._sort_rows(ModelColumn.MARGIN, is_descending=False)
        self.table.move_cursor(column=self.table.label_column)

    def action_apply_order(self) -> None:
        samples, view = self.samples, self.get_view()

        def apply_order(edited: Dataset) -> None:
            position = self.selected_position
            self.session.apply_edit("the change of order", dataset=edited)
            self.view_state.row_view = view.remove_sort()
            self.select_position(position)
            message = f"Reordered {format_count(len(samples), 'row')}."
            if self.session.config.sample_order is SampleOrder.SHUFFLE:
                message += " The settings still shuffle them for training."
            self.app.notify(message)

        self.run_table_job(
            "Reordering", lambda _: bulk_edits.reorder_rows(samples.dataset, samples.rows), apply_order
        )

    def action_zoom(self) -> None:
        self._is_zoomed = self.query_one(PointPlot).display

    def reveal_plot(self) -> None:
        if not self.query_one(PointPlot).display:
            self._is_zoomed = False

    def action_next_feature(self, axis: int) -> None:
        self.reveal_plot()
        super().action_next_feature(axis)

    def action_find(self) -> None:
        def find_first(query: str) -> None:
            self._query = query
            if query:
                self._find_row(self.selected_position, 1)

        next_key = self.app.get_key_label("find_next")
        help_text = f"Part of a text, a number, or ? for a missing value. Then {next_key} finds the next."
        self.app.open_modal(PromptModal("Find", "Text", str.strip, self._query, help_text), find_first)

    def action_find_next(self, step: int) -> None:
        if self._query:
            self._find_row(self.selected_position + step, step)
        else:
            self.action_find()

    def _find_row(self, start: int, step: int) -> None:
        """Search the listed rows from the position `start`, in the direction `step`, wrapping around."""
        samples, query = self.samples, self._query
        rows = np.roll(samples.rows, -start) if step > 0 else np.roll(samples.rows, -start - 1)[::-1]

        def show_cell(cell: tuple[int, ColumnReference] | None) -> None:
            if cell is None:
                raise InputError(f"{quote_text(query)} is in none of the {len(samples):,} listed rows")
            self.view_state.row_index, column = cell
            self.table.move_cursor(self.selected_position, self.table.get_column_index(column))

        self.run_table_job("Finding", partial(search.find_cell, samples.dataset, query, rows), show_cell)
