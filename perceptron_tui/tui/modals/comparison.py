"""Several rules or runs side by side, trained and tested on the same rows."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.comparison import ComparedRun, compare_runs, list_rule_configs
from perceptron_tui.explain.comparison import COMPARISON_TITLES, describe_outcome, list_outcome_cells
from perceptron_tui.plots.curves import MAX_CURVE_POINTS, build_run_comparison_chart
from perceptron_tui.plots.palette import create_style
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.text import format_error, plain_text
from perceptron_tui.tui.widgets.lines import Align, Span
from perceptron_tui.tui.widgets.plot import Plot, get_palette
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
lazy from perceptron_tui.tui.app import PerceptronApp


class ComparisonModal(BaseModal[TrainingConfig]):
    """The result is the config that is to be used."""

    DEFAULT_CSS = """
    ComparisonModal {
        #dialog { width: 110; height: 36; }
        &.-regular #dialog { padding: 0 1; }
        #compared-runs { max-height: 40%; }
        #outcome { height: 2; color: $text-muted; }
        &.-tall #outcome { margin-top: 1; }
    }
    """
    BINDINGS = [Binding("enter", "use_config", "use its settings")]

    def __init__(self, title: str, runs: Sequence[ComparedRun]) -> None:
        super().__init__(title)
        self._runs = runs
        self._rows = [list_outcome_cells(run) for run in runs]

    def compose_body(self) -> ComposeResult:
        table = VirtualTable(cursor_type=CursorType.ROW, id="compared-runs")
        table.styles.height = len(self._runs) + 1
        yield table
        yield Static(id="outcome")
        yield Plot(id="comparison-chart", classes="panel")

    def on_mount(self) -> None:
        columns = [Column("", Align.LEFT), *map(Column, COMPARISON_TITLES)]
        self.query_one(VirtualTable).show(TableData(columns, len(self._runs), self._get_cell, pinned_left=1))
        curves, style_indices = {}, []
        for index, run in enumerate(self._runs):
            if not isinstance(run.outcome, InputError):
                counts = run.outcome.error_counts
                indices = np.unique(np.linspace(0, len(counts) - 1, MAX_CURVE_POINTS).astype(int))
                curves[run.name] = indices + 1, counts[indices]
                style_indices.append(index)
        self.query_one(Plot).show(build_run_comparison_chart(curves, style_indices, "Mistakes per epoch"))
        self._show_outcome()

    def _get_cell(self, row: int, column: int) -> Span:
        if column > 0:
            return Span(self._rows[row][column - 1])
        palette = get_palette(self)
        name = f"{palette.get_class_glyph(row)} {self._runs[row].name}"
        return Span(name, create_style(palette.get_class_color(row)))

    @property
    def _selected_run(self) -> ComparedRun:
        return self._runs[self.query_one(VirtualTable).cursor_row]

    @on(VirtualTable.CursorMoved)
    def _show_outcome(self) -> None:
        outcome = self._selected_run.outcome
        lines = [format_error(outcome)] if isinstance(outcome, InputError) else describe_outcome(outcome)
        self.query_one("#outcome", Static).update(Content("\n").join(map(plain_text, lines)), layout=False)

    @on(VirtualTable.Selected)
    def action_use_config(self) -> None:
        self.dismiss(self._selected_run.config)


def open_comparison(
    app: PerceptronApp, title: str, configs: Mapping[str, TrainingConfig], split_config: TrainingConfig
) -> None:
    """Train configs on the session's dataset with the split of split_config, and show their results."""

    def use_config(config: TrainingConfig) -> None:
        app.session.apply_edit("the change of settings", config=config)

    def show_runs(runs: list[ComparedRun]) -> None:
        errors = [run.outcome for run in runs if isinstance(run.outcome, InputError)]
        if len(errors) == len(runs):
            raise errors[0]
        app.open_modal(ComparisonModal(title, runs), use_config)

    job = partial(compare_runs, app.session.dataset, configs, split_config)
    app.run_job(title, job, show_runs, cancellable=True)


def open_rule_comparison(app: PerceptronApp) -> None:
    config = app.session.config
    open_comparison(app, "All rules side by side", list_rule_configs(config), config)
