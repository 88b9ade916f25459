"""Draws values against an index or an epoch, as columns or as lines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.plots.bars import ColumnChart
from perceptron_tui.plots.charts import AxesChart
from perceptron_tui.plots.curves import LineChart, Series
from perceptron_tui.plots.rendering.canvas import BRAILLE, Canvas, Span, measure_spans
from perceptron_tui.plots.rendering.frame import LegendEntry, start_axes
from perceptron_tui.plots.viewport import Viewport

# A shorter chart leaves out the x axis, which would take most of its rows.
MIN_HEIGHT_FOR_X_AXIS = 6
MAX_COLUMN_WIDTH = 5
# The mean of so many evenly spaced counts stands for all those that share a cell.
MAX_AVERAGED_COUNTS = 64
MAX_LEGEND_NAME_WIDTH = 14
EIGHTHS = "▁▂▃▄▅▆▇█"
_ASCII_EIGHTHS = "__..####"
# By which halves of a cell are filled: the upper, the lower, both.
_HALVES = "▀▄█"
_ASCII_HALVES = "'.#"


def draw_columns(canvas: Canvas, chart: ColumnChart) -> None:
    viewport = _start_axes(canvas, chart)
    starts, stops = _assign_values_to_cells(viewport, len(chart.values))
    if chart.is_signed:
        _draw_signed_columns(canvas, viewport, chart.values, starts, stops)
    else:
        _draw_counts(canvas, viewport, chart.values, starts, stops)


def draw_lines(canvas: Canvas, chart: LineChart) -> None:
    palette, series = canvas.palette, _select_series(chart, canvas.width)
    if len(series) < len(chart.series) and not chart.note:
        canvas.notes.append("the largest")
    marks = [
        Span(palette.get_class_glyph(line.style_index), palette.get_class_color(line.style_index))
        for line in series
    ]
    legend = [LegendEntry(mark, line.name) for mark, line in zip(marks, series, strict=True)]
    viewport = _start_axes(canvas, chart, legend)
    for line, mark in zip(series, marks, strict=True):
        marker = mark._replace(text="." if palette.is_ascii else BRAILLE)
        canvas.draw_line(*viewport.scale_points(line.x, line.y), marker)
    # A glyph at the end of each line identifies it without colour.
    ends = viewport.find_cells(
        np.array([line.x[-1] for line in series]), np.array([line.y[-1] for line in series])
    )
    canvas.draw_cells(*ends, marks)


def _start_axes(canvas: Canvas, chart: AxesChart, legend: Sequence[LegendEntry] = ()) -> Viewport:
    if canvas.height >= MIN_HEIGHT_FOR_X_AXIS:
        return start_axes(canvas, chart.x_axis, chart.y_axis, legend)
    return replace(start_axes(canvas, None, chart.y_axis, legend), x_limits=chart.x_axis.limits)


def _select_series(chart: LineChart, width: int) -> list[Series]:
    """Return as many of the series as a legend of this width can name, in the order of their styles."""
    series = list(chart.series)

    def measure_legend() -> int:
        return sum(
            min(MAX_LEGEND_NAME_WIDTH, measure_spans([Span(line.name)])) + len("●  ") for line in series
        )

    while chart.min_series_count and len(series) > chart.min_series_count and measure_legend() > width:
        series.pop()
    return sorted(series, key=lambda line: line.style_index)


def _assign_values_to_cells(viewport: Viewport, value_count: int) -> tuple[IntArray, IntArray]:
    """Return the start and stop index of the values in each column of cells. They are equal in a gap."""
    cells_per_value = 1 / viewport.cell_size[0]
    centers = viewport.compute_centers()[0]
    if cells_per_value < 1:
        edges = np.ceil(
            np.append(centers, viewport.x_limits[1] + 0.5 / cells_per_value) - 0.5 / cells_per_value
        )
        indices = (edges - 1).clip(0, value_count).astype(np.intp)
        return indices[:-1], indices[1:]
    nearest = np.rint(centers)
    # Columns of under two cells touch, as a gap does not fit.
    width = 2
    if cells_per_value >= 2:
        width = min(MAX_COLUMN_WIDTH, int(cells_per_value + 1e-6) - 1)
    # The small shift keeps cells that are exactly on an edge to one side of it.
    is_covered = np.abs((centers - nearest) * cells_per_value - 1e-6) <= width / 2
    is_covered &= (nearest >= 1) & (nearest <= value_count)
    starts = np.where(is_covered, nearest - 1, 0).astype(np.intp)
    return starts, starts + is_covered


def _draw_counts(
    canvas: Canvas, viewport: Viewport, counts: Array, starts: IntArray, stops: IntArray
) -> None:
    means = np.zeros(viewport.column_count)
    for column in np.flatnonzero(stops > starts):
        shared = counts[starts[column] : stops[column]]
        means[column] = shared[:: len(shared) // MAX_AVERAGED_COUNTS + 1].mean()
    tops = viewport.scale_points(means, means)[1]
    eighths = np.rint(8 * (np.arange(viewport.row_count)[:, None] + 1 - tops)).clip(0, 8).astype(np.intp)
    glyphs = _ASCII_EIGHTHS if canvas.palette.is_ascii else EIGHTHS
    canvas.fill_cells(
        np.where(means > 0, eighths - 1, -1), [Span(glyph, canvas.palette.bar) for glyph in glyphs]
    )

    if 1 / viewport.cell_size[0] > len(str(int(counts.max()))) + 1:
        columns, rows = viewport.find_cells(np.arange(1, len(counts) + 1), counts)
        for column, row, count in zip(columns.tolist(), rows.tolist(), counts.tolist(), strict=True):
            text = str(int(count))
            # Where a column reaches the top, its count is on the axis.
            canvas.write(column - len(text) // 2, row - 1 if count else row, Span(text, canvas.palette.muted))


def _draw_signed_columns(
    canvas: Canvas, viewport: Viewport, values: Array, starts: IntArray, stops: IntArray
) -> None:
    """Values that share a column of cells are drawn as far as the most extreme one of each sign."""
    palette = canvas.palette
    zero_row = viewport.find_cells(np.zeros(1), np.zeros(1))[1]
    canvas.fill_cells(
        np.zeros((1, viewport.column_count), np.intp), [Span("─", palette.faint)], row=int(zero_row[0])
    )
    half_rows = viewport.compute_centers(y_parts=2)[1][:, None]
    for sign in (1, -1):
        extents: FloatArray = np.array(
            [(sign * values[start:stop]).max(initial=0) for start, stop in zip(starts, stops, strict=True)]
        )
        is_filled = (sign * half_rows > 0) & (sign * half_rows <= extents)
        glyphs = _ASCII_HALVES if palette.is_ascii else _HALVES
        markers = [Span(glyph, palette.get_sign_color(sign)) for glyph in glyphs]
        canvas.fill_cells(is_filled[::2] + 2 * is_filled[1::2] - 1, markers)
