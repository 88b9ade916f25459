"""The expansion of categorical and text features to one column for each category or term."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, IntArray, downcast_array, map_row_blocks
from perceptron_tui.core.data.schema import Feature, find_coded_features
from perceptron_tui.core.exact import to_fractions
from perceptron_tui.core.matrices import Matrix, downcast_matrix, get_dense_block
from perceptron_tui.core.preprocessing.text import TextVectorizer
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.core.sparse import SparseMatrix, stack_sparse_columns

MISSING_CATEGORY = -1
MISSING_CATEGORY_NAME = "(missing)"
# The output is sparse if it has more columns than this, and this many for each feature.
_MAX_DENSE_COLUMNS = 256
_MIN_SPARSE_EXPANSION = 8


class OneHotEncoder(Transformer):
    """Expands each categorical feature, in place, to one indicator for each category that it declares.

    An unknown category sets no indicator. Each of `missing_category_features` has one more, for the value
    MISSING_CATEGORY. A text feature expands to the terms of its fitted entry in `vectorizers`.

    For each output column, `source_columns` holds the index of its feature, `is_indicator` whether it stands
    for a category or a term, and `category_values` the value that sets the indicator of a category.
    If `is_sparse`, the output is a SparseMatrix in which a numeric column of dense input stores every row.
    """

    def __init__(
        self,
        features: Sequence[Feature],
        missing_category_features: Sequence[int] = (),
        vectorizers: Mapping[int, TextVectorizer] = {},
    ) -> None:
        self.features = features
        self.missing_category_features = missing_category_features
        self.vectorizers = vectorizers
        self.coded_features = find_coded_features(features)
        self._widths = widths = np.ones(len(features), np.intp)
        for index in self.coded_features:
            vectorizer = vectorizers.get(index)
            widths[index] = len(vectorizer.vocabulary.terms if vectorizer else features[index].categories)
        widths[list(missing_category_features)] += 1
        self.column_count = int(widths.sum())
        self.is_sparse = self.column_count > max(_MAX_DENSE_COLUMNS, _MIN_SPARSE_EXPANSION * len(features))

    @cached_property
    def source_columns(self) -> IntArray:
        return np.repeat(np.arange(len(self.features)), self._widths)

    @cached_property
    def is_indicator(self) -> BoolArray:
        is_coded = np.zeros(len(self.features), bool)
        is_coded[self.coded_features] = True
        return is_coded.repeat(self._widths)

    @cached_property
    def category_values(self) -> IntArray:
        stops = self._widths.cumsum()
        values = np.arange(self.column_count) - (stops - self._widths).repeat(self._widths)
        values[stops[list(self.missing_category_features)] - 1] = MISSING_CATEGORY
        return values

    def get_output_columns(self, feature_index: int) -> slice:
        start = int(self._widths[:feature_index].sum())
        return slice(start, start + int(self._widths[feature_index]))

    def with_texts(self, features: Sequence[Feature]) -> Self:
        """Return an encoder with the same outputs, for values that index the texts of these features."""
        encoder = copy.copy(self)
        encoder.vectorizers = {
            index: vectorizer.with_corpus(features[index].corpus)
            for index, vectorizer in self.vectorizers.items()
        }
        return encoder

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        return self

    @override
    def transform(self, x: Matrix) -> Matrix:
        if not self.coded_features:
            return x
        if isinstance(x, SparseMatrix) or (self.is_sparse and x.dtype != object):
            return downcast_matrix(stack_sparse_columns(list(self._iter_sparse_parts(x))))
        encoded = map_row_blocks(self._encode_dense_categories, x, self.column_count)
        for index, vectorizer in self.vectorizers.items():
            terms = vectorizer.transform(x[:, index])
            encoded = encoded.astype(np.result_type(encoded, terms.dtype), copy=False)
            terms = terms.with_data(to_fractions(terms.data)) if x.dtype == object else terms
            encoded[:, self.get_output_columns(index)] = terms.to_dense()
        return encoded if x.dtype == object else downcast_array(encoded)

    def _encode_dense_categories(self, x: Array) -> Array:
        repeated = x.take(self.source_columns, axis=1)
        return np.where(self.is_indicator, (repeated == self.category_values).view(np.uint8), repeated)

    def _iter_sparse_parts(self, x: Matrix) -> Iterator[SparseMatrix]:
        """Yield the output columns of each coded feature, and of each run of numeric features, in order."""
        start = 0
        coded_columns = get_dense_block(x, slice(None), self.coded_features).T
        for index, codes in zip(self.coded_features, coded_columns, strict=True):
            if start < index:
                yield _copy_columns(x, start, index)
            vectorizer = self.vectorizers.get(index)
            yield vectorizer.transform(codes) if vectorizer else self._encode_categories(index, codes)
            start = index + 1
        if start < x.shape[1]:
            yield _copy_columns(x, start, x.shape[1])

    def _encode_categories(self, index: int, codes: Array) -> SparseMatrix:
        category_count = len(self.features[index].categories)
        is_missing = codes == MISSING_CATEGORY
        is_set = np.where(is_missing, index in self.missing_category_features, codes < category_count)
        columns = np.where(is_missing, category_count, codes.astype(np.intp))[is_set]
        ones = np.ones(len(columns), np.uint8)
        return SparseMatrix.from_row_lengths(ones, columns, is_set, int(self._widths[index]))

    @override
    def get_feature_names_out(self, input_features: Sequence[str]) -> Sequence[str]:
        if not self.coded_features:
            return input_features
        if len(input_features) == 1 and self.vectorizers:
            return self.vectorizers[0].vocabulary.terms
        names: list[str] = []
        for index, (name, feature) in enumerate(zip(input_features, self.features, strict=True)):
            if vectorizer := self.vectorizers.get(index):
                names += [f"{name}:{term}" for term in vectorizer.vocabulary.terms]
            else:
                names += [f"{name}={category}" for category in feature.categories] or [name]
            if index in self.missing_category_features:
                names.append(f"{name}={MISSING_CATEGORY_NAME}")
        return tuple(names)


def _copy_columns(x: Matrix, start: int, stop: int) -> SparseMatrix:
    """Return x[:, start:stop]. The zeros of a dense x are stored, so that a scaler can centre them."""
    if isinstance(x, SparseMatrix):
        return x.select_columns(np.arange(start, stop))
    width = stop - start
    indices = np.tile(np.arange(width, dtype=np.int32), len(x))
    return SparseMatrix.from_row_lengths(x[:, start:stop].ravel(), indices, np.full(len(x), width), width)
