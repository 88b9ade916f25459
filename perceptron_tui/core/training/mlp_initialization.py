"""The initial layers of a network: random, or as the configuration lists them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.enums import Activation, Initializer
from perceptron_tui.core.errors import InputError, LimitExceededError, Parameter
from perceptron_tui.core.preprocessing.scale import StandardScaler
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.mlp_defaults import compute_mean_square
from perceptron_tui.core.training.prepared_data import PreparedData

# The standard deviation of a unit's initial score, for inputs of size 1.
_GAINS = {Activation.TANH: 1.0, Activation.SIGMOID: 4.0, Activation.RELU: math.sqrt(2), Activation.STEP: 1.0}
_BIAS_STD = 0.3
# On a large image, the first layer starts this much smaller, so that noise does not hide what it learns.
_IMAGE_WEIGHT_FACTOR = 0.2
_MIN_LARGE_IMAGE_PIXELS = 100
# Up to this many inputs, random weights have two decimals, so that they can be worked with by hand.
_MAX_ROUNDED_INPUTS = 16
# Unscaled inputs up to this size need no smaller weights.
_MAX_INPUT_RMS = 2


def build_initial_layers(
    data: PreparedData, image_scaler: StandardScaler | None = None
) -> tuple[FloatArray, ...]:
    """Return each layer as (units, inputs + 1), biases last, for the scaled inputs that the learner sees."""
    config = data.config
    sizes = (data.inputs.column_count, *config.hidden_sizes, data.output_coding.unit_count)
    shapes = [(unit_count, input_count) for input_count, unit_count in pairwise(sizes)]
    weight_count = sum(map(math.prod, shapes))
    if weight_count > limits.MAX_NETWORK_WEIGHTS:
        error = LimitExceededError("weights", weight_count, limits.MAX_NETWORK_WEIGHTS)
        raise InputError(t"{Parameter('hidden')}: {error}")
    if isinstance(config.initial_weights, tuple):
        layers = _split_weights(config.initial_weights, shapes)
    elif config.initial_weights is Initializer.ONES:
        layers = _split_weights([Fraction(1)] * weight_count, shapes)
    else:
        layers = _draw_layers(data, shapes, image_scaler)
    if config.initial_biases or config.fixed_bias:
        _set_biases(layers, config.initial_biases or (Fraction(0),))
    scaler = data.scaler or image_scaler
    if scaler and config.initial_weights is not Initializer.RANDOM:
        # Given weights are in the units of the data.
        layers[0] = scaler.transform_weights(layers[0])
    return tuple(layers)


def _draw_layers(
    data: PreparedData, shapes: list[tuple[int, int]], image_scaler: StandardScaler | None
) -> list[FloatArray]:
    random_state = np.random.RandomState(data.config.seed)
    layers = []
    for unit_count, input_count in shapes:
        std = _GAINS[data.config.activation] / math.sqrt(input_count)
        weights = random_state.normal(0, std, (unit_count, input_count))
        layer = np.column_stack([weights, random_state.normal(0, _BIAS_STD, unit_count)])
        layers.append(layer.round(2) if input_count <= _MAX_ROUNDED_INPUTS else layer)
    if image_scaler and data.inputs.column_count >= _MIN_LARGE_IMAGE_PIXELS:
        layers[0][:, :-1] *= _IMAGE_WEIGHT_FACTOR
    input_rms = math.sqrt(compute_mean_square(data.x, data.train_rows, image_scaler))
    if input_rms > _MAX_INPUT_RMS:
        # Large inputs would saturate every unit. A power of ten keeps the weights round.
        layers[0][:, :-1] /= 10 ** round(math.log10(input_rms))
    return layers


def _split_weights(values: Sequence[Fraction], shapes: list[tuple[int, int]]) -> list[FloatArray]:
    """Return layers with zero biases. values lists each unit's weights, from the first layer to the last."""
    counts = list(map(math.prod, shapes))
    if len(values) != sum(counts):
        layer_sizes = " + ".join(f"{unit_count}×{input_count}" for unit_count, input_count in shapes)
        raise InputError(
            t"{Parameter('init')}: {format_count(len(values), 'weight')} given, but the network has "
            t"{layer_sizes} = {sum(counts)}; list them unit by unit, or use random"
        )
    groups = np.split(np.array(values, dtype=np.float64), np.cumsum(counts)[:-1])
    return [
        np.pad(group.reshape(shape), ((0, 0), (0, 1))) for group, shape in zip(groups, shapes, strict=True)
    ]


def _set_biases(layers: list[FloatArray], biases: Sequence[Fraction]) -> None:
    unit_count = sum(map(len, layers))
    if len(biases) not in (1, unit_count):
        raise InputError(
            t"{Parameter('bias')}: {len(biases)} values given for {unit_count} hidden and output units"
        )
    remaining = np.broadcast_to(np.array(biases, dtype=np.float64), unit_count)
    for layer in layers:
        layer[:, -1], remaining = remaining[: len(layer)], remaining[len(layer) :]
