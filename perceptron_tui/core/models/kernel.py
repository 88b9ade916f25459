"""The kernel model: one weight for each stored training sample."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.exact import to_fractions
from perceptron_tui.core.matrices import Matrix, to_dense
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.scale import StandardScaler

_FLOAT32_EXACT_INTEGER_BOUND = 2**24
# Scoring one sample in fractions against more stored values than this would delay a keypress.
_MAX_EXACT_SUPPORT_SIZE = 2**13


def to_matmul_dtype(x: Array) -> Array:
    """Return x as float32 if that keeps the dot product of any two rows exact, and otherwise as float64."""
    if x.dtype == np.uint8:
        single = x.astype(np.float32)
        if np.einsum("ij,ij->i", single, single).max(initial=0) < _FLOAT32_EXACT_INTEGER_BOUND:
            return single
    return x.astype(np.float64, copy=False)


def compute_polynomial_kernel(x: Array, z: Array, coef0: float, gamma: float, degree: int) -> FloatArray:
    """Return the (len(x), len(z)) matrix of (coef0 + gamma * x·z) ** degree."""
    # For one row, BLAS gains nothing and would block on any thread that is training.
    dot_products = np.einsum("ij,kj->ik", x, z) if len(x) == 1 else x @ z.T
    base: FloatArray = dot_products.astype(np.float64, copy=False)
    base *= gamma
    base += coef0
    # Exponentiation by squaring is several times faster than np.power, and exact on integers.
    later_bits = f"{degree:b}"[1:]
    power = base.copy() if "1" in later_bits else base
    for bit in later_bits:
        power *= power
        if bit == "1":
            power *= base
    return power


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelModel(Model):
    """The terms are (1 + gamma * x·z) ** degree for each support vector z, and every bias is 0.

    If `scaler` is set, the support vectors are standardized, and so is x before the kernel is applied.
    """

    kind = ModelKind.KERNEL

    support_vectors: Array
    gamma: Fraction
    degree: int
    scaler: StandardScaler | None = None

    @override
    def with_preprocessing(self, pipeline: Pipeline, schema: Schema) -> Self:
        scaler = pipeline.find_step(StandardScaler)
        return replace(self, scaler=scaler, pipeline=pipeline.drop_step(StandardScaler), schema=schema)

    @cached_property
    def _float_support_vectors(self) -> Array:
        return to_matmul_dtype(self.support_vectors)

    @override
    def compute_terms(self, inputs: Matrix) -> Array:
        inputs = to_dense(inputs)
        if inputs.dtype == object:
            dot_products = inputs @ to_fractions(self.support_vectors).T
            return np.asarray((1 + self.gamma * dot_products) ** self.degree)
        x = to_matmul_dtype(to_dense(self.scaler.transform(inputs)) if self.scaler else inputs)
        return compute_polynomial_kernel(x, self._float_support_vectors, 1.0, float(self.gamma), self.degree)

    @property
    @override
    def term_names(self) -> tuple[str, ...]:
        return tuple(f"stored {number}" for number in range(1, len(self.support_vectors) + 1))

    @cached_property
    @override
    def input_weights(self) -> FloatArray:
        """(units, inputs): the sum of the support vectors, weighted by each unit's weights."""
        support_vectors = self._float_support_vectors
        with np.errstate(all="ignore"):
            weighted_sum = self.weights.coef_.astype(support_vectors.dtype) @ support_vectors
        return np.nan_to_num(np.asarray(weighted_sum, dtype=np.float64))

    @property
    @override
    def prediction_cost(self) -> int:
        return self.weights.values.size + self.support_vectors.size

    @property
    @override
    def support_vector_count(self) -> int:
        return len(self.support_vectors)

    @property
    @override
    def _scores_one_sample_exactly(self) -> bool:
        return self.weights.is_exact and self.support_vectors.size <= _MAX_EXACT_SUPPORT_SIZE
