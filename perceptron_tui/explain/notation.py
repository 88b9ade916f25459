"""The values of a step in the notation of a course: 0/1 or ±1 targets, and a bias or a threshold."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.enums import Algorithm, TargetNotation
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.activations import compute_sigmoid
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.steps import StepRecord

_FACTOR_TITLES = {Algorithm.HEBB: "y", Algorithm.PASSIVE_AGGRESSIVE: "step"}


@dataclass(frozen=True)
class Notation:
    """`config` is a run's resolved_config."""

    config: TrainingConfig

    @property
    def uses_threshold(self) -> bool:
        return self.config.uses_threshold

    @property
    def offset_symbol(self) -> str:
        return "θ" if self.uses_threshold else "b"

    @property
    def score_title(self) -> str:
        return "net" if self.uses_threshold else "score"

    @property
    def error_title(self) -> str:
        """What the rule's textbooks call the value of get_error."""
        return _FACTOR_TITLES.get(self.config.algorithm, "error")

    def convert_bias(self, bias: Number) -> Number:
        """Return a bias, or a change of it, as the offset that this notation writes."""
        return 0 - bias if self.uses_threshold else bias

    def get_offset(self, model: Model, unit: int) -> Number:
        """Return the unit's bias b, or its threshold θ = -b."""
        return self.convert_bias(model.weights.get_value(unit, -1))

    def get_net_input(self, record: StepRecord, unit: int) -> Number:
        """Return the score, without the bias if that is written as a threshold."""
        if self.uses_threshold:
            return record.scores[unit] - record.model_before.weights.get_value(unit, -1)
        return record.scores[unit]

    def get_target(self, record: StepRecord, unit: int) -> Fraction:
        return self._encode_activation(record.targets[unit])

    def is_in_dead_zone(self, record: StepRecord, unit: int) -> bool:
        return (
            self.config.has_ternary_output
            and -self.config.margin <= record.scores[unit] <= self.config.margin
        )

    def get_output(self, record: StepRecord, unit: int) -> Fraction:
        if self.is_in_dead_zone(record, unit):
            return Fraction(0)
        return self._encode_activation(record.outputs[unit])

    def get_probability(self, record: StepRecord, unit: int) -> float:
        """Return what the logistic rule compares with the unit's target: its sigmoid, or its softmax."""
        model, scores = record.model_before, np.array(record.scores, dtype=np.float64)
        if model.output_coding.kind is CodingKind.ARGMAX:
            return float(model.compute_probabilities(scores[None])[0, model.output_coding.classes[unit]])
        return float(compute_sigmoid(scores)[unit])

    def get_error(self, record: StepRecord, unit: int) -> Number:
        """Return the factor of the learning rate in the unit's update, before any class weight.

        The passive-aggressive rate is only a cap, so for that rule it is the signed step itself.
        """
        coefficient = record.coefficients[unit] / record.sample_weight
        if self.config.algorithm is Algorithm.PASSIVE_AGGRESSIVE:
            return coefficient
        return coefficient / self.config.learning_rate

    def convert_error(self, record: StepRecord, error: Number) -> Number:
        """Return the coefficient for which get_error would return error."""
        is_step = self.config.algorithm is Algorithm.PASSIVE_AGGRESSIVE
        return error * record.sample_weight * (1 if is_step else self.config.learning_rate)

    def _encode_activation(self, is_active: bool) -> Fraction:
        if is_active:
            return Fraction(1)
        return Fraction(-1 if self.config.target_notation is TargetNotation.BIPOLAR else 0)
