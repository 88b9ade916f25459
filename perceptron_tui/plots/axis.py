"""Axis limits and round tick values."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from perceptron_tui.core.arrays import Array

type Limits = tuple[float, float]

# Limits stay within this, so that their difference and its multiples are finite.
MAX_LIMIT = 1e300
MIN_SPAN = 1e-290
MIN_RELATIVE_SPAN = 1e-9
_TICK_SUFFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
MIN_SUFFIXED_TICK = 1e4
MAX_SUFFIXED_TICK = 1e12


class Tick(NamedTuple):
    value: float
    label: str


@dataclass(frozen=True)
class Axis:
    """An axis shows at least `limits`. With `ticks`, it shows exactly those limits and ticks.

    Otherwise the renderer picks round ticks, which `is_integer` keeps whole and `suffix` (such as %) follows.
    """

    limits: Limits = (0.0, 1.0)
    title: str = ""
    is_integer: bool = False
    suffix: str = ""
    ticks: tuple[Tick, ...] | None = None

    def include_limits(self, limits: Limits) -> Self:
        return replace(self, limits=(min(self.limits[0], limits[0]), max(self.limits[1], limits[1])))


def round_step(size: float, factors: tuple[float, ...] = (1, 2, 5)) -> float:
    """Return the smallest of `factors` times a power of ten that is at least `size`."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(factor * power for factor in (*factors, 10) if factor * power >= size * (1 - 1e-9))


def round_limit(value: float) -> float:
    """Return a round number at or above `value`, so that an axis seldom changes as its data grows."""
    return round_step(min(value, MAX_LIMIT), (1, 1.5, 2, 3, 4, 6, 8)) if value > MIN_SPAN else 1.0


def compute_padded_limits(values: Array, fraction: float = 0.06) -> Limits:
    """Return limits around `values`, with `fraction` of their span added at each end."""
    low, high = (0.0, 0.0)
    if len(values):
        low, high = np.clip([values.min(), values.max()], -MAX_LIMIT, MAX_LIMIT).tolist()
    has_span = high - low > max(MIN_SPAN, MIN_RELATIVE_SPAN * abs(high))
    padding = (high - low) * fraction if has_span else max(1.0, abs(high) / 8)
    return low - padding, high + padding


def format_tick(value: float) -> str:
    """Return a short label such as 12k or −0.5."""
    size = abs(value)
    text = f"{size:.10g}"
    if MIN_SUFFIXED_TICK <= size < MAX_SUFFIXED_TICK:
        divisor, suffix = next(entry for entry in _TICK_SUFFIXES if size >= entry[0])
        suffixed = f"{size / divisor:.10g}{suffix}"
        text = suffixed if len(suffixed) <= len(text) else text
    return f"−{text}" if value < 0 else text
