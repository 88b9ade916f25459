"""Linear and quadratic programs, solved by HiGHS. No other module imports highspy."""

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any, NamedTuple

import numpy as np
lazy import highspy

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.separability.deadline import Deadline, SolverAbortedError, UndecidedReason

# HiGHS holds several copies of the constraint matrix, and its factors.
MAX_NONZERO_COUNT = 4_000_000
POLL_INTERVAL_SECONDS = 0.05
# Looked up by name because highspy's type stubs lack the second.
INTERRUPT_CALLBACK_NAMES = ("kCallbackSimplexInterrupt", "kHighsCallbackQpInterrupt")
HIGHS_OPTIONS = {
    "threads": 1,
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    "small_matrix_value": 1e-12,
}


class CsrMatrix(NamedTuple):
    """Compressed sparse rows, in the argument order of `Highs.addRows`."""

    nonzero_count: int
    row_starts: IntArray
    columns: IntArray
    values: FloatArray


class ConvexProgram:
    """Minimise `cost @ v + v @ hessian @ v / 2` within bounds on v. Constraints are added between solves."""

    def __init__(
        self, cost: FloatArray, lower: float, upper: float, hessian: FloatArray | None = None
    ) -> None:
        size = len(cost)
        self._highs = highspy.Highs()
        for name, value in HIGHS_OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.addVars(size, np.full(size, lower), np.full(size, upper))
        self._highs.changeColsCost(size, np.arange(size), cost)
        if hessian is not None:
            self._set_hessian(hessian)

    def add_constraints(self, coefficients: FloatArray, lower: float) -> None:
        """Require `coefficients @ v >= lower`."""
        matrix = _convert_to_csr(coefficients)
        if self._highs.getNumNz() + matrix.nonzero_count > MAX_NONZERO_COUNT:
            raise SolverAbortedError(UndecidedReason.SIZE)
        count = len(coefficients)
        _raise_for_status(self._highs.addRows(count, np.full(count, lower), np.full(count, np.inf), *matrix))

    def relax_constraint(self, index: int) -> None:
        self._highs.changeRowBounds(index, -np.inf, np.inf)

    def solve(self, deadline: Deadline) -> tuple[FloatArray, FloatArray]:
        """Return the variables and the constraints' multipliers. They may be suboptimal: verify them."""
        deadline.raise_if_expired()
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + deadline.remaining_seconds)
        stop_event = self._install_interrupt_callback()
        # Ctrl+C raises in the main thread, and an exception inside a HiGHS callback crashes the process.
        with ThreadPoolExecutor(1) as executor:
            try:
                future = executor.submit(self._highs.run)
                while not wait([future], POLL_INTERVAL_SECONDS).done:
                    deadline.raise_if_expired()
                future.result()
            finally:
                stop_event.set()
        deadline.raise_if_expired()
        solution = self._highs.getSolution()
        values, multipliers = np.array(solution.col_value), np.array(solution.row_dual)
        if (len(values), len(multipliers)) != (self._highs.getNumCol(), self._highs.getNumRow()):
            raise SolverAbortedError(UndecidedReason.PRECISION)
        return values, multipliers

    def _set_hessian(self, hessian: FloatArray) -> None:
        size = len(hessian)
        triangle = _convert_to_csr(np.triu(hessian))
        status = self._highs.passHessian(
            size,
            triangle.nonzero_count,
            int(highspy.HessianFormat.kTriangular),
            np.append(triangle.row_starts, triangle.nonzero_count),
            triangle.columns,
            triangle.values,
        )
        _raise_for_status(status)
        # The active-set method can cycle.
        self._highs.setOptionValue("qp_iteration_limit", 5_000 + 20 * size)

    def _install_interrupt_callback(self) -> Event:
        """Return an event that interrupts the solver when it is set."""
        stop_event = Event()

        def poll_interrupt(_kind: int, _message: str, _output: Any, control: Any, _data: Any) -> None:
            control.user_interrupt = stop_event.is_set()

        self._highs.setCallback(poll_interrupt, None)
        for name in INTERRUPT_CALLBACK_NAMES:
            self._highs.startCallback(getattr(highspy.cb.HighsCallbackType, name))
        return stop_event


def _raise_for_status(status: Any) -> None:
    """HiGHS returns an error status for coefficients of too large a magnitude."""
    if status.name == "kError":
        raise SolverAbortedError(UndecidedReason.PRECISION)


def _convert_to_csr(matrix: FloatArray) -> CsrMatrix:
    if not np.isfinite(matrix).all():
        raise SolverAbortedError(UndecidedReason.PRECISION)
    rows, columns = np.nonzero(matrix)
    return CsrMatrix(len(rows), np.searchsorted(rows, np.arange(len(matrix))), columns, matrix[rows, columns])
