"""The rows of a dataset that plots show, as numeric inputs."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray, find_largest
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import select_elements
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.enums import TermWeighting
from perceptron_tui.core.matrices import Matrix, get_dense_block, select_columns, to_dense, to_sparse
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.text import TextVectorizer, Vocabulary, to_text_indices
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.explain.formatting import format_feature_name

MAX_POINT_COUNT = 1500
MIN_POINT_COUNT = 50
MAX_VALUE_COUNT = 300_000
# Text, sparse data and long lists of categories are plotted by this many of their most frequent inputs.
MAX_REDUCED_INPUTS = 200
MAX_STANDARDIZED_VALUE = 1e100
# With more inputs, subspace iteration replaces a full decomposition, whose matrix is inputs × inputs.
MAX_DECOMPOSED_INPUTS = 64
SUBSPACE_ITERATION_COUNT = 5
SUBSPACE_OVERSAMPLING = 4
_FIBONACCI_MULTIPLIER = 2654435769


class PlotSample:
    """`inputs` is (rows, inputs): the features of `rows`, with gaps filled and categories one-hot encoded.

    If `is_reduced`, they are only some of the inputs, so no point maps back to a sample.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, schema = dataset, dataset.schema
        self.encoder = OneHotEncoder(() if dataset.is_sparse else schema.features)
        self.is_reduced = dataset.is_sparse or self.encoder.is_sparse or bool(schema.text_indices)
        input_count = MAX_REDUCED_INPUTS if self.is_reduced else self.encoder.column_count
        max_count = max(MIN_POINT_COUNT, min(MAX_POINT_COUNT, MAX_VALUE_COUNT // input_count))
        self.rows = _choose_rows(dataset, max_count)
        self._feature_indices: IntArray = np.arange(len(self.encoder.features))
        if isinstance(dataset.x, SparseMatrix):
            self._feature_indices = _find_frequent_columns(dataset.x[self.rows])
        features, x = select_elements(schema.features, self._feature_indices), self._get_features(self.rows)
        self._imputer = Imputer(features, np.zeros(len(features)))
        if len(self.rows):
            self._imputer.fit(x, np.arange(len(self.rows)))
        if self.is_reduced:
            self.encoder = OneHotEncoder(features, vectorizers=_fit_vectorizers(features, x))
        self._input_indices: IntArray = np.arange(self.encoder.column_count)
        if self.is_reduced and self.encoder.column_count > MAX_REDUCED_INPUTS:
            self._input_indices = _find_frequent_columns(self.encoder.transform(self._imputer.transform(x)))
        self.input_count = len(self._input_indices)
        self.inputs = self.encode_rows(self.rows)
        with np.errstate(all="ignore"):
            self.mean: FloatArray = np.nan_to_num(self.inputs.sum(axis=0) / max(1, len(self.rows)))

    @property
    def typical_values(self) -> FloatArray:
        """(features,) each feature's median, or its most frequent category."""
        return self._imputer.fill_values

    def get_input_name(self, index: int) -> str:
        return format_feature_name(self._input_names[self._input_indices[index]])

    @cached_property
    def _input_names(self) -> Sequence[str]:
        return self.encoder.get_feature_names_out([feature.name for feature in self.encoder.features])

    def _get_features(self, rows: IntArray) -> Array:
        x = self.dataset.x
        return get_dense_block(x, rows, self._feature_indices) if isinstance(x, SparseMatrix) else x[rows]

    def encode_rows(self, rows: IntArray) -> FloatArray:
        encoded = self.encoder.transform(self._imputer.transform(self._get_features(rows)))
        if self.is_reduced:
            encoded = select_columns(encoded, self._input_indices)
        return to_dense(encoded).astype(np.float64)

    @cached_property
    def scale(self) -> FloatArray:
        """(inputs,) the standard deviations. Pixels, bits and indicators already share a scale, so have 1."""
        if self.dataset.schema.shape or self.dataset.is_sparse or not len(self.rows):
            return np.ones(self.input_count)
        with np.errstate(all="ignore"):
            deviations = self.inputs.std(axis=0)
        return np.where(
            np.isfinite(deviations) & (deviations > 0) & ~self.encoder.is_indicator[self._input_indices],
            deviations,
            1.0,
        )

    @cached_property
    def _standardized_inputs(self) -> FloatArray:
        with np.errstate(all="ignore"):
            standardized = np.nan_to_num((self.inputs - self.mean) / self.scale)
        return standardized.clip(-MAX_STANDARDIZED_VALUE, MAX_STANDARDIZED_VALUE)

    @cached_property
    def components(self) -> FloatArray:
        """(2, inputs) the first principal directions of the standardised inputs."""
        return _compute_principal_directions(self._standardized_inputs, 2)

    def compute_orthogonal_direction(self, weights: FloatArray) -> FloatArray:
        """Return the first principal direction with its part along `weights` removed, both standardised."""
        with np.errstate(all="ignore"):
            normal = weights * self.scale
            normal = np.nan_to_num(normal / np.abs(normal).max())
        if not normal.any():
            return np.asarray(self.components[0])
        normal /= np.linalg.norm(normal)
        x = self._standardized_inputs
        return np.asarray(_compute_principal_directions(x - np.outer(x @ normal, normal), 1)[0])


@lru_cache(maxsize=2)
def get_plot_sample(dataset: Dataset) -> PlotSample:
    return PlotSample(dataset)


def _choose_rows(dataset: Dataset, max_count: int) -> IntArray:
    """Choose about `max_count` rows by a hash of their ids, so that an edit does not change the choice."""
    if len(dataset) <= max_count:
        return np.arange(len(dataset))
    hashes = dataset.row_ids.astype(np.uint32) * np.uint32(_FIBONACCI_MULTIPLIER)
    return np.flatnonzero(hashes < 2**32 * max_count / len(dataset))


def _find_frequent_columns(x: Matrix) -> IntArray:
    """Return the MAX_REDUCED_INPUTS columns with the most stored values, or at least one, in order."""
    columns, counts = np.unique(np.append(to_sparse(x).indices, 0), return_counts=True)
    return np.sort(columns[find_largest(counts, MAX_REDUCED_INPUTS)])


def _fit_vectorizers(features: Sequence[Feature], x: Array) -> dict[int, TextVectorizer]:
    """Fit on the texts of x alone, since splitting a whole corpus would delay the first frame."""
    vectorizers = {}
    for index, feature in enumerate(features):
        if feature.is_text:
            corpus = feature.corpus.select_texts(to_text_indices(x[:, index]))
            vectorizer = TextVectorizer.fit(corpus, np.arange(len(x)), TermWeighting.TFIDF, ngrams=1)
            # A feature needs an input even if it has no words.
            if not vectorizer.vocabulary.terms:
                vectorizer = TextVectorizer(Vocabulary(("",), 1, None), corpus)
            vectorizers[index] = vectorizer.with_corpus(feature.corpus)
    return vectorizers


def _compute_principal_directions(x: FloatArray, count: int) -> FloatArray:
    """Return (count, inputs) unit vectors for centred `x`, each with a sign that small edits keep."""
    basis = None
    if x.shape[1] > MAX_DECOMPOSED_INPUTS:
        basis = np.random.RandomState(0).randn(x.shape[1], count + SUBSPACE_OVERSAMPLING)
        for _ in range(SUBSPACE_ITERATION_COUNT):
            basis = np.linalg.qr(x.T @ (x @ basis))[0]
        x = x @ basis
    vectors = np.linalg.eigh(x.T @ x)[1][:, ::-1][:, :count]
    directions = (vectors if basis is None else basis @ vectors).T
    return np.where(directions.sum(axis=1, keepdims=True) < 0, -directions, directions)
