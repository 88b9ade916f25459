"""Exact training where the step is not fixed: the linear learner's loop, on arrays of fractions.

Denominators grow with each update, so a run continues in floating point once they are too long to be useful.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, scale_to_integers, to_fractions
from perceptron_tui.core.learning.inputs import Parameters, TrainingInputs
from perceptron_tui.core.learning.learner import NO_LIMIT, Hyperparameters
from perceptron_tui.core.learning.linear import LinearLearner, LinearState
from perceptron_tui.core.learning.rows import DenseRows
from perceptron_tui.core.learning.rule_traits import IRRATIONAL_RULES
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.weights import WeightMatrix

MAX_EXACT_VALUES = 2_000
MAX_EXACT_WEIGHTS = 100
MAX_EXACT_STEPS = 2_000
MAX_EXACT_DIGITS = 200
_MAX_FRACTION_PART = 10**MAX_EXACT_DIGITS
# A class weight is a ratio of row counts, which its float identifies within this denominator.
_MAX_WEIGHT_DENOMINATOR = MAX_EXACT_VALUES**2
_NUMBER_FIELDS = (
    "coefficients",
    "weights",
    "biases",
    "step_weighted_update_sums",
    "row_coefficient_sums",
    "batch_update_sums",
)


def needs_fractions(x: Matrix, unit_count: int, hyperparameters: Hyperparameters) -> bool:
    """Return whether a run can be exact, but only in fractions, and is small enough for them."""
    if hyperparameters.has_fixed_step or hyperparameters.rule_class in IRRATIONAL_RULES:
        return False
    is_small = len(x) * x.shape[1] <= MAX_EXACT_VALUES and unit_count * x.shape[1] <= MAX_EXACT_WEIGHTS
    if not (hyperparameters.allow_exact and is_small):
        return False
    numbers = [hyperparameters.learning_rate, hyperparameters.l1, hyperparameters.l2]
    if hyperparameters.initial_weights is not None:
        numbers += hyperparameters.initial_weights.ravel().tolist()
    return _are_parts_below(numbers, EXACT_INTEGER_BOUND) and scale_to_integers(to_dense(x)) is not None


def restore_sample_weight(weight: float) -> Fraction:
    return Fraction(weight).limit_denominator(_MAX_WEIGHT_DENOMINATOR)


def _are_parts_below(numbers: list[Fraction], bound: int) -> bool:
    return all(abs(number.numerator) < bound and number.denominator < bound for number in numbers)


def _is_exact(state: LinearState) -> bool:
    return bool(state.weights.dtype == object)


class RationalLearner(LinearLearner):
    """A state holds fractions until it outgrows the limits above, and is from then on a LinearLearner's."""

    @override
    def _prepare_inputs(self, x: Matrix) -> None:
        super()._prepare_inputs(x)
        hyperparameters = self.hyperparameters
        sample_weights = [restore_sample_weight(weight) for weight in self._targets.sample_weights]
        self._exact_inputs = TrainingInputs(
            hyperparameters.create_rule(hyperparameters.learning_rate, hyperparameters.margin),
            DenseRows(to_fractions(to_dense(x)), np.dtype(object)),
            self._targets._replace(sample_weights=np.array(sample_weights, dtype=object)),
            int(hyperparameters.fit_bias),
        )

    @override
    def create_state(self) -> LinearState:
        state = super().create_state()
        arrays: dict[str, Any] = {
            name: np.full(getattr(state, name).shape, Fraction(0)) for name in _NUMBER_FIELDS
        }
        if (initial_weights := self.hyperparameters.initial_weights) is not None:
            arrays |= {"weights": initial_weights[:, :-1], "biases": initial_weights[:, -1]}
        return replace(state, **arrays)

    @override
    def train_until(
        self, state: LinearState, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[LinearState, FloatArray]:
        if not _is_exact(state):
            return super().train_until(state, stop_step, max_updates)
        inputs = self._exact_inputs
        scores, coefficients = np.empty_like(state.biases), np.empty_like(state.biases)
        parameters = Parameters(state.weights.copy(), state.biases.copy(), scores, coefficients)
        monitor = self._create_monitor(state, max_updates)._replace(learning_rate=inputs.rule.learning_rate)
        # Checking after every step makes the change to floats independent of where training pauses.
        state, epoch_log = self._run_loop(
            state, state.step_count + 1, inputs, parameters, monitor, is_interpreted=True
        )
        numbers = [*state.weights.ravel(), *state.biases]
        if state.step_count > MAX_EXACT_STEPS or not _are_parts_below(numbers, _MAX_FRACTION_PART):
            state = replace(state, **{name: getattr(state, name).astype(float) for name in _NUMBER_FIELDS})
        return state, epoch_log

    @override
    def build_model(self, state: LinearState, averaged: bool = False) -> LinearModel:
        if not _is_exact(state):
            return super().build_model(state, averaged)
        values = np.column_stack([state.weights, state.biases])
        if averaged and state.step_count:
            update_sums: Array = state.step_weighted_update_sums
            corrections = update_sums * np.array(self.hyperparameters.learning_rate)
            corrections[:, -1] *= self._exact_inputs.bias_input
            values -= corrections / state.step_count
        return LinearModel(weights=WeightMatrix.from_fractions(values), output_coding=self.output_coding)
