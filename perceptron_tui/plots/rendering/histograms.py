"""Draws a histogram whose bars are stacked by class."""

import math

import numpy as np
from rich.cells import cell_len

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.plots.axis import Axis, Tick, format_tick, round_step
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.plots.histograms import HistogramChart
from perceptron_tui.plots.palette import UNLABELLED_MARK
from perceptron_tui.plots.rendering.canvas import Canvas, CanvasTooSmallError, Span, truncate_text
from perceptron_tui.plots.rendering.frame import LegendEntry, start_axes
from perceptron_tui.plots.rendering.series import EIGHTHS

MAX_BIN_WIDTH = 16
# A narrower bar has no gap after it.
MIN_SPACED_BIN_WIDTH = 3
_LABEL_GAP = 2
_MIN_TICK_SPACING = 3
_TICK_STRIDES = (1, 2, 5, 10, 20)


def draw_histogram(canvas: Canvas, chart: HistogramChart) -> None:
    marks = [_get_mark(canvas, chart, stack.style_index) for stack in chart.stacks]
    legend = [LegendEntry(mark, stack.name) for mark, stack in zip(marks, chart.stacks, strict=True)]
    max_count = int(chart.counts.sum(axis=0).max())
    y_axis = _build_count_axis(max_count, canvas.height)
    # The labels of the y axis determine the width that is left for the bins.
    column_count = start_axes(canvas, Axis(ticks=()), y_axis, legend).column_count
    bin_count = len(chart.bin_labels)
    bin_width = min(MAX_BIN_WIDTH, column_count // bin_count)
    if not bin_width:
        raise CanvasTooSmallError
    has_gaps = bin_width >= MIN_SPACED_BIN_WIDTH and not chart.has_intervals
    bar_width = bin_width - max(1, bin_width // 4) if has_gaps else bin_width
    left = (column_count - bin_width * bin_count) // 2
    ticks = _compute_tick_positions(chart, left, bin_width, bar_width)
    viewport = start_axes(canvas, Axis((0, column_count), ticks=ticks), y_axis, legend)

    markers: dict[Span, int] = {}
    codes = np.full((viewport.row_count, column_count), -1)
    for index in range(bin_count):
        start = left + index * bin_width
        cells = _stack_cells(canvas, chart.counts[:, index].cumsum() / max_count * viewport.row_count, marks)
        for height, cell in enumerate(cells[: viewport.row_count]):
            codes[-1 - height, start : start + bar_width] = markers.setdefault(cell, len(markers))
    canvas.fill_cells(codes, list(markers))


def _get_mark(canvas: Canvas, chart: HistogramChart, style_index: int | None) -> Span:
    palette = canvas.palette
    mark = Span(UNLABELLED_MARK, palette.muted)
    if style_index is not None:
        mark = Span(
            palette.get_class_glyph(style_index, chart.class_names), palette.get_class_color(style_index)
        )
    return mark._replace(text="■") if _has_blocks(canvas) else mark


def _compute_tick_positions(
    chart: HistogramChart, left: int, bin_width: int, bar_width: int
) -> tuple[Tick, ...]:
    labels = list(chart.bin_labels)
    if chart.is_categorical:
        labels, stride = [truncate_text(label, bin_width - 1) for label in labels], 1
    else:
        min_stride = (max(map(cell_len, labels)) + _LABEL_GAP) / bin_width
        stride = next((stride for stride in _TICK_STRIDES if stride >= min_stride), len(labels))
    # The shortest labels are the roundest numbers.
    first = min(
        range(stride), key=lambda start: np.mean([len(text) for text in labels[start::stride] or labels])
    )
    offset = 0 if chart.has_intervals else (bar_width - 1) // 2
    return tuple(
        Tick(left + index * bin_width + offset + 0.5, labels[index])
        for index in range(first, len(labels), stride)
    )


def _build_count_axis(max_count: int, height: int) -> Axis:
    """0 is the bottom edge, so that the heights of the bars are proportional to their counts."""
    step = int(round_step(max(1, max_count * _MIN_TICK_SPACING / height)))
    ticks = tuple(Tick(count, format_tick(count)) for count in range(0, max_count + 1, min(step, max_count)))
    return Axis((0, max_count), "rows", ticks=ticks)


def _has_blocks(canvas: Canvas) -> bool:
    return canvas.palette.color_depth is not ColorDepth.NONE and not canvas.palette.is_ascii


def _stack_cells(canvas: Canvas, tops: FloatArray, marks: list[Span]) -> list[Span]:
    """Return the cells of one bar from the bottom up, given the height at which each stack ends."""
    bottoms = np.append(0, tops[:-1])
    cells = []
    for height in range(math.ceil(tops[-1])):
        fractions = (np.minimum(tops, height + 1) - np.maximum(bottoms, height)).clip(0)
        eighths = max(1, round(fractions.sum() * len(EIGHTHS)))
        main_mark = marks[fractions.argmax()]
        if not _has_blocks(canvas):
            cells.append(main_mark)
        elif eighths < len(EIGHTHS) or np.count_nonzero(fractions) == 1:
            cells.append(Span(EIGHTHS[eighths - 1], main_mark.foreground))
        else:
            # A cell has two colours, which go to its two largest stacks.
            lower, upper = sorted(np.argsort(fractions)[-2:])
            eighths = max(1, round(fractions[lower] / (fractions[lower] + fractions[upper]) * len(EIGHTHS)))
            cells.append(Span(EIGHTHS[eighths - 1], marks[lower].foreground, marks[upper].foreground))
    return cells
