"""The term counts of a collection of texts."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload, override

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import CACHED_BLOCK_SIZE, Array, IntArray, downcast_array, iter_row_blocks
from perceptron_tui.core.data.tokens import TokenizedTexts
from perceptron_tui.core.sparse import INDEX_DTYPE, SparseMatrix


@dataclass(frozen=True, eq=False)
class Terms(Sequence[str]):
    """The words at `word_indices`, then the pairs of words at the (pairs, 2) `pair_indices`.

    `words` is a sorted object array. Each pair is joined on demand, as there may be millions.
    """

    words: Array
    word_indices: IntArray
    pair_indices: IntArray

    @override
    def __len__(self) -> int:
        return len(self.word_indices) + len(self.pair_indices)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    @override
    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return tuple(map(self.__getitem__, position))
        if position < len(self.word_indices):
            return self.words[self.word_indices[position]]
        return " ".join(self.words[self.pair_indices[position - len(self.word_indices)]])

    @override
    def __iter__(self) -> Iterator[str]:
        yield from self.words[self.word_indices].tolist()
        yield from map(" ".join, self.words[self.pair_indices].tolist())

    def select(self, indices: IntArray) -> Terms:
        """Return the terms at these ascending indices."""
        word_count = np.searchsorted(indices, len(self.word_indices))
        pair_indices = self.pair_indices[indices[word_count:] - len(self.word_indices)]
        return Terms(self.words, self.word_indices[indices[:word_count]], pair_indices)


@dataclass(frozen=True, eq=False)
class TermCounts:
    """`counts` is (texts + 1, terms). Its last row is empty, so that the index -1 is a missing text."""

    counts: SparseMatrix
    terms: Terms


class Corpus:
    """Counts the terms of texts once, for all the folds and runs that use them. Thread-safe."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._lock = threading.Lock()
        self._counts_by_ngrams: dict[int, TermCounts] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Corpus, (self._texts,)

    def select_texts(self, indices: IntArray) -> Corpus:
        """Return the corpus of these texts, in which the index -1 is an empty one."""
        return Corpus([self._texts[index] if index >= 0 else "" for index in indices.tolist()])

    def count_terms(self, ngrams: int) -> TermCounts:
        """Return how often each term of `split_terms(text, ngrams)` occurs in each text."""
        with self._lock:
            if ngrams not in self._counts_by_ngrams:
                self._counts_by_ngrams[ngrams] = _count_terms(self._texts, ngrams)
            return self._counts_by_ngrams[ngrams]


def _count_terms(texts: Sequence[str], ngrams: int) -> TermCounts:
    tokens = TokenizedTexts(texts)
    word_count = len(tokens.words)
    limits.check_sparse_size(len(texts), word_count, 0)
    blocks = iter_row_blocks(max(1, len(texts)), tokens.chunk_count // max(1, len(texts)), CACHED_BLOCK_SIZE)
    counted_blocks = [_count_block(tokens, block, ngrams) for block in blocks]
    row_lengths, terms, counts = map(np.concatenate, zip(*counted_blocks, strict=True))
    pairs = np.empty((0, 2), INDEX_DTYPE)
    if ngrams > 1:
        is_pair = terms >= word_count
        pair_keys, pair_columns = np.unique(terms[is_pair] - word_count, return_inverse=True)
        pairs = np.column_stack(np.divmod(pair_keys, max(1, word_count))).astype(INDEX_DTYPE)
        terms[is_pair] = word_count + pair_columns
    term_count = word_count + len(pairs)
    limits.check_sparse_size(len(texts), term_count, len(terms))
    matrix = SparseMatrix.from_row_lengths(counts, terms, np.append(row_lengths, 0), term_count)
    return TermCounts(matrix, Terms(tokens.words, np.arange(word_count), pairs))


def _count_block(tokens: TokenizedTexts, texts: slice, ngrams: int) -> tuple[IntArray, IntArray, Array]:
    """Return the number of distinct terms in each text, those terms, and how often each occurs in it.

    With n words, a word's term is its index, and the pair of words (a, b) is the term n + a * n + b.
    """
    rows, terms = tokens.list_occurrences(texts)
    word_count = term_bound = len(tokens.words)
    if ngrams > 1:
        is_pair = rows[:-1] == rows[1:]
        rows = np.concatenate([rows, rows[1:][is_pair]])
        terms = np.concatenate([terms, ((terms[:-1] + 1) * word_count + terms[1:])[is_pair]])
        term_bound += word_count**2
    term_bits = term_bound.bit_length()
    keys, counts = np.unique(rows << term_bits | terms, return_counts=True)
    row_lengths = np.bincount(keys >> term_bits, minlength=len(range(tokens.text_count)[texts]))
    terms = (keys & (2**term_bits - 1)).astype(np.int64 if ngrams > 1 else INDEX_DTYPE)
    return row_lengths, terms, downcast_array(counts[:, None])[:, 0]
