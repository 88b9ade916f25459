"""Builds charts of a model's weights: signed bars, a matrix, or heat maps in the input's own shape.

`input_deviations`, where a builder takes it, makes it rank and shade weights by their standardized size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray, find_largest
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.kernel import KernelModel
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.models.voted import VotedModel
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.formatting import format_feature_name, format_number
from perceptron_tui.plots.bars import (
    Bar,
    BarChart,
    ColumnChart,
    build_index_axis,
    build_signed_axis,
    compute_limit,
)
from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.images import Image, ImageChart, smooth_image
from perceptron_tui.plots.palette import GAIN_MARK, LOSS_MARK

BIAS_INDEX = -1
BIAS_NAME = "bias"
THRESHOLD_NAME = "θ"
# A bias beyond this multiple of the largest weight does not set the scale.
MAX_BIAS_RATIO = 3
# No terminal is large enough to display more weights than this.
MAX_WRITTEN_WEIGHTS = 80
MAX_WRITTEN_CELLS = 800
MIN_BITS_FOR_COLUMNS = 9
# Full intensity is at this quantile, so that a few extreme weights do not leave the rest of a map blank.
SATURATION_QUANTILE = 0.99
MIN_SMOOTHED_SIDE = 16
MAX_FIXED_POINT_WEIGHT = 10
BAR_TEXT_WIDTH = 7
CELL_TEXT_WIDTH = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixChart(Chart):
    """`intensities` is (units, inputs), from -1 to 1. `captions` summarize each unit.

    `values` has a row for each of `input_names`, the bias last. Both are empty if there are too many.
    If `is_ranked`, a chart too short for every row keeps those of the highest intensity.
    """

    unit_names: tuple[str, ...]
    intensities: FloatArray
    captions: tuple[str, ...]
    input_names: tuple[str, ...] = ()
    values: tuple[tuple[Number, ...], ...] = ()
    is_ranked: bool = False


def format_input_name(name: str) -> str:
    """Return an input's name for display, quoted if it could be taken for the bias."""
    return f'"{name}"' if name in (BIAS_NAME, THRESHOLD_NAME) else format_feature_name(name)


def get_bias_name(as_threshold: bool) -> str:
    return THRESHOLD_NAME if as_threshold else BIAS_NAME


def get_parameter(model: Model, unit: int, index: int, as_threshold: bool) -> Number:
    """Return a weight or, for BIAS_INDEX, the bias or the threshold."""
    value = model.weights.get_value(unit, index)
    return -value if index == BIAS_INDEX and as_threshold else value


def has_weight_maps(model: Model) -> bool:
    schema = model.schema
    return len(schema.shape) == 2 and not any(feature.categories for feature in schema.features)


def has_named_weights(model: Model) -> bool:
    """Return whether each weight is worth a label, unlike those of stored samples and of voters."""
    return model.kind not in (ModelKind.KERNEL, ModelKind.VOTED)


def build_weight_chart(
    model: Model,
    unit: int = 0,
    *,
    previous_model: Model | None = None,
    input_deviations: FloatArray | None = None,
    as_threshold: bool = False,
    title: str = "Weights",
) -> BarChart | ColumnChart:
    """Return one unit's weights. Any that differ in `previous_model` are annotated with that value.

    With input_deviations, a bar's length is its standardized weight, and the bias has only its number.
    """
    title = _add_unit_name(title, model, unit)
    weights = model.weights.coef_[unit]
    if isinstance(model, VotedModel):
        counts = weights[unit :: model.output_coding.unit_count]
        return _build_columns(counts, title, format_count(model.voter_count, "voter"))
    if isinstance(model, KernelModel):
        return _build_columns(weights, title, format_count(model.support_vector_count, "stored sample"))
    if len(model.schema.shape) == 1 and len(weights) >= MIN_BITS_FOR_COLUMNS:
        return _build_columns(weights, title, _describe_bias(model, unit, as_threshold))

    def build_bar(index: int, name: str, length: float, priority: float) -> Bar:
        value = get_parameter(model, unit, index, as_threshold)
        previous = get_parameter(previous_model or model, unit, index, as_threshold)
        annotation = "" if previous == value else f"was {_format_signed(previous)}"
        return Bar(name, length, _format_signed(value), annotation, previous != value, priority)

    lengths, names = _standardize_weights(model, input_deviations)[unit], model.term_names
    magnitudes = np.abs(lengths)
    bars = [
        build_bar(index, format_input_name(names[index]), float(lengths[index]), magnitudes[index])
        for index in sorted(_rank_descending(magnitudes))
    ]
    is_standardized = input_deviations is not None
    bias_length = 0.0 if is_standardized else float(get_parameter(model, unit, BIAS_INDEX, as_threshold))
    is_bias_cut = abs(bias_length) / MAX_BIAS_RATIO > magnitudes.max(initial=0) > 0
    return BarChart(
        title=title,
        note="bars: standardised" if is_standardized else "",
        bars=(*bars, build_bar(BIAS_INDEX, get_bias_name(as_threshold), bias_length, np.inf)),
        limit=compute_limit(lengths if is_bias_cut else np.append(lengths, bias_length)),
        total_count=len(weights) + 1,
        annotation_width=len("was +") + BAR_TEXT_WIDTH - 1,
    )


def build_importance_chart(model: Model, unit: int, input_deviations: FloatArray) -> BarChart:
    """Return one unit's standardized weights, the largest first."""
    values, names = _standardize_weights(model, input_deviations)[unit], model.term_names
    bars = tuple(
        Bar(
            format_input_name(names[index]),
            values[index],
            _format_signed(float(values[index])),
            priority=-rank,
        )
        for rank, index in enumerate(_rank_descending(np.abs(values)))
    )
    return BarChart(
        title=_add_unit_name("Standardised weights", model, unit),
        note="weight × standard deviation",
        bars=bars,
        limit=compute_limit(values),
        total_count=len(values),
    )


def build_weight_matrix(
    model: Model,
    *,
    update_signs: Sequence[int] = (),
    input_deviations: FloatArray | None = None,
    as_threshold: bool = False,
    title: str = "Weights",
) -> MatrixChart:
    """Return every unit's weights. `update_signs` marks the names of the units that gained or lost."""
    weights = _standardize_weights(model, input_deviations)
    units, input_count = range(len(weights)), weights.shape[1]
    input_names: tuple[str, ...] = ()
    values: tuple[tuple[Number, ...], ...] = ()
    if input_count <= MAX_WRITTEN_WEIGHTS and weights.size <= MAX_WRITTEN_CELLS:
        input_names = (*map(format_input_name, model.term_names), get_bias_name(as_threshold))
        values = tuple(
            tuple(get_parameter(model, unit, index, as_threshold) for unit in units)
            for index in (*range(input_count), BIAS_INDEX)
        )
    return MatrixChart(
        title=title,
        note="" if input_deviations is None else "shade: standardised",
        unit_names=tuple(_mark_unit_name(model, unit, update_signs) for unit in units),
        intensities=weights / (np.abs(weights).max(initial=0) or 1),
        captions=tuple(_describe_range(model, unit, as_threshold) for unit in units),
        input_names=input_names,
        values=values,
        is_ranked=input_deviations is not None,
    )


def build_weight_maps(
    model: Model,
    units: Sequence[int] | None = None,
    *,
    update_signs: Sequence[int] = (),
    as_threshold: bool = False,
    title: str = "Weights",
) -> ImageChart:
    """Return a heat map for each of `units`, or for all. The model must satisfy `has_weight_maps`.

    Large maps of all the units are smoothed, as the noise between neighbouring weights hides their pattern.
    """
    shape = model.schema.shape
    pixel_count = shape[0] * shape[1]
    is_linear = model.kind is ModelKind.LINEAR
    written_indices = range(pixel_count if is_linear and pixel_count <= MAX_WRITTEN_WEIGHTS else 0)
    is_smoothed = units is None and min(shape) >= MIN_SMOOTHED_SIDE
    images = []
    for unit in range(model.output_coding.unit_count) if units is None else units:
        weights = np.nan_to_num(model.input_weights[unit, :pixel_count]).reshape(shape)
        if is_smoothed:
            weights = smooth_image(weights)
        magnitudes = np.abs(weights)
        scale = np.quantile(magnitudes, SATURATION_QUANTILE, method="higher") or magnitudes.max() or 1
        images.append(
            Image(
                weights.clip(-scale, scale) / scale,
                _mark_unit_name(model, unit, update_signs),
                _describe_bias(model, unit, as_threshold) if is_linear else "",
                tuple(_format_cell(model.weights.get_value(unit, index)) for index in written_indices),
            )
        )
    notes = {ModelKind.KERNEL: "stored samples, summed by weight", ModelKind.MLP: "product of the layers"}
    note = notes.get(model.kind, "smoothed" if is_smoothed else "")
    return ImageChart(title=title, note=note, images=tuple(images), is_signed=True)


def _standardize_weights(model: Model, input_deviations: FloatArray | None) -> FloatArray:
    """Return (units, terms) weights, times the deviations if these are given and the terms are the inputs."""
    if input_deviations is None or model.kind is not ModelKind.LINEAR:
        return model.weights.coef_
    with np.errstate(over="ignore"):
        return np.nan_to_num(model.weights.coef_ * input_deviations)


def _rank_descending(magnitudes: FloatArray) -> list[int]:
    """Return the indices of the MAX_WRITTEN_WEIGHTS largest magnitudes."""
    indices: list[int] = find_largest(magnitudes, MAX_WRITTEN_WEIGHTS).tolist()
    return indices


def _build_columns(weights: FloatArray, title: str, note: str) -> ColumnChart:
    x_axis, y_axis = build_index_axis(max(2, len(weights))), build_signed_axis(weights)
    return ColumnChart(title=title, note=note, x_axis=x_axis, y_axis=y_axis, values=weights, is_signed=True)


def _format_signed(value: Number) -> str:
    return format_number(value, BAR_TEXT_WIDTH, signed=True)


def _format_cell(value: Number) -> str:
    if isinstance(value, float) and abs(value) < MAX_FIXED_POINT_WEIGHT:
        return f"{value:z.2f}".replace("-", "−")
    return format_number(value, CELL_TEXT_WIDTH)


def _describe_bias(model: Model, unit: int, as_threshold: bool) -> str:
    value = get_parameter(model, unit, BIAS_INDEX, as_threshold)
    return f"{get_bias_name(as_threshold)} {format_number(value, BAR_TEXT_WIDTH)}"


def _describe_range(model: Model, unit: int, as_threshold: bool) -> str:
    weights, bias = model.weights.coef_[unit], _describe_bias(model, unit, as_threshold)
    if len(weights) == 0:
        return bias
    extremes = (model.weights.get_value(unit, int(index)) for index in (weights.argmin(), weights.argmax()))
    low, high = (format_number(value, CELL_TEXT_WIDTH) for value in extremes)
    return f"{low} to {high}, {bias}"


def _add_unit_name(title: str, model: Model, unit: int) -> str:
    names = model.output_coding.unit_names
    return f"{title} · {names[unit]}" if len(names) > 1 else title


def _mark_unit_name(model: Model, unit: int, update_signs: Sequence[int]) -> str:
    name = model.output_coding.unit_names[unit]
    if not update_signs or update_signs[unit] == 0:
        return name
    return (GAIN_MARK if update_signs[unit] > 0 else LOSS_MARK) + name
