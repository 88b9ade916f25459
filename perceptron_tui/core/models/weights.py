"""The weights of a model, as exact fractions or as floats."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.exact import Number


@dataclass(frozen=True, eq=False)
class WeightMatrix:
    """`values` is (units, terms + 1), with each unit's bias last.

    An exact matrix holds Python integers, to be divided by `denominator`. Otherwise it holds floats.
    """

    values: Array
    denominator: int | None = None

    @classmethod
    def from_fractions(cls, values: Array) -> Self:
        denominator = math.lcm(*(value.denominator for value in values.flat))
        return cls(np.asarray(np.frompyfunc(int, 1, 1)(values * denominator)), denominator)

    @property
    def is_exact(self) -> bool:
        return self.denominator is not None

    @property
    def term_count(self) -> int:
        """The number of weights of each unit, not counting the bias."""
        return int(self.values.shape[1]) - 1

    @cached_property
    def float_values(self) -> FloatArray:
        return np.asarray(self.values / (self.denominator or 1), dtype=np.float64)

    @property
    def coef_(self) -> FloatArray:
        return self.float_values[:, :-1]

    @property
    def intercept_(self) -> FloatArray:
        return self.float_values[:, -1]

    def get_value(self, unit: int, index: int) -> Number:
        """Return one weight, or the bias for index -1. It is a Fraction if the matrix is exact."""
        value = self.values[unit, index]
        return Fraction(value, self.denominator) if self.denominator else float(value)

    def get_unit_values(self, unit: int) -> list[Number]:
        """Return one unit's weights, followed by its bias."""
        return [self.get_value(unit, index) for index in range(self.values.shape[1])]
