"""Builds charts of a run over its epochs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.explain.formatting import format_number, format_percent
from perceptron_tui.plots.axis import MAX_LIMIT, Axis, format_tick, round_limit
from perceptron_tui.plots.bars import ColumnChart, build_index_axis, build_signed_axis
from perceptron_tui.plots.charts import AxesChart, Chart, MessageChart
from perceptron_tui.plots.weights import MAX_BIAS_RATIO, format_input_name, get_bias_name

MIN_EPOCH_SLOTS = 5
MAX_PATH_COUNT = 9
# The accuracy axis starts at the highest of these percentages that leaves few points below it.
ACCURACY_FLOORS = (90, 80, 60, 40, 0)
MAX_FRACTION_BELOW_FLOOR = 0.15
UPDATES_TITLE = "Updates per epoch"
SQUARED_ERROR_TITLE = "Squared error"
MAX_CURVE_POINTS = 1_000
ERROR_WIDTH = 7
PENDING_MESSAGE = "Measuring…"


class Series(NamedTuple):
    """`style_index` selects the colour and the glyph, as a class index does."""

    name: str
    x: FloatArray
    y: FloatArray
    style_index: int


@dataclass(frozen=True, eq=False, kw_only=True)
class LineChart(AxesChart):
    """With `min_series_count`, later series are left out where the legend cannot name them all."""

    series: tuple[Series, ...]
    min_series_count: int | None = None


def build_update_chart(update_counts: Array, accuracies: FloatArray | None = None) -> Chart:
    """Return a column for each epoch. `accuracies` has the accuracy of each epoch."""
    epoch_count = len(update_counts)
    if epoch_count == 0:
        return MessageChart(title=UPDATES_TITLE, message="A bar appears when an epoch ends.")
    note = f"epoch {epoch_count:,}: {int(update_counts[-1]):,}"
    if accuracies is not None:
        note += f", {format_percent(accuracies[-1])} right"
    return ColumnChart(
        title=UPDATES_TITLE,
        note=note,
        x_axis=build_index_axis(max(MIN_EPOCH_SLOTS, round_limit(epoch_count))),
        y_axis=_build_count_axis(float(update_counts.max())),
        values=update_counts,
        is_signed=False,
    )


def build_epoch_chart(run: TrainingRun, epoch_count: int) -> Chart:
    """Return what the run's rule reduces: its squared error, or its number of updates."""
    errors = run.get_squared_errors(epoch_count)
    if errors is None:
        return build_update_chart(*run.get_history(epoch_count))
    if epoch_count == 0:
        return MessageChart(title=SQUARED_ERROR_TITLE, message="A point appears when an epoch ends.")
    indices = np.unique(np.linspace(0, epoch_count - 1, MAX_CURVE_POINTS).astype(int))
    series = Series("mean", _to_floats(indices + 1), _to_floats(errors[indices]), 0)
    return LineChart(
        title=SQUARED_ERROR_TITLE,
        note=f"epoch {epoch_count:,}: {format_number(float(errors[-1]), ERROR_WIDTH)}",
        x_axis=_build_epoch_axis(epoch_count),
        y_axis=Axis((0, round_limit(series.y.max() or 1))),
        series=(series,),
    )


def build_accuracy_chart(
    epochs: ArrayLike, train: ArrayLike, test: ArrayLike | None = None, *, is_train_sampled: bool = False
) -> Chart:
    """Return accuracies, given from 0 to 1, against `epochs`."""
    title, x = "Accuracy by epoch", _to_floats(epochs)
    if len(x) == 0:
        return MessageChart(title=title, message=PENDING_MESSAGE)
    series = [Series("train (sample)" if is_train_sampled else "train", x, 100 * _to_floats(train), 0)]
    if test is not None:
        series.append(Series("test", x, 100 * _to_floats(test), 1))
    low = np.quantile(np.concatenate([line.y for line in series]), MAX_FRACTION_BELOW_FLOOR)
    low = min(low, *(line.y[-1] for line in series))
    y_axis = Axis(
        (next(floor for floor in ACCURACY_FLOORS if floor <= low), 100), is_integer=True, suffix="%"
    )
    return LineChart(title=title, x_axis=_build_epoch_axis(x[-1]), y_axis=y_axis, series=tuple(series))


def build_weight_path_chart(
    epochs: ArrayLike,
    paths: ArrayLike,
    input_names: Sequence[str],
    *,
    input_deviations: FloatArray | None = None,
    unit_name: str = "",
    as_threshold: bool = False,
) -> Chart:
    """Return the bias and the largest weights against `epochs`. `paths` is (epochs, inputs + 1).

    With `input_deviations`, the weights are standardized.
    """
    x, values = _to_floats(epochs), _to_floats(paths)
    title = "Weights by epoch" if input_deviations is None else "Standardised weights"
    if unit_name:
        title += f" · {unit_name}"
    if len(x) == 0:
        return MessageChart(title=title, message=PENDING_MESSAGE)
    weights = values[:, :-1]
    if input_deviations is not None:
        weights = _to_floats(weights * input_deviations[: weights.shape[1]])
    largest = np.argsort(-np.abs(weights[-1]), kind="stable")[:MAX_PATH_COUNT].tolist()
    series = [
        Series(format_input_name(input_names[index]), x, weights[:, index], 1 + sorted(largest).index(index))
        for index in largest
    ]
    bias, bias_name = -values[:, -1] if as_threshold else values[:, -1], get_bias_name(as_threshold)
    max_weight, max_bias = float(np.abs(weights[:, largest]).max(initial=0)), float(np.abs(bias).max())
    if max_bias > MAX_BIAS_RATIO * max_weight > 0:
        # Unscaled, a large bias would flatten the weights' paths.
        exponent = math.ceil(math.log10(max_bias) - math.log10(max_weight * MAX_BIAS_RATIO))
        divisor = 10.0 ** min(exponent, math.log10(MAX_LIMIT))
        bias, bias_name = bias / divisor, f"{bias_name}/{format_tick(divisor)}"
    series.insert(0, Series(bias_name, x, bias, 0))
    return LineChart(
        title=title,
        note="the largest" if len(largest) < len(input_names) else "",
        x_axis=_build_epoch_axis(x[-1]),
        y_axis=build_signed_axis(np.concatenate([line.y for line in series])),
        series=tuple(series),
        min_series_count=3,
    )


def build_run_comparison_chart(
    curves: Mapping[str, Sequence[ArrayLike]],
    style_indices: Sequence[int] | None = None,
    title: str = UPDATES_TITLE,
) -> Chart:
    """Return a line for each named pair of epochs and update counts."""
    styles = range(len(curves)) if style_indices is None else style_indices
    series = [
        Series(name, _to_floats(epochs), _to_floats(counts), style_index)
        for (name, (epochs, counts)), style_index in zip(curves.items(), styles, strict=True)
    ]
    series = [line for line in series if len(line.x)]
    if not series:
        return MessageChart(title=title, message="No run is on the chart.")
    return LineChart(
        title=title,
        x_axis=_build_epoch_axis(max(line.x[-1] for line in series)),
        y_axis=_build_count_axis(max(line.y.max() for line in series)),
        series=tuple(series),
    )


def _to_floats(values: ArrayLike) -> FloatArray:
    return np.asarray(values, dtype=np.float64).clip(-MAX_LIMIT, MAX_LIMIT)


def _build_epoch_axis(last_epoch: float) -> Axis:
    return _build_count_axis(max(2, last_epoch))


def _build_count_axis(max_count: float) -> Axis:
    return Axis((0, math.ceil(round_limit(max_count))), is_integer=True)
