"""The working units of the linear learner: integers wherever the numbers allow, and otherwise floats.

Let D be the common denominator of the inputs, and g the greatest common divisor of the learning rate, the
initial weights and the margin. The loop sees inputs times D, weights times D / g, and biases and scores
times D² / g. All are integers, which float64 adds exactly in any order while they stay below 2**53.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import FloatArray, compute_max_abs
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, compute_gcd, scale_to_integers
from perceptron_tui.core.learning.learner import Hyperparameters
from perceptron_tui.core.matrices import Matrix, get_values, replace_values

MAX_FLOAT = 1e307
# A looser bound on the inputs than this would leave too little of the float64 range for the weights.
_MAX_USABLE_INPUT_BOUND = MAX_FLOAT**0.25


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkingUnits:
    """A training problem as the loop sees it. `fixed_point_unit` is g, or None for ordinary floats."""

    x: Matrix
    max_abs_input: float
    learning_rate: float
    margin: float | None
    initial_weights: FloatArray  # (units, inputs + 1), bias last
    input_denominator: int = 1
    fixed_point_unit: Fraction | None = None

    @property
    def is_fixed_point(self) -> bool:
        return self.fixed_point_unit is not None

    @property
    def score_unit(self) -> Fraction:
        """The value of a working score or bias of 1, in the units of the original inputs."""
        return Fraction(self.fixed_point_unit or 1) / self.input_denominator**2


def convert_to_working_units(x: Matrix, unit_count: int, hyperparameters: Hyperparameters) -> WorkingUnits:
    if hyperparameters.allow_exact and hyperparameters.has_fixed_step:
        fixed_point = _convert_to_fixed_point(x, unit_count, hyperparameters)
        if fixed_point:
            return fixed_point
    initial_weights = np.zeros((unit_count, x.shape[1] + 1))
    if hyperparameters.initial_weights is not None:
        initial_weights[:] = hyperparameters.initial_weights
    max_abs_input = hyperparameters.max_abs_input
    if max_abs_input is None or not max_abs_input < _MAX_USABLE_INPUT_BOUND:
        max_abs_input = compute_max_abs(get_values(x))
    return WorkingUnits(
        x=x,
        max_abs_input=max_abs_input,
        learning_rate=float(min(hyperparameters.learning_rate, Fraction(MAX_FLOAT))),
        margin=None if hyperparameters.margin is None else float(hyperparameters.margin),
        initial_weights=initial_weights,
    )


def _convert_to_fixed_point(
    x: Matrix, unit_count: int, hyperparameters: Hyperparameters
) -> WorkingUnits | None:
    """Return None if the inputs have too many digits, or the very first update would not be exact."""
    scaled = scale_to_integers(get_values(x))
    if scaled is None:
        return None
    integer_values, denominator = scaled
    given_weights = hyperparameters.initial_weights
    distinct_weights = set() if given_weights is None else set(given_weights.ravel())
    margin = hyperparameters.margin or Fraction(0)
    unit = compute_gcd({hyperparameters.learning_rate, margin, *distinct_weights})
    max_abs_input = int(compute_max_abs(integer_values))
    max_abs_factor = max(map(abs, {hyperparameters.learning_rate, *distinct_weights})) / unit
    working_margin = margin / unit * denominator**2
    if max(max_abs_factor * max(max_abs_input, denominator) ** 2, working_margin) >= EXACT_INTEGER_BOUND:
        return None
    initial_weights = np.zeros((unit_count, x.shape[1] + 1))
    if given_weights is not None:
        initial_weights[:] = given_weights * (denominator / unit)
        initial_weights[:, -1] *= denominator
    return WorkingUnits(
        x=replace_values(x, integer_values),
        max_abs_input=float(max_abs_input),
        learning_rate=float(hyperparameters.learning_rate / unit),
        margin=None if hyperparameters.margin is None else float(working_margin),
        initial_weights=initial_weights,
        input_denominator=denominator,
        fixed_point_unit=unit,
    )
