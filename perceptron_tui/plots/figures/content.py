"""Selects the charts of a figure from a run. They are the same charts that the terminal draws."""

from dataclasses import dataclass, replace

from perceptron_tui.core.enums import WeightSelection
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.text import escape_control_characters, format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord, iter_step_records
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.formats.cells import is_plain_number
from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.curves import build_accuracy_chart, build_epoch_chart
from perceptron_tui.plots.figures.kinds import FigureKind
from perceptron_tui.plots.figures.options import FigureOptions
from perceptron_tui.plots.figures.weights import list_weight_charts, set_axis_titles
from perceptron_tui.plots.scatter import ScatterChart, ScatterOptions, View, build_scatter_chart
from perceptron_tui.plots.strongest import has_strongest_chart
from perceptron_tui.plots.weights import BIAS_INDEX, get_bias_name, get_parameter, has_weight_maps
from perceptron_tui.workspace.learning_curve import LearningCurve

MAX_STRIP_PANELS = 8
MAX_OUTPUT_PANELS = 6
MAX_TITLE_WEIGHTS = 2
MAX_LEGEND_PREFIX_LENGTH = 16
TITLE_NUMBER_WIDTH = 5
SCORE_VIEW_NOTE = "samples are placed by their scores"


@dataclass(frozen=True, eq=False)
class FigureContent:
    """`title` names the data, `subtitle` the state of the run, and `note` what the charts leave out."""

    title: str
    subtitle: str
    charts: tuple[Chart, ...]
    note: str = ""


@dataclass(frozen=True, eq=False)
class _RunState:
    """`record` is the step that led to `model`, unless that is the initial or the selected model."""

    run: TrainingRun
    model: Model
    description: str
    record: StepRecord | None = None

    @property
    def as_threshold(self) -> bool:
        return self.run.resolved_config.uses_threshold


def get_default_kind(model: Model) -> FigureKind:
    has_weight_picture = has_weight_maps(model) or has_strongest_chart(model)
    return FigureKind.WEIGHTS if has_weight_picture else FigureKind.BOUNDARY


def build_figure_content(title: str, result: TrainingResult, options: FigureOptions) -> FigureContent:
    """options.step must not exceed result.step."""
    state = _get_final_state(result) if options.step is None else _get_state(result.run, options.step)
    scatter_options = options.scatter or ScatterOptions()
    match options.kind or get_default_kind(state.model):
        case FigureKind.BOUNDARY:
            return _build_boundaries(title, state, scatter_options)
        case FigureKind.WEIGHTS:
            deviations = LearningCurve(result.run).input_deviations
            charts, note = list_weight_charts(state.model, deviations, state.as_threshold)
            return FigureContent(title, state.description, charts, note)
        case FigureKind.CURVE:
            return _build_curves(title, result.run, result.step if options.step is None else options.step)
        case FigureKind.UPDATES:
            return _build_strip(title, result, options.step or 0, scatter_options)


def _get_final_state(result: TrainingResult) -> _RunState:
    adjectives = {WeightSelection.AVERAGE: "averaged", WeightSelection.LAST: "final"}
    adjective = adjectives.get(result.weight_selection, result.weight_selection.value)
    description = f"{adjective} weights, after {format_count(result.epoch_count, 'epoch')}"
    return _RunState(result.run, result.model, description)


def _get_state(run: TrainingRun, step: int) -> _RunState:
    if step == 0:
        return _RunState(run, run.build_current_model(run.get_state(0)), "initial weights")
    record = next(iter_step_records(run, step - 1, step))
    return _RunState(run, record.model_after, f"after step {step:,}", record)


def _build_boundary(state: _RunState, options: ScatterOptions, title: str) -> ScatterChart:
    dataset, model, record = state.run.dataset, state.model, state.record
    options = replace(options, shows_unit_lines=model.kind is ModelKind.MLP)
    if record:
        previous_model = None if record.model_before is model else record.model_before
        options = replace(options, previous_model=previous_model, current_row=record.row)
    title_lines = filter(None, [escape_control_characters(title), *_format_weights(state, options.unit)])
    chart = build_scatter_chart(dataset, model, options, ("\n" if title else ", ").join(title_lines))
    if chart.view in (View.PREDICTIONS, View.SCORE):
        chart = replace(chart, note=" · ".join(filter(None, [SCORE_VIEW_NOTE, chart.note])))
    label_name = dataset.schema.label_name
    if all(map(is_plain_number, chart.class_names)) and len(label_name) <= MAX_LEGEND_PREFIX_LENGTH:
        chart = replace(chart, class_names=tuple(f"{label_name} {name}" for name in chart.class_names))
    if dataset.schema.is_multilabel and chart.samples.is_error.any():
        # A panel is about one output, whereas the chart marks a sample that has any output wrong.
        samples = chart.samples
        is_wrong = model.predict(dataset.x[samples.rows])[:, options.unit] != samples.codes
        chart = replace(chart, samples=replace(samples, is_error=samples.is_error & is_wrong))
    return chart


def _format_weights(state: _RunState, unit: int) -> list[str]:
    """Return the weights and the bias, if they are those of the one line in a plot of the inputs."""
    model = state.model
    has_one_line = model.output_coding.unit_count == 1 or model.schema.is_multilabel
    if model.kind is not ModelKind.LINEAR or not has_one_line or model.weights.term_count > MAX_TITLE_WEIGHTS:
        return []
    *weights, bias = (
        format_number(get_parameter(model, unit, index, state.as_threshold), TITLE_NUMBER_WIDTH)
        for index in (*range(model.weights.term_count), BIAS_INDEX)
    )
    return [f"w = ({', '.join(weights)})", f"{get_bias_name(state.as_threshold)} = {bias}"]


def _build_boundaries(title: str, state: _RunState, options: ScatterOptions) -> FigureContent:
    schema = state.model.schema
    if not schema.is_multilabel:
        return FigureContent(title, state.description, (_build_boundary(state, options, ""),))
    charts = tuple(
        replace(_build_boundary(state, replace(options, unit=unit), name), class_names=("no", "yes"))
        for unit, name in enumerate(schema.classes[:MAX_OUTPUT_PANELS])
    )
    note = f"{len(charts)} of {len(schema.classes):,} outputs" if len(charts) < len(schema.classes) else ""
    return FigureContent(title, state.description, charts, note)


def _build_strip(
    title: str, result: TrainingResult, first_step: int, options: ScatterOptions
) -> FigureContent:
    run, step = result.run, first_step
    states = [_get_state(run, step)]
    while (next_step := _find_next_change(result, step)) and len(states) < MAX_STRIP_PANELS:
        step = next_step
        states.append(_get_state(run, step))
    charts = tuple(_build_boundary(state, options, state.description) for state in states)
    note = f"the updates continue at step {next_step:,}" if next_step else "no update follows"
    return FigureContent(title, "update by update", charts, note)


def _find_next_change(result: TrainingResult, step: int) -> int | None:
    """Return the first step after this one that applies an update, which in a batch is its last step."""
    run = result.run
    update_count = run.get_state(step).update_count
    if update_count >= result.update_count:
        return None
    update_step = run.find_update_step(update_count + 1)
    record = next(iter_step_records(run, update_step - 1, update_step))
    batch_end = update_step + record.batch_length - record.batch_position
    return batch_end if batch_end <= result.step else None


def _build_curves(title: str, run: TrainingRun, last_step: int) -> FigureContent:
    curve = LearningCurve(run)
    while curve.measure_next_point(last_step):
        pass
    points = curve.get_points(last_step)
    accuracy_chart = build_accuracy_chart(
        [point.step / run.steps_per_epoch for point in points],
        [point.train_accuracy for point in points],
        [point.test_accuracy for point in points if point.test_accuracy is not None] or None,
        is_train_sampled=curve.is_subsampled,
    )
    epoch_chart = replace(build_epoch_chart(run, last_step // run.steps_per_epoch), note="")
    charts = (
        set_axis_titles(epoch_chart, "epoch", "mean squared error" if run.tracks_loss else "updates"),
        set_axis_titles(accuracy_chart, "epoch", "accuracy"),
    )
    return FigureContent(title, "learning curve", charts)
