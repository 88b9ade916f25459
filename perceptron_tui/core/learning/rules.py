"""Update rules. Each returns the coefficient c of the update w += c * x, b += c.

`score` is w·x + b, `target` and `output` are -1 or +1, and `squared_norm` is x·x, plus 1 for a learned bias.
The constants are integers, so that a rule on fractions returns a fraction.
"""

import math
from typing import NamedTuple

from perceptron_tui.core.enums import Algorithm

MAX_EXPONENT = 100  # keeps exp() from overflowing, and products from becoming subnormal


class PerceptronRule(NamedTuple):
    learning_rate: float
    margin: float  # -inf to update only on a wrong output

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float:
        if output != target or target * score <= self.margin:
            return self.learning_rate * target
        return 0


class DeltaRule(NamedTuple):
    learning_rate: float
    negative_target: int  # 0 or -1

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float:
        return self.learning_rate * (max(target, self.negative_target) - score)


class HebbRule(NamedTuple):
    learning_rate: float

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float:
        return self.learning_rate * target


class PassiveAggressiveRule(NamedTuple):
    learning_rate: float

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float:
        hinge_loss = 1 - target * score
        if hinge_loss <= 0 or squared_norm == 0:
            return 0
        return target * min(self.learning_rate, hinge_loss / squared_norm)


class LogisticRule(NamedTuple):
    learning_rate: float

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float:
        probability = 1 / (1 + math.exp(min(-score, MAX_EXPONENT)))
        return self.learning_rate * (max(target, 0) - probability)


RULES = {
    Algorithm.PERCEPTRON: PerceptronRule,
    Algorithm.DELTA: DeltaRule,
    Algorithm.HEBB: HebbRule,
    Algorithm.PASSIVE_AGGRESSIVE: PassiveAggressiveRule,
    Algorithm.LOGISTIC: LogisticRule,
}
