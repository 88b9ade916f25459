"""Clipping of the few extreme values that would dominate a feature's scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.preprocessing.transformer import Transformer

# An outlier lies more than this many interdecile ranges outside the first or the last decile.
_FENCE_DISTANCE = 15
_MAX_SUBSAMPLE_ROWS = 2000
_MIN_VALUE_COUNT = 10


@dataclass(eq=False)
class OutlierClipper(Transformer):
    """Clips each column in `columns` to `bounds`, (2, columns): the range of its other training values.

    `outlier_rows` holds, for each of those columns, the training rows that fit found to be outliers.
    """

    features: Sequence[Feature]
    columns: list[int] = field(default_factory=list)
    bounds: FloatArray = field(default_factory=lambda: np.zeros((2, 0)))
    outlier_rows: list[IntArray] = field(default_factory=list)

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        x = to_dense(x)
        self.columns, self.outlier_rows, bounds = [], [], []
        with np.errstate(all="ignore"):
            lower_fences, upper_fences = _compute_fences(x[rows[:: max(1, len(rows) // _MAX_SUBSAMPLE_ROWS)]])
            is_outside = (x < lower_fences) | (x > upper_fences)
        for column in np.flatnonzero(is_outside.any(axis=0)).tolist():
            is_outlier = is_outside[rows, column]
            if is_outlier.any() and not self.features[column].categories:
                other_values = x[rows[~is_outlier], column]
                self.columns.append(column)
                self.outlier_rows.append(rows[is_outlier])
                bounds.append((np.nanmin(other_values), np.nanmax(other_values)))
        self.bounds = np.array(bounds).reshape(-1, 2).T
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        if not self.columns:
            return x
        clipped = to_dense(x).copy()
        clipped[:, self.columns] = np.clip(clipped[:, self.columns], *self.bounds)
        return clipped


def _compute_fences(x: Array) -> tuple[FloatArray, FloatArray]:
    """Return each column's lower and upper fence. They are infinite if its outer deciles are equal."""
    sorted_columns = np.sort(x.T.astype(np.float64), axis=1)
    value_counts = np.count_nonzero(~np.isnan(sorted_columns), axis=1)
    columns, decile_ranks = np.arange(len(sorted_columns)), value_counts // 10
    first_deciles = sorted_columns[columns, decile_ranks]
    last_deciles = sorted_columns[columns, value_counts - 1 - decile_ranks]
    is_measurable = (value_counts >= _MIN_VALUE_COUNT) & (last_deciles > first_deciles)
    distances = np.where(is_measurable, _FENCE_DISTANCE * (last_deciles - first_deciles), np.inf)
    return first_deciles - distances, last_deciles + distances
