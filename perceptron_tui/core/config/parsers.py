"""Parsers for the options whose values have a syntax of their own."""

import re
from collections.abc import Callable
from fractions import Fraction

from perceptron_tui.core import limits
from perceptron_tui.core.enums import (
    BatchSize,
    Initializer,
    SplitMethod,
)
from perceptron_tui.core.errors import InputError, LimitExceededError
from perceptron_tui.core.exact import (
    parse_integer,
    parse_number,
)
from perceptron_tui.core.options import (
    parse_nonnegative_number,
    parse_number_list,
)
from perceptron_tui.core.text import quote_text

# The value, spelled `auto`, of a positive number that is chosen when the config is resolved.
AUTO = 0


def parse_initial_weights(text: str) -> Initializer | tuple[Fraction, ...]:
    if text.strip() in Initializer:
        return Initializer(text.strip())
    if not re.search(r"[\d,]", text):
        raise InputError(f"{quote_text(text)} is not zeros, ones, random or a list such as 0.5,-1")
    return parse_number_list(text)


def parse_test_size(text: str) -> Fraction | SplitMethod:
    if text.strip() in SplitMethod:
        return SplitMethod(text.strip())
    fraction = parse_number(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    if not 0 <= fraction < 1:
        raise InputError(f"{quote_text(text)} must be a fraction from 0 to below 1, such as 0.2")
    return fraction


def allow_none[Value](parse: Callable[[str], Value]) -> Callable[[str], Value | None]:
    """Return a parser that also accepts `auto` or an empty text, as None."""
    return lambda text: None if text.strip() in ("auto", "") else parse(text)


def allow_auto[Value](parse: Callable[[str], Value]) -> Callable[[str], Value | int]:
    """Return a parser that also accepts `auto`, as AUTO."""
    return lambda text: AUTO if text.strip() == "auto" else parse(text)


def parse_batch_size(text: str) -> int | BatchSize:
    if text.strip() in BatchSize:
        return BatchSize(text.strip())
    return parse_integer(text, minimum=1, maximum=limits.MAX_ROWS)


def parse_hidden_sizes(text: str) -> tuple[int, ...]:
    if text.strip() in ("", "0", "none"):
        return ()
    parts = re.split(r"\s*,\s*|\s+", text.strip())
    if len(parts) > limits.MAX_HIDDEN_LAYERS:
        raise LimitExceededError("hidden layers", len(parts), limits.MAX_HIDDEN_LAYERS)
    return tuple(parse_integer(part, minimum=1, maximum=limits.MAX_HIDDEN_UNITS) for part in parts)


def parse_tolerance(text: str) -> Fraction:
    tolerance = parse_nonnegative_number(text)
    if tolerance >= Fraction(1, 2):
        raise InputError(f"{quote_text(text)} must be less than 0.5")
    return tolerance
