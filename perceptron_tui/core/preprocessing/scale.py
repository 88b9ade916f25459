"""Standardization of inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import (
    Matrix,
    compute_column_moments,
    get_values,
    overwrite_blocks,
    replace_values,
    spread_column_values,
    to_dense,
    to_sparse,
)
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.core.sparse import SparseMatrix

# The ratios of rare terms are noisy, and this offset keeps them from outweighing the frequent ones.
_LOG_RATIO_OFFSET = 0.5


@dataclass(eq=False)
class StandardScaler(Transformer):
    """Computes (x - mean_) / scale_. fit leaves `passthrough_columns` unchanged.

    In a SparseMatrix only stored values change, so with_mean needs the other columns to store every row.
    """

    mean_: FloatArray = field(default_factory=lambda: np.zeros(0))
    scale_: FloatArray = field(default_factory=lambda: np.ones(0))
    with_mean: bool = True
    passthrough_columns: IntArray = field(default_factory=lambda: np.zeros(0, np.intp))

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        if len(self.passthrough_columns) == x.shape[1]:
            self.mean_, self.scale_ = np.zeros(x.shape[1]), np.ones(x.shape[1])
            return self
        with np.errstate(all="ignore"):
            self.mean_, self.scale_ = compute_column_moments(x, rows)
        if not np.isfinite(self.scale_).all():
            raise InputError("a feature's variance overflows float64, so it cannot be scaled")
        self.scale_[self.scale_ == 0] = 1
        self.scale_[self.passthrough_columns] = 1
        self.mean_[self.passthrough_columns if self.with_mean else slice(None)] = 0
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        scaled = get_values(x) - spread_column_values(x, self.mean_)
        scaled /= spread_column_values(x, self.scale_)
        return replace_values(x, scaled)

    @override
    def transform_in_place(self, x: Matrix) -> Matrix:
        is_identity = not self.mean_.any() and (self.scale_ == 1).all()
        if is_identity and len(self.passthrough_columns) == x.shape[1]:
            # Indicators then stay bytes, in an eighth of the memory.
            return x
        return overwrite_blocks(self.transform, x)

    def transform_weights(self, weights: FloatArray) -> FloatArray:
        """Convert (units, inputs + 1) weights, bias last, so that they give the same scores on scaled x."""
        coef, intercept = weights[:, :-1], weights[:, -1]
        return np.column_stack([coef * self.scale_, intercept + coef @ self.mean_])

    def inverse_transform_weights(self, weights: FloatArray) -> FloatArray:
        """Convert weights on scaled x to the units of the original x."""
        coef = weights[:, :-1] / self.scale_
        return np.column_stack([coef, weights[:, -1] - coef @ self.mean_])


@dataclass(eq=False, kw_only=True)
class TermScaler(StandardScaler):
    """Also multiplies each term of a text by the square root of its log-count ratio between the classes.

    A term that the classes use unevenly then learns faster than one that they all use. The terms of each
    text feature, which are one of `term_ranges`, keep their mean squared norm. `labels` is (rows,).
    """

    term_ranges: Sequence[slice]
    labels: Array

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        training_x = x if len(rows) == len(x) else x[rows]
        if sum(terms.stop - terms.start for terms in self.term_ranges) == x.shape[1]:
            self.mean_, self.scale_ = np.zeros(x.shape[1]), np.ones(x.shape[1])
        else:
            super().fit(training_x, np.arange(len(rows)))
        stored = to_sparse(training_x)
        labels = self.labels[rows]
        counts = np.array([stored[labels == label].reduce_columns() for label in np.unique(labels)])
        squared_sums = stored.reduce_columns(np.square(stored.data, dtype=np.float64))
        for terms in self.term_ranges:
            if terms.start < terms.stop:
                squared_factors = _compute_log_ratios(counts[:, terms])
                self.scale_[terms] = np.sqrt(
                    np.average(squared_factors, weights=squared_sums[terms]) / squared_factors
                )
        return self


def _compute_log_ratios(counts: IntArray) -> FloatArray:
    """Map (classes, terms) counts to the log of each term's highest over its lowest smoothed frequency."""
    frequencies = counts + 1.0
    frequencies /= frequencies.sum(axis=1, keepdims=True)
    return np.asarray(np.log(frequencies.max(axis=0) / frequencies.min(axis=0)) + _LOG_RATIO_OFFSET)


class MaxAbsScaler(StandardScaler):
    """Divides each column by its largest absolute value, if that is above 1. Zeros stay zeros."""

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        training_x = x if len(rows) == len(x) else x[rows]
        magnitudes = np.abs(get_values(training_x), dtype=np.float64)
        self.mean_, self.scale_ = np.zeros(x.shape[1]), np.ones(x.shape[1])
        if isinstance(training_x, SparseMatrix):
            np.maximum.at(self.scale_, training_x.indices, magnitudes)
        else:
            self.scale_ = magnitudes.max(axis=0, initial=1)
        self.scale_[self.passthrough_columns] = 1
        return self


class OriginPreservingScaler(StandardScaler):
    """Standardizes by a linear map, so that a bias that is fixed in the units of the data stays fixed.

    It cannot subtract the mean. It shrinks the direction of the mean to unit length instead, so that this
    direction does not dominate every update.
    """

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        super().fit(x, rows)
        scaled_mean = self.mean_ / self.scale_
        self.mean_ = np.zeros_like(scaled_mean)
        norm = float(np.linalg.norm(scaled_mean))
        self._direction = scaled_mean / (norm or 1)
        self._factor = 1 / max(1.0, norm)
        return self

    def _scale_mean_component(self, vectors: FloatArray, factor: float) -> FloatArray:
        """Multiply each row's component along the direction of the mean by factor."""
        return vectors + np.outer(vectors @ self._direction, (factor - 1) * self._direction)

    @override
    def transform(self, x: Matrix) -> FloatArray:
        return self._scale_mean_component(to_dense(super().transform(x)), self._factor)

    @override
    def transform_weights(self, weights: FloatArray) -> FloatArray:
        scaled = super().transform_weights(weights)
        return np.column_stack([self._scale_mean_component(scaled[:, :-1], 1 / self._factor), scaled[:, -1]])

    @override
    def inverse_transform_weights(self, weights: FloatArray) -> FloatArray:
        coef = self._scale_mean_component(weights[:, :-1], self._factor)
        return super().inverse_transform_weights(np.column_stack([coef, weights[:, -1]]))
