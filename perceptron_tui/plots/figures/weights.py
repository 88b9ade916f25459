"""Selects the charts that show a model's weights in a figure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import FloatArray, find_largest
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.plots.bars import Bar, BarChart, compute_limit
from perceptron_tui.plots.charts import AxesChart, Chart
from perceptron_tui.plots.strongest import build_strongest_chart, has_strongest_chart
from perceptron_tui.plots.weights import (
    BIAS_INDEX,
    BIAS_NAME,
    MatrixChart,
    build_importance_chart,
    build_weight_chart,
    build_weight_maps,
    format_input_name,
    has_weight_maps,
)

MAX_PANELS = 3
MAX_MAPS = 30
# More rows or columns than these are not legible on a slide.
MAX_ROWS = 12
MAX_MATRIX_UNITS = 12
_COLUMN_TITLES = {ModelKind.KERNEL: ("stored sample", "weight"), ModelKind.VOTED: ("voter", "votes")}


def set_axis_titles(chart: Chart, x_title: str, y_title: str) -> Chart:
    if not isinstance(chart, AxesChart):
        return chart
    return replace(
        chart, x_axis=replace(chart.x_axis, title=x_title), y_axis=replace(chart.y_axis, title=y_title)
    )


def list_weight_charts(
    model: Model, input_deviations: FloatArray | None, as_threshold: bool
) -> tuple[tuple[Chart, ...], str]:
    """Return the charts, and a note on what they leave out. input_deviations standardizes the weights."""
    unit_count = model.output_coding.unit_count
    if has_weight_maps(model):
        units = range(MAX_MAPS) if unit_count > MAX_MAPS else None
        maps = build_weight_maps(model, units, as_threshold=as_threshold, title="")
        return (maps,), _describe_subset(len(maps.images), unit_count, "units")
    if has_strongest_chart(model):
        return _list_strongest_charts(model, input_deviations)
    if model.kind is ModelKind.MLP or (model.kind is ModelKind.LINEAR and unit_count > MAX_PANELS):
        layer_indices = range(len(model.layers))[:MAX_PANELS]
        matrices = tuple(_build_layer_matrix(model, index, input_deviations) for index in layer_indices)
        return matrices, _describe_subset(len(matrices), len(model.layers), "layers")
    charts = tuple(
        _build_unit_chart(model, unit, input_deviations, as_threshold)
        for unit in range(min(unit_count, MAX_PANELS))
    )
    return _share_limits(charts), _describe_subset(len(charts), unit_count, "units")


def _describe_subset(count: int, total_count: int, noun: str) -> str:
    return f"{count} of {total_count:,} {noun}" if count < total_count else ""


def _share_limits(charts: Sequence[Chart]) -> tuple[Chart, ...]:
    shared = list(charts)
    for other in charts:
        shared = [chart.hold_limits(other) for chart in shared]
    return tuple(shared)


def _build_unit_chart(
    model: Model, unit: int, input_deviations: FloatArray | None, as_threshold: bool
) -> Chart:
    chart: Chart
    if model.kind is ModelKind.LINEAR and input_deviations is not None and not model.schema.shape:
        chart = replace(
            build_importance_chart(model, unit, input_deviations), value_title="standardised weight"
        )
    else:
        chart = build_weight_chart(model, unit, as_threshold=as_threshold)
    chart = replace(chart, title=f"unit: {model.output_coding.unit_names[unit]}")
    if model.kind in _COLUMN_TITLES:
        return set_axis_titles(chart, *_COLUMN_TITLES[model.kind])
    if not isinstance(chart, BarChart):
        # The note is this unit's bias, so it cannot go with the notes that the panels share.
        return set_axis_titles(replace(chart, note=""), f"input · {chart.note}", "weight")
    indices = sorted(find_largest(np.array([bar.priority for bar in chart.bars]), MAX_ROWS).tolist())
    return replace(
        chart,
        bars=tuple(chart.bars[index] for index in indices),
        value_title=chart.value_title or "weight",
        note=_describe_subset(len(indices), chart.total_count, "weights, the largest"),
    )


def _list_strongest_charts(
    model: Model, input_deviations: FloatArray | None
) -> tuple[tuple[Chart, ...], str]:
    strongest = build_strongest_chart(model, input_deviations=input_deviations)
    charts = []
    for name, _, inputs in strongest.classes[: 2 * MAX_PANELS]:
        row_count = MAX_ROWS if len(strongest.classes) <= MAX_PANELS else MAX_ROWS // 2
        bars = tuple(Bar(entry.name, entry.weight, entry.weight_text) for entry in inputs[:row_count])
        limit = compute_limit(np.array([bar.value for bar in bars]))
        charts.append(
            BarChart(title=name, bars=bars, limit=limit, total_count=len(bars), value_title="weight")
        )
    notes = [strongest.title.lower(), _describe_subset(len(charts), strongest.class_count, "classes")]
    return _share_limits(charts), " · ".join(filter(None, notes))


def _build_layer_matrix(model: Model, layer_index: int, input_deviations: FloatArray | None) -> MatrixChart:
    """Return the first units of a layer, and the inputs that count most for them."""
    layer, unit_names = model.layers[layer_index], model.layer_unit_names[layer_index]
    input_names = model.layer_unit_names[layer_index - 1] if layer_index else model.input_names
    # Several matrices share the width of the figure.
    units = range(min(len(unit_names), MAX_MATRIX_UNITS // min(len(model.layers), MAX_PANELS)))
    weights, notes = layer.coef_[: len(units)], []
    if input_deviations is not None and layer_index == 0:
        with np.errstate(over="ignore"):
            weights = np.nan_to_num(weights * input_deviations)
        notes.append("shaded by weight × standard deviation")
    magnitudes = np.abs(weights).max(axis=0)
    indices = sorted(find_largest(magnitudes, MAX_ROWS).tolist())
    notes.append(_describe_subset(len(indices), layer.term_count, "inputs"))
    notes.append(_describe_subset(len(units), len(unit_names), "units"))
    title, note = "", " · ".join(filter(None, notes))
    if len(model.layers) > 1:
        title = f"layer {layer_index + 1}"
        note = note and f"{title}: {note}"
    return MatrixChart(
        title=title,
        note=note,
        unit_names=tuple(map(format_input_name, unit_names[: len(units)])),
        intensities=weights[:, indices] / (magnitudes.max() or 1),
        captions=(),
        input_names=(*(format_input_name(input_names[index]) for index in indices), BIAS_NAME),
        values=tuple(
            tuple(layer.get_value(unit, index) for unit in units) for index in (*indices, BIAS_INDEX)
        ),
    )
