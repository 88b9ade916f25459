"""The coefficients of argmax units, which are trained against each other. Compiled with loop.py."""

import math

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.decision import find_competitor, wins_against
from perceptron_tui.core.learning.rule_traits import UpdateRule, uses_softmax
from perceptron_tui.core.learning.rules import MAX_EXPONENT


def compute_joint_coefficients(
    rule: UpdateRule, true_unit: int, scores: Array, squared_norm: float, out: Array
) -> int:
    """Write each unit's coefficient for one sample to out, and return 1 if any is not 0."""
    if uses_softmax(rule):
        compute_softmax(scores, out)
        has_update = False
        for unit in range(len(scores)):
            out[unit] = rule.learning_rate * (int(unit == true_unit) - out[unit])
            has_update |= out[unit] != 0
        return int(has_update)
    # Argmax is the binary problem of the true class against its strongest competitor. The sample enters
    # both units, which doubles its squared norm.
    competitor = find_competitor(scores, true_unit)
    output = 1 if wins_against(scores, true_unit, competitor) else -1
    lead = scores[true_unit] - scores[competitor]
    coefficient = rule.compute_coefficient(lead, 1, output, 2 * squared_norm)
    out[:] = 0
    out[true_unit], out[competitor] = coefficient, -coefficient
    return int(coefficient != 0)


def compute_softmax(scores: Array, out: Array) -> None:
    max_score, total = scores[0], 0.0
    for unit in range(1, len(scores)):
        max_score = max(max_score, scores[unit])
    for unit in range(len(scores)):
        out[unit] = math.exp(max(scores[unit] - max_score, -MAX_EXPONENT))
        total += out[unit]
    for unit in range(len(scores)):
        out[unit] /= total
