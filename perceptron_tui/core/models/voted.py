"""Freund and Schapire's voted perceptron: the weights that a run passed through vote on each sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, compute_max_abs
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.decision import find_winners
from perceptron_tui.core.errors import ScoreOverflowError, WeightOverflowError
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, scale_to_integers
from perceptron_tui.core.matrices import Matrix, get_values, replace_values
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.scale import StandardScaler


@dataclass(frozen=True, eq=False, kw_only=True)
class VotedModel(Model):
    """The terms are the votes of each voter's units, and a unit's score is the sum of count * vote.

    `voters` is (voters * units, inputs + 1), biases last, to be divided by `voter_denominator`. It holds
    integers if the model is exact. A vote is ±1; for argmax units it is 1 for the winner and 0 otherwise.
    """

    kind = ModelKind.VOTED

    voters: FloatArray
    voter_denominator: int = 1

    @classmethod
    def from_voters(cls, voters: Sequence[tuple[WeightMatrix, int]], coding: OutputCoding) -> Self:
        """voters holds (weights, count) pairs, whose scores `coding` decodes."""
        matrices, counts = zip(*voters, strict=True)
        integer_voters = _stack_as_integers(matrices)
        values, denominator = integer_voters or (np.vstack([matrix.float_values for matrix in matrices]), 1)
        values[:, -1] -= coding.threshold * denominator
        if integer_voters and coding.threshold:
            values, denominator = 2 * values, 2 * denominator
        weights = np.zeros((coding.unit_count, len(values) + 1), dtype=np.int64)
        weights[:, :-1] = np.kron(counts, np.eye(coding.unit_count, dtype=np.int64))
        return cls(
            weights=WeightMatrix(weights.astype(object), 1)
            if integer_voters
            else WeightMatrix(weights * 1.0),
            output_coding=replace(coding, trained_threshold=0.0, has_probabilities=False),
            voters=values,
            voter_denominator=denominator,
        )

    @property
    def voter_count(self) -> int:
        return len(self.voters) // self.output_coding.unit_count

    @override
    def with_preprocessing(self, pipeline: Pipeline, schema: Schema) -> Self:
        voters = self.voters
        if scaler := pipeline.find_step(StandardScaler):
            with np.errstate(over="ignore", invalid="ignore"):
                voters = scaler.inverse_transform_weights(voters)
            if not np.isfinite(voters).all():
                raise WeightOverflowError
        return replace(self, voters=voters, pipeline=pipeline.drop_step(StandardScaler), schema=schema)

    @override
    def compute_terms(self, inputs: Matrix) -> Array:
        # On integers, a score of exactly 0 is computed as 0.
        scaled = scale_to_integers(get_values(inputs)) if self.weights.is_exact else None
        x, bias_input = (replace_values(inputs, scaled[0]), scaled[1]) if scaled else (inputs, 1)
        scores = x @ self.voters[:, :-1].T + float(bias_input) * self.voters[:, -1]
        if not math.isfinite(compute_max_abs(scores)):
            raise ScoreOverflowError
        coding = self.output_coding
        if coding.kind is CodingKind.ARGMAX:
            winners = find_winners(scores.reshape(-1, coding.unit_count))
            return np.eye(coding.unit_count)[winners].reshape(scores.shape)
        # A cut-off applies to the sum of the votes, not to each voter.
        return 2.0 * coding.with_cutoff(None).compute_activations(scores) - 1

    @cached_property
    @override
    def term_names(self) -> tuple[str, ...]:
        numbers = np.arange(1, self.voter_count + 1).repeat(self.output_coding.unit_count)
        return tuple(f"voter {number}" for number in numbers.tolist())

    @cached_property
    @override
    def input_weights(self) -> FloatArray:
        """(units, inputs): the average of the voters, weighted by their counts."""
        counts = self.weights.coef_
        return np.asarray(counts / counts[0].sum() @ self.voters[:, :-1] / self.voter_denominator)

    @property
    @override
    def prediction_cost(self) -> int:
        return self.voters.size + self.weights.values.size

    @property
    @override
    def _scores_one_sample_exactly(self) -> bool:
        return False

    @override
    def _find_near_ties(self, terms: Matrix, scores: FloatArray) -> Array:
        """A sum of counts has no rounding error."""
        return np.empty(0, dtype=np.intp)


def _stack_as_integers(matrices: Sequence[WeightMatrix]) -> tuple[FloatArray, int] | None:
    """Return the numerators over a common denominator, or None unless float64 represents them all."""
    denominators = [matrix.denominator or EXACT_INTEGER_BOUND for matrix in matrices]
    denominator = math.lcm(*denominators)
    if denominator >= EXACT_INTEGER_BOUND:
        return None
    factors = (denominator // divisor for divisor in denominators)
    numerators = np.vstack([matrix.values * factor for matrix, factor in zip(matrices, factors, strict=True)])
    if np.abs(numerators).max() >= EXACT_INTEGER_BOUND:
        return None
    return numerators.astype(np.float64), denominator
