"""How the grid editor draws its cells, with shades of grey where the terminal has them."""

from functools import lru_cache

import numpy as np
from rich.color import Color
from rich.style import Style
from textual.geometry import Size

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.plots.palette import Palette, create_style
from perceptron_tui.tui.text import MUTED
from perceptron_tui.tui.widgets.lines import Line, Span

# In columns and lines, largest first.
CELL_SIZES = (Size(11, 5), Size(7, 3), Size(4, 2), Size(2, 1))
MIN_TILE_HEIGHT = 3
# A cell with a larger value, from 0 to 1, is on.
ON_THRESHOLD = 0.3
# Keys 1 to 9 toggle the cells of this shape.
NUMBERED_SHAPE = (3, 3)
GRAY_LEVEL_COUNT = 16
# Empty cells stand out from the background, and alternate in a small grid so that they can be counted.
EMPTY_SHADES = (0.04, 0.1)
TEXT_SHADE = 0.6
MAX_CHECKERED_SIDE = 16
REVERSE = Style(reverse=True)


@lru_cache(maxsize=256)
def _get_gray(palette: Palette, value: float) -> Color | None:
    return create_style(palette.get_gray_color(value)).color


@lru_cache(maxsize=1024)
def _combine_colors(foreground: Color | None, background: Color | None = None) -> Style:
    return Style.from_color(foreground, background)


class CellPainter:
    """`image` is (rows, columns) with values from 0 to 1, and `cursor` is a (row, column) in it."""

    def __init__(self, palette: Palette, image: FloatArray, cursor: tuple[int, int], accent: Style) -> None:
        self._palette, self._cursor, self._shape = palette, cursor, image.shape
        self._accent = Style(color=accent.color, bold=True)
        levels = np.rint(image.clip(0, 1) * GRAY_LEVEL_COUNT)
        self._values: list[list[float]] = (levels / GRAY_LEVEL_COUNT).tolist()
        self._has_shades = palette.has_ramps and not palette.is_ascii

    def _is_on(self, row: int, column: int) -> bool:
        return row < self._shape[0] and self._values[row][column] > ON_THRESHOLD

    def _get_color(self, row: int, column: int, empty_shade: float = EMPTY_SHADES[0]) -> Color | None:
        return _get_gray(self._palette, max(self._values[row][column], empty_shade))

    def paint_pixels(self) -> list[Line]:
        """Return lines of one span a column, with two rows of the image in each."""
        row_count, column_count = self._shape
        paint = self._paint_shaded_pixels if self._has_shades else self._paint_plain_pixels
        return [[paint(row, column) for column in range(column_count)] for row in range(0, row_count, 2)]

    def _paint_shaded_pixels(self, row: int, column: int) -> Span:
        colors = [
            self._accent.color if (index, column) == self._cursor else self._get_color(index, column)
            for index in range(row, min(row + 2, self._shape[0]))
        ]
        return Span("▀", _combine_colors(*colors))

    def _paint_plain_pixels(self, row: int, column: int) -> Span:
        if self._cursor in ((row, column), (row + 1, column)):
            return Span("^" if self._cursor[0] == row else "v", self._accent + REVERSE)
        return Span(" ▀▄█"[self._is_on(row, column) + 2 * self._is_on(row + 1, column)])

    def paint_cells(self, size: Size) -> list[Line]:
        paint = self._paint_block
        if size.height >= MIN_TILE_HEIGHT:
            paint = self._paint_shaded_tile if self._has_shades else self._paint_outlined_tile
        row_count, column_count = self._shape
        lines: list[Line] = []
        for row in range(row_count):
            cells = [paint(row, column, size) for column in range(column_count)]
            lines += [[span for cell in cells for span in cell[y]] for y in range(size.height)]
        return lines

    def _get_number(self, row: int, column: int) -> str:
        return str(row * self._shape[1] + column + 1) if self._shape == NUMBERED_SHAPE else ""

    def _get_fill_style(self, row: int, column: int, empty_shade: float) -> Style:
        """Return the style of a shaded cell's interior, in which text stays legible."""
        text_color = _get_gray(self._palette, 0.0 if self._is_on(row, column) else TEXT_SHADE)
        return _combine_colors(text_color, self._get_color(row, column, empty_shade))

    def _paint_block(self, row: int, column: int, size: Size) -> list[Line]:
        text, fill = self._get_number(row, column), " "
        style: str | Style = MUTED
        if self._has_shades:
            is_lighter = max(self._shape) <= MAX_CHECKERED_SIDE and (row + column) % 2 == 1
            style = self._get_fill_style(row, column, EMPTY_SHADES[is_lighter])
        elif self._is_on(row, column):
            style, fill = self._get_plain_fill()
        else:
            text = text or "."
        text = text.center(size.width, fill)
        first_line = [Span(text, style)]
        if (row, column) == self._cursor:
            cursor_style = self._accent + REVERSE
            first_line = [Span("[", cursor_style), Span(text[1:-1], style), Span("]", cursor_style)]
        return [first_line, *([Span(fill * size.width, style)] for _ in range(size.height - 1))]

    def _get_plain_fill(self) -> tuple[Style, str]:
        """Return the style and the character of a cell that is on, where there are no shades."""
        return REVERSE, "#" if self._palette.is_ascii else " "

    def _paint_shaded_tile(self, row: int, column: int, size: Size) -> list[Line]:
        """A tile has a margin of one column and half a line, which the cursor fills."""
        fill_style = self._get_fill_style(row, column, EMPTY_SHADES[1])
        margin_color = self._accent.color if (row, column) == self._cursor else None
        margin = Span(" ", _combine_colors(None, margin_color))
        edge_style = _combine_colors(fill_style.bgcolor, margin_color)
        width = size.width - 2
        interior = [Span(text, fill_style) for text in _center_text(self._get_number(row, column), size)]
        spans = [Span("▄" * width, edge_style), *interior, Span("▀" * width, edge_style)]
        return [[margin, span, margin] for span in spans]

    def _paint_outlined_tile(self, row: int, column: int, size: Size) -> list[Line]:
        text = self._get_number(row, column)
        outline_style: str | Style = MUTED
        if (row, column) == self._cursor:
            text, outline_style = f"[{text or ' '}]", self._accent
        fill_style, fill = self._get_plain_fill() if self._is_on(row, column) else (Style(), " ")
        side, edge = Span("│", outline_style), "─" * (size.width - 2)
        interior = [[side, Span(line, fill_style), side] for line in _center_text(text, size, fill)]
        return [[Span(f"╭{edge}╮", outline_style)], *interior, [Span(f"╰{edge}╯", outline_style)]]


def _center_text(text: str, tile_size: Size, fill: str = " ") -> list[str]:
    """Return the lines of a tile's interior, with `text` at its centre."""
    width, height = tile_size.width - 2, tile_size.height - 2
    return [(text if y == height // 2 else "").center(width, fill) for y in range(height)]
