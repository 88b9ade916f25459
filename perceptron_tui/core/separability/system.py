"""Correct classification of every sample, stated as linear inequalities on the weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray
from perceptron_tui.core.separability.deadline import Deadline
from perceptron_tui.core.separability.samples import compute_column_ranges, iterate_blocks


@dataclass(frozen=True, eq=False)
class InequalitySystem:
    """For each sample, the score of its class must exceed the score of each competing class.

    Weights have shape (class_count, input_count); one binary unit is the difference of two classes.
    Inequality `row * class_count + competing_class` states that this score difference, the margin, is
    positive. With `allows_ties` it may be zero where the competing class has the higher index. With
    `fit_intercept`, a constant 1 is appended to each sample.
    """

    X: Array
    labels: IntArray
    class_count: int
    fit_intercept: bool
    allows_ties: bool = False

    @property
    def input_count(self) -> int:
        return int(self.X.shape[1] + self.fit_intercept)

    @property
    def variable_count(self) -> int:
        """Margins depend only on differences, so the weights of class 0 are fixed at zero."""
        return (self.class_count - 1) * self.input_count

    def select_rows(self, rows: IntArray) -> Self:
        return replace(self, X=self.X[rows], labels=self.labels[rows])

    def list_blocks(self) -> list[slice]:
        return list(iterate_blocks(len(self.X), self.input_count + self.class_count))

    def list_inequalities(self) -> IntArray:
        return np.flatnonzero(np.arange(self.class_count) != self.labels[:, None])

    def get_inputs(self, rows: IntArray | slice) -> FloatArray:
        """Return (n_rows, input_count) samples, including the intercept column."""
        X = self.X[rows]
        inputs = np.ones((len(X), self.input_count))
        inputs[:, : X.shape[1]] = X
        return inputs

    def is_strict(self, inequalities: IntArray) -> BoolArray:
        rows, competing_classes = np.divmod(inequalities, self.class_count)
        return np.asarray((competing_classes < self.labels[rows]) | (not self.allows_ties))

    def compute_signs(self, inequalities: IntArray) -> FloatArray:
        """Return (n_inequalities, class_count): +1 for the true class and -1 for the competing class."""
        rows, competing_classes = np.divmod(inequalities, self.class_count)
        classes = np.arange(self.class_count)
        is_true_class = classes == self.labels[rows, None]
        is_competing_class = classes == competing_classes[:, None]
        return np.asarray(is_true_class.astype(np.float64) - is_competing_class)

    def compute_coefficients(self, inequalities: IntArray, normalize: bool = False) -> FloatArray:
        """Return (n_inequalities, class_count, input_count) coefficients of the weights in each margin."""
        inputs = self.get_inputs(inequalities // self.class_count)
        if normalize:
            inputs = self.normalize_inputs(inputs)
        return self.compute_signs(inequalities)[:, :, None] * inputs[:, None, :]

    def compute_margins(self, weights: FloatArray, rows: IntArray | slice) -> tuple[IntArray, FloatArray]:
        """Return the inequality indices of `rows` and their margins, each (n_rows, class_count).

        The margin of a sample against its own class is infinite.
        """
        row_indices = np.arange(*rows.indices(len(self.X))) if isinstance(rows, slice) else rows
        scores = self.get_inputs(rows) @ weights.T
        true_class_cells = np.arange(len(scores)), self.labels[rows]
        margins = scores[true_class_cells][:, None] - scores
        margins[true_class_cells] = np.inf
        return row_indices[:, None] * self.class_count + np.arange(self.class_count), margins

    def compute_violations(
        self, weights: FloatArray, required_margin: float, deadline: Deadline
    ) -> tuple[IntArray, FloatArray]:
        """Return each sample's most violated inequality, and by how much, each (n_samples,).

        A strict inequality is measured against `required_margin`, and any other against zero.
        """
        worst_inequalities = np.empty(len(self.X), np.int64)
        worst_violations = np.empty(len(self.X))
        for block in self.list_blocks():
            deadline.raise_if_expired()
            inequalities, margins = self.compute_margins(weights, block)
            if self.allows_ties:
                violations = required_margin * self.is_strict(inequalities) - margins
            else:
                violations = required_margin - margins
            worst_cells = np.arange(len(violations)), violations.argmax(axis=1)
            worst_inequalities[block] = inequalities[worst_cells]
            worst_violations[block] = violations[worst_cells]
        return worst_inequalities, worst_violations

    def compute_rounding_bound(self, weights: FloatArray) -> float:
        """Return a bound on the difference between a float64 margin and the exact decimal margin."""
        minimums, maximums = self._input_ranges
        max_abs_inputs = np.maximum(-minimums, maximums)
        max_abs_score = float((np.abs(weights) @ max_abs_inputs).max())
        underflow_bound = np.finfo(float).tiny * (1 + float(np.abs(weights).sum() + max_abs_inputs.sum()))
        return float(2 * (self.input_count + 4) * np.finfo(float).eps * max_abs_score + underflow_bound)

    def normalize_inputs(self, inputs: FloatArray) -> FloatArray:
        """Map each column into [-1, 1], which preserves separability."""
        offset, scale = self._normalization
        return (inputs - offset) / scale

    def denormalize_weights(self, weights: FloatArray) -> FloatArray:
        """Return the weights that give raw inputs the scores that `weights` give normalised inputs."""
        offset, scale = self._normalization
        weights = weights / scale
        weights[:, -1] -= weights @ offset
        return weights

    @cached_property
    def _input_ranges(self) -> tuple[FloatArray, FloatArray]:
        minimums, maximums = compute_column_ranges(self.X)
        intercept = np.ones(int(self.fit_intercept))
        return np.append(minimums, intercept), np.append(maximums, intercept)

    @cached_property
    def _normalization(self) -> tuple[FloatArray, FloatArray]:
        minimums, maximums = self._input_ranges
        offset = np.zeros(self.input_count)
        if self.fit_intercept:
            # A column whose range includes zero is not shifted, so sparse data stays sparse.
            offset[:-1] = np.clip(0, minimums, maximums)[:-1]
        scale = np.maximum(offset - minimums, maximums - offset)
        return offset, np.where(scale > 0, scale, 1)


def select_most_violated(
    inequalities: IntArray, violations: FloatArray, working_set: IntArray, max_count: int
) -> IntArray:
    """Return the `max_count` most violated inequalities that are not in `working_set`."""
    candidates = np.flatnonzero((violations > 0) & ~np.isin(inequalities, working_set))
    if len(candidates) > max_count:
        candidates = candidates[np.argpartition(-violations[candidates], max_count)[:max_count]]
    return np.asarray(inequalities[candidates])
