"""Results: the model before and after training, and its prediction for every sample."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.matrices import get_row
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.explain.cutoff import describe_scored_rows
from perceptron_tui.explain.metrics import describe_confusion_cell
from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.curves import build_epoch_chart
from perceptron_tui.tui.sample_list import describe_run
from perceptron_tui.tui.screens.plotted import PlottedScreen
from perceptron_tui.tui.text import format_error, format_message, highlight_keys, plain_text
from perceptron_tui.tui.widgets.lines import set_border_titles
from perceptron_tui.tui.widgets.placeholder import Placeholder
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.results.result_charts import ResultCharts
from perceptron_tui.tui.widgets.results.result_tables import ResultTables, TableName
from perceptron_tui.tui.widgets.results.summary_panel import MAX_FORMULA_COUNT, SummaryPanel, fit_formula
from perceptron_tui.tui.widgets.verdict import VerdictPanel
from perceptron_tui.tui.widgets.virtual_table import VirtualTable
from perceptron_tui.workspace.model_evaluation import ModelEvaluation
from perceptron_tui.workspace.screen_name import ScreenName
from perceptron_tui.workspace.table.view import RowView
lazy from perceptron_tui.tui.modals.try_input import open_try_input

# Tables of up to these sizes leave enough height for a chart on a tall terminal.
MAX_SHORT_TABLE_SAMPLES = 9
MAX_SHORT_TABLE_WEIGHTS = 3
SUBTITLE_MARGIN = 6
MIN_VERDICT_HEIGHT = 4
MAX_SUMMARY_FRACTION = 0.3


class ResultsScreen(PlottedScreen):
    TITLE = "Results"
    TAB = ScreenName.RESULTS
    FOOTER_PRIORITY = ("fix", "other_rows", "save", "export")
    DEFAULT_CSS = """
    ResultsScreen {
        #placeholder, #charts, #updates { display: none; }

        #verdict { height: 4; }
        &.-tall #verdict { height: 9; }
        &.-tall #report.-short-tables > #tables { height: 12; }
        &.-tall #report.-short-tables > #updates { display: block; }
        &.-wide #report { width: 57%; min-width: 78; }
        &.-wide #charts { display: block; }
    }
    """
    BINDINGS = [
        Binding("i", "try_input", "try input", id="try_input", tooltip="Try an input of your own"),
        Binding("enter", "open_samples", "open", id="open_samples", tooltip="Open this cell, or this sample"),
        Binding("m", "open_mistakes", "mistakes", id="mistakes", tooltip="Open these rows' mistakes"),
        Binding("tab", "next_table(1)", "table", id="next_panel", tooltip="Next: classes, samples, weights"),
        Binding("shift+tab", "next_table(-1)"),
        Binding("v", "switch_rows", "test/train", id="other_rows", tooltip="Test rows or training rows"),
        Binding(
            "C", "show_curves", "ROC", id="curves", tooltip="ROC and precision-recall curves, and the cut-off"
        ),
        Binding("N", "show_notes", id="notes", tooltip="Notes on this result, in full"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._shows_test_rows = True
        self._fit_formula = lru_cache(maxsize=2)(fit_formula)

    def compose_body(self) -> ComposeResult:
        yield Placeholder(id="placeholder")
        with Horizontal(id="results"):
            with Vertical(id="report"):
                yield SummaryPanel(id="summary")
                yield ResultTables(id="tables")
                yield Plot(id="updates", classes="panel")
                yield VerdictPanel(id="verdict", classes="panel")
            yield ResultCharts(id="charts")

    def _get_displayed_evaluation(self) -> ModelEvaluation | None:
        """Return the current evaluation or, while that is pending, an earlier one of the same run."""
        if self.session.model_evaluation:
            return self.session.model_evaluation
        evaluation, result = self.session.evaluator.model_evaluation, self.session.result
        is_same_run = evaluation and evaluation.result and result and evaluation.result.run is result.run
        return evaluation if is_same_run else None

    def _get_metrics(self, evaluation: ModelEvaluation) -> ClassificationMetrics:
        test = evaluation.evaluation.test
        return test if test and self._shows_test_rows else evaluation.evaluation.train

    def refresh_view(self) -> None:
        evaluation = self._get_displayed_evaluation()
        # A class on the body would restyle all of its descendants.
        self.query_one("#placeholder").display = evaluation is None
        self.query_one("#results").display = evaluation is not None
        if evaluation is None:
            self.query_one(Placeholder).show_message(
                "Results", highlight_keys(self._describe_missing_evaluation())
            )
            return
        remedy = self.get_remedy()
        key_hints = highlight_keys(f"{self.format_key('fix')} {remedy.description}") if remedy else Content()
        if evaluation.notes:
            key_hints = Content("   ").join(
                filter(None, [key_hints, highlight_keys(f"{self.format_key('notes')} notes")])
            )
        max_height = int(self.app.size.height * MAX_SUMMARY_FRACTION)
        self.query_one(SummaryPanel).show_evaluation(evaluation, self.session.is_stale, key_hints, max_height)

        dataset = evaluation.dataset
        row = min(self.view_state.row_index, len(dataset) - 1)
        tables = self.query_one(ResultTables)
        tables.confusion.show_metrics(self._get_metrics(evaluation))
        tables.predictions.show_evaluation(evaluation, row)
        tables.weights.show_evaluation(evaluation, self.session.config)
        tables.arrange_tables()
        self._refresh_table_titles(tables, evaluation)

        verdict = self.query_one(VerdictPanel)
        verdict.display = not self._needs_verdict_rows(tables)
        label = dataset.labels[row] if dataset.labelled_mask[row] else None
        verdict.show_verdict(
            evaluation.model, get_row(dataset.x, row), preset=self.session.config.preset, expected_label=label
        )
        try_input_hint = highlight_keys(f"{self.format_key('try_input')} try an input of your own")
        title = f"Sample {dataset.get_row_number(row):,}"
        if evaluation.evaluation.fold_count:
            title += ", by the model of all rows"
        set_border_titles(verdict, title, try_input_hint)
        self._refresh_charts(evaluation, row)

    def _needs_verdict_rows(self, tables: ResultTables) -> bool:
        """Return whether the focused confusion matrix would have to scroll if the verdict were displayed."""
        report, summary = self.query_one("#report"), self.query_one(SummaryPanel)
        free_height = report.size.height - summary.outer_size.height - MIN_VERDICT_HEIGHT
        return tables.active_name is TableName.CLASSES and 0 < free_height < tables.confusion.full_size.height

    def _refresh_table_titles(self, tables: ResultTables, evaluation: ModelEvaluation) -> None:
        metrics, model = self._get_metrics(evaluation), evaluation.model
        is_cross_validated = evaluation.evaluation.is_cross_validated
        rows_title = describe_scored_rows(evaluation.evaluation, metrics)
        samples_title = "Samples, predicted out of fold" if is_cross_validated else "Samples"
        axes_title = "by output" if evaluation.dataset.schema.is_multilabel else "true ↓, predicted →"
        titles = (f"{rows_title}: {axes_title}", samples_title, tables.weights.title)

        notes = dict.fromkeys(TableName, "")
        if tables.active_name is TableName.CLASSES:
            notes[TableName.CLASSES] = describe_confusion_cell(metrics, *tables.confusion.selected_cell)
        unit_names = model.output_coding.unit_names
        if len(unit_names) > MAX_FORMULA_COUNT:
            unit = self.view_state.get_unit_index(len(unit_names))
            width = tables.weights.size.width - len(unit_names[unit]) - SUBTITLE_MARGIN
            formula = self._fit_formula(evaluation, unit, width)
            notes[TableName.WEIGHTS] = f"{unit_names[unit]}: {formula}" if len(formula) <= width else ""
        for name, title in zip(TableName, titles, strict=True):
            note = plain_text(notes[name])
            if name is tables.active_name and tables.hidden_names:
                hint = highlight_keys(f"{self.format_key('next_panel')} {', '.join(tables.hidden_names)}")
                note = note + " · " + hint if note else hint
            set_border_titles(tables.get_child_by_id(name), title, note)

    def _refresh_charts(self, evaluation: ModelEvaluation, row: int) -> None:
        model, result = evaluation.model, evaluation.result
        has_short_tables = (
            len(evaluation.dataset) <= MAX_SHORT_TABLE_SAMPLES
            and model.weights.term_count <= MAX_SHORT_TABLE_WEIGHTS
        )
        self.query_one("#report").set_class(has_short_tables and result is not None, "-short-tables")
        if has_short_tables and result:
            self.query_one("#updates", Plot).show_cached(_build_update_chart, result)
        charts = self.query_one(ResultCharts)
        if charts.display:
            options = self.view_state.get_scatter_options(model.output_coding.unit_count)
            charts.show_evaluation(evaluation, replace(options, current_row=row), self.session.config)

    def _describe_missing_evaluation(self) -> str:
        session = self.session
        if session.compatible_model is None or len(self.dataset) == 0:
            return self.describe_missing_model()
        if session.evaluator.error:
            return format_error(session.evaluator.error)
        if session.playback and session.playback.is_playing:
            return "Training is under way; results follow when it pauses."
        return "Scoring…"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        evaluation = self.session.model_evaluation
        match action:
            case "open_samples":
                return (
                    evaluation is not None
                    and self.query_one(ResultTables).active_name is not TableName.WEIGHTS
                )
            case "open_mistakes" | "next_table":
                return evaluation is not None
            case "switch_rows":
                return evaluation is not None and evaluation.evaluation.test is not None
            case "show_notes":
                return evaluation is not None and bool(evaluation.notes)
            case "next_feature" if not self.has_class("-wide"):
                return False
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if binding.id == "mistakes" and (evaluation := self.session.model_evaluation):
            return format_count(len(self._get_metrics(evaluation).mistaken_rows), "mistake")
        if binding.id == "curves":
            evaluation = self._get_displayed_evaluation()
            return binding.description if evaluation and evaluation.model.output_coding.is_binary else ""
        return super().get_footer_label(binding)

    def paste_text(self, text: str) -> None:
        open_try_input(self.app, text.strip())

    @on(VirtualTable.CursorMoved, "#sample-table")
    def _select_row(self, event: VirtualTable.CursorMoved) -> None:
        self.view_state.row_index = event.row
        self.app.request_refresh()

    @on(VirtualTable.Selected, "#classes, #sample-table")
    def _open_clicked_cell(self) -> None:
        with self.app.report_errors():
            self.action_open_samples()

    def action_next_table(self, step: int) -> None:
        self.query_one(ResultTables).focus_next_table(step)

    def action_switch_rows(self) -> None:
        self._shows_test_rows = not self._shows_test_rows

    def action_show_curves(self) -> None:
        if model := self.session.compatible_model:
            model.output_coding.check_is_binary()
        self.app.show_screen(ScreenName.CUTOFF)

    def action_show_notes(self) -> None:
        evaluation = self.session.model_evaluation
        if evaluation:
            self.app.notify("\n\n".join(map(format_message, evaluation.notes)), title="Notes")

    def action_open_samples(self) -> None:
        evaluation, tables = self.session.model_evaluation, self.query_one(ResultTables)
        if evaluation is None:
            return
        if tables.active_name is TableName.CLASSES:
            metrics, cell = self._get_metrics(evaluation), tables.confusion.selected_cell
            self._open_rows(describe_confusion_cell(metrics, *cell), metrics.get_cell_rows(*cell), metrics)
        else:
            self._open_rows("one sample", np.array([tables.predictions.table.cursor_row]))

    def action_open_mistakes(self) -> None:
        evaluation = self.session.model_evaluation
        if evaluation:
            metrics = self._get_metrics(evaluation)
            self._open_rows("mistakes", metrics.mistaken_rows, metrics)

    def _open_rows(self, title: str, rows: IntArray, metrics: ClassificationMetrics | None = None) -> None:
        """`metrics` is that which counts these rows."""
        if len(rows) == 0:
            raise InputError(f"there are no such samples ({title})")
        evaluation, is_in_sample = self.session.model_evaluation, False
        if metrics and evaluation and evaluation.evaluation.test:
            is_in_sample = metrics is evaluation.evaluation.train
            title += " in training" if is_in_sample else " in the test"
        view = RowView.from_dataset(self.dataset).filter_rows(
            self.dataset, rows, title + describe_run(self.session)
        )
        self.view_state.row_view = replace(view, is_from_results=True, is_in_sample=is_in_sample)
        self.view_state.selection = None
        self.view_state.row_index = int(rows[0])
        self.app.show_screen(ScreenName.DATA)


def _build_update_chart(result: TrainingResult) -> Chart:
    return build_epoch_chart(result.run, result.epoch_count)
