"""The interface of an update rule, and the properties that let a learner run some rules in a special way."""

from typing import Protocol

from perceptron_tui.core.learning.rules import (
    DeltaRule,
    HebbRule,
    LogisticRule,
    PassiveAggressiveRule,
    PerceptronRule,
)

# Rules whose coefficient is always 0 or ±learning_rate, which lets them run exactly on integers.
FIXED_STEP_RULES = {PerceptronRule, HebbRule}
# Rules whose coefficient is not a fraction even when their arguments are.
IRRATIONAL_RULES = {LogisticRule}


class UpdateRule(Protocol):
    """A NamedTuple, so that Numba can compile it, with fields that Hyperparameters.create_rule supplies."""

    @property
    def learning_rate(self) -> float: ...

    def compute_coefficient(self, score: float, target: int, output: int, squared_norm: float) -> float: ...


# jit.py compiles these predicates to constants, so a rule pays nothing for the branches of another.


def uses_squared_norm(rule: UpdateRule) -> bool:
    return isinstance(rule, PassiveAggressiveRule)


def uses_softmax(rule: UpdateRule) -> bool:
    return isinstance(rule, LogisticRule)


def minimizes_squared_error(rule: UpdateRule) -> bool:
    return isinstance(rule, DeltaRule)
