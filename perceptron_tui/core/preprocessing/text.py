"""Bag-of-words features of a text column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.data.corpus import Corpus
from perceptron_tui.core.enums import TermWeighting
from perceptron_tui.core.matrices import compute_squared_norms, iter_matrix_blocks
from perceptron_tui.core.sparse import SparseMatrix

MISSING_TEXT = -1


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms of the training texts: words in alphabetical order, then any pairs of words.

    `idf` is (terms,) inverse document frequencies, or None for plain counts.
    """

    terms: Sequence[str]
    ngrams: int
    idf: FloatArray | None

    @cached_property
    def term_indices(self) -> dict[str, int]:
        return {term: index for index, term in enumerate(self.terms)}


@dataclass(frozen=True, eq=False)
class TextVectorizer:
    """Maps indices of the texts of `corpus` to one column for each term of `vocabulary`.

    With idf, a value is (1 + ln count) * idf, and each row is scaled to unit length: scikit-learn's
    TfidfVectorizer with sublinear_tf. If the vocabulary was fitted on corpus, `corpus_columns` holds the
    index in it of each term of corpus, or -1.
    """

    vocabulary: Vocabulary
    corpus: Corpus
    corpus_columns: IntArray | None = None

    @classmethod
    def fit(cls, corpus: Corpus, text_indices: Array, weighting: TermWeighting, ngrams: int) -> Self:
        """Learn the vocabulary from the (training rows,) text_indices, which are NaN where missing."""
        term_counts = corpus.count_terms(ngrams)
        counts = term_counts.counts
        text_frequencies = np.bincount(to_text_indices(text_indices) % len(counts), minlength=len(counts))
        document_frequencies = counts.reduce_columns(
            text_frequencies.astype(np.float64).repeat(counts.row_lengths)
        )
        columns = np.flatnonzero(document_frequencies)
        idf = None
        if weighting is TermWeighting.TFIDF:
            idf = 1 + np.log((1 + len(text_indices)) / (1 + document_frequencies[columns]))
        corpus_columns = np.full(counts.column_count, -1, np.int32)
        corpus_columns[columns] = np.arange(len(columns))
        return cls(Vocabulary(term_counts.terms.select(columns), ngrams, idf), corpus, corpus_columns)

    def with_corpus(self, corpus: Corpus) -> Self:
        return self if corpus is self.corpus else replace(self, corpus=corpus, corpus_columns=None)

    def transform(self, text_indices: Array) -> SparseMatrix:
        """Map (rows,) text_indices to (rows, terms). Terms that are not in the vocabulary are ignored."""
        counts = self._count_terms(to_text_indices(text_indices))
        if self.vocabulary.idf is None:
            return counts
        weighted = counts.astype(np.float64)
        for block in iter_matrix_blocks(weighted):
            weights = np.log(block.data, out=block.data)
            weights += 1
            weights *= self.vocabulary.idf[block.indices]
            weights /= np.sqrt(compute_squared_norms(block)).repeat(block.row_lengths)
        return weighted

    def _count_terms(self, text_indices: IntArray) -> SparseMatrix:
        vocabulary = self.vocabulary
        if self.corpus_columns is not None:
            counts = self.corpus.count_terms(vocabulary.ngrams).counts[text_indices]
            return counts.map_columns(self.corpus_columns, len(vocabulary.terms))
        # Splitting only these texts keeps a few predictions quick, however large the corpus is.
        term_counts = self.corpus.select_texts(text_indices).count_terms(vocabulary.ngrams)
        columns = np.array([vocabulary.term_indices.get(term, -1) for term in term_counts.terms], np.int32)
        return term_counts.counts[:-1].map_columns(columns, len(vocabulary.terms))


def to_text_indices(values: Array) -> IntArray:
    """Return the values of a text feature as integers, with MISSING_TEXT for NaN."""
    return np.nan_to_num(values.astype(np.float64), nan=MISSING_TEXT).astype(np.intp)
