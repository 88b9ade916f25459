"""The linear model: one weight for each input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, compute_max_abs
from perceptron_tui.core.data.schema import NumberedFeatures, Schema
from perceptron_tui.core.errors import WeightOverflowError
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, scale_to_integers, to_fractions
from perceptron_tui.core.matrices import Matrix, get_values, replace_values
from perceptron_tui.core.models.model import Model, ModelKind, Sample
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.preprocessing.scale import StandardScaler
from perceptron_tui.core.sparse import SparseMatrix

# Each sparse product copies the weights, so its blocks must be large.
_SPARSE_BLOCK_ROWS = 2**15
# The cost of a sparse sample, whose length a model does not know, as a number of dense values.
_SPARSE_ROW_LENGTH = 1_000


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearModel(Model):
    """The terms are the inputs. Scaling is folded into the weights, so they are in the units of the data."""

    kind = ModelKind.LINEAR

    @override
    def with_preprocessing(self, pipeline: Pipeline, schema: Schema) -> Self:
        weights = self.weights
        if scaler := pipeline.find_step(StandardScaler):
            with np.errstate(over="ignore", invalid="ignore"):
                weights = WeightMatrix(scaler.inverse_transform_weights(weights.float_values))
            if not np.isfinite(weights.values).all():
                raise WeightOverflowError
        return replace(self, weights=weights, pipeline=pipeline.drop_step(StandardScaler), schema=schema)

    @override
    def compute_terms(self, inputs: Matrix) -> Matrix:
        return inputs

    @property
    @override
    def term_names(self) -> Sequence[str]:
        return self.input_names

    @property
    @override
    def input_weights(self) -> FloatArray:
        return self.weights.coef_

    @property
    @override
    def prediction_cost(self) -> int:
        encoder = self.pipeline.find_step(OneHotEncoder)
        is_sparse = isinstance(self.schema.features, NumberedFeatures) or (
            encoder is not None and encoder.is_sparse
        )
        term_count = (
            min(self.weights.term_count, _SPARSE_ROW_LENGTH) if is_sparse else self.weights.term_count
        )
        return self.output_coding.unit_count * (term_count + 1)

    @property
    @override
    def is_linear_in_features(self) -> bool:
        polynomial = self.pipeline.find_step(PolynomialFeatures)
        return polynomial is None or not polynomial.pairs

    @override
    def _compute_exact_terms(self, sample: Sample) -> Array:
        if isinstance(sample, np.ndarray) and sample.dtype == np.uint8:
            # Python integers are much faster than fractions on an image.
            terms = self.pipeline.transform(sample[None])[0]
            return terms.astype(object) if terms.dtype == np.uint8 else to_fractions(terms)
        return super()._compute_exact_terms(sample)

    @cached_property
    def _float_numerators(self) -> tuple[FloatArray, float] | None:
        """The exact numerators as floats with their largest L1 norm, if float64 represents them."""
        values, denominator = self.weights.values, self.weights.denominator
        if denominator is None:
            return None
        max_norm = np.abs(values).sum(axis=1).max()
        if max(max_norm, denominator) >= EXACT_INTEGER_BOUND:
            return None
        return values.astype(np.float64), float(max_norm)

    @override
    def _get_block_rows(self, x: Matrix) -> int:
        encoder = self.pipeline.find_step(OneHotEncoder)
        is_sparse = isinstance(x, SparseMatrix) or (encoder is not None and encoder.is_sparse)
        return _SPARSE_BLOCK_ROWS if is_sparse and self.is_linear_in_features else super()._get_block_rows(x)

    @override
    def _predict_block(self, x: Matrix, terms: Matrix) -> tuple[FloatArray, Array]:
        """Score in integers where float64 is exact, so that no tie needs recomputing in fractions."""
        if self._float_numerators and (scaled := scale_to_integers(get_values(terms))):
            integer_values, denominator = scaled
            numerators, max_norm = self._float_numerators
            if max(denominator, compute_max_abs(integer_values)) * max_norm < EXACT_INTEGER_BOUND:
                # Unlike the product's own conversion, this keeps the memory order.
                integer_terms = replace_values(terms, integer_values.astype(np.float64, copy=False))
                # NumPy is slow along an axis as short as that of the units.
                integer_scores = np.asfortranarray(integer_terms @ numerators[:, :-1].T)
                integer_scores += denominator * numerators[:, -1]
                score_denominator = denominator * (self.weights.denominator or 1)
                scores = integer_scores / score_denominator
                return scores, self.output_coding.decode(integer_scores, score_denominator)
        return super()._predict_block(x, terms)
