"""Bar and column charts."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self, override

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.plots.axis import Axis, round_limit
from perceptron_tui.plots.charts import AxesChart, Chart


class Bar(NamedTuple):
    """`text` is the formatted value. Where not all bars fit, those of the highest `priority` are drawn."""

    name: str
    value: float
    text: str
    annotation: str = ""
    is_emphasized: bool = False
    priority: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class BarChart(Chart):
    """Horizontal bars on an axis from -limit to limit. A longer bar is marked as cut off.

    `bars` are some of `total_count`. Annotations get `annotation_width` cells, if the width allows.
    """

    bars: tuple[Bar, ...]
    limit: float
    total_count: int
    annotation_width: int = 0
    value_title: str = ""

    @override
    def hold_limits(self, previous: Chart) -> Self:
        return (
            replace(self, limit=max(self.limit, previous.limit)) if isinstance(previous, BarChart) else self
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnChart(AxesChart):
    """A column at x = 1, 2, 3… for each of `values`, which are signed numbers or else counts."""

    values: Array
    is_signed: bool


def compute_limit(values: Array) -> float:
    """Return a round number at or above the largest magnitude."""
    return round_limit(float(np.abs(values).max(initial=0)))


def build_signed_axis(values: Array) -> Axis:
    limit = compute_limit(values)
    return Axis((-limit, limit))


def build_index_axis(count: float) -> Axis:
    """Return an axis that spans columns at 1 to `count`."""
    return Axis((0.6, count + 0.4), is_integer=True)
