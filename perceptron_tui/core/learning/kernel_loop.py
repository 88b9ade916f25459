"""The training loop in the dual form. Like loop.py, it runs both interpreted and compiled."""

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.learning.inputs import Targets
from perceptron_tui.core.learning.loop import compute_coefficients
from perceptron_tui.core.learning.rule_traits import UpdateRule


def train_kernel_block(
    rule: UpdateRule,
    targets: Targets,
    rows: Array,
    kernel_matrix: FloatArray,
    scores: FloatArray,
    coefficients: FloatArray,
    counts: Array,
) -> None:
    """Train on rows in order. An update adds its kernel values to the scores of the later rows.

    kernel_matrix is (rows, rows), and scores is (rows, units) from all earlier blocks. Each row's
    coefficients are written to (rows, units), and its update count and error count to counts, (rows, 2).
    """
    for index in range(len(rows)):
        counts[index, 0] = compute_coefficients(
            rule, targets, rows[index], scores[index], kernel_matrix[index, index], coefficients[index]
        )
        if counts[index, 0]:
            targets.apply_sample_weight(rows[index], coefficients[index])
            counts[index, 1] = targets.is_misclassified(rows[index], scores[index])
            for unit in range(scores.shape[1]):
                coefficient = coefficients[index, unit]
                if coefficient:
                    for later_index in range(index + 1, len(rows)):
                        scores[later_index, unit] += coefficient * kernel_matrix[index, later_index]
