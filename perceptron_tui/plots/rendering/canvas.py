"""The one module that calls plotext. plotext has a single figure, so only one canvas may be in use.

plotext aborts the process on a NaN or on a point far outside its limits, and drops a text that overflows.
So a canvas takes positions in cells of its plot area, from the top left, and clips them first.
"""

import atexit
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
lazy import plotext

from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.plots.axis import Tick
from perceptron_tui.plots.palette import Color, Palette
from perceptron_tui.plots.viewport import Viewport

# A marker's text that draws 2×4 dots a cell.
BRAILLE = "braille"
_STYLED_RUN = re.compile(r"((?:\x1b\[[0-9;]*m)*)([^\x1b]*)")
_EDGE_MARGIN = 1e-6


class Span(NamedTuple):
    """Styled text. As a marker, `text` is one character or BRAILLE."""

    text: str
    foreground: Color = None
    background: Color = None
    bold: bool = False
    reverse: bool = False


class CanvasTooSmallError(Exception):
    """The chart does not fit, so a message is shown instead."""


def _clean_text(text: str) -> str:
    """plotext gives a cell to each character, so those of no width are composed or else dropped."""
    text = escape_control_characters(text)
    return text if text.isascii() else "".join(filter(cell_len, unicodedata.normalize("NFC", text)))


def measure_spans(spans: Iterable[Span]) -> int:
    return sum(cell_len(_clean_text(span.text)) for span in spans)


def truncate_text(text: str, width: int) -> str:
    """Return `text`, with its control characters escaped, in at most `width` cells."""
    text = _clean_text(text)
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def _create_pixel(span: Span) -> Any:
    styles = [name for name, is_set in (("bold", span.bold), ("inverted", span.reverse)) if is_set]
    return plotext.pixel(span.foreground, span.background, " ".join(styles) or None)


@lru_cache(maxsize=4096)
def _get_marker(span: Span) -> Any:
    return plotext.marker(span.text, _create_pixel(span))


# A marker that outlives plotext's own module prints a traceback as it is freed.
atexit.register(_get_marker.cache_clear)


@cache
def _get_theme_name(axis_color: Color) -> str:
    """Colouring the axes with `axes(pixel=...)` would give them a white background."""
    name = f"perceptron-{axis_color}"
    plotext.add_theme(name, text=plotext.pixel(axis_color))
    plotext.terminal.limit(False, False)
    return name


@lru_cache(maxsize=4096)
def _parse_style(escape_codes: str) -> Style | None:
    spans = Text.from_ansi(f"{escape_codes}x").spans
    return spans[0].style if spans and isinstance(spans[0].style, Style) else None


def _join_spans(spans: Sequence[Span]) -> Any:
    """Return the spans as one plotext text."""
    first, *others = (
        plotext.colorize(_clean_text(span.text), _create_pixel(span)) for span in spans if span.text
    )
    return sum(others, first)


class Canvas:
    """Call `start_plain`, or `frame.start_axes`, before drawing. Later drawing covers earlier drawing."""

    def __init__(self, width: int, height: int, palette: Palette) -> None:
        self.width, self.height, self.palette = width, height, palette
        self.viewport = Viewport((0, width), (0, height), width, height)
        # Remarks that depend on the size, such as "5 of 10 units". They join the chart's note.
        self.notes: list[str] = []
        self._figure = plotext.figure

    def start_plain(self) -> None:
        """Make the whole canvas the plot area, without axes."""
        self.start_figure(Viewport((0, self.width), (0, self.height), self.width, self.height))

    def start_figure(
        self,
        viewport: Viewport,
        x_ticks: Sequence[Tick] | None = None,
        y_ticks: Sequence[Tick] | None = None,
        header: Sequence[Span] = (),
        footer: Sequence[Span] = (),
    ) -> None:
        """Each tick's value is a column or a row. `viewport` must exclude exactly the axes and labels."""
        self.viewport, figure = viewport, self._figure
        theme_name = _get_theme_name(self.palette.muted)
        figure.clear()
        figure.plot_size(self.width, self.height)
        figure.theme(theme_name)
        figure.axes(False)
        figure.ruler("both").alignment(lim="edge").frequency(0)
        figure.ruler("x").lim(0, viewport.column_count)
        figure.ruler("y").lim(0, viewport.row_count)
        if x_ticks is not None:
            figure.axes(True, axis="x", side="lower")
            figure.ruler("x").ticks([tick.value + 0.5 for tick in x_ticks], [tick.label for tick in x_ticks])
        if y_ticks is not None:
            figure.axes(True, axis="y", side="left")
            positions = [viewport.row_count - tick.value - 0.5 for tick in y_ticks]
            figure.ruler("y").ticks(positions, [tick.label for tick in y_ticks])
        if header:
            figure.title(_join_spans(header))
        if footer:
            figure.label(_join_spans(footer), axis="x")

    def _create_signal(self, x: Array, y: Array, marker: Any) -> Any:
        return self._figure.signal(x.tolist(), (self.viewport.row_count - y).tolist(), marker=marker)

    def draw_points(self, x: Array, y: Array, markers: Span | Sequence[Span]) -> None:
        """Draw at fractional columns and rows, with one marker for all or one for each."""
        column_count, row_count = self.viewport.column_count, self.viewport.row_count
        visible = np.flatnonzero((x >= 0) & (x < column_count) & (y >= 0) & (y < row_count))
        if not len(visible):
            return
        if isinstance(markers, Span):
            marker = _get_marker(markers)
        else:
            marker = [_get_marker(markers[index]) for index in visible.tolist()]
        x, y = np.maximum(x[visible], _EDGE_MARGIN), np.maximum(y[visible], _EDGE_MARGIN)
        self._figure.draw(self._create_signal(x, y, marker))

    def draw_cells(self, columns: Array, rows: Array, markers: Span | Sequence[Span]) -> None:
        self.draw_points(columns + 0.5, rows + 0.5, markers)

    def draw_line(self, x: Array, y: Array, marker: Span) -> None:
        """Join points at fractional columns and rows. Those outside the plot area are moved to its edge."""
        is_defined = ~(np.isnan(x) | np.isnan(y))
        if is_defined.any():
            x = x[is_defined].clip(_EDGE_MARGIN, self.viewport.column_count - _EDGE_MARGIN)
            y = y[is_defined].clip(_EDGE_MARGIN, self.viewport.row_count - _EDGE_MARGIN)
            self._figure.draw(self._create_signal(x, y, _get_marker(marker)).lines())

    def fill_cells(self, codes: IntArray, markers: Sequence[Span], column: int = 0, row: int = 0) -> None:
        """Draw `markers[code]` for each of (rows, columns) codes, and nothing for a negative one.

        A horizontal run of equal codes takes two points, which is much faster than a point for each cell.
        """
        codes = codes[: max(0, self.viewport.row_count - row), : max(0, self.viewport.column_count - column)]
        is_start = np.diff(codes, axis=1, prepend=-1) != 0
        is_end = np.diff(codes, axis=1, append=-1) != 0
        rows, starts = np.nonzero(is_start & (codes >= 0))
        ends = np.nonzero(is_end & (codes >= 0))[1]
        if not len(rows):
            return
        point_counts = np.where(ends > starts, 2, 1)
        last_indices = point_counts.cumsum() - 1
        columns = starts.repeat(point_counts)
        columns[last_indices] = ends
        point_markers = [
            _get_marker(markers[code]) for code in codes[rows, starts].repeat(point_counts).tolist()
        ]
        signal = self._create_signal(
            columns + column + 0.5, rows.repeat(point_counts) + row + 0.5, point_markers
        )
        for index in last_indices[point_counts == 2].tolist():
            signal.line(index)
        self._figure.draw(signal)

    def write(self, column: int, row: int, *spans: Span) -> None:
        """Write text from a cell rightwards, cut at the edge of the plot area."""
        available_width, visible_spans = self.viewport.column_count - column, []
        for span in spans:
            text = truncate_text(span.text, available_width)
            available_width -= cell_len(text)
            if text:
                visible_spans.append(span._replace(text=text))
        if visible_spans and column >= 0 and 0 <= row < self.viewport.row_count:
            marker = plotext.marker(_join_spans(visible_spans))
            self._figure.draw(self._create_signal(np.array([column + 0.5]), np.array([row + 0.5]), marker))

    def build_lines(self) -> list[list[Segment]]:
        """plotext resets the style before each run, so a run's escape codes alone determine its style."""
        lines = self._figure.build().string().split("\n")[: self.height]
        return [
            [Segment(text, _parse_style(codes)) for codes, text in _STYLED_RUN.findall(line) if text]
            for line in lines
        ]
