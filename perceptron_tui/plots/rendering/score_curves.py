"""Draws a ROC or precision-recall curve, with the point of the current cut-off."""

import numpy as np

from perceptron_tui.plots.rendering.canvas import BRAILLE, Canvas, Span
from perceptron_tui.plots.rendering.frame import start_axes
from perceptron_tui.plots.score_curves import ScoreCurveChart


def draw_score_curve(canvas: Canvas, chart: ScoreCurveChart) -> None:
    palette = canvas.palette
    viewport = start_axes(canvas, chart.x_axis, chart.y_axis)
    chance = viewport.scale_points(np.array(chart.x_axis.limits), np.array(chart.chance))
    canvas.draw_line(*chance, Span("." if palette.is_ascii else BRAILLE, palette.faint))
    curve = viewport.scale_points(chart.points[:, 0], chart.points[:, 1])
    canvas.draw_line(*curve, Span("*" if palette.is_ascii else BRAILLE, palette.accent))
    if chart.current_point:
        x, y = chart.current_point
        marker = Span("O" if palette.is_ascii else "●", palette.warning, bold=True)
        canvas.draw_cells(*viewport.find_cells(np.array([x]), np.array([y])), marker)
