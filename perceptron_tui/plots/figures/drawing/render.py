"""Lays out the charts of a figure, and encodes it."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perceptron_tui.plots.bars import BarChart, ColumnChart
from perceptron_tui.plots.charts import Chart, MessageChart
from perceptron_tui.plots.curves import LineChart
from perceptron_tui.plots.figures.content import FigureContent
from perceptron_tui.plots.figures.drawing.heat_maps import draw_images, draw_matrix
from perceptron_tui.plots.figures.drawing.scatter import draw_scatter_chart, list_legend_entries
from perceptron_tui.plots.figures.drawing.series import draw_bars, draw_columns, draw_lines, draw_message
from perceptron_tui.plots.figures.drawing.style import (
    MAX_TITLE_LENGTH,
    MUTED_COLOR,
    RC_PARAMETERS,
    format_text,
)
from perceptron_tui.plots.figures.options import FigureFormat
from perceptron_tui.plots.figures.signature import BLANK_SIGNATURE, PNG_KEYWORD, sign_figure
from perceptron_tui.plots.images import ImageChart
from perceptron_tui.plots.scatter import ScatterChart
from perceptron_tui.plots.weights import MatrixChart

# In inches: about a 16:9 slide once the footnote is added. Empty margins are cropped.
FIGURE_SIZE = (12, 6.4)
DOTS_PER_INCH = 160
MAX_SINGLE_ROW_PANELS = 3
MAX_PANEL_TITLE_LENGTH = 30
# Small panels share an axis title that is longer than this.
MAX_REPEATED_TITLE_LENGTH = 16
SMALL_PANEL_SCALE = 0.65
NOTE_LINE_LENGTH = 100
NOTE_GAP_INCHES = 0.1
MISSING_GLYPH_WARNING = r"Glyph \d+ .* missing from font"
MISSING_GLYPH_NOTE = "the figure's font lacks some characters of the names; an .svg file keeps them"

# None removes an entry. Dates would make two figures of one run differ.
_METADATA: dict[FigureFormat, dict[str, str | None]] = {
    FigureFormat.SVG: {"Creator": BLANK_SIGNATURE, "Date": None},
    FigureFormat.PDF: {"Creator": BLANK_SIGNATURE, "CreationDate": None},
    FigureFormat.PNG: {PNG_KEYWORD: BLANK_SIGNATURE},
}
_DRAW_FUNCTIONS: dict[type[Chart], Callable[[Axes, Any], None]] = {
    BarChart: draw_bars,
    ColumnChart: draw_columns,
    LineChart: draw_lines,
    MatrixChart: draw_matrix,
    MessageChart: draw_message,
}


@dataclass(frozen=True)
class RenderedFigure:
    """`note` is for the user, and may be empty."""

    file_content: bytes
    note: str


def render_figure(content: FigureContent, figure_format: FigureFormat) -> RenderedFigure:
    stream = io.BytesIO()
    # The default style undoes the user's matplotlibrc, which could send names to LaTeX.
    with matplotlib.style.context(["default", RC_PARAMETERS]), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_GLYPH_WARNING)
        draw_figure(content).savefig(
            stream, format=figure_format, metadata=_METADATA[figure_format], bbox_inches="tight"
        )
    lacks_glyphs = any(str(warning.message).startswith("Glyph") for warning in caught)
    note = MISSING_GLYPH_NOTE if lacks_glyphs and figure_format is not FigureFormat.SVG else ""
    return RenderedFigure(sign_figure(stream.getvalue()), note)


def draw_figure(content: FigureContent) -> Figure:
    figure = Figure(FIGURE_SIZE, DOTS_PER_INCH, layout="compressed")
    figure.suptitle(f"{format_text(content.title, MAX_TITLE_LENGTH)} · {content.subtitle}", size="large")
    notes = [chart.note for chart in content.charts]
    match content.charts:
        case (ImageChart() as chart,):
            draw_images(figure, chart)
        case (ScatterChart(), *_):
            notes += _draw_scatter_panels(figure, content)
        case charts:
            for axes, panel_chart in zip(_add_panels(figure, content), charts, strict=True):
                _DRAW_FUNCTIONS[type(panel_chart)](axes, panel_chart)
    if note := " · ".join(dict.fromkeys(filter(None, [*notes, content.note]))):
        _write_footnote(figure, note)
    return figure


def _write_footnote(figure: Figure, note: str) -> None:
    """Write below what is drawn, which panels of a fixed aspect leave far from the figure's edge."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    box = figure.get_tightbbox()
    x, y = ((box.x0 + box.x1) / 2, box.y0 - NOTE_GAP_INCHES) / figure.get_size_inches()
    text = textwrap.fill(note, NOTE_LINE_LENGTH)
    figure.text(x, y, text, ha="center", va="top", size="small", color=MUTED_COLOR)


def _count_columns(panel_count: int) -> int:
    return panel_count if panel_count <= MAX_SINGLE_ROW_PANELS else math.ceil(panel_count / 2)


def _add_panels(figure: Figure, content: FigureContent) -> list[Axes]:
    count = len(content.charts)
    column_count = _count_columns(count)
    all_axes = []
    for number, chart in enumerate(content.charts, 1):
        axes = figure.add_subplot(math.ceil(count / column_count), column_count, number)
        lines = chart.title.split("\n") if isinstance(chart, ScatterChart) else [chart.title]
        title = "\n".join(
            format_text(line, MAX_TITLE_LENGTH if count == 1 else MAX_PANEL_TITLE_LENGTH) for line in lines
        )
        axes.set_title(title, size="medium" if count < MAX_SINGLE_ROW_PANELS else "small")
        all_axes.append(axes)
    return all_axes


def _draw_scatter_panels(figure: Figure, content: FigureContent) -> list[str]:
    """Draw the charts with one legend, and return their notes."""
    charts = [chart for chart in content.charts if isinstance(chart, ScatterChart)]
    all_axes = _add_panels(figure, content)
    is_small = len(charts) >= MAX_SINGLE_ROW_PANELS
    notes = []
    for axes, chart in zip(all_axes, charts, strict=True):
        notes += draw_scatter_chart(axes, chart, SMALL_PANEL_SCALE if is_small else 1)
        if is_small:
            axes.tick_params(labelsize="x-small")
            axes.xaxis.label.set_fontsize("small")
            axes.yaxis.label.set_fontsize("small")
    if len(charts) > 1:
        _share_axis_labels(figure, charts, all_axes)
    entries = list_legend_entries(charts, all_axes)
    handles, labels = list(entries), list(entries.values())
    if len(charts) == 1:
        all_axes[0].legend(handles, labels, loc="center left", bbox_to_anchor=(1.02, 0.5))
    else:
        figure.legend(handles, labels, loc="outside right center", fontsize="small")
    if len(charts) == 1 and charts[0].has_zero_weights:
        notes.append("the weights are 0")
    return notes


def _share_axis_labels(figure: Figure, charts: Sequence[ScatterChart], all_axes: Sequence[Axes]) -> None:
    column_count = _count_columns(len(charts))
    if len({chart.y_axis for chart in charts}) == 1:
        for index, axes in enumerate(all_axes):
            axes.tick_params(labelleft=index % column_count == 0)
    (x_title, y_title), *other_titles = {(axes.get_xlabel(), axes.get_ylabel()) for axes in all_axes}
    if other_titles:
        return
    if max(len(x_title), len(y_title)) > MAX_REPEATED_TITLE_LENGTH:
        figure.supxlabel(x_title, size="medium")
        figure.supylabel(y_title, size="medium")
        x_title = y_title = ""
    for index, axes in enumerate(all_axes):
        axes.set_xlabel(x_title if index + column_count >= len(all_axes) else "")
        axes.set_ylabel("" if index % column_count else y_title)
