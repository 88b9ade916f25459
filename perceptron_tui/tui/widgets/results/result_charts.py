"""The charts beside the Results tables on a wide terminal."""

from textual.app import ComposeResult
from textual.containers import Vertical

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.scatter import ScatterOptions, build_scatter_chart
from perceptron_tui.plots.strongest import build_strongest_chart, has_strongest_chart
from perceptron_tui.plots.weights import (
    build_importance_chart,
    build_weight_chart,
    build_weight_maps,
    has_weight_maps,
)
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.results.weight_table import should_rank_features
from perceptron_tui.workspace.model_evaluation import ModelEvaluation

MAX_SHORT_CHART_WEIGHTS = 4


class ResultCharts(Vertical):
    DEFAULT_CSS = """
    ResultCharts {
        #weight-chart { height: 42%; }
        &.-few-weights > #weight-chart { height: 9; }
    }
    """

    def compose(self) -> ComposeResult:
        yield Plot(id="boundary", classes="panel")
        yield Plot(id="weight-chart", classes="panel")

    def show_evaluation(
        self, evaluation: ModelEvaluation, options: ScatterOptions, config: TrainingConfig
    ) -> None:
        model = evaluation.model
        self.set_class(
            model.kind is ModelKind.LINEAR and model.weights.term_count <= MAX_SHORT_CHART_WEIGHTS,
            "-few-weights",
        )
        self.query_one("#boundary", Plot).show_cached(
            build_scatter_chart, evaluation.dataset, model, options, "Decision boundary"
        )
        self.query_one("#weight-chart", Plot).show_cached(
            _build_weight_chart, evaluation, options.unit, config
        )


def _build_weight_chart(evaluation: ModelEvaluation, unit: int, config: TrainingConfig) -> Chart:
    model, as_threshold = evaluation.model, config.uses_threshold
    if has_weight_maps(model):
        return build_weight_maps(model, as_threshold=as_threshold, title="Model weights")
    if has_strongest_chart(model):
        return build_strongest_chart(model, input_deviations=evaluation.input_deviations)
    if should_rank_features(evaluation, config) and not model.schema.shape:
        return build_importance_chart(model, unit, evaluation.input_deviations)
    return build_weight_chart(model, unit, as_threshold=as_threshold, title="Model weights")
