"""How large the linear learner's weights may grow before they overflow or stop being exact."""

from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from perceptron_tui.core.exact import EXACT_INTEGER_BOUND
from perceptron_tui.core.learning.fixed_point import MAX_FLOAT, WorkingUnits
from perceptron_tui.core.matrices import get_max_row_length, get_values, sum_row_values

_MAX_INT16 = 2**15 - 1
_MAX_INT32 = 2**31 - 1


class WeightBounds:
    """Bounds on abs(weight), in working units, for a run of at most max_steps steps."""

    def __init__(self, working: WorkingUnits, max_steps: int) -> None:
        self._working = working
        self._max_steps = max_steps
        self._row_norm_bound = working.max_abs_input * get_max_row_length(working.x)
        # Beyond this, a weight or a score could overflow float64, in working units or in those of the data.
        self.max_float_weight = (
            MAX_FLOAT / max(1.0, self._row_norm_bound) / max(1.0, float(working.score_unit))
        )
        self.max_float_bias = self.max_float_weight * max(1, working.max_abs_input)

    @cached_property
    def _max_row_norm(self) -> float:
        """The largest L1 norm of a row. It takes a pass over x, so _row_norm_bound is tried first."""
        x = self._working.x
        magnitudes = get_values(x) if x.dtype == np.uint8 else np.abs(get_values(x))
        return float(sum_row_values(x, magnitudes).max())

    @cached_property
    def max_int16_weight(self) -> float:
        """Up to this, one more update fits int16 and scores fit int32, which is several times faster."""
        working = self._working
        if not working.is_fixed_point or working.x.dtype != np.uint8:
            return -1
        bound = _MAX_INT16 - working.learning_rate * max(1, working.max_abs_input)
        if bound * self._row_norm_bound <= _MAX_INT32:
            return bound
        return min(bound, _MAX_INT32 // self._max_row_norm)

    def get_max_weight(self, dtype: DTypeLike) -> float:
        """Return the largest abs(weight) at which training may continue with weights of dtype."""
        return float(
            min(self.max_int16_weight, self.max_float_weight) if dtype == np.int16 else self.max_float_weight
        )

    def compute_safe_weight_bound(self, dtype: DTypeLike) -> float:
        """Return an abs(weight) that can neither overflow dtype nor make the run inexact.

        The loop tracks the largest weight only above this bound, which spares it most scans of the weights.
        """
        if not self._working.is_fixed_point:
            return self.max_float_weight
        fraction = min(1 / max(1, self._row_norm_bound), self._working.learning_rate / self._max_steps)
        return min(EXACT_INTEGER_BOUND / 8 * fraction, self.get_max_weight(dtype))

    def are_scores_exact(self, max_abs_weight: float, max_abs_bias: float, subtracts_scores: bool) -> bool:
        """Return whether every score of a run that reached these sizes stayed below 2**53."""
        headroom = EXACT_INTEGER_BOUND / (2 if subtracts_scores else 1) - max_abs_bias
        return self._working.is_fixed_point and bool(
            max_abs_weight * self._row_norm_bound < headroom or max_abs_weight * self._max_row_norm < headroom
        )

    def is_average_exact(self, max_abs_weight: float, step_count: int) -> bool:
        """Return whether the step-weighted update sums, which are at most 4 times this product, are exact."""
        return bool(4 * step_count * max_abs_weight / self._working.learning_rate < EXACT_INTEGER_BOUND)
