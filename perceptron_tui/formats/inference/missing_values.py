"""Infers which texts of a column stand for missing values."""

import re

import numpy as np

from perceptron_tui.formats.matching import is_missing
from perceptron_tui.formats.table import Column

# These are missing in a numeric column, but elsewhere they can be a category: "none", or the class "-".
_PLACEHOLDERS = frozenset({"-", "--", "–", "—", ".", "..", "none", "missing", "na", "n/a", "nan", "null"})
# Beside at most this many numeric codes, a placeholder is one more category.
_MAX_NUMERIC_CODES = 3
# Each of these missing tokens is also a code, for North America or Namibia, beside codes of its own case.
CODE_PATTERNS = {"NA": re.compile(r"[A-Z]{2,5}"), "na": re.compile(r"[a-z]{2,5}")}
_REGION_CODES = frozenset({"eu", "emea", "apac", "apj", "latam"})


def mask_missing_values(column: Column) -> Column:
    """Return the column with its missing tokens and placeholders turned into missing values."""
    codes = [code for code, text in enumerate(column.texts) if text and is_missing(text)]
    column = column.mask_texts([code for code in codes if not _is_code(column.texts[code], column)])
    return column.mask_texts(_find_placeholders(column))


def _is_code(token: str, column: Column) -> bool:
    if token not in CODE_PATTERNS:
        return False
    present_texts = [text for text in column.texts if not is_missing(text)]
    if not present_texts or not all(map(CODE_PATTERNS[token].fullmatch, present_texts)):
        return False
    folded = {text.lower() for text in present_texts}
    is_mostly_same_length = 2 * sum(len(text) == len(token) for text in present_texts) > len(present_texts)
    return bool(folded & _REGION_CODES) or (is_mostly_same_length and not folded <= {"no", "ok"})


def _find_placeholders(column: Column) -> list[int]:
    """Return the codes of the placeholders that stand for a missing number."""
    word_codes = np.flatnonzero(column.word_mask).tolist()
    number_count = column.distinct_text_count - len(word_codes)
    if not number_count:
        return []
    codes = [code for code in word_codes if column.texts[code].casefold() in _PLACEHOLDERS]
    if column.number_count > column.word_count or (codes == word_codes and number_count > _MAX_NUMERIC_CODES):
        return codes
    return []
