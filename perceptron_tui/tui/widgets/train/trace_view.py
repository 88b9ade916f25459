"""The steps of a run, as the table of a hand calculation."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import work
from textual.worker import get_current_worker

from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord, iter_step_records
from perceptron_tui.explain.formatting import format_cell, format_feature_name
from perceptron_tui.explain.mlp_trace_table import create_trace_table
from perceptron_tui.explain.trace_table import Cell, TraceTable
from perceptron_tui.tui.text import MUTED
from perceptron_tui.tui.widgets.lines import Span, measure_text, set_border_titles
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

MAX_INPUT_COUNT = 24
MAX_CACHED_ROWS = 2_000
MAX_READABLE_STEPS_PER_SECOND = 100
# The weights of the selected unit stay in view, in up to this fraction of the width.
MAX_PINNED_FRACTION = 0.5
NUMBER_WIDTH = 8
INDEX_COLUMN_COUNT = 2


class TraceRow(NamedTuple):
    texts: list[str]
    is_update: bool


class _RowCache:
    """The formatted rows of one run by step number, where row 0 holds the initial weights."""

    def __init__(self, run: TrainingRun) -> None:
        self.run = run
        self.table = create_trace_table(run, MAX_INPUT_COUNT, use_row_numbers=True)
        self.titles = [format_feature_name(title) for title in self.table.header]
        if self.table.weight_column_count and self.titles.count("b") > 1:
            # An input is named like the symbol of the bias.
            self.titles[-1 - self.titles[::-1].index("b")] = "bias"
        self.rows = {0: TraceRow(_format_cells(self.table.build_initial_row()), False)}

    def add_step(self, record: StepRecord) -> None:
        if record.step not in self.rows:
            self.rows[record.step] = TraceRow(_format_cells(self.table.build_row(record)), record.is_update)

    def evict_rows(self, retained_steps: range) -> None:
        if len(self.rows) > MAX_CACHED_ROWS:
            self.rows = {step: self.rows[step] for step in (0, *retained_steps) if step in self.rows}


class TraceView(VirtualTable, can_focus=False):
    """The cursor row is the current step. Rows are replayed in a worker as they come into view."""

    def __init__(self, id: str) -> None:
        super().__init__(CursorType.ROW, id=id, classes="panel")
        self._row_cache: _RowCache | None = None
        self._view: RunView | None = None
        self._requested_steps = range(0)
        self._is_new_run = False

    def show_run(self, view: RunView) -> None:
        if view == self._view:
            return
        snapshot, input_count = view.snapshot, len(view.model.input_names)
        self._view = view
        if self._row_cache is None or self._row_cache.run is not snapshot.run:
            self._row_cache, self._requested_steps = _RowCache(snapshot.run), range(0)
            self._is_new_run = True
        if _is_readable(view) and snapshot.latest_step:
            self._row_cache.add_step(snapshot.latest_step)
        title = "Trace"
        if view.unit_count > 1 and self._row_cache.table.weight_column_count:
            title += f" · weights of {view.unit_names[view.unit]}"
        if input_count > MAX_INPUT_COUNT:
            title += f" · first {MAX_INPUT_COUNT} inputs"
        set_border_titles(
            self,
            title,
            "weights are those after the step" if self._row_cache.table.weight_column_count else "",
        )
        self._show_rows()

    def on_resize(self) -> None:
        self._show_rows()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._request_visible_rows()

    def _show_rows(self) -> None:
        view, cache = self._view, self._row_cache
        if view is None or cache is None or not self.size:
            return
        current_step = view.snapshot.step
        weight_columns = _get_weight_columns(view, cache)
        order = [index for index in range(len(cache.titles)) if index not in weight_columns]
        order += weight_columns
        titles = list(cache.titles)
        for index in weight_columns:
            titles[index] = titles[index].removeprefix(f"{view.unit_names[view.unit]}: ")

        def get_cell(step: int, column: int) -> Span:
            row = cache.rows.get(step)
            if row is None:
                return Span("")
            style = "bold" if row.is_update else ""
            return Span(row.texts[order[column]], MUTED if step > current_step else style)

        data = TableData(
            [Column(titles[index]) for index in order],
            cache.run.step_count + 1 if _is_readable(view) else 0,
            get_cell,
            pinned_left=INDEX_COLUMN_COUNT,
            pinned_right=self._count_pinned_columns(
                titles, cache.rows.get(current_step, cache.rows[0]), weight_columns
            ),
            empty_text="Pause, or slow the pace, to read the steps.",
        )
        self.show(data, cursor_row=current_step)
        if self._is_new_run:
            self._is_new_run = False
            # Where the columns do not all fit, the inputs are the first to be scrolled out of view.
            self.scroll_to_column(INDEX_COLUMN_COUNT + min(len(view.model.input_names), MAX_INPUT_COUNT))
        self._request_visible_rows()

    def _count_pinned_columns(self, titles: list[str], row: TraceRow, weight_columns: Sequence[int]) -> int:
        """Return how many of the last of `weight_columns` fit in MAX_PINNED_FRACTION of the width."""
        available_width = self.size.width * MAX_PINNED_FRACTION
        for count, index in enumerate(reversed(weight_columns)):
            available_width -= max(measure_text(titles[index]), len(row.texts[index])) + 1
            if available_width < 0:
                return count
        return len(weight_columns)

    def _request_visible_rows(self) -> None:
        cache = self._row_cache
        if cache is None:
            return
        missing_steps = [step for step in self.visible_rows if step not in cache.rows]
        requested_steps = range(missing_steps[0], missing_steps[-1] + 1) if missing_steps else range(0)
        if requested_steps and requested_steps != self._requested_steps:
            cache.evict_rows(self.visible_rows)
            self._replay_steps(cache, requested_steps)
        self._requested_steps = requested_steps

    @work(thread=True, exclusive=True)
    def _replay_steps(self, cache: _RowCache, steps: range) -> None:
        worker = get_current_worker()
        for record in iter_step_records(cache.run, steps.start - 1, min(steps[-1], cache.run.step_count)):
            if worker.is_cancelled:
                return
            cache.add_step(record)
        self.call_later(self.update_lines)


def _is_readable(view: RunView) -> bool:
    return not view.snapshot.is_playing or view.steps_per_second <= MAX_READABLE_STEPS_PER_SECOND


def _get_weight_columns(view: RunView, cache: _RowCache) -> Sequence[int]:
    """Return the indices of the selected unit's weights and bias."""
    if isinstance(cache.table, TraceTable):
        return cache.table.list_unit_columns(view.unit)
    unit_width = min(cache.table.weight_column_count // view.unit_count, view.model.weights.term_count + 1)
    start = len(cache.titles) - (view.unit_count - view.unit) * unit_width
    return range(start, start + unit_width)


def _format_cells(cells: list[Cell]) -> list[str]:
    return [format_cell(cell, NUMBER_WIDTH) for cell in cells]
