"""A scatter plot whose points can be dragged with the mouse."""

from dataclasses import dataclass

from textual import events
from textual.geometry import Offset
from textual.message import Message

from perceptron_tui.plots.regions import Point
from perceptron_tui.tui.widgets.plot import Plot


class PointPlot(Plot):
    @dataclass
    class Dragged(Message):
        """The mouse moved from `start` to `end`, in data coordinates, with its button down."""

        start: Point
        end: Point
        is_released: bool

    _press_offset: Offset | None = None
    _drag: tuple[Point, Point] | None = None

    def _convert_to_data(self, offset: Offset) -> Point | None:
        return self.viewport.to_data(*offset) if self.viewport else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._press_offset, self._drag = event.get_content_offset(self), None
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        offset = event.get_content_offset_capture(self)
        if self._press_offset is None or (offset == self._press_offset and self._drag is None):
            return
        start = self._drag[0] if self._drag else self._convert_to_data(self._press_offset)
        end = self._convert_to_data(offset)
        if start and end:
            self._drag = start, end
            self.post_message(self.Dragged(start, end, is_released=False))

    def on_mouse_up(self) -> None:
        self._press_offset = None
        self.release_mouse()
        if self._drag:
            self.post_message(self.Dragged(*self._drag, is_released=True))

    def on_click(self, event: events.Click) -> None:
        """Textual also reports the end of a drag as a click."""
        if self._drag:
            event.prevent_default()
