"""The meaning of one cell's text: a missing value, a number in some locale's spelling, or a word."""

import math
import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
lazy import msgspec

from perceptron_tui.core.arrays import Array
from perceptron_tui.formats.matching import PLAIN_NUMBER, is_missing

BOOLEAN_WORDS = dict.fromkeys(("yes", "y", "true", "t"), True) | dict.fromkeys(
    ("no", "n", "false", "f"), False
)

ZERO_PADDED_INTEGER = re.compile(r"0[0-9]+")
_FORMATTED_NUMBER = re.compile(r"(?P<sign>[+-]?)[$€£¥]? ?(?P<digits>[+-]?[0-9.,][0-9.,' ’eE+-]*?) ?[$€£¥%]?")
# Accountants write a negative amount as ($20.00), $(20.00) or 20.00-, and zero as $-.
_ACCOUNTING_NEGATIVE = re.compile(r"[$€£¥]? ?\( ?([^()+-]+?) ?\) ?[$€£¥%]?|([^+-]*[.,][0-9]+ ?[$€£¥]?)-")
_ACCOUNTING_ZERO = re.compile(r"[$€£¥] *-|- *[$€£¥]")
_UNIT_SUFFIX = re.compile(
    r"(?<=[0-9])\s?([mcdkµn]?m[²³23]?|[mkµ]?g|lbs?|oz|in|ft|mi|m?[lL]|m?s|min|h|°[CF]?|[kM]?Hz|[kMG]B|k?W|V"
    r"|km/h|mph|kcal|bpm|mmHg|years|days)$"
)
# Digit groups before a decimal point, as in 1,234.5 and the Indian 1,23,456.7.
_GROUPED_WITH_POINT = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*|(?:[,' ’][0-9]{3})*)[,' ’][0-9]{3}(?:\.[0-9]*)?"
)
_GROUPED_WITH_COMMA = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[.' ’][0-9]{3})+(?:,[0-9]*)?")
_DELETE_GROUP_SEPARATORS = str.maketrans("", "", ",' ’")
_SWAP_POINT_AND_COMMA = str.maketrans(",.", ".,")
_FORMULA_PREFIX = re.compile(r"'*[=+\-@\t\r]")
_SINGLE_QUOTED = re.compile(r"'[^']*'")
_ANSI_COLOR = re.compile(r"\x1b\[[0-9;]*m")
_UNAMBIGUOUS_SUFFIX = "e0"
_UNAMBIGUOUS_FLOAT = re.compile(r"(\.[0-9]+)e0(?=%?$)")
MAX_PRINTED_INTEGER = 1e15
_MIN_PLAIN_DECIMAL = 1e-4
_MAX_NUMERIC_CATEGORY_LENGTH = 29
_MAX_ACCOUNTING_LENGTH = 40
_MAX_CASE_SENSITIVE_LENGTH = 2


class DecimalSeparator(StrEnum):
    POINT = "."
    COMMA = ","


class NumberCandidates(NamedTuple):
    """A text's value under each decimal separator, or NaN where it is not a number under that one."""

    with_point: float
    with_comma: float


_NOT_A_NUMBER = NumberCandidates(math.nan, math.nan)


def parse_number_candidates(text: str) -> NumberCandidates:
    """Parse a number that may have digit groups, a currency symbol or a percent sign."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    match = _FORMATTED_NUMBER.fullmatch(text)
    if not match or text.endswith("-"):
        return _parse_accounting_number(text) if "-" in text or ")" in text else _NOT_A_NUMBER
    text = match["sign"] + match["digits"]
    swapped = text.translate(_SWAP_POINT_AND_COMMA)
    is_valid_with_point = is_plain_number(text) or _GROUPED_WITH_POINT.fullmatch(text)
    is_valid_with_comma = is_plain_number(swapped) or _GROUPED_WITH_COMMA.fullmatch(text)
    return NumberCandidates(
        _parse_finite_float(text) if is_valid_with_point else math.nan,
        _parse_finite_float(swapped) if is_valid_with_comma else math.nan,
    )


def _parse_accounting_number(text: str) -> NumberCandidates:
    if _ACCOUNTING_ZERO.fullmatch(text):
        return NumberCandidates(0.0, 0.0)
    match = _ACCOUNTING_NEGATIVE.fullmatch(text) if len(text) <= _MAX_ACCOUNTING_LENGTH else None
    return parse_number_candidates("-" + (match[1] or match[2])) if match else _NOT_A_NUMBER


def _parse_finite_float(text: str) -> float:
    value = float(text.translate(_DELETE_GROUP_SEPARATORS))
    return value if math.isfinite(value) else math.nan


def find_common_unit(texts: Iterable[str]) -> str:
    """Return the unit, such as `mm`, if every text is a number followed by that unit, else ""."""
    unit = ""
    for text in texts:
        match = _UNIT_SUFFIX.search(text)
        if not match or unit not in ("", match[1]) or not is_number(text[: match.start()]):
            return ""
        unit = match[1]
    return unit


def is_plain_number(text: str) -> bool:
    return PLAIN_NUMBER.fullmatch(text) is not None


def is_number(text: str) -> bool:
    return is_plain_number(text) or not all(map(math.isnan, parse_number_candidates(text)))


def get_boolean_value(text: str) -> bool | None:
    """Return the truth value of a word such as `yes` or `F`, or of 1, 0 or -1, else None."""
    if is_plain_number(text):
        return {1.0: True, 0.0: False, -1.0: False}.get(float(text))
    return BOOLEAN_WORDS.get(text.casefold())


def is_word(text: str) -> bool:
    """Return whether text is neither a missing value nor a number."""
    return not is_missing(text) and not is_number(text)


def infer_decimal_separator(texts: Iterable[str]) -> DecimalSeparator | None:
    """Return the separator of the majority of the unambiguous numbers, or None for a tie."""
    comma_lead = 0
    for text in texts:
        if ("." in text or "," in text) and not _UNAMBIGUOUS_FLOAT.search(text):
            with_point, with_comma = parse_number_candidates(text)
            comma_lead += math.isnan(with_point) - math.isnan(with_comma)
    if not comma_lead:
        return None
    return DecimalSeparator.COMMA if comma_lead > 0 else DecimalSeparator.POINT


def format_cell_number(value: float) -> str:
    """Return the shortest text that parses back to value, or "" for NaN."""
    if math.isnan(value):
        return ""
    if abs(value) < MAX_PRINTED_INTEGER and value == int(value):
        return str(int(value))
    return repr(float(value))


def format_cell_numbers(values: Array) -> list[str]:
    """Return format_cell_number of each of the (n,) values. JSON's encoder is ten times as fast as repr."""
    # Adding 0.0 normalizes -0.0.
    numbers = np.add(values, 0.0, dtype=np.float64)
    text = msgspec.json.encode(numbers.tolist()).decode()[1:-1] + ","
    cells = text.replace(".0,", ",").replace("null", "").split(",")[: len(numbers)]
    magnitudes = np.abs(numbers)
    # The two differ in when they use an exponent, and in how they write it.
    may_differ = (magnitudes >= MAX_PRINTED_INTEGER) | ((magnitudes > 0) & (magnitudes < _MIN_PLAIN_DECIMAL))
    for index in np.flatnonzero(may_differ).tolist():
        cells[index] = format_cell_number(float(numbers[index]))
    return cells


def format_unambiguous_float(value: float) -> str:
    """Return text that parses to value under either decimal separator: `1.234e0` for 1.234."""
    text = format_cell_number(value)
    return text + _UNAMBIGUOUS_SUFFIX if "." in text and "e" not in text else text


def strip_unambiguous_suffix(number_text: str) -> str:
    """Undo `format_unambiguous_float` in the text of a number."""
    return _UNAMBIGUOUS_FLOAT.sub(r"\1", number_text) if _UNAMBIGUOUS_SUFFIX in number_text else number_text


def normalize_cell(text: str) -> str:
    """Remove surrounding whitespace, ANSI colors, single quotes and the escape of a formula."""
    if "\x1b" in text:
        text = _ANSI_COLOR.sub("", text)
    text = text.strip().strip("\0\ufeff\u200b")
    if text.startswith("'"):
        if _SINGLE_QUOTED.fullmatch(text):
            text = text[1:-1]
        elif _FORMULA_PREFIX.match(text):
            text = text[1:]
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate. `normalize_cell` removes it."""
    return "'" + text if _FORMULA_PREFIX.match(text) and not is_plain_number(text) else text


def get_category_key(text: str) -> str:
    """Return a key that is equal for spellings of one category: `1.0` and `+1`, or `Male` and `male.`."""
    if is_plain_number(text) and len(text) <= _MAX_NUMERIC_CATEGORY_LENGTH and math.isfinite(float(text)):
        return text if re.match(r"0[0-9]", text) else format_cell_number(float(text))
    key = " ".join(unicodedata.normalize("NFKC", text).split())
    key = key.removesuffix(".") or key
    # Case is the only difference between some short codes: the letters a and A, the genotypes Aa and aa.
    if len(key) <= _MAX_CASE_SENSITIVE_LENGTH and key.casefold() != "no":
        return key
    return key.casefold()


def get_name_key(name: str) -> str:
    """Return a key that is equal for spellings of one column name: `Petal.Width` and `petal width`."""
    return re.sub(r"[\s_.\-]+", "", unicodedata.normalize("NFKC", name).casefold()) or name
