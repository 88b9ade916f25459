"""Whether the training rows of prepared data are linearly separable, and what that implies for a run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.enums import ClassWeight
from perceptron_tui.core.matrices import require_dense, to_dense
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.separability.check import (
    SeparabilityProblem,
    SeparabilityResult,
    UnitSeparability,
    check_separability,
)
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.initialization import build_initial_weights
from perceptron_tui.core.training.prepared_data import PreparedData

DEFAULT_TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True, eq=False)
class HullIntersection:
    """The convex hulls of positive_rows and negative_rows meet: at `point`, if both have it as their mean."""

    positive_rows: IntArray
    negative_rows: IntArray
    point: FloatArray | None


@dataclass(frozen=True, eq=False)
class SeparabilityReport:
    """The conflict rows of `result` are indices into `data.dataset`."""

    data: PreparedData
    result: SeparabilityResult

    @property
    def conflict_rows(self) -> tuple[int, ...]:
        """The conflict of the first unit that is not separable."""
        return next((unit.conflict_rows for unit in self.result.units if unit.conflict_rows), ())

    @cached_property
    def starts_from_zero(self) -> bool:
        initial_weights = build_initial_weights(self.data)
        return initial_weights is None or not initial_weights.any()

    @property
    def is_classic_perceptron(self) -> bool:
        """Whether every update adds rate * y * x and nothing else, as Novikoff's theorem assumes."""
        config = self.data.config
        is_unweighted = config.class_weight is not ClassWeight.BALANCED
        return config.is_mistake_driven and not config.uses_batches and is_unweighted

    def compute_mistake_bound(self, unit: UnitSeparability) -> float | None:
        """Return Novikoff's bound on the unit's updates, or None where the theorem does not apply."""
        config = self.data.config
        if not self.starts_from_zero or config.uses_kernel or not self.is_classic_perceptron:
            return None
        return unit.compute_mistake_bound(config.effective_learning_rate, config.margin)

    def find_hull_intersection(self, unit: UnitSeparability) -> HullIntersection | None:
        """Return the geometric reason for the conflict of one binary unit with a learned bias."""
        if unit.uses_argmax or self.data.config.fixed_bias:
            return None
        rows = np.array(unit.conflict_rows)
        is_positive = self.data.targets[rows, self.result.units.index(unit)] == 1
        x = to_dense(self.data.compute_unscaled_inputs(rows)).astype(np.float64)
        with np.errstate(all="ignore"):
            positive_mean, negative_mean = x[is_positive].mean(axis=0), x[~is_positive].mean(axis=0)
            have_same_mean = np.allclose(positive_mean, negative_mean, rtol=1e-12, atol=0)
        return HullIntersection(
            rows[is_positive], rows[~is_positive], positive_mean if have_same_mean else None
        )


def check_data_separability(
    data: PreparedData,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> SeparabilityReport:
    problems = _build_problems(data)
    units = [
        replace(unit, conflict_rows=tuple(data.train_rows[list(unit.conflict_rows)].tolist()))
        for problem in problems
        for unit in check_separability(problem, timeout_seconds / len(problems), is_cancelled).units
    ]
    return SeparabilityReport(
        data, SeparabilityResult(tuple(units or [UnitSeparability("argmax", uses_argmax=True)]))
    )


def _build_problems(data: PreparedData) -> list[SeparabilityProblem]:
    """Return one problem for all units if they share a bias constraint, and otherwise one for each unit.

    Argmax units with different fixed biases cannot be checked, and give no problem.
    """
    x, targets = data.select_train_rows(data.x), data.select_train_rows(data.targets)
    if isinstance(x, SparseMatrix):
        # A column of zeros affects neither separability nor the margin.
        x = require_dense(x.select_columns(x.used_columns) if x.size else x, "the separability check")
    names, condition = data.output_coding.unit_names, data.config.update_condition
    fixed_biases: list[Fraction | None] = [None]
    if data.config.fixed_bias:
        initial_weights = build_initial_weights(data)
        fixed_biases = [Fraction(0)] if initial_weights is None else initial_weights[:, -1].tolist()
    is_joint = data.output_coding.kind is CodingKind.ARGMAX
    if len(set(fixed_biases)) == 1:
        return [
            SeparabilityProblem(x, names, targets[:, 0] if is_joint else targets, condition, fixed_biases[0])
        ]
    if is_joint:
        return []
    return [
        SeparabilityProblem(x, (names[unit],), targets[:, [unit]], condition, bias)
        for unit, bias in enumerate(fixed_biases)
    ]
