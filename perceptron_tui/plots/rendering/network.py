"""Draws a NetworkChart. An edge has the colour of its weight's sign, and is brighter for a larger weight."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from perceptron_tui.core.arrays import FloatArray, compute_max_abs
from perceptron_tui.plots.network import NetworkChart
from perceptron_tui.plots.rendering.canvas import BRAILLE, Canvas, CanvasTooSmallError, Span, truncate_text

# More edges than this between two columns would merge into a solid area.
MAX_EDGES = 16
MAX_NODES = 10
MAX_NAME_WIDTH = 10
MIN_EDGE_WIDTH = 3
MIN_LABELLED_EDGE_WIDTH = 7
MIN_EDGE_BRIGHTNESS = 0.25
VALUE_WIDTH = 5
MAX_FIXED_POINT_VALUE = 1e4


class _Column(NamedTuple):
    """The visible nodes of one layer: the row of each node index."""

    rows: dict[int, int]
    left: int
    width: int


def _format_short(value: float) -> str:
    """Format value in at most VALUE_WIDTH cells, unless it is huge."""
    size = abs(value)
    if size >= MAX_FIXED_POINT_VALUE:
        text = f"{size:.0e}".replace("e+0", "e").replace("e+", "e")
    else:
        decimal_count = max(0, 3 - len(f"{size:.0f}"))
        text = f"{round(size, decimal_count):g}"
    return f"−{text}" if value < 0 and text != "0" else text


def _arrange_rows(node_count: int, selected_index: int, height: int) -> dict[int, int]:
    """Spread the nodes evenly. If they do not all fit, show those around selected_index above a count."""
    visible_count = min(node_count, MAX_NODES, max(2, height // 2 + 1))
    if visible_count < node_count:
        height -= 1
        visible_count = min(visible_count, height // 2)
    first_index = min(selected_index // max(1, visible_count) * visible_count, node_count - visible_count)
    spacing = max(1, min(height // max(1, visible_count), height // 3 + 1))
    if visible_count > 1 and spacing == 1:
        spacing = max(1, (height - 1) // (visible_count - 1))
    top = (height - 1 - spacing * (visible_count - 1)) // 2
    return {first_index + position: top + position * spacing for position in range(visible_count)}


def _arrange_columns(canvas: Canvas, chart: NetworkChart) -> list[_Column]:
    selected_column, selected_index = chart.selected_node
    column_count = len(chart.node_names)
    max_width = (canvas.width - MIN_EDGE_WIDTH * (column_count - 1)) // column_count
    if max_width < 2 or canvas.height < 3:
        raise CanvasTooSmallError
    row_maps = [
        _arrange_rows(len(names), selected_index if index == selected_column else 0, canvas.height)
        for index, names in enumerate(chart.node_names)
    ]
    widths = [
        min(max_width, MAX_NAME_WIDTH, max(VALUE_WIDTH, *(cell_len(names[node]) + 2 for node in rows)))
        for names, rows in zip(chart.node_names, row_maps, strict=True)
    ]
    edge_width = (canvas.width - sum(widths)) // (column_count - 1)
    return [
        _Column(rows, sum(widths[:index]) + index * edge_width, widths[index])
        for index, rows in enumerate(row_maps)
    ]


def _draw_edges(
    canvas: Canvas, weights: FloatArray, source: _Column, target: _Column, selected_unit: int | None
) -> bool:
    """Draw the selected unit's edges and the strongest others. Return whether any is left out."""
    palette, max_abs_weight = canvas.palette, compute_max_abs(weights) or 1
    edges = [(unit, node) for unit in target.rows for node in source.rows if weights[unit, node]]
    edges.sort(key=lambda edge: (edge[0] == selected_unit, abs(weights[edge])))
    x = np.array([source.left + source.width, target.left - 0.01])
    for unit, node in edges[-MAX_EDGES:]:
        weight = float(weights[unit, node])
        color = palette.get_sign_color(weight)
        if palette.has_ramps:
            brightness = MIN_EDGE_BRIGHTNESS + (1 - MIN_EDGE_BRIGHTNESS) * abs(weight) / max_abs_weight
            color = palette.get_heat_color(np.sign(weight) * round(brightness, 1))
        canvas.draw_line(x, np.array([source.rows[node], target.rows[unit]]) + 0.5, Span(BRAILLE, color))
    if selected_unit is not None and x[1] - x[0] >= MIN_LABELLED_EDGE_WIDTH:
        for node, row in source.rows.items():
            weight = float(weights[selected_unit, node])
            label = Span(f"×{_format_short(weight)}", palette.get_sign_color(weight), bold=True)
            canvas.write(source.left + source.width, row, label)
    return len(edges) > MAX_EDGES


def _draw_nodes(canvas: Canvas, chart: NetworkChart, index: int, column: _Column) -> None:
    palette, names = canvas.palette, chart.node_names[index]
    for node, row in column.rows.items():
        is_selected = (index, node) == chart.selected_node
        name = truncate_text(names[node], max(1, column.width - 2))
        text = f"({name})" if index else name
        span = Span(text, palette.accent if is_selected else None, bold=True, reverse=is_selected)
        canvas.write(column.left + (column.width - cell_len(text)) // 2, row, span)
        if chart.node_values is not None and row + 1 not in column.rows.values():
            value = truncate_text(_format_short(float(chart.node_values[index][node])), column.width)
            canvas.write(column.left + (column.width - len(value)) // 2, row + 1, Span(value, palette.accent))
    if len(column.rows) < len(names):
        count = truncate_text(f"+{len(names) - len(column.rows)}", column.width)
        canvas.write(
            column.left + (column.width - len(count)) // 2, canvas.height - 1, Span(count, palette.muted)
        )


def draw_network(canvas: Canvas, chart: NetworkChart) -> None:
    canvas.start_plain()
    columns = _arrange_columns(canvas, chart)
    selected_column, selected_index = chart.selected_node
    has_omitted_edges = False
    for index, (source, target) in enumerate(pairwise(columns)):
        selected_unit = selected_index if index + 1 == selected_column else None
        has_omitted_edges |= _draw_edges(canvas, chart.weights[index], source, target, selected_unit)
    for index, column in enumerate(columns):
        _draw_nodes(canvas, chart, index, column)
    if has_omitted_edges:
        canvas.notes.append("strongest weights")
