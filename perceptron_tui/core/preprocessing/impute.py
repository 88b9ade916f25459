"""Imputation of missing values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.data.schema import Feature, find_coded_features
from perceptron_tui.core.exact import to_fractions
from perceptron_tui.core.matrices import (
    Matrix,
    get_dense_block,
    get_values,
    overwrite_blocks,
    replace_values,
    spread_column_values,
)
from perceptron_tui.core.preprocessing.one_hot import MISSING_CATEGORY
from perceptron_tui.core.preprocessing.text import MISSING_TEXT
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.core.sparse import SparseMatrix

# The median of a complete column is estimated from a strided subsample of about this many values in all.
_SUBSAMPLE_SIZE = 2**15
_MIN_SUBSAMPLE_ROWS = 32
_MAX_SUBSAMPLE_ROWS = 2048
# More at once would approach a copy of the data.
_MAX_COPIED_COLUMNS = 6


@dataclass(eq=False)
class Imputer(Transformer):
    """Replaces NaN with `fill_values`: each feature's lower median, or its most frequent category.

    `assume_complete` states that the array given to fit_transform has no NaN, which saves a pass over it.
    The features in `missing_category_features` are filled with MISSING_CATEGORY instead.
    A missing text is MISSING_TEXT, and a missing number in sparse data is 0.
    """

    features: Sequence[Feature]
    fill_values: FloatArray = field(default_factory=lambda: np.zeros(0))
    assume_complete: bool = False
    missing_category_features: tuple[int, ...] = ()

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        self.fill_values = np.zeros(x.shape[1]) if isinstance(x, SparseMatrix) else _compute_medians(x, rows)
        coded_columns = find_coded_features(self.features)
        for column, codes in zip(coded_columns, get_dense_block(x, rows, coded_columns).T, strict=True):
            self.fill_values[column] = MISSING_TEXT if self.features[column].is_text else _find_mode(codes)
        self.fill_values[list(self.missing_category_features)] = MISSING_CATEGORY
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        if x.dtype == np.uint8:
            return x
        values = get_values(x)
        # Unlike np.isnan, this comparison also accepts an object array of fractions.
        is_missing = values != values
        if not is_missing.any():
            return x
        fill_values = to_fractions(self.fill_values) if x.dtype == object else self.fill_values
        return replace_values(x, np.where(is_missing, spread_column_values(x, fill_values), values))

    @override
    def transform_in_place(self, x: Matrix) -> Matrix:
        return overwrite_blocks(self.transform, x)

    @override
    def fit_transform(self, x: Matrix, rows: IntArray) -> Matrix:
        self.fit(x, rows)
        return x if self.assume_complete else self.transform(x)


def _compute_medians(x: Array, rows: IntArray) -> FloatArray:
    """Return lower medians, which occur in the data and so keep a column of short decimals exact."""
    subsample_rows = max(_MIN_SUBSAMPLE_ROWS, min(_MAX_SUBSAMPLE_ROWS, _SUBSAMPLE_SIZE // x.shape[1]))
    subsample = x[rows[:: max(1, len(rows) // subsample_rows)]]
    sorted_columns = np.sort(subsample.T.astype(np.float64), axis=1)
    medians = sorted_columns[:, (len(subsample) - 1) // 2].copy()
    incomplete_columns = np.flatnonzero(np.isnan(sorted_columns[:, -1])).tolist()
    for columns in batched(incomplete_columns, _MAX_COPIED_COLUMNS, strict=False):
        medians[list(columns)] = list(map(_find_median, get_dense_block(x, rows, columns).T))
    return medians


def _find_median(values: Array) -> float:
    present = _drop_missing(values)
    rank = (len(present) - 1) // 2
    return float(np.partition(present, rank)[rank]) if len(present) else 0.0


def _find_mode(codes: Array) -> int:
    return int(np.bincount(_drop_missing(codes).astype(np.intp), minlength=1).argmax())


def _drop_missing(values: Array) -> Array:
    return values[~np.isnan(values)]
