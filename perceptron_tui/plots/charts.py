"""What every chart has. A chart has no size and no colours, and builders return one without drawing."""

from dataclasses import dataclass, replace
from typing import Self

from perceptron_tui.plots.axis import Axis


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    """`note` is a remark that belongs under the chart, such as that it shows a slice."""

    title: str = ""
    note: str = ""

    def hold_limits(self, previous: Chart) -> Self:
        """Return this chart with axes no narrower than those of `previous`, the frame before it."""
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class MessageChart(Chart):
    """Stands in for a chart that cannot be drawn, and says why."""

    message: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class AxesChart(Chart):
    x_axis: Axis
    y_axis: Axis

    def hold_limits(self, previous: Chart) -> Self:
        if not isinstance(previous, type(self)):
            return self
        x_axis, y_axis = _hold_axis(self.x_axis, previous.x_axis), _hold_axis(self.y_axis, previous.y_axis)
        return replace(self, x_axis=x_axis, y_axis=y_axis)


def _hold_axis(axis: Axis, previous: Axis) -> Axis:
    is_same_quantity = axis.title == previous.title and axis.ticks is None
    return axis.include_limits(previous.limits) if is_same_quantity else axis
