"""The values that a network's automatic options take, chosen from the size and scale of its data."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import IntArray, compute_max_abs
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.parsers import AUTO
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Activation, Preset, Scaling
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.matrices import Matrix, get_values, take_rows, to_dense
from perceptron_tui.core.preprocessing.scale import StandardScaler

_MAX_BATCH_SIZE = 128
_MIN_BATCHES_PER_EPOCH = 20
# The epoch limit allows about this many batches, within the bounds below.
_TOTAL_BATCH_COUNTS = {Preset.TEXTBOOK: 20_000, Preset.PRACTICAL: 2_500}
_MIN_EPOCHS = 5
_MAX_EPOCHS = 2_000
# The rate for one sample at a time. A batch divides it by the square root of its size.
_BASE_RATES = {Activation.TANH: 0.08, Activation.SIGMOID: 0.3, Activation.RELU: 0.07}
# The largest rate times batch size, as a multiple of the base rate.
_MAX_BATCH_GAIN = 12
# A truth table has no noise for a larger rate to amplify.
_MAX_EXERCISE_ROWS = 16
_EXERCISE_GAIN = {Activation.TANH: 4, Activation.SIGMOID: 3, Activation.RELU: 1}
# An update changes a score by rate * δ * x·x, where x is the layer's input, so a larger x·x lowers the rate.
_MAX_SQUARED_NORM = 60
_MAX_INPUT = 1e9
_MAX_MEASURED_ROWS = 1_000


def _sample_rows(x: Matrix, rows: IntArray) -> Matrix:
    return take_rows(x, rows[:: math.ceil(len(rows) / _MAX_MEASURED_ROWS)])


def fit_image_scaler(
    dataset: Dataset, config: TrainingConfig, x: Matrix, rows: IntArray
) -> StandardScaler | None:
    """Return a scaler that centres pixels and divides them by the largest, or None for other data.

    The learner applies it to one batch at a time, so that the images stay one byte for each pixel.
    """
    if not dataset.schema.shape or config.scaling is not Scaling.NONE:
        return None
    sample = to_dense(_sample_rows(x, rows))
    mean = np.zeros(x.shape[1]) if config.fixed_bias else sample.mean(axis=0)
    return StandardScaler(mean, np.full(x.shape[1], compute_max_abs(sample) or 1))


def compute_mean_square(x: Matrix, rows: IntArray, image_scaler: StandardScaler | None) -> float:
    """Estimate the mean square of the values that the first layer receives."""
    sample = _sample_rows(x, rows)
    if image_scaler:
        sample = image_scaler.transform(sample)
    values = get_values(sample)
    if compute_max_abs(values) > _MAX_INPUT:
        raise InputError(t"the inputs are too large for a network; use {Parameter('scale', 'standard')}")
    return float(np.square(values, dtype=np.float64).sum() / math.prod(sample.shape))


def _choose_learning_rate(
    config: TrainingConfig, row_count: int, input_count: int, mean_square: float
) -> float:
    if config.activation is Activation.STEP:
        return 1
    batch_size = config.get_batch_size(row_count)
    rate = _BASE_RATES[config.activation] * min(1 / math.sqrt(batch_size), _MAX_BATCH_GAIN / batch_size)
    if row_count <= _MAX_EXERCISE_ROWS:
        rate *= _EXERCISE_GAIN[config.activation]
    # A hidden unit's output is about as large as an input, but at most 1 once it saturates.
    squared_norm = max(input_count * mean_square, max(config.hidden_sizes) * min(1, mean_square))
    return rate / max(1, squared_norm / _MAX_SQUARED_NORM)


def resolve_mlp_defaults(
    config: TrainingConfig, dataset: Dataset, x: Matrix, rows: IntArray
) -> TrainingConfig:
    """Return config with its batch size, epoch limit and rate filled in. x is the preprocessed data."""
    if config.batch_size == AUTO:
        max_size = _MAX_BATCH_SIZE if config.preset is Preset.PRACTICAL else 1
        config = replace(config, batch_size=max(1, min(max_size, len(rows) // _MIN_BATCHES_PER_EPOCH)))
    batch_size = config.get_batch_size(len(rows))
    if config.max_epochs == AUTO:
        epoch_count = _round_to_one_digit(_TOTAL_BATCH_COUNTS[config.preset] * batch_size / len(rows))
        config = replace(config, max_epochs=max(_MIN_EPOCHS, min(_MAX_EPOCHS, int(epoch_count))))
    if config.learning_rate == AUTO:
        mean_square = compute_mean_square(x, rows, fit_image_scaler(dataset, config, x, rows))
        rate = _choose_learning_rate(config, len(rows), x.shape[1], mean_square)
        config = replace(config, learning_rate=_round_to_one_digit(rate))
    return config


def _round_to_one_digit(value: float) -> Fraction:
    return Fraction(f"{value:.0e}")
