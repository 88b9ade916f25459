"""The search for separating weights, or for a set of conflicting samples."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.separability.deadline import Deadline, SolverAbortedError, UndecidedReason
from perceptron_tui.core.separability.rational import find_infeasible_subset
from perceptron_tui.core.separability.samples import iterate_blocks
from perceptron_tui.core.separability.solver import ConvexProgram
from perceptron_tui.core.separability.system import InequalitySystem, select_most_violated
from perceptron_tui.core.separability.verification import (
    project_onto_ties,
    verify_conflict,
    verify_separation,
)

MAX_VARIABLE_COUNT = 2_000_000
# With more variables, a perceptron often finds separating weights long before the simplex method does.
MAX_SIMPLEX_ONLY_VARIABLE_COUNT = 300
MAX_RATIONAL_TABLEAU_CELLS = 20_000
MAX_RETRY_COUNT = 30
MAX_PERCEPTRON_EPOCHS = 400
PERCEPTRON_BATCH_SIZE = 32
PERCEPTRON_TIME_FRACTION = 0.4
# A margin or multiplier below this is the solver's rounding error.
ZERO_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class FeasibilityResult:
    """A verified result: the system is feasible exactly if `conflict_rows` is empty.

    `weights` is set where floating-point weights satisfy every inequality strictly.
    """

    conflict_rows: tuple[int, ...] = ()
    weights: FloatArray | None = None


def solve_feasibility(system: InequalitySystem, deadline: Deadline) -> FeasibilityResult:
    """Decide whether any weights satisfy the system, or raise SolverAbortedError."""
    if len(system.X) == 0 or system.class_count < 2:
        return FeasibilityResult()
    if system.variable_count > MAX_VARIABLE_COUNT:
        raise SolverAbortedError(UndecidedReason.SIZE)
    if system.allows_ties:
        with suppress(SolverAbortedError):
            result = _solve_in_floats(replace(system, allows_ties=False), deadline)
            if not result.conflict_rows:
                return result
    try:
        return _solve_in_floats(system, deadline)
    except SolverAbortedError as error:
        tableau_cells = len(system.X) * (system.class_count - 1) * system.variable_count
        if error.reason is not UndecidedReason.PRECISION or tableau_cells > MAX_RATIONAL_TABLEAU_CELLS:
            raise
    return _solve_in_rationals(system, deadline)


def minimize_conflict_set(
    system: InequalitySystem, conflict_rows: tuple[int, ...], sample_count: int, deadline: Deadline
) -> tuple[int, ...]:
    """Remove each row without which the rest still conflict, until the deadline.

    Rows from `sample_count` on are auxiliary constraints: always included, and never returned.
    """
    auxiliary_rows = list(range(sample_count, len(system.X)))
    required_rows = [row for row in conflict_rows if row < sample_count]
    with suppress(SolverAbortedError):
        for candidate in tuple(required_rows):
            if candidate not in required_rows:
                continue
            rows = [row for row in required_rows if row != candidate] + auxiliary_rows
            result = solve_feasibility(system.select_rows(np.array(rows, int)), deadline)
            if result.conflict_rows:
                required_rows = [rows[index] for index in result.conflict_rows if rows[index] < sample_count]
    return tuple(required_rows)


def _solve_in_rationals(system: InequalitySystem, deadline: Deadline) -> FeasibilityResult:
    inequalities = system.list_inequalities()
    coefficients = system.compute_coefficients(inequalities)[:, 1:].reshape(-1, system.variable_count)
    subset = find_infeasible_subset(coefficients, system.is_strict(inequalities), deadline)
    return FeasibilityResult(_get_rows(system, inequalities[subset]))


def _solve_in_floats(system: InequalitySystem, deadline: Deadline) -> FeasibilityResult:
    weights = np.zeros((system.class_count, system.input_count))
    if system.variable_count > MAX_SIMPLEX_ONLY_VARIABLE_COUNT:
        with suppress(SolverAbortedError):
            converged = _train_perceptron(
                system, weights, deadline.allocate_fraction(PERCEPTRON_TIME_FRACTION)
            )
            if converged and verify_separation(system, weights, deadline):
                return FeasibilityResult(weights=None if system.allows_ties else weights)
    return _solve_linear_program(system, weights, deadline)


def _train_perceptron(system: InequalitySystem, weights: FloatArray, deadline: Deadline) -> bool:
    """Train a mini-batch perceptron on `weights` in place, and return whether it converged."""
    random_state = np.random.RandomState(0)
    normalized_weights = np.zeros_like(weights)
    for _ in range(MAX_PERCEPTRON_EPOCHS):
        order = random_state.permutation(len(system.X))
        converged = True
        for start in range(0, len(order), PERCEPTRON_BATCH_SIZE):
            deadline.raise_if_expired()
            rows = order[start : start + PERCEPTRON_BATCH_SIZE]
            inequalities, margins = system.compute_margins(weights, rows)
            is_mistake = margins.min(axis=1) <= ZERO_TOLERANCE
            if is_mistake.any():
                converged = False
                signs = system.compute_signs(inequalities[is_mistake, margins[is_mistake].argmin(axis=1)])
                normalized_weights += signs.T @ system.normalize_inputs(system.get_inputs(rows[is_mistake]))
                weights[:] = system.denormalize_weights(normalized_weights)
        if converged:
            return True
    return False


def _solve_linear_program(
    system: InequalitySystem, weights: FloatArray, deadline: Deadline
) -> FeasibilityResult:
    """Maximise the minimum margin of weights in [-1, 1], by constraint generation from `weights`.

    Where the optimum is zero, the constraints with positive multipliers are a conflict.
    """
    # The variables are the weights of every class but the first, then the minimum margin.
    program = ConvexProgram(np.append(np.zeros(system.variable_count), -1.0), -1.0, 1.0)
    batch_size = int(np.clip(system.variable_count, 50, 300))
    working_set: IntArray = np.empty(0, np.int64)
    margin, retry_count = 1.0, 0
    while True:
        if margin > ZERO_TOLERANCE:
            inequalities, violations = system.compute_violations(weights, margin, deadline)
            # Any positive margin proves separability, so half the optimum is sufficient.
            violations -= np.where(system.is_strict(inequalities), margin / 2, ZERO_TOLERANCE)
            added = select_most_violated(inequalities, violations, working_set, batch_size)
            if len(added) == 0:
                if len(working_set) > 0:
                    return _verify_solution(system, weights, working_set, margin, deadline)
                added = inequalities[:batch_size]
            _add_margin_constraints(program, system, added)
            working_set = np.concatenate([working_set, added])

        values, multipliers = program.solve(deadline)
        margin = values[-1]
        normalized_weights = np.append(np.zeros(system.input_count), values[:-1]).reshape(weights.shape)
        weights = system.denormalize_weights(normalized_weights)
        if margin > ZERO_TOLERANCE:
            continue

        support = np.flatnonzero(multipliers > ZERO_TOLERANCE)
        retry_count += 1
        if len(support) == 0 or retry_count > MAX_RETRY_COUNT:
            raise SolverAbortedError(UndecidedReason.PRECISION)
        conflict = verify_conflict(system, working_set[support], multipliers[support], deadline)
        if len(conflict) > 0:
            return FeasibilityResult(_get_rows(system, conflict))
        # These inequalities conflict only within rounding error; others may conflict exactly.
        program.relax_constraint(int(support[multipliers[support].argmax()]))


def _add_margin_constraints(program: ConvexProgram, system: InequalitySystem, inequalities: IntArray) -> None:
    for block in iterate_blocks(len(inequalities), system.variable_count):
        coefficients = system.compute_coefficients(inequalities[block], normalize=True)
        weight_columns = coefficients[:, 1:].reshape(-1, system.variable_count)
        margin_column = -1.0 * system.is_strict(inequalities[block])
        program.add_constraints(np.column_stack([weight_columns, margin_column]), 0.0)


def _verify_solution(
    system: InequalitySystem, weights: FloatArray, working_set: IntArray, margin: float, deadline: Deadline
) -> FeasibilityResult:
    if verify_separation(system, weights, deadline):
        return FeasibilityResult(weights=None if system.allows_ties else weights)
    if system.allows_ties:
        exact_weights = project_onto_ties(system, weights, working_set, margin, deadline)
        if verify_separation(system, exact_weights, deadline):
            return FeasibilityResult()
    raise SolverAbortedError(UndecidedReason.PRECISION)


def _get_rows(system: InequalitySystem, inequalities: IntArray) -> tuple[int, ...]:
    return tuple(np.unique(inequalities // system.class_count).tolist())
