"""The training loop for batches and penalties. Like loop.py, it runs both interpreted and compiled."""

from typing import NamedTuple

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.learning.inputs import Parameters, TrainingInputs
from perceptron_tui.core.learning.loop import present_sample, update_weights
from perceptron_tui.core.learning.monitor import EPOCH_START_STEP, UpdateMonitor
from perceptron_tui.core.learning.shuffle import EpochOrder


class Batch(NamedTuple):
    size: int
    l1_step: float  # learning_rate * l1
    l2_step: float  # learning_rate * l2
    update_sums: Array  # (units, inputs + 1): the sums of c * x and of c over the batch so far
    defers_updates: bool  # if False, only the penalties wait for the end of the batch


def train_batches(
    inputs: TrainingInputs,
    parameters: Parameters,
    order: EpochOrder,
    positions: range,
    monitor: UpdateMonitor,
    batch: Batch,
) -> int:
    """Like train_samples, but the weights change only after the last sample of a batch or of an epoch."""
    coefficients = parameters.coefficients
    sample_count = positions.start % batch.size
    for position in positions:
        row = order.get_row(position)
        update_count = present_sample(inputs, parameters, row)
        if update_count:
            inputs.targets.apply_sample_weight(row, coefficients)
            if batch.defers_updates:
                for unit in range(len(parameters.scores)):
                    if coefficients[unit]:
                        inputs.x.add_scaled_row(row, coefficients[unit], batch.update_sums[unit])
                        batch.update_sums[unit, -1] += coefficients[unit]
            else:
                update_weights(inputs, parameters, row)
                monitor.record_weight_change(inputs, parameters, position, row)
            monitor.record_update(inputs, parameters, row, update_count)
        sample_count += 1
        if sample_count == batch.size or position + 1 == len(order.rows):
            step = int(monitor.counters[EPOCH_START_STEP]) + position
            apply_batch(batch, sample_count, step, inputs.bias_input, parameters, monitor)
            sample_count = 0
        if monitor.is_limit_reached():
            return position + 1
    return positions.stop


def apply_batch(
    batch: Batch,
    sample_count: int,
    step: int,
    bias_input: float,
    parameters: Parameters,
    monitor: UpdateMonitor,
) -> None:
    """Decay the weights by L2, add the summed updates, and move the result toward 0 by L1."""
    weights, biases, sums = parameters.weights, parameters.biases, batch.update_sums
    decay, shrinkage = max(0, 1 - sample_count * batch.l2_step), sample_count * batch.l1_step
    average_sums = monitor.step_weighted_update_sums
    for unit in range(len(parameters.scores)):
        max_abs_weight = 0.0
        for column in range(weights.shape[1]):
            weight = decay * weights[unit, column] + sums[unit, column]
            weight -= max(-shrinkage, min(weight, shrinkage))
            sums[unit, column] = weight - weights[unit, column]
            weights[unit, column] = weight
            max_abs_weight = max(max_abs_weight, abs(float(weight)))
        biases[unit] += sums[unit, -1] * bias_input
        if len(average_sums):
            for column in range(sums.shape[1]):
                average_sums[unit, column] += sums[unit, column] / monitor.learning_rate * step
        sums[unit, :] = 0
        monitor.max_abs_parameters[0] = max(monitor.max_abs_parameters[0], max_abs_weight)
        monitor.max_abs_parameters[1] = max(monitor.max_abs_parameters[1], abs(float(biases[unit])))
