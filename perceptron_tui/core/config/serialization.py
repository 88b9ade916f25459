"""Converts a configuration to JSON values."""

from enum import StrEnum
from fractions import Fraction

from perceptron_tui.core.config.fields import OPTIONS, TrainingConfig
from perceptron_tui.core.exact import (
    EXACT_INTEGER_BOUND,
    format_exact_number,
    to_fraction,
)


def serialize_config(config: TrainingConfig) -> dict[str, object]:
    """Return JSON values by option name, which update_config reads back exactly."""
    return {name: _serialize_value(config.get_option_value(name)) for name in OPTIONS}


def _serialize_value(value: object) -> object:
    if isinstance(value, tuple):
        return [_serialize_value(item) for item in value]
    if isinstance(value, StrEnum):
        return value.value
    if not isinstance(value, Fraction):
        return value
    if value.denominator == 1 and abs(value) < EXACT_INTEGER_BOUND:
        return int(value)
    # A number that float64 would round stays a string.
    return float(value) if to_fraction(float(value)) == value else format_exact_number(value)
