"""Draws several units' weights: as shaded numbers where they fit, and otherwise as a heat strip a unit."""

import numpy as np
from rich.cells import cell_len

from perceptron_tui.explain.formatting import format_number
from perceptron_tui.plots.images import resize_image
from perceptron_tui.plots.rendering.canvas import Canvas, CanvasTooSmallError, Span, truncate_text
from perceptron_tui.plots.rendering.images import draw_heat_key, style_unit_name
from perceptron_tui.plots.rendering.pixels import list_cell_markers, quantize_intensities, style_heat_text
from perceptron_tui.plots.weights import MatrixChart

MIN_CELL_WIDTH = 6
PREFERRED_CELL_WIDTH = 8
MAX_CELL_WIDTH = 11
MIN_NAME_WIDTH = 5
MAX_NAME_WIDTH = 20
MAX_STRIP_HEIGHT = 3
MIN_RANKED_HEIGHT = 3
MAX_NUMBER_WIDTH = 7


def draw_matrix(canvas: Canvas, chart: MatrixChart) -> None:
    canvas.start_plain()
    min_width = MIN_NAME_WIDTH + MIN_CELL_WIDTH * len(chart.unit_names)
    min_height = MIN_RANKED_HEIGHT if chart.is_ranked else len(chart.values) + 1
    if chart.values and min_height <= canvas.height and min_width <= canvas.width:
        _draw_numbers(canvas, chart)
    else:
        _draw_strips(canvas, chart)


def _align_right(text: str, width: int) -> str:
    text = truncate_text(text, width)
    return " " * (width - cell_len(text)) + text


def _select_rows(canvas: Canvas, chart: MatrixChart) -> list[int]:
    """Return the indices of the inputs that fit under the header, then that of the bias."""
    input_count = chart.intensities.shape[1]
    ranking = np.argsort(-np.abs(chart.intensities).max(axis=0), kind="stable")[: canvas.height - 2]
    if len(ranking) < input_count:
        canvas.notes.append(f"{len(ranking)} of {input_count}")
    return [*sorted(ranking.tolist()), input_count]


def _draw_numbers(canvas: Canvas, chart: MatrixChart) -> None:
    unit_count = len(chart.unit_names)
    longest_name = min(MAX_NAME_WIDTH, max(map(cell_len, chart.input_names))) + 1
    cell_width = (canvas.width - longest_name - 1) // unit_count
    if cell_width < PREFERRED_CELL_WIDTH:
        # Names and numbers share the shortfall.
        cell_width = max(MIN_CELL_WIDTH, (cell_width + PREFERRED_CELL_WIDTH) // 2)
    cell_width = min(cell_width, MAX_CELL_WIDTH, (canvas.width - MIN_NAME_WIDTH) // unit_count)
    name_width = min(longest_name + 1, canvas.width - cell_width * unit_count)
    padding = " " if cell_width > PREFERRED_CELL_WIDTH + 1 else ""

    for unit, name in enumerate(chart.unit_names):
        text = truncate_text(name, cell_width - 1 - len(padding)) + padding
        canvas.write(name_width + (unit + 1) * cell_width - cell_len(text), 0, style_unit_name(canvas, text))
    for row, index in enumerate(_select_rows(canvas, chart), 1):
        name, values = chart.input_names[index], chart.values[index]
        spans = [Span(_align_right(name, name_width - 1) + " ", canvas.palette.muted)]
        for unit, value in enumerate(values):
            number = format_number(value, min(cell_width - 2, MAX_NUMBER_WIDTH))
            text = _align_right(number + padding, cell_width)
            is_bias = index == len(chart.values) - 1
            spans.append(
                Span(text)
                if is_bias
                else style_heat_text(text, chart.intensities[unit, index], canvas.palette)
            )
        canvas.write(0, row, *spans)


def _draw_strips(canvas: Canvas, chart: MatrixChart) -> None:
    """Each unit's caption goes above its strip if it fits, and otherwise its name goes beside it."""
    unit_count, input_count = chart.intensities.shape
    has_captions = 2 * unit_count <= canvas.height
    left = 1 if has_captions else min(max(map(cell_len, chart.unit_names)) + 2, canvas.width // 2)
    free_width = canvas.width - left - 1
    if free_width < 1 or input_count == 0:
        raise CanvasTooSmallError
    visible_count = min(unit_count, canvas.height)
    if visible_count < unit_count:
        canvas.notes.append(f"{visible_count:,} of {unit_count:,} units")
    canvas.notes.append("an input a column" if input_count <= free_width else f"{input_count:,} inputs")

    width = free_width // input_count * input_count or free_width
    strips = resize_image(chart.intensities[:visible_count], visible_count, width)
    scales = np.abs(strips).max(axis=1, keepdims=True)
    levels = quantize_intensities(strips / np.where(scales > 0, scales, 1))
    markers = list_cell_markers(canvas.palette, is_signed=True)
    spacing = max(2, min(MAX_STRIP_HEIGHT + 1, (canvas.height - 1) // unit_count)) if has_captions else 1
    for unit in range(visible_count):
        name, row = chart.unit_names[unit], unit * spacing
        if has_captions:
            caption = Span(f": {chart.captions[unit]}", canvas.palette.muted)
            canvas.write(1, row, style_unit_name(canvas, truncate_text(name, canvas.width // 2)), caption)
        else:
            canvas.write(0, row, style_unit_name(canvas, _align_right(name, left - 1)))
        strip = np.tile(levels[unit], (spacing - has_captions, 1))
        canvas.fill_cells(strip, markers, left, row + has_captions)
    if visible_count * spacing < canvas.height:
        draw_heat_key(canvas, canvas.height - 1)
