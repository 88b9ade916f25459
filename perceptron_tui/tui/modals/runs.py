"""The earlier runs with their settings, and their updates per epoch on one chart."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from perceptron_tui.core.config.fields import OPTIONS, TrainingConfig
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.options import format_option_value
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.explain.run_changes import SIGNIFICANCE_LABELS, describe_paired_test, list_data_changes
from perceptron_tui.plots.curves import build_run_comparison_chart
from perceptron_tui.plots.palette import create_style
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.modals.comparison import open_comparison
from perceptron_tui.tui.text import plain_text
from perceptron_tui.tui.widgets.lines import Align, Span
from perceptron_tui.tui.widgets.plot import Plot, get_palette
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
from perceptron_tui.workspace.command import diff_config
from perceptron_tui.workspace.initial_weights import are_initial_weights_compatible
from perceptron_tui.workspace.workspace import RunRecord
lazy from perceptron_tui.tui.app import PerceptronApp

DEFAULT_CHARTED_RUN_COUNT = 3
MAX_VALUE_LENGTH = 20

_COLUMNS = (
    Column("run"),
    Column("stop", Align.LEFT),
    Column("epochs"),
    Column("updates"),
    Column("train"),
    Column("test"),
    Column("baseline"),
    Column("vs last", Align.LEFT),
    Column("what changed", Align.LEFT, max_width=60, min_width=12),
)


def _format_setting(name: str, config: TrainingConfig) -> str:
    text = format_option_value(config.get_option_value(name))
    if len(text) > MAX_VALUE_LENGTH:
        text = text[: MAX_VALUE_LENGTH - 1] + "…"
    return f"{name.replace('_', ' ')} {text}"


def _describe_config(config: TrainingConfig) -> str:
    return ", ".join([config.preset, *(_format_setting(name, config) for name in diff_config(config))])


def _describe_changes(run: RunRecord, previous: RunRecord | None) -> str:
    """Return how run differs from the one before it."""
    if previous is None:
        return run.title
    changes = [] if run.title == previous.title else [run.title]
    if run.config.preset != previous.config.preset:
        changes.append(_describe_config(run.config))
    else:
        changes += [
            _format_setting(name, run.config)
            for name in OPTIONS
            if run.config.get_option_value(name) != previous.config.get_option_value(name)
        ]
    if run.changes:
        changes += list_data_changes(run.changes)
    elif run.sample_count != previous.sample_count:
        changes.append(format_count(run.sample_count, "sample"))
    return ", ".join(changes)


def _format_row(run: RunRecord, previous: RunRecord | None) -> list[str]:
    """Return the cells after the run's number."""
    accuracies = (run.train_accuracy, run.test_accuracy, run.baseline_accuracy)
    paired_test = run.changes and run.changes.paired_test
    return [
        run.stop_reason,
        f"{run.epoch_count:,}",
        f"{run.update_count:,}",
        *("–" if accuracy is None else format_percent(accuracy) for accuracy in accuracies),
        SIGNIFICANCE_LABELS[paired_test.significance] if paired_test and previous else "",
        _describe_changes(run, previous),
    ]


class RunListModal(BaseModal[RunRecord]):
    """The result is the run whose settings are to be used."""

    DEFAULT_CSS = """
    RunListModal {
        #dialog { width: 120; height: 36; }
        &.-regular #dialog { padding: 0 1; }
        #runs { max-height: 35%; }
        #run-settings { height: auto; min-height: 4; max-height: 7; color: $text-muted; }
        &.-tall #run-settings { margin-top: 1; }
    }
    """
    BINDINGS = [
        Binding("space", "toggle_chart", "chart on/off"),
        Binding("enter", "use_config", "use its settings"),
        Binding("escape", "cancel", "close"),
        Binding("f", "compare", "compare on the same folds"),
    ]

    def __init__(self, runs: Sequence[RunRecord]) -> None:
        super().__init__("Runs")
        self._runs = runs
        self._rows = [_format_row(run, runs[index - 1] if index else None) for index, run in enumerate(runs)]
        self._charted_indices = set(range(len(runs))[-DEFAULT_CHARTED_RUN_COUNT:])

    def compose_body(self) -> ComposeResult:
        table = VirtualTable(cursor_type=CursorType.ROW, id="runs")
        table.styles.height = len(self._runs) + 1
        yield table
        yield Static(id="run-settings")
        yield Plot(id="run-chart", classes="panel")

    def on_mount(self) -> None:
        self._show_runs(cursor_row=len(self._runs) - 1)
        self._show_run_config()

    def _show_runs(self, cursor_row: int | None = None) -> None:
        data = TableData(_COLUMNS, len(self._runs), self._get_cell, pinned_left=1)
        self.query_one(VirtualTable).show(data, cursor_row)
        curves = {}
        for index in sorted(self._charted_indices):
            points = self._runs[index].updates_by_epoch
            curves[f"run {index + 1}"] = [epoch for epoch, _ in points], [count for _, count in points]
        self.query_one(Plot).show(build_run_comparison_chart(curves))

    def _get_cell(self, row: int, column: int) -> Span:
        if column > 0:
            return Span(self._rows[row][column - 1])
        if row not in self._charted_indices:
            return Span(str(row + 1))
        series_index = sorted(self._charted_indices).index(row)
        palette = get_palette(self)
        style = create_style(palette.get_class_color(series_index))
        return Span(f"{palette.get_class_glyph(series_index)} {row + 1}", style)

    @on(VirtualTable.CursorMoved)
    def _show_run_config(self) -> None:
        index = self.query_one(VirtualTable).cursor_row
        run = self._runs[index]
        lines = [f"Run {index + 1}: {run.title}, {_describe_config(run.config)}"]
        if index and (changes := _describe_changes(run, self._runs[index - 1])):
            lines.append(f"Changed: {changes}")
        if index and run.changes and run.changes.paired_test:
            lines.append(describe_paired_test(run.changes.paired_test, index))
        self.query_one("#run-settings", Static).update(Content("\n").join(map(plain_text, lines)))

    @on(VirtualTable.Selected)
    def action_toggle_chart(self) -> None:
        self._charted_indices ^= {self.query_one(VirtualTable).cursor_row}
        self._show_runs()

    def action_compare(self) -> None:
        """Train the charted runs again, on the current data and its test rows, or else on its folds."""
        if not self._charted_indices:
            raise InputError("no run is on the chart; add the runs to compare")
        configs = {f"run {index + 1}": self._runs[index].config for index in sorted(self._charted_indices)}
        config = self.app.session.config
        self.dismiss()
        split_config = replace(config, test_size=config.test_size or SplitMethod.FOLDS)
        open_comparison(self.app, "Runs on the same test rows", configs, split_config)

    def action_use_config(self) -> None:
        self.dismiss(self._runs[self.query_one(VirtualTable).cursor_row])


def _use_run_config(app: PerceptronApp, run: RunRecord) -> None:
    session = app.session
    config = replace(run.config, refine=run.config.refine and session.dataset.ground_truth is not None)
    if not are_initial_weights_compatible(session.dataset, config):
        config = replace(
            config,
            initial_weights=session.config.initial_weights,
            initial_biases=session.config.initial_biases,
            polynomial_features=session.config.polynomial_features,
        )
        app.notify("That run's start weights do not fit the current data, so the current ones are kept.")
    session.apply_edit("the change of settings", config=config)


def open_run_list(app: PerceptronApp) -> None:
    runs = app.session.build_workspace().runs
    if not runs:
        raise InputError("there are no runs yet; train first")
    app.open_modal(RunListModal(runs), partial(_use_run_config, app))
