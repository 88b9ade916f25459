"""Draws bars, columns and lines."""

import numpy as np
from matplotlib.axes import Axes

from perceptron_tui.plots.bars import BarChart, ColumnChart
from perceptron_tui.plots.charts import MessageChart
from perceptron_tui.plots.curves import LineChart
from perceptron_tui.plots.figures.drawing.style import (
    CLASS_COLORS,
    MUTED_COLOR,
    NEGATIVE_COLOR,
    POSITIVE_COLOR,
    configure_axes,
    create_tick_formatter,
    format_text,
    get_class_color,
    get_class_marker,
    get_sign_color,
)

MAX_SEPARATE_COLUMNS = 100
# More values share columns, each of which reaches to the most extreme of its values.
MAX_COLUMNS = 1_000
MAX_LINE_MARKERS = 20
MIN_BAR_SLOTS = 5
# The padding beyond the longest bar for its value, as a multiple of the limit.
BAR_LABEL_FACTOR = 1.2


def draw_message(axes: Axes, chart: MessageChart) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, chart.message, ha="center", va="center", color=MUTED_COLOR)


def draw_bars(axes: Axes, chart: BarChart) -> None:
    if not chart.bars:
        draw_message(axes, MessageChart(message="No weight favours this class."))
        return
    values = np.array([bar.value for bar in chart.bars])
    positions = np.arange(len(values))
    limit = BAR_LABEL_FACTOR * max(chart.limit, np.abs(values).max())
    axes.barh(positions, values, height=0.7, color=list(map(get_sign_color, values)))
    axes.axvline(0, color=MUTED_COLOR, linewidth=1)
    has_positive, has_negative = (values > 0).any(), (values < 0).any()
    padding = 0.6 + max(0, MIN_BAR_SLOTS - len(values)) / 2
    axes.set(
        xlim=(
            -limit if has_negative or not has_positive else 0,
            limit if has_positive or not has_negative else 0,
        ),
        ylim=(len(values) - 1 + padding, -padding),
        xlabel=chart.value_title,
    )
    axes.set_yticks(positions, [format_text(bar.name) for bar in chart.bars])
    axes.xaxis.set_major_formatter(create_tick_formatter())
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    for position, bar in enumerate(chart.bars):
        # With both signs, the side of the zero line opposite the bar is always free.
        is_opposite = has_positive and has_negative
        is_right = bar.value <= 0 if is_opposite else not has_negative
        axes.annotate(
            bar.text,
            (0 if is_opposite else bar.value, position),
            (5 if is_right else -5, 0),
            textcoords="offset points",
            ha="left" if is_right else "right",
            va="center",
            size="small",
        )


def draw_columns(axes: Axes, chart: ColumnChart) -> None:
    _configure_open_axes(axes, chart)
    values = np.asarray(chart.values, dtype=np.float64)
    if chart.is_signed:
        axes.axhline(0, color=MUTED_COLOR, linewidth=1)
    positive_color = POSITIVE_COLOR if chart.is_signed else CLASS_COLORS[0]
    if len(values) <= MAX_SEPARATE_COLUMNS:
        colors = [positive_color if value > 0 else NEGATIVE_COLOR for value in values]
        axes.bar(np.arange(1, len(values) + 1), values, color=colors)
        return
    edges = np.unique(np.linspace(0, len(values), MAX_COLUMNS + 1).astype(np.intp))
    highs, lows = np.maximum.reduceat(values, edges[:-1]), np.minimum.reduceat(values, edges[:-1])
    axes.stairs(highs.clip(min=0), edges + 0.5, fill=True, color=positive_color)
    axes.stairs(lows.clip(max=0), edges + 0.5, fill=True, color=NEGATIVE_COLOR)


def draw_lines(axes: Axes, chart: LineChart) -> None:
    _configure_open_axes(axes, chart)
    # A line along the upper limit, such as an accuracy of 100%, would lose half of its width.
    low, high = chart.y_axis.limits
    axes.set_ylim(low, high + (high - low) / 40)
    for name, x, y, style_index in chart.series:
        color, marker = get_class_color(style_index), get_class_marker(style_index)
        stride = len(x) // MAX_LINE_MARKERS + 1
        axes.plot(x, y, color=color, marker=marker, markevery=stride, linewidth=2.2, label=name)
    if len(chart.series) > 1 or chart.y_axis.suffix:
        axes.legend(loc="best")


def _configure_open_axes(axes: Axes, chart: ColumnChart | LineChart) -> None:
    configure_axes(axes, chart)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y")
