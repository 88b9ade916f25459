"""The ROC and precision-recall curves of a two-class model, and the cut-off on its score."""

from dataclasses import dataclass, replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from perceptron_tui.core.config.fields import OPTIONS
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.evaluation.score_curve import ScoreCurve, build_score_curve
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.options import format_option_value
from perceptron_tui.explain.cutoff import describe_cutoff, describe_scored_rows, list_cutoff_metrics
from perceptron_tui.plots.score_curves import ScoreCurveChart, build_precision_recall_chart, build_roc_chart
from perceptron_tui.tui.background_values import BackgroundValues
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.workbench import WorkbenchScreen
from perceptron_tui.tui.text import MUTED, format_error, plain_text
from perceptron_tui.tui.widgets.lines import set_border_titles
from perceptron_tui.tui.widgets.placeholder import Placeholder
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.results.confusion_table import ConfusionTable
from perceptron_tui.tui.widgets.virtual_table import CursorType
from perceptron_tui.workspace.model_evaluation import ModelEvaluation
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.modals.form import PromptModal

# The left and right arrows move the cut-off past this fraction of the rows.
COARSE_STEP_FRACTION = 0.02
MAX_INLINE_ROWS = 100_000
METRIC_NAME_WIDTH = 14


@dataclass(frozen=True, eq=False)
class _Curves:
    metrics: ClassificationMetrics
    curve: ScoreCurve
    charts: tuple[ScoreCurveChart, ScoreCurveChart]


def _build_curves(metrics: ClassificationMetrics, model: Model) -> _Curves:
    curve = build_score_curve(metrics, model.output_coding)
    return _Curves(metrics, curve, (build_roc_chart(curve), build_precision_recall_chart(curve)))


class CutoffScreen(WorkbenchScreen):
    TITLE = "Cut-off"
    TAB = ScreenName.RESULTS
    FOOTER_PRIORITY = ("back", "save")
    DEFAULT_CSS = """
    CutoffScreen {
        #placeholder { display: none; }
        #body.-waiting > #placeholder { display: block; }
        #body.-waiting > #curves { display: none; }
        #decision { height: 5; }
        #figures { width: 1fr; height: 100%; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        #confusion { width: 50%; min-width: 34; height: 100%; }
    }
    """
    BINDINGS = [
        *bind_group(
            "move", ARROW_STEPS, "Move the cut-off: ← → by 2% of the rows, ↑ ↓ by one", "←→", "cut-off"
        ),
        Binding("=,enter", "type_cutoff", "type", id="type_cutoff", tooltip="Type a cut-off"),
        Binding("b", "choose_best", "best F1", id="best_cutoff", tooltip="The cut-off with the best F1"),
        Binding("0", "reset", "reset", id="reset", tooltip="Reset the cut-off to the model's own"),
        Binding("v", "switch_rows", "test/train", id="other_rows", tooltip="Test rows or training rows"),
        Binding("escape", "show_screen('results')", "back", id="back", tooltip="Back to Results"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._shows_test_rows = True
        self._values = BackgroundValues(self, self.app.request_refresh)
        self._evaluation: ModelEvaluation | None = None
        self._evaluated_state: tuple[object, ...] = ()
        self._displayed_state: tuple[object, ...] = ()

    def compose_body(self) -> ComposeResult:
        yield Placeholder(id="placeholder")
        with Vertical(id="curves"):
            with Horizontal():
                yield Plot(id="roc", classes="panel")
                yield Plot(id="precision-recall", classes="panel")
            with Horizontal(id="decision"):
                yield Static(id="figures", classes="panel")
                table = ConfusionTable(id="confusion")
                table.cursor_type, table.can_focus = CursorType.NONE, False
                yield table

    def _get_evaluation(self) -> ModelEvaluation | None:
        """A cut-off changes no score, so an evaluation serves until the weights or the data change."""
        session, result = self.session, self.session.result
        weights = (result.run, result.step) if result else session.model and session.model.weights
        state = self.dataset, weights
        if state != self._evaluated_state:
            evaluation = session.model_evaluation
            if evaluation is None or evaluation.is_cross_validating:
                return None
            self._evaluation, self._evaluated_state = evaluation, state
        return self._evaluation

    def _get_curves(self) -> _Curves | None:
        """Return None while they are pending, and raise InputError if there can be none."""
        model = self.session.compatible_model
        if model is None or not self.dataset.labelled_mask.any():
            raise InputError("there is no model for this data; train one first")
        model.output_coding.check_is_binary()
        if self.session.evaluator.error:
            raise self.session.evaluator.error
        evaluation = self._get_evaluation()
        if evaluation is None:
            return None
        test, train = evaluation.evaluation.test, evaluation.evaluation.train
        metrics = test if test and self._shows_test_rows else train
        if metrics.scores is None or not metrics.support[list(model.output_coding.binary_classes)].all():
            raise InputError("the curves need rows of both classes, for training and for scoring")
        is_slow = len(metrics.rows) > MAX_INLINE_ROWS
        return self._values.get_result(is_slow, _build_curves, metrics, evaluation.model)

    def refresh_view(self) -> None:
        try:
            curves, message = self._get_curves(), plain_text("Scoring…")
        except InputError as error:
            curves, message = None, plain_text(format_error(error))
        self.query_one("#body").set_class(curves is None, "-waiting")
        model = self.session.model
        if curves is None or model is None or self._evaluation is None:
            self.query_one(Placeholder).show_message("ROC and precision-recall", message)
        elif (curves, model) != self._displayed_state:
            self._displayed_state = curves, model
            self._show_curves(curves, model, self._evaluation)

    def _show_curves(self, curves: _Curves, model: Model, evaluation: ModelEvaluation) -> None:
        coding, curve = model.output_coding, curves.curve
        point = curve.find_point(coding)
        recall = 100 * curve.recall[point]
        points = (100 * curve.false_positive_rate[point], recall), (recall, 100 * curve.precision[point])
        for plot, chart, current_point in zip(self.query(Plot), curves.charts, points, strict=True):
            plot.show(replace(chart, current_point=current_point))

        metrics = curves.metrics.decode_scores(coding)
        table = self.query_one(ConfusionTable)
        table.show_metrics(metrics)
        set_border_titles(
            table, describe_scored_rows(evaluation.evaluation, curves.metrics), "true ↓, predicted →"
        )

        lines = [
            Content.assemble((name.ljust(METRIC_NAME_WIDTH), MUTED), value.rjust(len("100.0%")))
            for name, value in list_cutoff_metrics(metrics, coding)
        ]
        panel = self.query_one("#figures", Static)
        panel.update(Content("\n").join(lines), layout=False)
        set_border_titles(
            panel, "Default cut-off" if coding.cutoff is None else "Cut-off", describe_cutoff(coding)
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "switch_rows":
            return self._evaluation is not None and self._evaluation.evaluation.test is not None
        return super().check_action(action, parameters)

    def action_move(self, dx: int, dy: int) -> None:
        curves, model = self._get_curves(), self.session.model
        if curves is None or model is None:
            return
        coarse_step = max(1, round(COARSE_STEP_FRACTION * len(curves.metrics.rows)))
        # Right and up raise the cut-off, which predicts the positive class for fewer rows.
        point = curves.curve.find_point(model.output_coding)
        new_point = curves.curve.move_point(point, dy - dx * coarse_step)
        if new_point != point:
            self.session.set_cutoff(curves.curve.choose_cutoff(new_point))

    def action_choose_best(self) -> None:
        if curves := self._get_curves():
            self.session.set_cutoff(curves.curve.choose_cutoff(curves.curve.find_best_f1_point()))

    def action_reset(self) -> None:
        self.session.set_cutoff(None)

    def action_type_cutoff(self) -> None:
        def set_cutoff(text: str) -> None:
            self.session.set_cutoff(OPTIONS["cutoff"].parse(text))

        value = format_option_value(self.session.config.cutoff)
        self.app.push_screen(PromptModal("Cut-off", "Score", set_cutoff, value, "A number, or auto."))

    def action_switch_rows(self) -> None:
        self._shows_test_rows = not self._shows_test_rows
