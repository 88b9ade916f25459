"""The maximum margin, bounded below by weights that attain it and above by dual multipliers."""

from contextlib import suppress
from functools import partial

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.separability.deadline import Deadline, SolverAbortedError, UndecidedReason
from perceptron_tui.core.separability.solver import ConvexProgram
from perceptron_tui.core.separability.system import InequalitySystem, select_most_violated

MAX_RELATIVE_GAP = 1e-5
MAX_PRIMAL_FIRST_VARIABLE_COUNT = 300
MAX_WORKING_SET_SIZE = 2_000
MAX_PRIMAL_CELLS = 8_000_000
MAX_ITERATIONS = 200
# A constraint with a larger margin, where 1 is required, is dropped from a large working set.
MAX_ACTIVE_MARGIN = 1.1
# With looser bounds on the weights, HiGHS sometimes fails and prints despite output_flag=False.
MAX_ABS_WEIGHT = 1e5
# HiGHS reports a program with a singular Hessian as unbounded.
RIDGE_PENALTY = 1e-6


def compute_max_margin(system: InequalitySystem, weights: FloatArray, deadline: Deadline) -> float:
    """Return the largest minimum margin of unit-norm weights, starting from separating `weights`.

    Raises SolverAbortedError unless the bounds converge to within MAX_RELATIVE_GAP.
    """
    weights = weights - weights.mean(axis=0)
    batch_size = int(np.clip(2 * system.variable_count, 100, 300))
    working_set: IntArray = np.empty(0, np.int64)
    lower_bound, upper_bound, scale = 0.0, np.inf, 0.0
    for _ in range(MAX_ITERATIONS):
        inequalities, violations = system.compute_violations(weights, 0.0, deadline)
        verified_margin = -violations.max() - system.compute_rounding_bound(weights)
        lower_bound = max(lower_bound, float(verified_margin / np.linalg.norm(weights)))
        if lower_bound >= upper_bound * (1 - MAX_RELATIVE_GAP):
            return lower_bound

        # In the first iteration every sample is a candidate for the working set.
        required_margin = 1 - MAX_RELATIVE_GAP / 10 if len(working_set) else 1 - violations.min()
        added = select_most_violated(inequalities, violations + required_margin, working_set, batch_size)
        working_set = np.concatenate([working_set, added])
        has_stalled = len(added) == 0 and 0.5 < scale / upper_bound < 2
        if has_stalled or not lower_bound > 0 or not 0 < len(working_set) <= MAX_WORKING_SET_SIZE:
            break

        signs = system.compute_signs(working_set)
        inputs = system.get_inputs(working_set // system.class_count)
        # HiGHS has absolute tolerances, so the inputs are scaled to make the margin close to 1.
        if scale:
            scale = upper_bound
        else:
            scale = float(np.sqrt(lower_bound * _compute_upper_bound(signs, inputs, np.ones(len(signs)))))
        weights, multipliers = _minimize_norm(signs, inputs / scale, 2 * scale / lower_bound, deadline)
        weights = weights / scale
        upper_bound = min(upper_bound, _compute_upper_bound(signs, inputs, multipliers))
        if len(working_set) > 2 * batch_size:
            working_set = working_set[_compute_margins(signs, inputs, weights) < MAX_ACTIVE_MARGIN]
    raise SolverAbortedError(UndecidedReason.PRECISION)


def _compute_margins(signs: FloatArray, inputs: FloatArray, weights: FloatArray) -> FloatArray:
    return np.asarray(((inputs @ weights.T) * signs).sum(axis=1))


def _compute_upper_bound(signs: FloatArray, inputs: FloatArray, multipliers: FloatArray) -> float:
    """Return the norm of a convex combination of the coefficients, which no unit-norm margin exceeds."""
    multipliers = np.maximum(multipliers, 0)
    norm = float(np.linalg.norm((signs.T * (multipliers / multipliers.sum())) @ inputs))
    # The norm is positive for a feasible system, so zero or NaN is a numerical failure.
    return norm if norm > 0 else np.inf


def _minimize_norm(
    signs: FloatArray, inputs: FloatArray, max_abs_weight: float, deadline: Deadline
) -> tuple[FloatArray, FloatArray]:
    """Return the minimum-norm weights whose margins are all at least 1, and the margins' multipliers.

    HiGHS occasionally fails on each formulation and each bound on the weights, but seldom on all of
    them, so they are tried in order and the solution with the smallest duality gap is returned.
    """
    bounds = (min(max_abs_weight, MAX_ABS_WEIGHT / 100), 2.0, MAX_ABS_WEIGHT)
    solvers = [partial(_solve_primal, signs, inputs, bound, deadline) for bound in bounds]
    is_large = (signs.shape[1] - 1) * inputs.shape[1] > MAX_PRIMAL_FIRST_VARIABLE_COUNT
    solvers.insert(0 if is_large else len(solvers), partial(_solve_dual, signs, inputs, deadline))

    best_solution, best_ratio = None, 0.0
    for solve in solvers:
        with suppress(SolverAbortedError):
            weights, multipliers = solve()
            margin = _compute_margins(signs, inputs, weights).min() / np.linalg.norm(weights)
            ratio = margin / _compute_upper_bound(signs, inputs, multipliers)
            if ratio > best_ratio:
                best_solution, best_ratio = (weights, multipliers), ratio
        if best_ratio > 1 - MAX_RELATIVE_GAP / 2:
            break
    if best_solution is None:
        raise SolverAbortedError(UndecidedReason.PRECISION)
    return best_solution


def _solve_primal(
    signs: FloatArray, inputs: FloatArray, max_abs_weight: float, deadline: Deadline
) -> tuple[FloatArray, FloatArray]:
    deadline.raise_if_expired()
    size = signs.shape[1] * inputs.shape[1]
    if size * max(size, len(signs)) > MAX_PRIMAL_CELLS:
        raise SolverAbortedError(UndecidedReason.SIZE)
    program = ConvexProgram(np.zeros(size), -max_abs_weight, max_abs_weight, np.eye(size))
    program.add_constraints((signs[:, :, None] * inputs[:, None, :]).reshape(-1, size), 1.0)
    values, multipliers = program.solve(deadline)
    return values.reshape(signs.shape[1], -1), multipliers


def _solve_dual(signs: FloatArray, inputs: FloatArray, deadline: Deadline) -> tuple[FloatArray, FloatArray]:
    """Solve for the multipliers: faster than the primal with many variables, but less precise."""
    deadline.raise_if_expired()
    gram_matrix = (signs @ signs.T) * (inputs @ inputs.T) + RIDGE_PENALTY * np.eye(len(signs))
    multipliers, _ = ConvexProgram(-np.ones(len(gram_matrix)), 0.0, np.inf, gram_matrix).solve(deadline)
    return (signs.T * multipliers) @ inputs, multipliers
