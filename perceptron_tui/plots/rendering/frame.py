"""Lays out the axes, their titles and the legend around a plot area."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from perceptron_tui.plots.axis import Axis, Limits, Tick
from perceptron_tui.plots.rendering.canvas import (
    Canvas,
    CanvasTooSmallError,
    Span,
    measure_spans,
    truncate_text,
)
from perceptron_tui.plots.viewport import CELL_ASPECT, Viewport, fit_axis, fit_axis_to_cell_size

X_AXIS_HEIGHT = 2
MIN_COLUMN_COUNT = 4
# Shorter labels are padded, so that the plot area seldom moves when the limits change.
MIN_Y_LABEL_WIDTH = 3
MIN_X_TICK_SPACING = 6
MIN_HEIGHT_FOR_LEGEND_ROW = 10
MIN_ROWS_FOR_WIDE_SPACING = 16
MIN_LEGEND_NAME_WIDTH = 3
MAX_LEGEND_NAME_WIDTH = 20
# Equal scales are not used where they would shrink an axis by more than this factor.
MAX_EQUAL_SCALE_RATIO = 2.5
GAP = "  "


class LegendEntry(NamedTuple):
    mark: Span
    name: str


def start_axes(
    canvas: Canvas,
    x_axis: Axis | None,
    y_axis: Axis | None,
    legend: Sequence[LegendEntry] = (),
    equalize_scales: bool = False,
) -> Viewport:
    """Start a figure, and return its plot area. An axis that is None is not drawn, and counts cells.

    With `equalize_scales`, a unit is as long on both axes if their limits are comparable.
    """
    header, footer = _build_captions(canvas, x_axis, y_axis, legend)
    row_count = canvas.height - bool(header) - bool(footer) - (X_AXIS_HEIGHT if x_axis else 0)
    if row_count < 1:
        raise CanvasTooSmallError
    if equalize_scales and x_axis and y_axis:
        y_axis = _widen_to_scale(y_axis, row_count, x_axis, canvas.width - MIN_Y_LABEL_WIDTH - 2)
    y_limits: Limits = (0, row_count)
    y_ticks, left = None, 0
    if y_axis:
        y_limits, y_ticks = fit_axis(y_axis, row_count, 3 if row_count >= MIN_ROWS_FOR_WIDE_SPACING else 2)
        y_ticks = _pad_labels(y_ticks, canvas.width // 2)
        left = 1 + (cell_len(y_ticks[0].label) if y_ticks else 0)
    column_count = canvas.width - left
    if column_count < MIN_COLUMN_COUNT:
        raise CanvasTooSmallError
    x_limits: Limits = (0, column_count)
    x_ticks = None
    if x_axis:
        x_limits, x_ticks = fit_axis(x_axis, column_count, MIN_X_TICK_SPACING)
        label_spacing = max((cell_len(tick.label) + len(GAP) for tick in x_ticks), default=0)
        if label_spacing > MIN_X_TICK_SPACING:
            x_limits, x_ticks = fit_axis(x_axis, column_count, label_spacing)
        cell_width = (y_limits[1] - y_limits[0]) / row_count / CELL_ASPECT
        if equalize_scales and cell_width * column_count <= MAX_EQUAL_SCALE_RATIO * (
            x_limits[1] - x_limits[0]
        ):
            min_spacing = max(MIN_X_TICK_SPACING, label_spacing)
            equal_fit = fit_axis_to_cell_size(x_axis, column_count, min_spacing, cell_width)
            x_limits, x_ticks = equal_fit or (x_limits, x_ticks)

    viewport = Viewport(x_limits, y_limits, column_count, row_count, left, top=1 if header else 0)
    if x_ticks is not None:
        x_ticks = [
            Tick(viewport.to_cell(value, 0)[0] - left, truncate_text(label, column_count))
            for value, label in x_ticks
        ]
    if y_ticks is not None:
        y_ticks = [Tick(viewport.to_cell(0, value)[1] - viewport.top, label) for value, label in y_ticks]
    canvas.start_figure(viewport, x_ticks, y_ticks, header, footer)
    return viewport


def _widen_to_scale(y_axis: Axis, row_count: int, x_axis: Axis, column_count: int) -> Axis:
    """Return `y_axis` on a scale at which all of `x_axis` fits too, unless that would flatten the data."""
    (x_min, x_max), (y_min, y_max) = x_axis.limits, y_axis.limits
    span = CELL_ASPECT * (x_max - x_min) / max(1, column_count - 1) * (row_count - 1)
    if not y_max - y_min < span <= MAX_EQUAL_SCALE_RATIO * (y_max - y_min):
        return y_axis
    center = (y_min + y_max) / 2
    return y_axis.include_limits((center - span / 2, center + span / 2))


def _pad_labels(ticks: Sequence[Tick], max_width: int) -> list[Tick]:
    labels = [truncate_text(tick.label, max_width) for tick in ticks]
    width = max([MIN_Y_LABEL_WIDTH, *map(cell_len, labels)])
    return [
        Tick(tick.value, " " * (width - cell_len(label)) + label)
        for tick, label in zip(ticks, labels, strict=True)
    ]


def _build_captions(
    canvas: Canvas, x_axis: Axis | None, y_axis: Axis | None, legend: Sequence[LegendEntry]
) -> tuple[list[Span], list[Span]]:
    """Return the line above the plot area and the line below it. The legend goes above if it fits there."""
    titles = [
        f"{arrow} {axis.title}" for arrow, axis in (("↑", y_axis), ("→", x_axis)) if axis and axis.title
    ]
    text = GAP.join(titles)
    if cell_len(text) > canvas.width - 2:
        text = GAP.join(truncate_text(title, (canvas.width - 2) // len(titles) - 1) for title in titles)
    header = [Span(f" {text}", canvas.palette.muted)] if text else []
    free_width = canvas.width - measure_spans(header) - 1
    legend_spans, footer = build_legend(legend, canvas.width - 1), []
    if header and measure_spans(legend_spans) + len(GAP) > free_width:
        if canvas.height >= MIN_HEIGHT_FOR_LEGEND_ROW:
            legend_spans, footer = [], legend_spans
        else:
            legend_spans = build_legend(legend, free_width - len(GAP))
    if header or legend_spans:
        header += [Span(" " * (free_width - measure_spans(legend_spans))), *legend_spans, Span(" ")]
    return header, footer


def build_legend(entries: Sequence[LegendEntry], width: int) -> list[Span]:
    """Return one line of at most `width` cells. Names are shortened first, and then entries are dropped."""

    def join_entries(count: int, name_width: int, gap: str) -> list[Span]:
        spans = []
        for mark, name in entries[:count]:
            spans += [mark, Span(f" {truncate_text(name, name_width)}" if name else ""), Span(gap)]
        return spans[:-1] if count == len(entries) else [*spans, Span("…")]

    count = min(len(entries), width)
    longest_name = min(MAX_LEGEND_NAME_WIDTH, max((cell_len(name) for _, name in entries[:count]), default=0))
    attempts = [(count, longest_name, GAP)]
    attempts += [
        (count, name_width, " ") for name_width in range(longest_name, MIN_LEGEND_NAME_WIDTH - 1, -1)
    ]
    attempts += [(entry_count, MIN_LEGEND_NAME_WIDTH, " ") for entry_count in range(count, 1, -1)]
    candidates = (join_entries(*attempt) for attempt in attempts)
    return next((spans for spans in candidates if measure_spans(spans) <= width), [])
