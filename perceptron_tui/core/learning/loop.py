"""The online training loop. It runs as written on small jobs, and compiled by Numba on large ones."""

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.decision import is_active
from perceptron_tui.core.learning.inputs import Parameters, Targets, TrainingInputs
from perceptron_tui.core.learning.joint import compute_joint_coefficients
from perceptron_tui.core.learning.monitor import UpdateMonitor
from perceptron_tui.core.learning.rule_traits import UpdateRule, uses_squared_norm
from perceptron_tui.core.learning.shuffle import EpochOrder


def train_samples(
    inputs: TrainingInputs,
    parameters: Parameters,
    order: EpochOrder,
    positions: range,
    monitor: UpdateMonitor,
) -> int:
    """Train in place on these positions of order, or until monitor stops it. Return the next position."""
    for position in positions:
        row = order.get_row(position)
        update_count = present_sample(inputs, parameters, row)
        monitor.record_step(inputs, parameters, position, row, update_count)
        if update_count:
            inputs.targets.apply_sample_weight(row, parameters.coefficients)
            update_weights(inputs, parameters, row)
            monitor.record_weight_change(inputs, parameters, position, row)
            if monitor.record_update(inputs, parameters, row, update_count):
                return position + 1
    return positions.stop


def present_sample(inputs: TrainingInputs, parameters: Parameters, row: int) -> int:
    """Write each unit's score and coefficient for one sample, and return the number of updates."""
    rule, x, targets, bias_input = inputs
    weights, biases, scores, coefficients = parameters
    x.compute_scores(row, weights, biases, scores)
    squared_norm = x.compute_squared_norm(row) + bias_input if uses_squared_norm(rule) else 0
    return compute_coefficients(rule, targets, row, scores, squared_norm, coefficients)


def update_weights(inputs: TrainingInputs, parameters: Parameters, row: int) -> None:
    """Compute w += c * x and b += c for each unit."""
    weights, biases, scores, coefficients = parameters
    for unit in range(len(scores)):
        if coefficients[unit]:
            inputs.x.add_scaled_row(row, coefficients[unit], weights[unit])
            biases[unit] += coefficients[unit] * inputs.bias_input


def compute_coefficients(
    rule: UpdateRule, targets: Targets, row: int, scores: Array, squared_norm: float, out: Array
) -> int:
    if len(scores) > 1 and targets.is_joint:
        return compute_joint_coefficients(rule, targets.values[row, 0], scores, squared_norm, out)
    update_count = 0
    for unit in range(len(scores)):
        target = 2 * int(targets.values[row, unit]) - 1
        output = 1 if is_active(scores[unit], targets.fires_at_zero) else -1
        out[unit] = rule.compute_coefficient(scores[unit], target, output, squared_norm)
        update_count += int(out[unit] != 0)
    return update_count
