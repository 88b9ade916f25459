"""Renders any chart at a given size."""

import textwrap
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment

from perceptron_tui.plots.bars import BarChart, ColumnChart
from perceptron_tui.plots.charts import Chart, MessageChart
from perceptron_tui.plots.counts import CountChart
from perceptron_tui.plots.curves import LineChart
from perceptron_tui.plots.histograms import HistogramChart
from perceptron_tui.plots.images import ImageChart
from perceptron_tui.plots.network import NetworkChart
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.rendering.bars import draw_bars
from perceptron_tui.plots.rendering.canvas import Canvas, CanvasTooSmallError, Span
from perceptron_tui.plots.rendering.counts import draw_count_chart
from perceptron_tui.plots.rendering.histograms import draw_histogram
from perceptron_tui.plots.rendering.images import draw_images
from perceptron_tui.plots.rendering.matrix import draw_matrix
from perceptron_tui.plots.rendering.network import draw_network
from perceptron_tui.plots.rendering.scatter import draw_scatter_chart
from perceptron_tui.plots.rendering.score_curves import draw_score_curve
from perceptron_tui.plots.rendering.series import draw_columns, draw_lines
from perceptron_tui.plots.rendering.strongest import draw_strongest
from perceptron_tui.plots.scatter import ScatterChart
from perceptron_tui.plots.score_curves import ScoreCurveChart
from perceptron_tui.plots.strongest import StrongestChart
from perceptron_tui.plots.viewport import Viewport
from perceptron_tui.plots.weights import MatrixChart

TOO_SMALL_MESSAGE = "Too small to draw."
# plotext has a single figure.
_FIGURE_LOCK = threading.Lock()


@dataclass(frozen=True)
class RenderedChart:
    """`viewport` is None if a message was drawn in place of the chart."""

    lines: list[list[Segment]]
    note: str
    viewport: Viewport | None


def draw_message(canvas: Canvas, chart: MessageChart) -> None:
    canvas.start_plain()
    lines = textwrap.wrap(chart.message, max(1, canvas.width - 2))[: canvas.height]
    for row, line in enumerate(lines, (canvas.height - len(lines)) // 2):
        canvas.write(max(0, (canvas.width - cell_len(line)) // 2), row, Span(line, canvas.palette.muted))


_DRAW_FUNCTIONS: dict[type[Chart], Callable[[Canvas, Any], None]] = {
    BarChart: draw_bars,
    ColumnChart: draw_columns,
    HistogramChart: draw_histogram,
    ImageChart: draw_images,
    LineChart: draw_lines,
    MatrixChart: draw_matrix,
    MessageChart: draw_message,
    NetworkChart: draw_network,
    ScatterChart: draw_scatter_chart,
    StrongestChart: draw_strongest,
    ScoreCurveChart: draw_score_curve,
    CountChart: draw_count_chart,
}


def render_chart(chart: Chart, width: int, height: int, palette: Palette) -> RenderedChart:
    """Thread-safe."""
    if width < 1 or height < 1:
        return RenderedChart([], chart.note, None)
    try:
        with _FIGURE_LOCK:
            canvas = Canvas(width, height, palette)
            _DRAW_FUNCTIONS[type(chart)](canvas, chart)
            lines = canvas.build_lines()
    except CanvasTooSmallError:
        return render_chart(MessageChart(message=TOO_SMALL_MESSAGE), width, height, palette)
    note = " · ".join(filter(None, [chart.note, *canvas.notes]))
    return RenderedChart(lines, note, None if isinstance(chart, MessageChart) else canvas.viewport)
