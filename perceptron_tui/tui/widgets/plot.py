"""The widget that shows a chart."""

import asyncio
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple

from textual import events, work
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.viewport import Viewport
from perceptron_tui.tui.widgets.lines import Line, LineView, convert_strips, set_border_titles
lazy from perceptron_tui.plots.rendering.render import render_chart
lazy from perceptron_tui.tui.app import PerceptronApp

FRAME_TIMEOUT_SECONDS = 0.1
_get_shared_palette = lru_cache(maxsize=16)(Palette)


def get_palette(widget: Widget) -> Palette:
    """Return the palette for the app's theme and terminal, on the widget's background."""
    app = widget.app
    assert isinstance(app, PerceptronApp)
    color_depth, theme = app.capabilities.color_depth, app.current_theme
    if theme.ansi and color_depth is not ColorDepth.NONE:
        color_depth = ColorDepth.ANSI
    background = widget.visual_style.background
    return _get_shared_palette(
        color_depth, theme.dark, app.capabilities.ascii_only, background.rgb if background else (0, 0, 0)
    )


def render_strips(chart: Chart, width: int, height: int, palette: Palette) -> list[Strip]:
    return [Strip(line) for line in render_chart(chart, width, height, palette).lines]


class ChartView(LineView):
    """A widget that draws with plotext. It is blank until the app has imported that, which is slow."""

    app: PerceptronApp

    def on_mount(self) -> None:
        self.watch(self.app, "can_draw_charts", self._redraw_chart, init=False)

    def _redraw_chart(self) -> None:
        self.refresh()

    def _get_lines(self) -> list[Line]:
        return super()._get_lines() if self.app.can_draw_charts else []


class _DrawingRequest(NamedTuple):
    get_chart: Callable[[], Chart | None]
    size: Size
    palette: Palette


class _Drawing(NamedTuple):
    """`cpu_seconds` is the time that building and rendering the chart took."""

    lines: list[Line]
    title: str = ""
    note: str = ""
    viewport: Viewport | None = None
    cpu_seconds: float = 0.0


def _draw_chart(request: _DrawingRequest) -> _Drawing:
    start_time = time.thread_time()
    chart = request.get_chart()
    if chart is None:
        return _Drawing([])
    rendered = render_chart(chart, *request.size, request.palette)
    lines = convert_strips(map(Strip, rendered.lines))
    return _Drawing(lines, chart.title, rendered.note, rendered.viewport, time.thread_time() - start_time)


class ThreadedChartView(ChartView):
    """A widget with one chart. A subclass implements `get_chart_size`, and calls `set_chart_source`.

    A chart can take 50 ms, so a thread draws it after the frame that has the rest of a key's effect. Until
    then the previous drawing stays. A chart that is replaced before its drawing starts is skipped.
    """

    _get_chart: Callable[[], Chart | None] | None = None
    _drawing = _Drawing([])
    _drawn_request: _DrawingRequest | None = None
    _has_drawing_worker = False

    def get_chart_size(self) -> Size:
        raise NotImplementedError

    def set_chart_source(self, get_chart: Callable[[], Chart | None]) -> None:
        """`get_chart` runs on the drawing thread."""
        self._get_chart = get_chart
        self._start_drawing()

    def get_chart_lines(self) -> list[Line]:
        """Return the latest drawing, and start another if the size or the theme has changed."""
        self._start_drawing()
        return self._drawing.lines

    def on_show(self) -> None:
        self._start_drawing()

    def _get_pending_request(self) -> _DrawingRequest | None:
        """Return what has to be drawn, or None if the drawing is current or the plot is hidden."""
        size = self.get_chart_size()
        if self._get_chart is None or not size or not self.app.can_draw_charts:
            return None
        request = _DrawingRequest(self._get_chart, size, get_palette(self))
        return None if request == self._drawn_request else request

    def _start_drawing(self) -> None:
        if not self._has_drawing_worker and self._get_pending_request():
            self._has_drawing_worker = True
            self._draw_after_frame()

    @work(group="drawing")
    async def _draw_after_frame(self) -> None:
        with nullcontext() if self.app.is_playing else self.app.frame_priority.prioritize_drawing():
            # Textual drops the wait if the screen that is on top closes before its next frame.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wait_for_refresh(), FRAME_TIMEOUT_SECONDS)
            await self._draw_until_current()

    async def _draw_until_current(self) -> None:
        while request := self._get_pending_request():
            previous_request, drawing = self._drawn_request, _Drawing([])
            with self.app.report_errors():
                drawing = await asyncio.to_thread(_draw_chart, request)
            self.app.refresh_scheduler.record_drawing(drawing.cpu_seconds)
            # `viewport` may have drawn a newer chart in the meantime.
            if self._drawn_request is previous_request:
                self._show_drawing(request, drawing)
        self._has_drawing_worker = False

    def _show_drawing(self, request: _DrawingRequest, drawing: _Drawing) -> None:
        self._drawn_request, self._drawing = request, drawing
        self.update_lines()


class Plot(ThreadedChartView):
    """A chart that fills the widget. Its border shows the chart's title and note."""

    DEFAULT_CSS = "Plot { width: 1fr; height: 1fr; }"

    @dataclass
    class Clicked(Message):
        """`x` and `y` are data coordinates."""

        plot: Plot
        x: float
        y: float

        @property
        def control(self) -> Plot:
            return self.plot

    _build_call: tuple[object, ...] = ()

    @property
    def chart(self) -> Chart | None:
        return self._get_chart() if self._get_chart else None

    @property
    def viewport(self) -> Viewport | None:
        """The plot area of the current chart, which is drawn at once if its drawing is still pending."""
        if request := self._get_pending_request():
            self._show_drawing(request, _draw_chart(request))
        return self._drawing.viewport

    def show(self, chart: Chart | None, hold_limits: bool = False) -> None:
        """With `hold_limits`, which is for a run that is playing, the axes only grow."""
        if chart and hold_limits and self.chart:
            chart = chart.hold_limits(self.chart)
        self._build_call = ()
        self.set_chart_source(lambda: chart)

    def show_cached[*Arguments](self, build: Callable[[*Arguments], Chart], *arguments: *Arguments) -> None:
        """Show `build(*arguments)`, unless the last call was equal. No argument may be an array.

        `build` runs on the drawing thread.
        """
        if (build, *arguments) != self._build_call:
            self._build_call = (build, *arguments)
            self.set_chart_source(cache(partial(build, *arguments)))

    def get_chart_size(self) -> Size:
        return self.scrollable_content_region.size

    def _show_drawing(self, request: _DrawingRequest, drawing: _Drawing) -> None:
        super()._show_drawing(request, drawing)
        set_border_titles(self, drawing.title, drawing.note)

    def build_lines(self, width: int, height: int) -> list[Line]:
        return self.get_chart_lines()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        point = self.viewport.to_data(*offset) if self.viewport and offset is not None else None
        if point:
            self.post_message(self.Clicked(self, *point))
