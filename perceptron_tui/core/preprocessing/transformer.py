"""The interface of a preprocessing step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.matrices import Matrix


class Transformer(ABC):
    """Maps (samples, columns) to (samples, output columns) without modifying its argument.

    `rows` holds the indices of the training rows, so that callers need not copy them out of a large x.
    """

    @abstractmethod
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        """Estimate the parameters of the transformation from x[rows]."""

    @abstractmethod
    def transform(self, x: Matrix) -> Matrix: ...

    def transform_in_place(self, x: Matrix) -> Matrix:
        """Like transform, but x may be overwritten, to save memory."""
        return self.transform(x)

    def fit_transform(self, x: Matrix, rows: IntArray) -> Matrix:
        """Fit on x[rows], and transform all of x."""
        return self.fit(x, rows).transform(x)

    def get_feature_names_out(self, input_features: Sequence[str]) -> Sequence[str]:
        return input_features
