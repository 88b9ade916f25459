"""Draws the line on which each first-layer unit of a network scores 0."""

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.plots.rendering.boundaries import RegionLayer
from perceptron_tui.plots.rendering.canvas import BRAILLE, Span
from perceptron_tui.plots.scatter import ScatterChart

MAX_LABELLED_LINES = 8
MAX_LINES = 16
# A line has one dot in this many, which tells it from the solid boundary.
DOT_STRIDE = 2


type LineLabel = tuple[FloatArray, Span]


def draw_unit_lines(layer: RegionLayer, chart: ScatterChart) -> list[LineLabel]:
    """The selected unit's line is solid. Of more than MAX_LINES, it is the only one.

    Return the labels and their positions, to be written over the boundary.
    """
    if chart.unit_lines is None:
        return []
    canvas, palette, line_count = layer.canvas, layer.canvas.palette, len(chart.unit_lines)
    has_labels = line_count <= MAX_LABELLED_LINES
    units = [
        unit for unit in range(line_count) if line_count <= MAX_LINES and unit != chart.selected_unit_line
    ]
    if chart.selected_unit_line is not None:
        units.append(chart.selected_unit_line)
    unselected_color = palette.muted if has_labels else palette.faint
    labels = []
    for unit in units:
        is_selected = unit == chart.selected_unit_line
        color = palette.accent if is_selected else unselected_color
        dots = layer.find_line_dots(chart.unit_lines[[unit]])
        layer.draw_dots(
            dots[:: 1 if is_selected else DOT_STRIDE], Span("." if palette.is_ascii else BRAILLE, color)
        )
        if len(dots) and (has_labels or is_selected):
            # Alternating ends keeps the labels of similar lines apart.
            labels.append(
                (dots[-(unit % 2)], Span(format_feature_name(f"h{unit + 1}"), color, bold=is_selected))
            )
    if len(units) > 1:
        canvas.notes.append("dotted: hidden units")
    return labels


def write_line_labels(layer: RegionLayer, labels: list[LineLabel]) -> None:
    canvas = layer.canvas
    for (x, y), label in labels:
        column = min(int(x), canvas.viewport.column_count - len(label.text))
        row = min(int(y), canvas.viewport.row_count - 1)
        canvas.write(column, row, label._replace(background=layer.get_tint(column, row)))
