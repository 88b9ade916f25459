"""Draws horizontal signed bars, each with its name and its value."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from perceptron_tui.plots.axis import Tick, format_tick
from perceptron_tui.plots.bars import Bar, BarChart
from perceptron_tui.plots.rendering.canvas import Canvas, CanvasTooSmallError, Span, truncate_text
from perceptron_tui.plots.rendering.frame import X_AXIS_HEIGHT
from perceptron_tui.plots.viewport import Viewport

MAX_NAME_FRACTION = 0.4
MIN_TEXT_WIDTH = 5
# Annotations are left out if they would make the longest bar shorter than this.
MIN_ANNOTATED_BAR_LENGTH = 5
MIN_TICK_SPACING = 6


def draw_bars(canvas: Canvas, chart: BarChart) -> None:
    bars = _select_bars(chart.bars, canvas.height)
    if not bars:
        raise CanvasTooSmallError
    if len(bars) < chart.total_count:
        canvas.notes.append(f"{len(bars):,} of {chart.total_count:,}")
    names = [truncate_text(bar.name, int(canvas.width * MAX_NAME_FRACTION)) for bar in bars]
    name_width = 1 + max(map(cell_len, names))
    text_width = 1 + max(MIN_TEXT_WIDTH, *(len(bar.text) for bar in bars))
    column_count = canvas.width - name_width - 1

    # The bars have the columns after the values, except for the zero line and a gap at each end.
    free_width = column_count - text_width - 3
    is_annotated = free_width - chart.annotation_width >= 2 * MIN_ANNOTATED_BAR_LENGTH
    max_length = (free_width - chart.annotation_width if is_annotated else free_width) // 2
    if max_length < 0:
        raise CanvasTooSmallError
    zero_column = text_width + 1 + max_length

    has_axis = canvas.height >= len(bars) + X_AXIS_HEIGHT and max_length >= MIN_TICK_SPACING
    row_count = canvas.height - X_AXIS_HEIGHT if has_axis else canvas.height
    spacing = 2 if row_count >= 2 * len(bars) - 1 else 1
    rows = (row_count - spacing * (len(bars) - 1) - 1) // 2 + spacing * np.arange(len(bars))
    y_ticks = [
        Tick(row, " " * (name_width - cell_len(name)) + name)
        for row, name in zip(rows.tolist(), names, strict=True)
    ]
    x_ticks = [Tick(zero_column + sign * max_length, format_tick(sign * chart.limit)) for sign in (-1, 0, 1)]
    viewport = Viewport((0, column_count), (0, row_count), column_count, row_count, name_width + 1)
    canvas.start_figure(viewport, x_ticks if has_axis else None, y_ticks)

    palette = canvas.palette
    canvas.draw_cells(np.full(row_count, zero_column), np.arange(row_count), Span("│", palette.faint))
    for row, bar in zip(rows.tolist(), bars, strict=True):
        canvas.write(0, row, Span(bar.text.rjust(text_width), bold=bar.is_emphasized))
        _draw_bar(canvas, row, zero_column, max_length, bar.value / chart.limit)
        if is_annotated and bar.annotation:
            color = palette.accent if bar.is_emphasized else palette.muted
            canvas.write(zero_column + max_length + 2, row, Span(bar.annotation, color))


def _select_bars(bars: Sequence[Bar], max_count: int) -> list[Bar]:
    """Return the bars of the highest priority, in their original order."""
    indices = sorted(range(len(bars)), key=lambda index: -bars[index].priority)[:max_count]
    return [bars[index] for index in sorted(indices)]


def _draw_bar(canvas: Canvas, row: int, zero_column: int, max_length: int, fraction: float) -> None:
    """`fraction` is the value over the axis limit. A value too small for a cell gets a thin mark."""
    if fraction == 0 or max_length == 0:
        return
    full_length = round(min(1, abs(fraction)) * max_length)
    length = max(1, full_length)
    # A block of less than full height leaves a gap between adjacent bars.
    glyphs = ["#" if canvas.palette.is_ascii else "▇"] * length
    if full_length == 0:
        glyphs = ["▏" if fraction > 0 else "▕"]
    elif abs(fraction) > 1:
        glyphs[-1] = "»" if fraction > 0 else "«"
    color = canvas.palette.get_sign_color(fraction)
    if fraction > 0:
        canvas.write(zero_column + 1, row, Span("".join(glyphs), color))
    else:
        canvas.write(zero_column - length, row, Span("".join(reversed(glyphs)), color))
