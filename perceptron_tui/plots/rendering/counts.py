"""Draws the true class of each count of ones as a strip."""

import numpy as np

from perceptron_tui.plots.axis import Axis, Tick
from perceptron_tui.plots.counts import CountChart
from perceptron_tui.plots.rendering.canvas import Canvas, Span
from perceptron_tui.plots.rendering.frame import start_axes
from perceptron_tui.plots.rendering.scatter import build_class_legend

# A narrower count cannot fit its own tick label, or brackets.
MIN_LABELLED_WIDTH = 3
SPARSE_TICK_STEP = 5
MAX_LEGEND_CLASSES = 5


def draw_count_chart(canvas: Canvas, chart: CountChart) -> None:
    palette, counts = canvas.palette, np.arange(len(chart.codes))
    width = max(1, canvas.width // len(counts))
    left = max(0, (canvas.width - width * len(counts)) // 2)
    centers = left + counts * width + (width - 1) // 2
    tick_step = 1 if width >= MIN_LABELLED_WIDTH else SPARSE_TICK_STEP
    ticks = tuple(
        Tick(centers[count] + 0.5, str(count))
        for count in counts[::tick_step]
        if centers[count] < canvas.width
    )
    legend = (
        build_class_legend(palette, chart.class_names) if len(chart.class_names) <= MAX_LEGEND_CLASSES else []
    )
    row = start_axes(canvas, Axis((0, canvas.width), "ones", ticks=ticks), None, legend).row_count - 1

    tints = [palette.get_region_color(code) for code in chart.codes]
    canvas.fill_cells(counts.repeat(width)[None], [Span(" ", None, tint) for tint in tints], left, row)
    markers = [
        Span(palette.get_class_glyph(code, chart.class_names), palette.get_class_color(code), tint)
        for code, tint in zip(chart.codes, tints, strict=True)
    ]
    if chart.current_count is not None:
        marker = markers[chart.current_count]
        markers[chart.current_count] = Span(marker.text, palette.accent, bold=True, reverse=True)
        cursor = Span(" ", palette.accent, reverse=True)
        canvas.fill_cells(np.zeros((1, width), np.intp), [cursor], left + chart.current_count * width, row)
    canvas.draw_cells(centers, np.full(len(counts), row), markers)
    if width > 1:
        for cutoff in chart.cutoffs:
            canvas.write(
                left + (cutoff + 1) * width - 1, row, Span("│", palette.text, tints[cutoff], bold=True)
            )
