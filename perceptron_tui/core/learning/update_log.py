"""The append-only record of a kernel run's updates."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.learning.learner import NO_LIMIT


@dataclass(frozen=True, eq=False)
class UpdateLog:
    """One entry for each step that caused an update, in order of zero-based step.

    The first `length` entries of the buffer are valid and never change, so other threads can read a log
    while the training thread appends to it.
    """

    buffer: Array
    length: int

    @classmethod
    def create_empty(cls, unit_count: int) -> Self:
        fields = [(name, np.int64) for name in ("step", "row", "total_updates", "total_errors")]
        return cls(np.empty(0, [*fields, ("coefficients", np.float64, (unit_count,))]), 0)

    def append(
        self, steps: IntArray, rows: IntArray, counts: IntArray, coefficients: FloatArray
    ) -> UpdateLog:
        """Return the log with entries added. counts is (entries, 2): each one's updates and errors."""
        length = self.length + len(steps)
        buffer = self.buffer if length <= len(self.buffer) else np.resize(self.buffer, 2 * length)
        entries = buffer[self.length : length]
        entries["step"], entries["row"], entries["coefficients"] = steps, rows, coefficients
        entries["total_updates"], entries["total_errors"] = (
            counts.cumsum(axis=0) + self.get_totals(NO_LIMIT)
        ).T
        return UpdateLog(buffer, length)

    def _get_entries(self, step_count: int) -> Array:
        return self.buffer[: bisect_left(self.buffer["step"], step_count, hi=self.length)]

    def get_totals(self, step_count: int) -> tuple[int, int]:
        """Return the update count and the error count of the first step_count steps."""
        entries = self._get_entries(step_count)
        return (
            (int(entries[-1]["total_updates"]), int(entries[-1]["total_errors"])) if len(entries) else (0, 0)
        )

    def get_updates(self, step_count: int) -> tuple[IntArray, IntArray, FloatArray]:
        """Return the steps, rows and (entries, units) coefficients of the first step_count steps."""
        entries = self._get_entries(step_count)
        return entries["step"], entries["row"], entries["coefficients"]

    def get_coefficients(self, step: int) -> FloatArray:
        """Return the (units,) coefficients of one step, which are zeros if it caused no update."""
        steps, _, coefficients = self.get_updates(step + 1)
        if len(steps) and steps[-1] == step:
            return np.array(coefficients[-1])
        return np.zeros(coefficients.shape[1])

    def find_step_count(self, update_count: int) -> int:
        """Return the number of steps that reach update_count updates, or NO_LIMIT if the log has fewer."""
        index = bisect_left(self.buffer["total_updates"], update_count, hi=self.length)
        return int(self.buffer["step"][index]) + 1 if index < self.length else NO_LIMIT
