"""The words of a collection of texts, as integer codes.

No word spans a space, so the texts are cut into chunks at spaces, and only the distinct chunks need the full
rule of `split_words`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched, chain, count
from typing import NamedTuple

import numpy as np
lazy import polars as pl

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.sparse import concatenate_ranges
from perceptron_tui.core.words import split_words

# Below this total length, importing Polars takes longer than splitting without it.
MIN_POLARS_CHARACTERS = 5_000_000
# Texts are split a batch at a time, so that their strings stay in the processor's cache.
_BATCH_SIZE = 200


class FactorizedGroups(NamedTuple):
    """Group g is the strings at `codes[offsets[g]:offsets[g + 1]]` among the distinct `strings`."""

    strings: list[str]
    codes: IntArray
    offsets: IntArray


class TokenizedTexts:
    """`words` is the sorted object array of the distinct words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text_count = len(texts)
        is_large = sum(map(len, texts)) >= MIN_POLARS_CHARACTERS
        self._chunks = _split_with_polars(texts) if is_large else _factorize_groups(map(str.split, texts))
        words, codes, self._word_offsets = _factorize_groups(map(split_words, self._chunks.strings))
        order = np.array(sorted(range(len(words)), key=words.__getitem__), np.intp)
        self.words = np.array(words, object)[order]
        self._word_indices = order.argsort().take(codes)
        self._word_counts = np.diff(self._word_offsets)

    @property
    def chunk_count(self) -> int:
        return len(self._chunks.codes)

    def list_occurrences(self, texts: slice) -> tuple[IntArray, IntArray]:
        """Return, for each word of these texts in order, its text's index among them and its word index."""
        offsets = self._chunks.offsets[texts.start : texts.stop + 1]
        chunk_codes = self._chunks.codes[offsets[0] : offsets[-1]].astype(np.intp)
        word_counts = self._word_counts.take(chunk_codes)
        positions = concatenate_ranges(self._word_offsets.take(chunk_codes), word_counts)
        rows = np.arange(len(offsets) - 1).repeat(np.diff(offsets)).repeat(word_counts)
        return rows, self._word_indices.take(positions)


def _factorize_groups(groups: Iterable[list[str]]) -> FactorizedGroups:
    indices: defaultdict[str, int] = defaultdict(count().__next__)
    codes, lengths = [np.empty(0, np.int32)], [0]
    for batch in batched(groups, _BATCH_SIZE, strict=False):
        lengths.extend(map(len, batch))
        codes.append(np.fromiter(map(indices.__getitem__, chain.from_iterable(batch)), np.int32))
    return FactorizedGroups(list(indices), np.concatenate(codes), np.cumsum(lengths))


def _split_with_polars(texts: Sequence[str]) -> FactorizedGroups:
    # Polars refuses a lone surrogate. It separates words, as the question mark that replaces it does.
    valid_texts = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
    categories = pl.Categories.random()
    chunks = pl.col("text").str.split(" ").cast(pl.List(pl.Categorical(categories)))
    frame = pl.LazyFrame({"text": valid_texts}).select(chunks).collect(engine="streaming")
    lists = frame.to_series()
    return FactorizedGroups(
        categories.to_series().to_list(),
        lists.explode().to_physical().to_numpy(),
        np.append(0, lists.list.len().to_numpy().cumsum(dtype=np.intp)),
    )
