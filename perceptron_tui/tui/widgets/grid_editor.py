"""A grid of cells with a cursor, from nine large tiles to a canvas of half-line pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from textual import events
from textual.geometry import Offset, Region, Size, clamp
from textual.message import Message

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.tui.widgets.grid_cells import CELL_SIZES, CellPainter
from perceptron_tui.tui.widgets.lines import Line, LineView, Span
from perceptron_tui.tui.widgets.plot import get_palette

RIGHT_BUTTON = 3
MAX_WIDTH_FRACTION = 0.5


class GridCell(NamedTuple):
    row: int
    column: int


class GridEditor(LineView, can_focus=True):
    """With `width: auto`, it takes the width of the largest cells that its container's height allows."""

    @dataclass
    class Touched(Message):
        """The mouse was pressed on `cell`, or dragged to it."""

        cell: GridCell
        is_drag: bool
        is_right_button: bool

    def __init__(self, shape: tuple[int, ...], *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._image: FloatArray = np.zeros(shape)
        self._cursor = self._touched_cell = GridCell(0, 0)
        # Where the grid is within the content area. It extends beyond that if it is too large to fit.
        self._origin = Offset()
        self._pressed_button: int | None = None

    def show(self, image: FloatArray, cursor: GridCell) -> None:
        """`image` is (rows, columns), with values from 0 to 1."""
        if cursor != self._cursor or not np.array_equal(image, self._image):
            self._image, self._cursor = image, cursor
            self.update_lines()

    def _choose_cell_size(self, available: Size) -> Size | None:
        """Return the largest cell size that fits, or None for pixels of one column by half a line."""
        for cell_size in CELL_SIZES:
            width, height = self._measure_grid(cell_size)
            if width <= available.width and height <= available.height:
                return cell_size
        return None

    def _measure_grid(self, cell_size: Size | None) -> Size:
        row_count, column_count = self._image.shape
        if cell_size is None:
            return Size(column_count, (row_count + 1) // 2)
        return Size(column_count * cell_size.width, row_count * cell_size.height)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        max_width = int(container.width * MAX_WIDTH_FRACTION)
        cell_size = self._choose_cell_size(container.with_width(max_width))
        return min(max_width, self._measure_grid(cell_size).width)

    def build_lines(self, width: int, height: int) -> list[Line]:
        cell_size = self._choose_cell_size(Size(width, height))
        grid_size = self._measure_grid(cell_size)
        self._origin = Offset(
            _position_axis(self._origin.x, grid_size.width, width, self._cursor.column),
            _position_axis(self._origin.y, grid_size.height, height, self._cursor.row // 2),
        )
        painter = CellPainter(get_palette(self), self._image, self._cursor, self.resolve_style("$primary"))
        lines = painter.paint_cells(cell_size) if cell_size else painter.paint_pixels()
        x, y = self._origin
        blank_lines: list[Line] = [[]] * max(0, y)
        return blank_lines + [[Span(" " * max(0, x)), *line[max(0, -x) :]] for line in lines[max(0, -y) :]]

    def _find_cell(self, offset: Offset) -> GridCell:
        """Return the cell nearest to a content offset."""
        x, y = offset - self._origin
        cell_size = self._choose_cell_size(self.size)
        row, column = (y // cell_size.height, x // cell_size.width) if cell_size else (2 * y, x)
        row_count, column_count = self._image.shape
        return GridCell(clamp(row, 0, row_count - 1), clamp(column, 0, column_count - 1))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        grid_region = Region(*self._origin, *self._measure_grid(self._choose_cell_size(self.size)))
        if offset is not None and grid_region.contains_point(offset):
            self._pressed_button, self._touched_cell = event.button, self._find_cell(offset)
            self.capture_mouse()
            self.post_message(self.Touched(self._touched_cell, False, event.button == RIGHT_BUTTON))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed_button is None:
            return
        cell = self._find_cell(event.get_content_offset_capture(self))
        if cell != self._touched_cell:
            self._touched_cell = cell
            self.post_message(self.Touched(cell, True, self._pressed_button == RIGHT_BUTTON))

    def on_mouse_up(self) -> None:
        self._pressed_button = None
        self.release_mouse()


def _position_axis(origin: int, grid_length: int, view_length: int, cursor: int) -> int:
    """Centre a grid that fits. Scroll a larger one from `origin` just enough to show `cursor`."""
    if grid_length <= view_length:
        return (view_length - grid_length) // 2
    return clamp(clamp(origin, -cursor, view_length - 1 - cursor), view_length - grid_length, 0)
