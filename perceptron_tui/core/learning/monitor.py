"""Bookkeeping after each update: counters, the sums for averaging, and bounds against overflow."""

from typing import NamedTuple

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.learning.inputs import Parameters, TrainingInputs
from perceptron_tui.core.learning.rule_traits import minimizes_squared_error

# Indices into UpdateMonitor.counters. They are not an enum because Numba indexes arrays by plain integers.
EPOCH_START_STEP, UPDATE_COUNT, EPOCH_UPDATE_COUNT, EPOCH_ERROR_COUNT = range(4)
# The rows of UpdateMonitor.step_log.
STEP_UPDATE_COUNT, STEP_IS_ERROR, STEP_MAX_SCORE = range(3)
STEP_FIELD_COUNT = 3


class UpdateMonitor(NamedTuple):
    counters: Array
    epoch_loss: FloatArray  # (1,): the squared errors of this epoch so far, if the rule minimizes them
    row_coefficient_sums: Array  # (samples, units), for the dual form. It has no rows if that is off.
    # (units, inputs + 1): the sum of step * update / learning_rate. It has no rows if averaging is off.
    step_weighted_update_sums: FloatArray
    max_abs_parameters: FloatArray  # upper bounds on abs(weight) and abs(bias) over the whole run
    unit_weight_bounds: FloatArray  # (units,): an upper bound on each unit's current abs(weight)
    step_log: FloatArray  # (fields, steps before stop_step), for merging groups of units. It may be empty.
    stop_step: int
    learning_rate: float
    max_abs_input: float
    max_abs_weight: float  # stop once a weight exceeds this
    max_updates: int  # stop once the update count reaches this

    def record_step(
        self, inputs: TrainingInputs, parameters: Parameters, position: int, row: int, update_count: int
    ) -> None:
        scores = parameters.scores
        if len(scores) > 1 and len(self.step_log):
            index = self.counters[EPOCH_START_STEP] + position - self.stop_step
            max_score = scores[0]
            for unit in range(1, len(scores)):
                max_score = max(max_score, scores[unit])
            self.step_log[STEP_MAX_SCORE, index] = max_score
            self.step_log[STEP_UPDATE_COUNT, index] = update_count
            self.step_log[STEP_IS_ERROR, index] = inputs.targets.is_misclassified(row, scores)

    def record_weight_change(
        self, inputs: TrainingInputs, parameters: Parameters, position: int, row: int
    ) -> None:
        """Account for adding each unit's coefficient times the sample to its weights."""
        for unit in range(len(parameters.scores)):
            coefficient = parameters.coefficients[unit]
            if coefficient:
                if len(self.step_weighted_update_sums):
                    step = int(self.counters[EPOCH_START_STEP]) + position
                    factor = coefficient / self.learning_rate * step
                    inputs.x.add_scaled_row(row, factor, self.step_weighted_update_sums[unit])
                    self.step_weighted_update_sums[unit, -1] += factor
                self.update_weight_bounds(inputs, parameters, row, unit)

    def record_update(
        self, inputs: TrainingInputs, parameters: Parameters, row: int, update_count: int
    ) -> bool:
        """Count the updates that one sample caused, and return whether training must stop."""
        if minimizes_squared_error(inputs.rule):
            self.epoch_loss[0] += inputs.targets.compute_squared_error(row, parameters.scores)
        if len(self.row_coefficient_sums):
            for unit in range(len(parameters.scores)):
                self.row_coefficient_sums[row, unit] += parameters.coefficients[unit]
        self.counters[UPDATE_COUNT] += update_count
        self.counters[EPOCH_UPDATE_COUNT] += update_count
        self.counters[EPOCH_ERROR_COUNT] += inputs.targets.is_misclassified(row, parameters.scores)
        return self.is_limit_reached()

    def is_limit_reached(self) -> bool:
        return bool(
            self.counters[UPDATE_COUNT] >= self.max_updates
            or self.max_abs_parameters[0] > self.max_abs_weight
        )

    def update_weight_bounds(
        self, inputs: TrainingInputs, parameters: Parameters, row: int, unit: int
    ) -> None:
        """Update max_abs_parameters. The weights are scanned only if one could be a new maximum."""
        self.max_abs_parameters[1] = max(self.max_abs_parameters[1], abs(parameters.biases[unit]))
        self.unit_weight_bounds[unit] += abs(parameters.coefficients[unit]) * self.max_abs_input
        if self.unit_weight_bounds[unit] > self.max_abs_parameters[0]:
            max_abs, covers_unit = inputs.x.compute_max_abs_weight(row, parameters.weights[unit])
            if covers_unit:
                self.unit_weight_bounds[unit] = max_abs
            self.max_abs_parameters[0] = max(self.max_abs_parameters[0], max_abs)
