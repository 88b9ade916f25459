"""Exact linear algebra and linear programming on Python integers and fractions."""

import math
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray
from perceptron_tui.core.exact import to_fraction, to_fractions
from perceptron_tui.core.separability.deadline import Deadline


def clear_denominators(values: Array) -> Array:
    """Return a positive multiple of a vector of decimals or fractions, as Python integers."""
    fractions = to_fractions(values)
    denominator = math.lcm(*(value.denominator for value in fractions))
    return np.array([value.numerator * (denominator // value.denominator) for value in fractions], object)


def find_null_vector(matrix: FloatArray, approximation: FloatArray, deadline: Deadline) -> Array:
    """Return fractions v with `matrix @ v == 0`, whose free variables equal those of `approximation`."""
    remaining_rows = []
    for row in np.unique(matrix[matrix.any(axis=1)], axis=0):
        deadline.raise_if_expired()
        remaining_rows.append(clear_denominators(row))

    # Bareiss elimination: each division is exact, and the entries are minors of the matrix.
    pivots: list[tuple[int, Array]] = []
    divisor = 1
    for column in range(len(approximation)):
        candidates = [index for index, row in enumerate(remaining_rows) if row[column]]
        if not candidates:
            continue
        pivot_row = remaining_rows.pop(max(candidates, key=lambda index: abs(remaining_rows[index][column])))
        for row in remaining_rows:
            deadline.raise_if_expired()
            row[column:] = (row[column:] * pivot_row[column] - pivot_row[column:] * row[column]) // divisor
        pivots.append((column, pivot_row))
        divisor = pivot_row[column]

    vector = np.array([to_fraction(value) for value in approximation], dtype=object)
    for column, pivot_row in reversed(pivots):
        deadline.raise_if_expired()
        vector[column] = Fraction(-(pivot_row[column + 1 :] @ vector[column + 1 :]), pivot_row[column])
    return vector


def find_infeasible_subset(coefficients: FloatArray, is_strict: BoolArray, deadline: Deadline) -> IntArray:
    """Return a minimal infeasible subset of `coefficients @ w >= 0` (> 0 where strict), or no indices.

    By Motzkin's transposition theorem the inequalities are infeasible exactly if some y >= 0 has
    `y @ coefficients == 0` and `y @ is_strict == 1`. Phase one of the simplex method searches for y.
    """
    inequality_count, variable_count = coefficients.shape
    # One row for each equation on y, then the objective; the last column is the right-hand side.
    tableau = np.zeros((variable_count + 2, inequality_count + 1), dtype=object)
    for index, row in enumerate(coefficients):
        deadline.raise_if_expired()
        tableau[:variable_count, index] = clear_denominators(row)
    tableau[variable_count] = [*map(int, is_strict), 1]
    tableau[-1] = tableau[:-1].sum(axis=0)
    # Indices from inequality_count on are the artificial variables, which never re-enter the basis.
    basis = list(range(inequality_count, inequality_count + variable_count + 1))

    divisor = 1
    while tableau[-1, -1] > 0:
        improving_columns = np.flatnonzero(tableau[-1, :-1] > 0)
        if len(improving_columns) == 0:
            return np.empty(0, np.int64)
        # Bland's rule, the lowest index among ties, prevents cycling.
        column = int(improving_columns[0])
        _, _, pivot_index = min(
            (Fraction(row[-1], row[column]), basis[index], index)
            for index, row in enumerate(tableau[:-1])
            if row[column] > 0
        )
        pivot_row = tableau[pivot_index].copy()
        for row in tableau:
            deadline.raise_if_expired()
            row[:] = (row * pivot_row[column] - pivot_row * row[column]) // divisor
        tableau[pivot_index] = pivot_row
        basis[pivot_index], divisor = column, pivot_row[column]
    return np.array(basis, np.int64)[tableau[:-1, -1] > 0]
