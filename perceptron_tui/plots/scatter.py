"""Builds the chart of samples with a model's regions and boundaries."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from perceptron_tui.core.arrays import BoolArray, FloatArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.models.model import Model
from perceptron_tui.plots import projections
from perceptron_tui.plots.axis import Axis, Limits, compute_padded_limits, round_limit
from perceptron_tui.plots.charts import AxesChart
from perceptron_tui.plots.planes import (
    build_component_plane,
    build_feature_plane,
    slice_first_layer,
    slice_model,
)
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.projections import Projection
from perceptron_tui.plots.regions import Point, RegionMap, get_class_codes

MAX_PREDICTION_COST = 100_000_000
MIN_PREDICTED_POINTS = 20
MAX_MARKED_CONFLICTS = 100
MAX_GATE_ROWS = 16
EMPTY_LIMITS = (-3.0, 3.0)
# A gate's boundary spends much of its run outside the unit square.
GATE_LIMITS = (-0.5, 1.5)
CURSOR_PADDING = 0.05


class View(StrEnum):
    PREDICTIONS = "predictions"
    SCORE = "score"
    COMPONENTS = "components"
    FEATURES = "features"


@dataclass(frozen=True)
class ScatterOptions:
    """A `view` that does not apply is replaced by the default one.

    `feature_pair` indexes the one-hot encoded inputs, modulo their count. `previous_model` is the model
    before the latest update. `limits` fixes the axes, except that they widen for the points and `cursor`.
    `shows_unit_lines` adds the line of each unit in a network's first layer.
    """

    view: View | None = None
    feature_pair: tuple[int, int] = (0, 1)
    unit: int = 0
    previous_model: Model | None = None
    current_row: int | None = None
    conflict_rows: tuple[int, ...] = ()
    cursor: Point | None = None
    cursor_label: str = ""
    limits: tuple[Limits, Limits] | None = None
    shows_unit_lines: bool = False
    selected_unit_line: int | None = None


@dataclass(frozen=True, eq=False)
class PlottedSamples:
    """For each dataset row of `rows`: its point, its class code, and whether it is misclassified."""

    rows: IntArray
    points: FloatArray
    codes: IntArray
    is_error: BoolArray


@dataclass(frozen=True, eq=False, kw_only=True)
class ScatterChart(AxesChart):
    """`class_names` is indexed by the codes of the samples and regions. `weight_vector` is in data units."""

    view: View
    samples: PlottedSamples
    class_names: tuple[str, ...]
    regions: RegionMap | None
    previous_regions: RegionMap | None
    unit_lines: FloatArray | None
    selected_unit_line: int | None
    weight_vector: Point | None
    has_zero_weights: bool
    prefers_equal_scales: bool
    current_row: int | None
    conflict_rows: tuple[int, ...]
    cursor: Point | None


def list_views(dataset: Dataset, model: Model | None) -> tuple[View, ...]:
    """Return the views that apply. The first, the default, shows each sample in its predicted region."""
    input_count = get_plot_sample(dataset).input_count
    score_views: tuple[View, ...] = ()
    if model:
        has_joint_units = model.output_coding.unit_count > 1 and not dataset.schema.is_multilabel
        score_views = (View.PREDICTIONS, View.SCORE) if has_joint_units else (View.SCORE,)
    if input_count <= 2 and not get_plot_sample(dataset).is_reduced:
        return View.FEATURES, *score_views
    if input_count == 1:
        return *score_views, View.FEATURES
    if input_count == 3:
        return *score_views, View.FEATURES, View.COMPONENTS
    return *score_views, View.COMPONENTS, View.FEATURES


def select_next_feature(dataset: Dataset, feature_pair: tuple[int, int], axis: int) -> tuple[int, int]:
    """Return the pair with the next input on `axis`, which is 0 for x and 1 for y."""
    input_count = get_plot_sample(dataset).input_count
    indices = [index % input_count for index in feature_pair]
    indices[axis] = (indices[axis] + 1) % input_count
    if indices[0] == indices[1]:
        indices[axis] = (indices[axis] + 1) % input_count
    return indices[0], indices[1]


def build_scatter_chart(
    dataset: Dataset, model: Model | None = None, options: ScatterOptions | None = None, title: str = "Plot"
) -> ScatterChart:
    options = options or ScatterOptions()
    try:
        return _build_chart(dataset, model, options, title)
    except InputError:
        chart = _build_chart(dataset, None, replace(options, previous_model=None), title)
        return replace(chart, note="no regions: the scores overflow")


def _build_chart(dataset: Dataset, model: Model | None, options: ScatterOptions, title: str) -> ScatterChart:
    schema, sample, views = dataset.schema, get_plot_sample(dataset), list_views(dataset, model)
    view = options.view if options.view in views else views[0]
    unit = options.unit % max(1, model.output_coding.unit_count if model else len(schema.classes))
    projection, samples = _project_dataset(dataset, model, view, options.feature_pair, unit)
    x_axis, y_axis = _build_axes(dataset, projection, samples.points, view, options)

    marked_rows = list(options.conflict_rows[:MAX_MARKED_CONFLICTS])
    if options.current_row is not None:
        marked_rows.append(options.current_row)
    notes = [options.cursor_label]
    has_slice = model and projection.plane and not sample.is_reduced
    if has_slice and sample.input_count > 2:
        notes.append("a slice")
    if len(samples.rows) < len(dataset):
        notes.append(f"{len(samples.rows):,} of {len(dataset):,} rows")

    previous_regions = None
    if options.previous_model and projection.plane and has_slice:
        previous_regions = slice_model(options.previous_model, sample, projection.plane, unit)
    unit_lines = None
    if options.shows_unit_lines and model and projection.plane and has_slice:
        unit_lines = slice_first_layer(model, sample, projection.plane)
    class_names = schema.classes
    if schema.is_multilabel:
        class_names = (f"not {schema.classes[unit]}", schema.classes[unit])
    return ScatterChart(
        title=title,
        note=" · ".join(filter(None, notes)),
        x_axis=x_axis,
        y_axis=y_axis,
        view=view,
        samples=_include_rows(samples, marked_rows, dataset, model, projection, unit),
        class_names=class_names,
        regions=projection.regions,
        previous_regions=previous_regions,
        unit_lines=unit_lines,
        selected_unit_line=options.selected_unit_line,
        weight_vector=_find_weight_vector(projection) if sample.input_count == 2 else None,
        has_zero_weights=model is not None and not model.weights.coef_.any(),
        prefers_equal_scales=bool(
            model and projection.plane and sample.input_count == 2 and not options.limits
        ),
        current_row=options.current_row,
        conflict_rows=options.conflict_rows,
        cursor=options.cursor,
    )


@lru_cache(maxsize=2)
def _project_dataset(
    dataset: Dataset, model: Model | None, view: View, feature_pair: tuple[int, int], unit: int
) -> tuple[Projection, PlottedSamples]:
    """This is cached, since moving the cursor changes only the marks."""
    sample = get_plot_sample(dataset)
    if model and view is View.PREDICTIONS:
        projection = projections.project_on_predictions(sample, model)
    elif model and view is View.SCORE:
        projection = projections.project_on_score(sample, model, unit)
    elif view is View.COMPONENTS:
        projection = projections.project_on_plane(sample, model, build_component_plane(sample), unit)
    else:
        x_index, y_index = (index % sample.input_count for index in feature_pair)
        projection = projections.project_on_plane(
            sample, model, build_feature_plane(sample, x_index, y_index), unit
        )
    max_count = max(MIN_PREDICTED_POINTS, MAX_PREDICTION_COST // (model.prediction_cost if model else 1))
    stride = max(1, -(-len(sample.rows) // max_count))
    return projection, _project_rows(
        sample.rows[::stride], sample.inputs[::stride], dataset, model, projection, unit
    )


def _project_rows(
    rows: IntArray,
    inputs: FloatArray,
    dataset: Dataset,
    model: Model | None,
    projection: Projection,
    unit: int,
) -> PlottedSamples:
    labels = dataset.labels[rows]
    if not len(rows):
        return PlottedSamples(rows, np.zeros((0, 2)), rows, np.zeros(0, bool))
    scores, is_error = np.zeros((len(rows), 0)), np.zeros(len(rows), bool)
    if model:
        scores, predicted = model.predict_with_scores(dataset.x[rows])
        is_error = ~compute_correct_mask(predicted, labels) & dataset.labelled_mask[rows]
    with np.errstate(all="ignore"):
        points = np.nan_to_num(projection.project(inputs, scores))
    return PlottedSamples(rows, points, get_class_codes(labels, unit), is_error)


def _include_rows(
    samples: PlottedSamples,
    rows: list[int],
    dataset: Dataset,
    model: Model | None,
    projection: Projection,
    unit: int,
) -> PlottedSamples:
    """Return `samples` with any of `rows` that it lacks."""
    missing_rows = np.setdiff1d(np.array(rows, dtype=np.intp), samples.rows)
    if not len(missing_rows):
        return samples
    inputs = get_plot_sample(dataset).encode_rows(missing_rows)
    extra = _project_rows(missing_rows, inputs, dataset, model, projection, unit)
    return PlottedSamples(
        np.concatenate([samples.rows, extra.rows]),
        np.concatenate([samples.points, extra.points]),
        np.concatenate([samples.codes, extra.codes]),
        np.concatenate([samples.is_error, extra.is_error]),
    )


def _build_axes(
    dataset: Dataset, projection: Projection, points: FloatArray, view: View, options: ScatterOptions
) -> tuple[Axis, Axis]:
    axes = []
    for index, title in enumerate(projection.titles):
        values = points[:, index]
        limits = compute_padded_limits(values) if len(values) else EMPTY_LIMITS
        is_score = view is View.PREDICTIONS or (view is View.SCORE and index == 0)
        if is_score:
            limits = _compute_score_limits(values)
        elif view is View.FEATURES and 0 < len(points) <= MAX_GATE_ROWS and np.isin(points, (0, 1)).all():
            limits = GATE_LIMITS
        if options.limits:
            limits = options.limits[index]
        if options.cursor and options.limits:
            limits = _widen_limits(limits, np.append(values, options.cursor[index]))
        is_integer = view is View.FEATURES and dataset.x.dtype == np.uint8 and options.limits is None
        axes.append(Axis(limits, title, is_integer, ticks=None if title else ()))
    x_axis, y_axis = axes
    if projection.y_ticks:
        x_axis = replace(x_axis, limits=(0, round_limit(points[:, 0].max(initial=0))))
        y_axis = replace(y_axis, limits=(0, len(projection.y_ticks)), ticks=projection.y_ticks)
    return x_axis, y_axis


def _compute_score_limits(scores: FloatArray) -> Limits:
    """Return round limits with a margin on both sides of 0, where the boundary is."""
    low, high = -float(scores.min(initial=0)), float(scores.max(initial=0))
    minimum = max(low, high) / 4
    return -round_limit(max(low, minimum)), round_limit(max(high, minimum))


def _widen_limits(limits: Limits, values: FloatArray) -> Limits:
    if limits[0] <= values.min() and values.max() <= limits[1]:
        return limits
    return compute_padded_limits(np.append(values, limits), CURSOR_PADDING)


def _find_weight_vector(projection: Projection) -> Point | None:
    """Return the normal of the boundary, if the plot has one straight boundary."""
    lines = projection.regions.lines if projection.regions and projection.plane else None
    if lines is None or len(lines) != 1 or not lines[0, :2].any():
        return None
    return float(lines[0, 0]), float(lines[0, 1])
