"""Verification of floating-point solutions against the exact decimal values of the data."""

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.separability.deadline import Deadline, SolverAbortedError, UndecidedReason
from perceptron_tui.core.separability.rational import clear_denominators, find_null_vector
from perceptron_tui.core.separability.system import InequalitySystem

# A conflict of up to this many inequalities is verified in fractions without trying error bounds first.
MAX_SMALL_CONFLICT_SIZE = 30
# Above this size, searching for another conflict is faster than verifying this one in fractions.
MAX_EXACT_CONFLICT_SIZE = 300
MAX_COEFFICIENT_CELLS = 4_000_000
# A margin below this fraction of the required margin is treated as a tie with rounding error.
TIE_TOLERANCE = 1e-7


def verify_separation(system: InequalitySystem, weights: Array, deadline: Deadline) -> bool:
    """Return whether `weights`, floats or fractions, satisfy every inequality exactly."""
    float_weights = weights.astype(np.float64)
    rounding_bound = system.compute_rounding_bound(float_weights)
    if not np.isfinite(rounding_bound):
        return False
    integer_weights = None
    for block in system.list_blocks():
        deadline.raise_if_expired()
        inequalities, margins = system.compute_margins(float_weights, block)
        if (margins < -rounding_bound).any():
            return False
        uncertain = inequalities[~(margins > rounding_bound)]
        for inequality, is_strict in zip(uncertain, system.is_strict(uncertain), strict=True):
            deadline.raise_if_expired()
            if integer_weights is None:
                integer_weights = clear_denominators(weights.ravel()).reshape(weights.shape)
            row, competing_class = divmod(int(inequality), system.class_count)
            sample = clear_denominators(system.get_inputs(slice(row, row + 1))[0])
            margin = (integer_weights[system.labels[row]] - integer_weights[competing_class]) @ sample
            if margin < 0 or (is_strict and margin == 0):
                return False
    return True


def project_onto_ties(
    system: InequalitySystem,
    weights: FloatArray,
    inequalities: IntArray,
    required_margin: float,
    deadline: Deadline,
) -> Array:
    """Return `weights` as fractions, adjusted so that nearly tied non-strict inequalities tie exactly."""
    equations = _compute_bounded_coefficients(system, inequalities[~system.is_strict(inequalities)])
    equations = equations.reshape(-1, weights.size)
    tied_equations = equations[equations @ weights.ravel() < TIE_TOLERANCE * required_margin]
    return find_null_vector(tied_equations, weights.ravel(), deadline).reshape(weights.shape)


def verify_conflict(
    system: InequalitySystem, inequalities: IntArray, multipliers: FloatArray, deadline: Deadline
) -> IntArray:
    """Return a provably infeasible subset of `inequalities`, empty if `multipliers` give no certificate.

    The certificate is a positive combination of margins that is identically zero and includes a strict
    inequality (Farkas' lemma).
    """
    no_conflict = inequalities[:0]
    # Coefficients sum to zero over the classes, so the equations of one class are redundant.
    classes = np.flatnonzero(system.compute_signs(inequalities).any(axis=0))[1:]
    coefficients = _compute_bounded_coefficients(system, inequalities)
    equations = coefficients[:, classes].reshape(len(inequalities), -1).T
    if len(inequalities) <= MAX_SMALL_CONFLICT_SIZE or not _has_positive_solution(equations):
        if len(inequalities) > MAX_EXACT_CONFLICT_SIZE:
            return no_conflict
        exact_multipliers = find_null_vector(equations, multipliers, deadline)
        if (exact_multipliers < 0).any():
            return no_conflict
        inequalities = inequalities[exact_multipliers > 0]
    return inequalities if system.is_strict(inequalities).any() else no_conflict


def _compute_bounded_coefficients(system: InequalitySystem, inequalities: IntArray) -> FloatArray:
    if len(inequalities) * system.class_count * system.input_count > MAX_COEFFICIENT_CELLS:
        raise SolverAbortedError(UndecidedReason.SIZE)
    return system.compute_coefficients(inequalities)


def _has_positive_solution(equations: FloatArray) -> bool:
    """Return whether floating-point error bounds prove that `equations @ v == 0` for some v > 0."""
    equations = np.unique(equations[equations.any(axis=1)], axis=0)
    size = equations.shape[1]
    if len(equations) != size - 1:
        return False
    # Adding the equation sum(v) == 1 makes the matrix square, and v the last column of its inverse.
    matrix = np.vstack([equations / np.abs(equations).max(axis=1, keepdims=True), np.ones(size)])
    try:
        inverse = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return False
    rounding_bound = 2 * (size + 4) * np.finfo(float).eps * (np.abs(inverse) @ np.abs(matrix))
    residual_sums = (np.abs(np.eye(size) - inverse @ matrix) + rounding_bound).sum(axis=1)
    solution = inverse[:, -1]
    # The exact v satisfies v = solution + (I - inverse @ matrix) @ v, which bounds abs(v - solution).
    if not residual_sums.max() < 0.5:
        return False
    return bool((solution > 4 * residual_sums * np.abs(solution).max()).all())
