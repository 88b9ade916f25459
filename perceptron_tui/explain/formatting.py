"""Display formats of numbers, durations and feature names."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction

from perceptron_tui.core.exact import Number, format_exact_number
from perceptron_tui.core.text import escape_control_characters

DEFAULT_NUMBER_WIDTH = 9
_SUBSCRIPT_TABLE = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NUMBERED_NAME_PATTERN = re.compile(r"(?<![^· ])[hxw]\d+(?![^·²])")


def format_number(value: Number, width: int = DEFAULT_NUMBER_WIDTH, signed: bool = False) -> str:
    """Format value in about width digits. A Fraction that must be rounded to fit is prefixed with `≈`."""
    sign = ""
    if value < 0:
        sign = "−"
    elif signed and value > 0:
        sign = "+"
    if not isinstance(value, Fraction):
        return sign + _format_rounded(abs(float(value)), width)
    digits = format_exact_number(abs(value))
    if len(digits) <= width:
        return sign + digits
    return "≈" + sign + _format_rounded(abs(float(value)), width)


def _format_rounded(magnitude: float, width: int) -> str:
    """Format magnitude with up to six significant digits, and fewer where width requires it."""
    max_digits = max(3, min(6, width - 4))
    if 10**max_digits - 0.5 <= magnitude < 10**width - 0.5:
        return f"{magnitude:.0f}"
    for digit_count in range(max_digits, 0, -1):
        text = _shorten_exponent(f"{magnitude:.{digit_count}g}")
        if len(text) <= width:
            return text
    return _shorten_exponent(f"{magnitude:.0e}")


def _shorten_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def format_cell(cell: str | Number, width: int = DEFAULT_NUMBER_WIDTH) -> str:
    """Format a cell of a trace table. Text is returned unchanged."""
    return cell if isinstance(cell, str) else format_number(cell, width)


def format_vector(values: Iterable[Number]) -> str:
    return f"({', '.join(map(format_number, values))})"


def format_percent(fraction: float) -> str:
    """Format a fraction of 1 as a percentage. Only exactly 1 reads `100%`, and NaN is a dash."""
    if math.isnan(fraction):
        return "–"
    return "100%" if fraction == 1 else f"{min(fraction * 100, 99.9):.1f}%"


def format_duration(seconds: float) -> str:
    """Return `12 s`, `3 min` or `2 h`."""
    for unit_seconds, unit in ((3600, "h"), (60, "min")):
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:,.0f} {unit}"
    return f"{seconds:.0f} s"


def format_feature_name(name: str) -> str:
    """Escape a feature name for display, and write the index of a name such as `x1` as a subscript."""
    subscripted = _NUMBERED_NAME_PATTERN.sub(lambda match: match[0].translate(_SUBSCRIPT_TABLE), name)
    return escape_control_characters(subscripted)
