"""The loop over epochs: shuffling, the epoch log and the test for convergence."""

import math

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.learning.batch_loop import Batch, train_batches
from perceptron_tui.core.learning.inputs import Parameters, TrainingInputs
from perceptron_tui.core.learning.loop import train_samples
from perceptron_tui.core.learning.monitor import (
    EPOCH_ERROR_COUNT,
    EPOCH_START_STEP,
    EPOCH_UPDATE_COUNT,
    UpdateMonitor,
)
from perceptron_tui.core.learning.shuffle import NO_SHUFFLE, EpochOrder, shuffle_rows

# The columns of an epoch log. The fingerprint is NaN where equal weights would not imply a cycle. The loss is
# a sum over the epoch, and 0 for a rule that tracks none.
LOG_UPDATE_COUNT, LOG_ERROR_COUNT, LOG_FINGERPRINT, LOG_LOSS = range(4)
LOG_COLUMN_COUNT = 4


def train_epochs(
    inputs: TrainingInputs,
    parameters: Parameters,
    order: EpochOrder,
    monitor: UpdateMonitor,
    batch: Batch | None,
    epoch_log: FloatArray,
    step: int,
    stop_step: int,
) -> int:
    """Train in place from step until stop_step, a limit of monitor, or an epoch that makes no update.

    Write one row of epoch_log for each epoch completed, and return the step reached.
    """
    weights, biases, scores, coefficients = parameters
    counters, steps_per_epoch, logged_count = monitor.counters, len(order.rows), 0
    while step < stop_step:
        epoch, position = divmod(step, steps_per_epoch)
        if position == 0 and order.seed != NO_SHUFFLE:
            shuffle_rows(order.rows, order.unshuffled_rows, order.seed, epoch)
        counters[EPOCH_START_STEP] = step - position
        positions = range(position, min(steps_per_epoch, position + stop_step - step))
        if batch is not None:
            position = train_batches(inputs, parameters, order, positions, monitor, batch)
        elif len(scores) == 1:
            # A constant length lets the compiler remove the loops over units.
            single_unit = Parameters(weights, biases, scores[:1], coefficients[:1])
            position = train_samples(inputs, single_unit, order, positions, monitor)
        else:
            position = train_samples(inputs, parameters, order, positions, monitor)
        step = epoch * steps_per_epoch + position
        if position == steps_per_epoch:
            log_row = epoch_log[logged_count]
            log_row[LOG_UPDATE_COUNT] = counters[EPOCH_UPDATE_COUNT]
            log_row[LOG_ERROR_COUNT] = counters[EPOCH_ERROR_COUNT]
            log_row[LOG_FINGERPRINT] = (
                compute_fingerprint(parameters) if order.seed == NO_SHUFFLE else math.nan
            )
            log_row[LOG_LOSS] = monitor.epoch_loss[0]
            counters[EPOCH_UPDATE_COUNT] = counters[EPOCH_ERROR_COUNT] = monitor.epoch_loss[0] = 0
            logged_count += 1
            if log_row[LOG_UPDATE_COUNT] == 0:
                break
        if monitor.is_limit_reached():
            break
    return step


def compute_fingerprint(parameters: Parameters) -> float:
    """Return a hash of the weights and biases: their dot product with a logistic-map sequence."""
    fingerprint, factor = 0.0, 0.5
    for unit in range(len(parameters.weights)):
        for column in range(-1, parameters.weights.shape[1]):
            value = parameters.biases[unit] if column < 0 else float(parameters.weights[unit, column])
            factor = 3.9 * factor * (1 - factor)
            fingerprint += factor * value
    return fingerprint
