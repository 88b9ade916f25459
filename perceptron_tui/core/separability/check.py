"""Decide whether any weights classify every sample correctly, and with what margin."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.enums import UpdateCondition
from perceptron_tui.core.separability.deadline import Deadline, SolverAbortedError, UndecidedReason
from perceptron_tui.core.separability.feasibility import minimize_conflict_set, solve_feasibility
from perceptron_tui.core.separability.margin import compute_max_margin
from perceptron_tui.core.separability.samples import (
    compute_max_squared_norm,
    find_conflicting_duplicates,
    find_duplicate_candidates,
)
from perceptron_tui.core.separability.system import InequalitySystem

# Minimising a conflict takes one search for each row, and a longer conflict is not read row by row.
MAX_MINIMIZED_CONFLICT_SIZE = 60


@dataclass(frozen=True, eq=False)
class SeparabilityProblem:
    """`X` is (n_samples, n_features) after preprocessing, with no NaN.

    `targets` is (n_samples, n_units) zeros and ones, or (n_samples,) class indices for argmax.
    `fixed_bias` is None where the bias is learned.
    """

    X: Array
    unit_names: tuple[str, ...]
    targets: Array
    update_condition: UpdateCondition
    fixed_bias: Fraction | None

    @property
    def uses_argmax(self) -> bool:
        return self.targets.ndim == 1


@dataclass(frozen=True)
class UnitSeparability:
    """The result for one unit, or for all the units of an argmax model.

    `separable` is None if the check ended without a certificate, for `undecided_reason`.
    `margin` and `radius_squared` are γ and R² of Novikoff's theorem; both include a learned bias.
    `conflict_rows` are zero-based rows that cannot all be classified correctly, and `has_identical_rows`
    is true if they are two equal samples with different labels.
    """

    name: str
    separable: bool | None = None
    margin: float | None = None
    radius_squared: float = 0.0
    conflict_rows: tuple[int, ...] = ()
    has_identical_rows: bool = False
    uses_argmax: bool = False
    undecided_reason: UndecidedReason | None = None

    def compute_mistake_bound(self, learning_rate: Fraction, update_margin: Fraction) -> float | None:
        """Return the maximum number of updates from zero initial weights, or None if it is unknown."""
        if self.margin is None:
            return None
        updated_unit_count = 2 if self.uses_argmax else 1
        growth = updated_unit_count * self.radius_squared + 2 * float(update_margin) / float(learning_rate)
        bound = growth / self.margin / self.margin
        return bound if math.isfinite(bound) else None


@dataclass(frozen=True)
class SeparabilityResult:
    units: tuple[UnitSeparability, ...]

    @property
    def separable(self) -> bool | None:
        """False if any unit is not separable; otherwise None if any unit is undecided."""
        results = {unit.separable for unit in self.units}
        if False in results:
            return False
        return None if None in results else True


def check_separability(
    problem: SeparabilityProblem,
    timeout_seconds: float = 30.0,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> SeparabilityResult:
    """Check each unit. Those unfinished at the timeout, or when `is_cancelled()` is true, are undecided."""
    deadline = Deadline(time.monotonic() + timeout_seconds, is_cancelled)
    names = ("argmax",) if problem.uses_argmax else problem.unit_names
    # Overflow and division by zero give values that verification rejects, so warnings are redundant.
    with np.errstate(all="ignore"):
        radius_squared = compute_max_squared_norm(problem.X) + (problem.fixed_bias is None)
        units = [
            UnitSeparability(name, radius_squared=radius_squared, uses_argmax=problem.uses_argmax)
            for name in names
        ]
        separating_weights: dict[int, FloatArray] = {}
        duplicates = None
        for index, unit in enumerate(units):
            try:
                deadline.raise_if_expired()
                if duplicates is None:
                    duplicates = find_duplicate_candidates(_build_system(problem, 0).X, deadline)
                unit_deadline = _allocate_time(deadline, len(units) - index)
                units[index], weights = _check_unit(problem, index, unit, duplicates, unit_deadline)
            except SolverAbortedError as error:
                units[index] = replace(unit, undecided_reason=error.reason)
                continue
            if weights is not None and not problem.fixed_bias:
                separating_weights[index] = weights

        # Margins are computed last, so that they never use time that another unit's check needs.
        for done_count, (index, weights) in enumerate(separating_weights.items()):
            with suppress(SolverAbortedError):
                unit_deadline = _allocate_time(deadline, len(separating_weights) - done_count)
                margin = _compute_unit_margin(problem, index, weights, unit_deadline)
                units[index] = replace(units[index], margin=margin)
    return SeparabilityResult(tuple(units))


def _allocate_time(deadline: Deadline, remaining_unit_count: int) -> Deadline:
    """Give a unit twice an equal fraction of the remaining time, since most units finish early."""
    return deadline.allocate_fraction(2 / remaining_unit_count)


def _check_unit(
    problem: SeparabilityProblem, index: int, unit: UnitSeparability, duplicates: IntArray, deadline: Deadline
) -> tuple[UnitSeparability, FloatArray | None]:
    """Return `unit` with its result, and strictly separating weights if any were found."""
    system = _build_system(problem, index)
    sample_count = len(problem.X)
    duplicate_pair = find_conflicting_duplicates(system.X, system.labels, duplicates)
    if duplicate_pair:
        rows = tuple(row for row in duplicate_pair if row < sample_count)
        return replace(unit, separable=False, conflict_rows=rows, has_identical_rows=len(rows) == 2), None

    result = solve_feasibility(system, deadline)
    if not result.conflict_rows:
        return replace(unit, separable=True), result.weights
    rows = tuple(row for row in result.conflict_rows if row < sample_count)
    # A minimal set of inequalities is a minimal set of samples only if they correspond one to one.
    is_minimal = system.class_count <= 2 and len(system.X) == sample_count
    if not is_minimal and len(rows) <= MAX_MINIMIZED_CONFLICT_SIZE:
        rows = minimize_conflict_set(system, rows, sample_count, deadline)
    return replace(unit, separable=False, conflict_rows=rows), None


def _compute_unit_margin(
    problem: SeparabilityProblem, index: int, weights: FloatArray, deadline: Deadline
) -> float:
    system = replace(_build_system(problem, index), allows_ties=False)
    margin = compute_max_margin(system, weights, deadline)
    # A binary unit is the difference of two classes' weights, whose norm is √2 times their joint norm.
    return margin if problem.uses_argmax else margin / math.sqrt(2)


def _build_system(problem: SeparabilityProblem, unit_index: int) -> InequalitySystem:
    X, bias = problem.X, problem.fixed_bias
    # A learned bias can always be perturbed to break a tie in the correct direction.
    allows_ties = bias is not None and problem.update_condition is not UpdateCondition.MARGIN
    if problem.uses_argmax:
        # Equal fixed biases cancel in every margin.
        class_count, labels = len(problem.unit_names), problem.targets.astype(np.int64)
    else:
        class_count, labels = 2, problem.targets[:, unit_index].astype(np.int64)
        if bias:
            # Weights can be scaled to any bias of the same sign, and a sample at the origin fixes the sign.
            X = np.vstack([X, np.zeros((1, X.shape[1]), X.dtype)])
            return InequalitySystem(X, np.append(labels, int(bias > 0)), class_count, fit_intercept=True)
        if problem.update_condition is UpdateCondition.GE:
            # The system awards a tie to class 0, and under this condition a tie fires.
            labels = 1 - labels
    if bias is not None and X.shape[1] == 0:
        X = np.zeros((len(X), 1))
    return InequalitySystem(X, labels, class_count, fit_intercept=bias is None, allows_ties=allows_ties)
