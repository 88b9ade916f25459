"""Row operations on the input matrix. The training loop accesses its samples only through these."""

from typing import Any, NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.sparse import SparseMatrix


class DenseRows(NamedTuple):
    values: Array  # (samples, inputs)
    accumulator_dtype: np.dtype[Any]  # int32 for int16 weights, else that of the weights

    def compute_dot(self, row: int, weights: Array) -> Any:
        """Return weights · values[row]."""
        # The casts stop Numba from widening to 64 bits, which would halve the SIMD width.
        cast = self.accumulator_dtype.type
        total = cast(0)
        for column in range(self.values.shape[1]):
            total = cast(total + cast(weights[column]) * cast(self.values[row, column]))
        return total

    def compute_scores(self, row: int, weights: Array, biases: Array, out: Array) -> None:
        """Write each unit's w·x + b to out."""
        for unit in range(len(out)):
            out[unit] = self.compute_dot(row, weights[unit]) + biases[unit]

    def compute_squared_norm(self, row: int) -> Any:
        """Return values[row] · values[row]."""
        return self.compute_dot(row, self.values[row])

    def add_scaled_row(self, row: int, coefficient: float, weights: Array) -> None:
        """Compute weights += coefficient * values[row]."""
        cast = weights.dtype.type
        factor = cast(coefficient)
        for column in range(self.values.shape[1]):
            weights[column] += factor * cast(self.values[row, column])

    def compute_max_abs_weight(self, row: int, weights: Array) -> tuple[float, bool]:
        """Return the largest abs(weight) that this row can have changed, and whether that covers all."""
        max_abs = 0.0
        for column in range(len(weights)):
            max_abs = max(max_abs, abs(float(weights[column])))
        return max_abs, True


class SparseRows(NamedTuple):
    """The arrays of a SparseMatrix. Unsigned indices spare compiled code the test for a negative index."""

    values: Array
    columns: Array
    offsets: Array
    accumulator_dtype: np.dtype[Any]

    def compute_dot(self, row: int, weights: Array) -> Any:
        cast = self.accumulator_dtype.type
        total = cast(0)
        for position in range(self.offsets[row], self.offsets[row + 1]):
            total = cast(total + cast(weights[self.columns[position]]) * cast(self.values[position]))
        return total

    def compute_scores(self, row: int, weights: Array, biases: Array, out: Array) -> None:
        """Score all units in one pass over the row. In column-major order their weights are adjacent."""
        if len(out) == 1:
            out[0] = self.compute_dot(row, weights[0]) + biases[0]
            return
        values, columns = self.values, self.columns
        start, stop = int(self.offsets[row]), int(self.offsets[row + 1])
        unrolled_stop = stop - (stop - start) % 4
        out[:] = 0
        # Four values at a time overlap their cache misses, and update each sum a quarter as often.
        for position in range(start, unrolled_stop, 4):
            x0, x1 = float(values[position]), float(values[position + 1])
            x2, x3 = float(values[position + 2]), float(values[position + 3])
            w0, w1 = weights[:, columns[position]], weights[:, columns[position + 1]]
            w2, w3 = weights[:, columns[position + 2]], weights[:, columns[position + 3]]
            for unit in range(len(out)):
                out[unit] += (w0[unit] * x0 + w1[unit] * x1) + (w2[unit] * x2 + w3[unit] * x3)
        for position in range(unrolled_stop, stop):
            for unit in range(len(out)):
                out[unit] += weights[unit, columns[position]] * float(values[position])
        for unit in range(len(out)):
            out[unit] += biases[unit]

    def compute_squared_norm(self, row: int) -> Any:
        total = 0.0
        for position in range(self.offsets[row], self.offsets[row + 1]):
            total += float(self.values[position]) ** 2
        return total

    def add_scaled_row(self, row: int, coefficient: float, weights: Array) -> None:
        cast = weights.dtype.type
        factor = cast(coefficient)
        for position in range(self.offsets[row], self.offsets[row + 1]):
            weights[self.columns[position]] += factor * cast(self.values[position])

    def compute_max_abs_weight(self, row: int, weights: Array) -> tuple[float, bool]:
        max_abs = 0.0
        for position in range(self.offsets[row], self.offsets[row + 1]):
            max_abs = max(max_abs, abs(float(weights[self.columns[position]])))
        return max_abs, False


type Rows = DenseRows | SparseRows


def create_rows(x: Matrix, accumulator_dtype: np.dtype[Any]) -> Rows:
    if isinstance(x, SparseMatrix):
        return SparseRows(x.data, x.indices.view(np.uint32), x.indptr.view(np.uint32), accumulator_dtype)
    return DenseRows(x, accumulator_dtype)
