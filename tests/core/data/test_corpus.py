"""Term counts equal those of splitting each text on its own, with and without Polars."""

import random
from collections import Counter

import pytest

from perceptron_tui.core.data import corpus, tokens
from perceptron_tui.core.words import split_terms

PIECES = [
    "good",
    "Good,",
    "not",
    "café",
    "cafe\u0301",
    "ＡＢ",
    "好吃",
    "🙂",
    "$5",
    "a-b",
    "\ud800",
    "?",
    "\0",
]
SEPARATORS = [" ", " ", "  ", "\t", "\n", "\xa0", ""]


@pytest.mark.parametrize("ngrams", [1, 2])
@pytest.mark.parametrize("min_polars_characters", [0, 10**9], ids=["polars", "python"])
def test_counts_equal_those_of_each_text(monkeypatch, min_polars_characters, ngrams):
    monkeypatch.setattr(tokens, "MIN_POLARS_CHARACTERS", min_polars_characters)
    monkeypatch.setattr(corpus, "CACHED_BLOCK_SIZE", 100)
    rng = random.Random(0)
    texts = [
        "".join(rng.choice(PIECES) + rng.choice(SEPARATORS) for _ in range(rng.randrange(9)))
        for _ in range(300)
    ]
    texts += ["again " * 300, "", " "]
    term_counts = corpus.Corpus(texts).count_terms(ngrams)
    terms = list(term_counts.terms)
    assert terms == [term_counts.terms[index] for index in range(len(terms))]
    assert terms == sorted(set(terms), key=lambda term: (" " in term, term.split()))
    for text, counts in zip([*texts, ""], term_counts.counts.to_dense().tolist(), strict=True):
        actual = {term: count for term, count in zip(terms, counts, strict=True) if count}
        assert actual == Counter(split_terms(text, ngrams)), text
