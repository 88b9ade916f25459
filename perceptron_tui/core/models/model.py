"""The interface of a trained model, and the scoring that all kinds share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, compute_max_abs
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import ScoreOverflowError
from perceptron_tui.core.exact import Number, to_fraction
from perceptron_tui.core.matrices import Matrix, get_row, get_values
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.core.models.probabilities import compute_probabilities
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.sparse import SparseMatrix

# Samples are scored in blocks of about this many terms, which stay in the CPU cache.
_BLOCK_SIZE = 2**17
_MIN_BLOCK_ROWS = 256
# A float score this close to a tie, relative to its largest possible size, is recomputed in fractions.
_TIE_TOLERANCE = 1e-11
_MAX_SCORE = 10**308

# The value of a text feature is its text, or an index into the texts of the model's schema.
# A sparse sample is a matrix of one row.
type Sample = Sequence[Number | str] | Array | SparseMatrix


class ModelKind(Enum):
    """A view that depends on the form of a model lists the kinds that it supports."""

    LINEAR = auto()
    KERNEL = auto()
    VOTED = auto()
    MLP = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """A unit's score is weights · terms + bias, and `output_coding` maps the scores to a label.

    `pipeline` maps a sample's features to inputs in the units of the data, and each kind of model maps
    inputs to terms in its own way. A learner builds a model with an empty pipeline and schema, which scores
    the learner's own arrays; with_preprocessing turns it into a model of raw samples.
    """

    kind: ClassVar[ModelKind]

    weights: WeightMatrix
    output_coding: OutputCoding
    pipeline: Pipeline = field(default_factory=Pipeline)
    schema: Schema = field(default_factory=lambda: Schema((), ()))

    @abstractmethod
    def with_preprocessing(self, pipeline: Pipeline, schema: Schema) -> Self:
        """Return the equivalent model of raw samples, given the pipeline that produced its inputs."""

    @abstractmethod
    def compute_terms(self, inputs: Matrix) -> Matrix:
        """Map (samples, inputs) to the (samples, terms) that the weights multiply. Fractions stay exact."""

    @property
    @abstractmethod
    def term_names(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def input_weights(self) -> FloatArray:
        """(units, inputs): how much each input counts for each unit, for display in the input's shape."""

    @property
    @abstractmethod
    def prediction_cost(self) -> int:
        """The approximate number of multiplications that one prediction takes."""

    @property
    def layers(self) -> tuple[WeightMatrix, ...]:
        """The weights of every layer, from the inputs to the output units. The last is `weights`."""
        return (self.weights,)

    @property
    def layer_unit_names(self) -> tuple[tuple[str, ...], ...]:
        """The names of the units in each of `layers`."""
        return (self.output_coding.unit_names,)

    @property
    def unit_addresses(self) -> list[tuple[int, int]]:
        """The (layer index, unit index) of each output unit, and then of each hidden unit."""
        layers = self.layers
        layer_indices = (len(layers) - 1, *range(len(layers) - 1))
        return [(index, unit) for index in layer_indices for unit in range(len(layers[index].values))]

    @property
    def parameter_count(self) -> int:
        """The number of weights and biases in all of `layers`."""
        return sum(layer.values.size for layer in self.layers)

    @property
    def support_vector_count(self) -> int | None:
        """The number of training samples that the model stores, or None for a kind that stores none."""
        return None

    @property
    def is_linear_in_features(self) -> bool:
        """Whether every decision boundary is flat in the space of the one-hot encoded features."""
        return False

    @cached_property
    def input_names(self) -> Sequence[str]:
        return self.pipeline.get_feature_names_out(self.schema.feature_names)

    def with_cutoff(self, cutoff: Fraction | None) -> Self:
        """Return the model that predicts its positive class above this score. None restores its own."""
        if cutoff == self.output_coding.cutoff:
            return self
        return replace(self, output_coding=self.output_coding.with_cutoff(cutoff))

    def with_texts(self, schema: Schema) -> Self:
        """Return the model of samples whose text features index the texts of schema.

        Call it before scoring rows of another file, or of a dataset that was edited after training.
        """
        texts = {
            index: schema.features[index]
            for index in self.schema.text_indices
            if schema.features[index] is not self.schema.features[index]
        }
        if not texts:
            return self
        encoder = self.pipeline.get_step(OneHotEncoder).with_texts(schema.features)
        return replace(
            self, pipeline=self.pipeline.replace_step(encoder), schema=self.schema.replace_features(texts)
        )

    def compute_sample_inputs(self, sample: Sample) -> Array:
        """Return the (inputs,) values of one sample, in the units of the data."""
        model, numbers = self._encode_texts(sample)
        inputs: Array = model.pipeline.transform(convert_to_matrix(numbers))[0]
        return inputs

    def _encode_texts(self, sample: Sample) -> tuple[Self, Sample]:
        """Return a model and a sample without strings that together are equivalent to this pair."""
        if isinstance(sample, np.ndarray | SparseMatrix):
            return self, sample
        texts = {
            index: replace(self.schema.features[index], categories=(value,))
            for index, value in enumerate(sample)
            if isinstance(value, str)
        }
        numbers = [0.0 if index in texts else value for index, value in enumerate(sample)]
        return self.with_texts(self.schema.replace_features(texts)), numbers

    def decision_function(self, x: Matrix) -> FloatArray:
        """Map (samples, features) to (samples, units) scores."""
        return self.predict_with_scores(x)[0]

    def predict(self, x: Matrix) -> Array:
        """Map (samples, features) to labels in the form of Dataset.labels."""
        return np.concatenate([labels for _, labels in self._iter_predictions(x)])

    def predict_proba(self, x: Matrix) -> FloatArray:
        """Map (samples, features) to (samples, classes) probabilities, if output_coding.has_probabilities."""
        return self.compute_probabilities(self.decision_function(x))

    def compute_probabilities(self, scores: Array) -> FloatArray:
        """Map (samples, units) scores to a probability for each class of the schema."""
        return compute_probabilities(scores, self.output_coding, len(self.schema.classes))

    def predict_with_scores(self, x: Matrix) -> tuple[FloatArray, Array]:
        """Return decision_function(x) and predict(x) from one pass."""
        scores, labels = zip(*self._iter_predictions(x), strict=True)
        return np.concatenate(scores), np.concatenate(labels)

    def predict_one(self, sample: Sample) -> tuple[list[Number], Array]:
        """Return one sample's scores, as fractions if the model is exact, and its label."""
        model, numbers = self._encode_texts(sample)
        if not self._scores_one_sample_exactly:
            scores, labels = model.predict_with_scores(convert_to_matrix(numbers))
            return scores[0].tolist(), labels[0]
        scores = model._compute_exact_scores(numbers)
        return scores.tolist(), self.output_coding.decode(scores[None])[0]

    @property
    def _scores_one_sample_exactly(self) -> bool:
        return self.weights.is_exact

    def _compute_exact_scores(self, sample: Sample) -> Array:
        terms = self._compute_exact_terms(sample)
        nonzero = np.flatnonzero(terms)
        values = self.weights.values
        numerators = values[:, nonzero] @ terms[nonzero] + values[:, -1]
        scores: Array = numerators * Fraction(1, self.weights.denominator or 1)
        if np.abs(scores).max() > _MAX_SCORE:
            raise ScoreOverflowError
        return scores

    def _compute_exact_terms(self, sample: Sample) -> Array:
        """Return (terms,) as an object array of fractions or integers."""
        if isinstance(sample, SparseMatrix):
            return self._compute_exact_sparse_terms(sample)
        values = sample if isinstance(sample, np.ndarray) else np.array(sample, dtype=object)
        # Zeros stay integers, since a sparse sample may have millions of them.
        row = np.zeros((1, len(values)), dtype=object)
        for column in np.flatnonzero(values).tolist():
            value = values[column]
            row[0, column] = to_fraction(value) if value == value else value
        terms: Array = self.compute_terms(self.pipeline.transform(row))[0]
        return terms

    def _compute_exact_sparse_terms(self, sample: SparseMatrix) -> Array:
        """Expand only the columns that the model has weights for."""
        if selector := self.pipeline.find_step(ColumnSelector):
            narrow_model = replace(self, pipeline=self.pipeline.drop_step(ColumnSelector))
            return narrow_model._compute_exact_terms(selector.transform(sample)[0])
        return self._compute_exact_terms(sample[0])

    def _get_block_rows(self, x: Matrix) -> int:
        return max(_MIN_BLOCK_ROWS, _BLOCK_SIZE // (self.weights.term_count + 1))

    def _iter_predictions(self, x: Matrix) -> Iterator[tuple[FloatArray, Array]]:
        block_rows = self._get_block_rows(x)
        for start in range(0, max(1, len(x)), block_rows):
            block = x[start : start + block_rows]
            with np.errstate(over="ignore", invalid="ignore"):
                prediction = self._predict_block(block, self.compute_terms(self.pipeline.transform(block)))
            yield prediction

    def _predict_block(self, x: Matrix, terms: Matrix) -> tuple[FloatArray, Array]:
        scores = terms @ self.weights.coef_.T + self.weights.intercept_
        if not np.isfinite(scores).all():
            raise ScoreOverflowError
        labels = self.output_coding.decode(scores)
        if self.weights.is_exact:
            for row in self._find_near_ties(terms, scores):
                exact_scores = self._compute_exact_scores(get_row(x, row))
                scores[row] = exact_scores
                labels[row] = self.output_coding.decode(exact_scores[None])[0]
        return scores, labels

    def _find_near_ties(self, terms: Matrix, scores: FloatArray) -> Array:
        """Return the rows whose label could be changed by the rounding error of scores."""
        max_abs_score = (
            max(1, compute_max_abs(get_values(terms))) * np.abs(self.weights.float_values).sum(axis=1).max()
        )
        return np.flatnonzero(self.output_coding.compute_margins(scores) < _TIE_TOLERANCE * max_abs_score)


def convert_to_matrix(sample: Sample) -> Matrix:
    return sample if isinstance(sample, SparseMatrix) else np.asarray(sample, dtype=np.float64)[None]
