"""The one rule that splits text into words and terms, in every interface.

An exported Python function contains the source of this module, so it imports only the standard library.
"""

import unicodedata
from functools import cache
from itertools import pairwise

# Thai to Lao, Myanmar, Khmer, kana and Han. These scripts have no spaces, so each letter counts as a word.
UNSPACED_SCRIPTS = [
    range(0x0E00, 0x0F00),
    range(0x1000, 0x10A0),
    range(0x1780, 0x1800),
    range(0x3040, 0x3100),
    range(0x3400, 0xA000),
    range(0x20000, 0x32400),
]


@cache
def separate_character(character: str) -> str:
    """Return a character that continues a word as it is, one that is a word between spaces, or a space."""
    category = unicodedata.category(character)
    # A soft hyphen, a joiner or a variation selector is invisible.
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    is_word_character = category[0] in "LMN"
    is_unspaced = is_word_character and any(ord(character) in script for script in UNSPACED_SCRIPTS)
    if is_unspaced or category in ("Sc", "So"):
        return f" {character} "
    return character if is_word_character else " "


def split_words(text: str) -> list[str]:
    """Return the words in lower case. Each emoji and currency sign is one. Punctuation only separates."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    separated = "".join(map(separate_character, unicodedata.normalize("NFKC", text).casefold()))
    return separated.split()


def split_terms(text: str, ngrams: int) -> list[str]:
    """Return the words and, if ngrams is 2, each pair of adjacent words."""
    words = split_words(text)
    return words + list(map(" ".join, pairwise(words))) if ngrams > 1 else words
