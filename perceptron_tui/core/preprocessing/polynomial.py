"""Degree-2 polynomial features."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, IntArray, map_row_blocks
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, scale_to_integers
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.preprocessing.transformer import Transformer

# The product of two values up to this one fits in uint8.
_MAX_UINT8_FACTOR = 15


@dataclass(eq=False)
class PolynomialFeatures(Transformer):
    """Appends the product of each pair of columns in `pairs`.

    `source_columns` gives the feature that each column was encoded from. fit omits the products that add
    nothing: the square of a binary column, and two indicators of one feature.
    """

    source_columns: IntArray
    pairs: tuple[tuple[int, int], ...] = ()

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        training_x = to_dense(x[rows])
        is_binary = ((training_x == 0) | (training_x == 1)).all(axis=0)

        def is_informative(first: int, second: int) -> bool:
            if first == second:
                return not is_binary[first]
            return bool(self.source_columns[first] != self.source_columns[second])

        candidates = combinations_with_replacement(range(x.shape[1]), 2)
        self.pairs = tuple(pair for pair in candidates if is_informative(*pair))
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        if not self.pairs:
            return x
        x = to_dense(x)
        first, second = np.array(self.pairs).T
        keeps_dtype = x.dtype == object or (x.dtype == np.uint8 and x.max(initial=0) <= _MAX_UINT8_FACTOR)

        def append_products(block: Array) -> Array:
            if keeps_dtype:
                return np.hstack([block, block[:, first] * block[:, second]])
            block = block.astype(np.float64)
            # Multiplying as integers keeps 0.1 * 0.3 at 0.03.
            numerators, denominator = scale_to_integers(block) or (block, 1)
            if denominator**2 >= EXACT_INTEGER_BOUND:
                numerators, denominator = block, 1
            return np.hstack([block, numerators.take(first, 1) * numerators.take(second, 1) / denominator**2])

        with np.errstate(over="ignore"):
            return map_row_blocks(append_products, x, x.shape[1] + len(self.pairs))

    @override
    def get_feature_names_out(self, input_features: Sequence[str]) -> Sequence[str]:
        products = (
            f"{input_features[first]}²"
            if first == second
            else f"{input_features[first]}·{input_features[second]}"
            for first, second in self.pairs
        )
        return (*input_features, *products)
