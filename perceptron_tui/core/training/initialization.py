"""The initial weights that a configuration specifies."""

from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.enums import Initializer, SplitMethod
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.matrices import to_sparse
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.prepared_data import PreparedData
lazy from perceptron_tui.core.training.mlp_initialization import build_initial_layers

# A random weight is a multiple of 1/100 from -1 to 1, so that it can be worked with by hand.
_RANDOM_DENOMINATOR = 100


def validate_initial_weights(data: PreparedData) -> None:
    """Raise InputError if the configured weights or biases do not fit the data's inputs and units."""
    if data.config.hidden_sizes:
        build_initial_layers(data)
    else:
        build_initial_weights(data)


def build_initial_weights(data: PreparedData) -> Array | None:
    """Return (units, inputs + 1) fractions in the units of the data, bias last, or None for all zeros."""
    config, unit_count = data.config, data.output_coding.unit_count
    if config.initial_weights is Initializer.ZEROS and not any(config.initial_biases):
        return None
    weights = np.full((unit_count, data.inputs.column_count + 1), Fraction(0), dtype=object)
    seen_inputs = _find_seen_inputs(data)
    match config.initial_weights:
        case Initializer.ONES:
            weights[:, seen_inputs] = Fraction(1)
        case Initializer.RANDOM:
            numerators = np.random.RandomState(config.seed).randint(
                -_RANDOM_DENOMINATOR, _RANDOM_DENOMINATOR + 1, (unit_count, len(seen_inputs) + 1)
            )
            weights[:, [*seen_inputs, -1]] = numerators.astype(object) * Fraction(1, _RANDOM_DENOMINATOR)
            if config.fixed_bias:
                weights[:, -1] = Fraction(0)
        case tuple(values):
            columns = _find_initialized_inputs(data, seen_inputs, len(values))
            weights[:, columns] = np.array(values, dtype=object).reshape(-1, len(columns))
    if config.initial_biases:
        bias_count = len(config.initial_biases)
        if bias_count not in (1, unit_count):
            raise InputError(
                t"{Parameter('bias')}: {bias_count} values given for {format_count(unit_count, 'unit')}"
            )
        weights[:, -1] = config.initial_biases
    return weights


def _find_seen_inputs(data: PreparedData) -> IntArray:
    """Return the input indices, except those of categories that occur only in a test file."""
    is_indicator = data.pipeline.get_step(OneHotEncoder).is_indicator
    if data.config.test_size is not SplitMethod.GIVEN or not is_indicator.any():
        return np.arange(data.inputs.column_count)
    used_inputs = to_sparse(data.compute_unscaled_inputs(data.train_rows)).used_columns
    is_seen = ~is_indicator | np.isin(np.arange(len(is_indicator)), used_inputs)
    polynomial = data.pipeline.find_step(PolynomialFeatures)
    pairs = polynomial.pairs if polynomial else ()
    return np.flatnonzero([*is_seen, *(is_seen[first] and is_seen[second] for first, second in pairs)])


def _find_initialized_inputs(data: PreparedData, seen_inputs: IntArray, value_count: int) -> IntArray:
    """Return the inputs that a list of value_count weights is for. Products and unseen ones are optional."""
    unit_count = data.output_coding.unit_count
    encoded_count = len(data.pipeline.get_step(OneHotEncoder).source_columns)
    for inputs in (
        np.arange(data.inputs.column_count),
        np.arange(encoded_count),
        seen_inputs,
        seen_inputs[seen_inputs < encoded_count],
    ):
        if value_count in (len(inputs), unit_count * len(inputs)):
            return inputs
    expected = f"{len(seen_inputs)} needed"
    if unit_count > 1:
        expected += f", or {unit_count * len(seen_inputs)} for all {unit_count} units"
    raise InputError(t"{Parameter('init')}: {format_count(value_count, 'weight')} given, but {expected}")
