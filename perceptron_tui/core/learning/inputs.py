"""The arguments of the training loop. They are NamedTuples of arrays and scalars, which Numba accepts."""

from typing import NamedTuple, Self

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.decision import find_competitor, is_active, wins_against
from perceptron_tui.core.learning.rows import Rows
from perceptron_tui.core.learning.rule_traits import UpdateRule
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding


class Targets(NamedTuple):
    values: Array  # (samples, units) of 0 and 1 or, if is_joint, (samples, 1) unit indices
    is_joint: bool  # whether the units are trained against each other
    uses_argmax: bool  # whether the highest score gives the prediction
    fires_at_zero: bool
    threshold: float  # the score above which a unit is active
    sample_weights: FloatArray  # (samples,), or empty for equal weights

    @classmethod
    def from_output_coding(
        cls, values: Array, coding: OutputCoding, sample_weights: FloatArray | None
    ) -> Self:
        weights = np.zeros(0) if sample_weights is None else sample_weights
        is_joint = coding.kind is CodingKind.ARGMAX
        return cls(values, is_joint, coding.uses_argmax, coding.fires_at_zero, coding.threshold, weights)

    def apply_sample_weight(self, row: int, coefficients: FloatArray) -> None:
        if len(self.sample_weights):
            for unit in range(len(coefficients)):
                coefficients[unit] *= self.sample_weights[row]

    def is_misclassified(self, row: int, scores: Array) -> bool:
        if len(scores) > 1 and self.uses_argmax:
            competitor = find_competitor(scores, 0)
            winner = 0 if wins_against(scores, 0, competitor) else competitor
            return bool(winner != self.values[row, 0] if self.is_joint else self.values[row, winner] == 0)
        has_incorrect_output = False
        for unit in range(len(scores)):
            output = is_active(scores[unit], self.fires_at_zero, self.threshold)
            has_incorrect_output |= output != (self.values[row, unit] == 1)
        return has_incorrect_output

    def compute_squared_error(self, row: int, scores: Array) -> float:
        """Return the sum over units of (target - score)². The threshold is midway between the targets."""
        total = 0.0
        for unit in range(len(scores)):
            target = self.threshold + (1 - self.threshold) * (2 * self.values[row, unit] - 1)
            error = target - float(scores[unit])
            total += error * error
        return total


class TrainingInputs(NamedTuple):
    """What is constant throughout a run."""

    rule: UpdateRule
    x: Rows
    targets: Targets
    bias_input: float  # what an update multiplies the coefficient by for the bias; 0 for a fixed bias


class Parameters(NamedTuple):
    """What the loop writes."""

    weights: Array  # (units, inputs)
    biases: FloatArray  # (units,)
    scores: FloatArray  # (units,) of the latest sample
    coefficients: FloatArray  # (units,) of the latest sample
