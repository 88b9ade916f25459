"""The one rule that matches a value to a category or to a missing value, in every interface.

An exported Python function contains the source of this module, so it imports only the standard library.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

MISSING_TOKENS = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "-nan", "NaT", "\\N"}
    | {"null", "NULL", "Null", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {"#SPILL!", "#CALC!"}
)
# Spreadsheets translate their error values, as in #WERT!, #¡DIV/0!, #¿NOMBRE?, #N/D and #NV.
TRANSLATED_ERROR = re.compile(r"#[¡¿]?[\w/.]+[!?]|#\w/\w|#NV")
LIBREOFFICE_ERROR = re.compile(r"Err:5[0-9]{2}")
MISSING_INDEX = -1
PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
# Before exactly three digits, a comma may separate thousands.
DECIMAL_COMMA = re.compile(r",(?![0-9]{3}$)(?=[0-9]+$)")
MAX_EXACT_DIGITS = 15


def is_missing(text: str) -> bool:
    if text in MISSING_TOKENS:
        return True
    if text.startswith("##"):
        # A spreadsheet shows a run of # for a number that is wider than its column.
        return not text.strip("#")
    if text.startswith("#"):
        return text.isupper() and bool(TRANSLATED_ERROR.fullmatch(text))
    return text.startswith("Err:") and bool(LIBREOFFICE_ERROR.fullmatch(text))


def get_match_key(text: str) -> str | float:
    """Return a key that ignores case, spacing, a final period, and the spelling of a number."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    digits = DECIMAL_COMMA.sub(".", text.strip("$€£¥% "))
    if PLAIN_NUMBER.fullmatch(digits) and not (digits.isdigit() and len(digits) > MAX_EXACT_DIGITS):
        return float(digits)
    return text.removesuffix(".") or text


class CategoryMatcher:
    """Matches text to a category exactly, else to a missing value, else to a category by its key."""

    def __init__(self, categories: Sequence[str], missing_tokens: Iterable[str] = ()) -> None:
        self._indices = {category: index for index, category in enumerate(categories)}
        self._missing_keys = set(map(get_match_key, missing_tokens))
        self._categories_by_key: dict[str | float, list[str]] = {}
        for category in sorted(categories, key=len):
            self._categories_by_key.setdefault(get_match_key(category), []).append(category)

    def find_index(self, text: str) -> int | None:
        """Return the index of a category, MISSING_INDEX, or None for an unknown value."""
        for spelling in (text, text.strip()):
            if spelling in self._indices:
                return self._indices[spelling]
        key = get_match_key(text)
        if is_missing(text.strip()) or key in self._missing_keys:
            return MISSING_INDEX
        matches = self._categories_by_key.get(key, [])
        # 7.0 is 7 rather than 007, but AA is neither Aa nor aa.
        if len(matches) == 1 or (matches and isinstance(key, float)):
            return self._indices[matches[0]]
        return None
