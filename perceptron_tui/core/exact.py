"""Exact arithmetic on decimals: parsing to fractions, scaling to integers, and lossless formatting."""

import math
import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

lazy import numpy as np

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
lazy from perceptron_tui.core.arrays import Array, compute_max_abs, iter_row_blocks

type Number = Fraction | float

# float64 represents every integer below this bound, so sums that stay below it are exact in any order.
EXACT_INTEGER_BOUND = 2**53

# A decimal of up to 15 significant digits survives a round trip through float64.
_MAX_SCALED_VALUE = 10.0**15
# 10**22 is the largest power of ten that float64 represents exactly.
_MAX_DECIMAL_PLACES = 22
_MAX_LITERAL_LENGTH = 700
_MAX_POSITIONAL_LENGTH = 24
_BLOCK_SIZE = 2**15
_PROBE_ROW_COUNT = 8
_DECIMAL_PATTERN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_NUMBER_PATTERN = re.compile(rf"({_DECIMAL_PATTERN})(?:\s*/\s*({_DECIMAL_PATTERN}))?")


def parse_number(text: str) -> Fraction:
    """Parse a decimal such as `-0.4` or `1e-3`, or a fraction such as `1/3`."""
    literal = text.strip().replace("−", "-")
    if not literal:
        raise InputError("a number is needed")
    if literal.lstrip("+-").lower() in ("nan", "inf", "infinity"):
        raise InputError(f"{quote_text(text)} is not a finite number")
    match = _NUMBER_PATTERN.fullmatch(literal) if len(literal) < _MAX_LITERAL_LENGTH else None
    if not match:
        raise InputError(f"{quote_text(text)} is not a number")
    denominator = Fraction(match[2] or 1)
    if not denominator:
        raise InputError(f"{quote_text(text)} divides by zero")
    value = Fraction(match[1]) / denominator
    if value and not Fraction(1, 10**307) < abs(value) < 10**308:
        raise InputError(f"{quote_text(text)} is too {'large' if abs(value) > 1 else 'small'} for float64")
    return value


def parse_integer(text: str, minimum: int, maximum: int) -> int:
    """Parse an integer from minimum to maximum inclusive. Thousands separators are allowed."""
    value = parse_number(re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", text))
    if value.denominator != 1 or not minimum <= value <= maximum:
        raise InputError(f"{quote_text(text)} is not an integer from {minimum:,} to {maximum:,}")
    return int(value)


def format_exact_number(value: Number) -> str:
    """Format value without rounding, in a form that parse_number reads back: `0.3`, `-2`, `1/3`."""
    value = to_fraction(value)
    decimal_places = value.denominator.bit_length()
    digits, remainder = divmod(value.numerator * 10**decimal_places, value.denominator)
    if remainder:
        return str(value)
    text = format(Decimal(f"{digits}e-{decimal_places}"), "f").rstrip("0").rstrip(".")
    if len(text) > _MAX_POSITIONAL_LENGTH and to_fraction(float(value)) == value:
        return repr(float(value))
    return text


def to_fraction(value: Number) -> Fraction:
    """Return the decimal that a float prints as, so that 0.1 becomes exactly 1/10."""
    return value if isinstance(value, Fraction) else Fraction(repr(float(value)))


def to_fractions(values: Array) -> Array:
    return np.asarray(np.frompyfunc(to_fraction, 1, 1)(values))


def to_python_integers(values: Array) -> Array:
    """Convert integer-valued floats to an object array of arbitrary-precision integers."""
    return values.astype(np.int64).astype(object)


def compute_gcd(values: Collection[Fraction]) -> Fraction:
    """Return the largest fraction of which every value is an integer multiple."""
    numerator = math.gcd(*(value.numerator for value in values))
    return Fraction(numerator, math.lcm(*(value.denominator for value in values)))


def scale_to_integers(x: Array) -> tuple[Array, int] | None:
    """Return (x * d, d) for the smallest d that makes every value an integer.

    Return None if a scaled value would need more than 15 digits.
    """
    if x.dtype == np.uint8 or x.size == 0:
        return x, 1
    with np.errstate(over="ignore"):
        return _scale_decimals(x)


def _scale_decimals(x: Array) -> tuple[Array, int] | None:
    # Probing the first rows rejects full-precision data without a pass over all of it.
    decimal_places = _count_decimal_places(x[:_PROBE_ROW_COUNT], minimum=0)
    if decimal_places is None:
        return None
    scaled = np.empty(x.shape)
    max_abs_scaled = 0.0
    for block in iter_row_blocks(len(x), x[0].size, _BLOCK_SIZE):
        values, scaled_values = x[block], scaled[block]
        np.rint(np.multiply(values, 10.0**decimal_places, out=scaled_values), out=scaled_values)
        if not (scaled_values / 10.0**decimal_places == values).all():
            required_places = _count_decimal_places(values, minimum=decimal_places)
            if required_places is None:
                return None
            factor = 10.0 ** (required_places - decimal_places)
            scaled[: block.start] *= factor
            max_abs_scaled *= factor
            decimal_places = required_places
            np.rint(values * 10.0**decimal_places, out=scaled_values)
        max_abs_scaled = max(max_abs_scaled, compute_max_abs(scaled_values))
        if not max_abs_scaled < _MAX_SCALED_VALUE:
            return None
    return _reduce_to_lowest_terms(scaled, 10**decimal_places)


def _count_decimal_places(values: Array, minimum: int) -> int | None:
    """Return the fewest decimal places, at least minimum, that represent all values; None if too many."""
    max_abs = compute_max_abs(values)
    for decimal_places in range(minimum, _MAX_DECIMAL_PLACES + 1):
        factor = 10.0**decimal_places
        if not max_abs * factor < _MAX_SCALED_VALUE:
            break
        if (np.rint(values * factor) / factor == values).all():
            return decimal_places
    return None


def _reduce_to_lowest_terms(numerators: Array, denominator: int) -> tuple[Array, int]:
    divisor = denominator
    for values in (numerators[:_PROBE_ROW_COUNT], numerators):
        if divisor > 1:
            divisor = math.gcd(divisor, int(np.gcd.reduce(values.astype(np.int64), axis=None)))
    if divisor == 1:
        return numerators, denominator
    return numerators / divisor, denominator // divisor
