"""Removal of the columns of wide sparse data that hold no value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.data.numbered import select_elements
from perceptron_tui.core.matrices import Matrix, select_columns
from perceptron_tui.core.preprocessing.transformer import Transformer


@dataclass(frozen=True, eq=False)
class ColumnSelector(Transformer):
    """Keeps the ascending `columns`, so that weights are needed only for features that occur."""

    columns: IntArray

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        return select_columns(x, self.columns)

    @override
    def get_feature_names_out(self, input_features: Sequence[str]) -> Sequence[str]:
        return select_elements(input_features, self.columns)

    def expand_columns(self, values: FloatArray, column_count: int) -> FloatArray:
        """Map (rows, selected columns) to (rows, column_count), with zeros in the other columns."""
        expanded = np.zeros((len(values), column_count))
        expanded[:, self.columns] = values
        return expanded
