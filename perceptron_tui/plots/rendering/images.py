"""Draws images side by side, as large as they all fit."""

import math
from typing import NamedTuple

from rich.cells import cell_len

from perceptron_tui.plots.images import Image, ImageChart, resize_image
from perceptron_tui.plots.palette import GAIN_MARK, LOSS_MARK
from perceptron_tui.plots.rendering.canvas import Canvas, CanvasTooSmallError, Span, truncate_text
from perceptron_tui.plots.rendering.pixels import draw_dots, draw_pixels, list_cell_markers, style_heat_text

MIN_NUMBER_CELL_WIDTH = 6
MAX_NUMBER_CELL_WIDTH = 8
TALL_NUMBER_CELL_HEIGHT = 3
# A sample that must shrink to fewer rows than this is more legible in braille dots than in shades.
MIN_SHADED_ROWS = 6
# Scaling by a whole number keeps pixels equal in size, which shows only in a small grid.
MAX_SMALL_GRID_SIDE = 12
KEY_LEVEL_STEP = 2
# The colour key, and a blank row that keeps it from looking like part of a map.
KEY_HEIGHT = 2


class _Tile(NamedTuple):
    column: int
    row: int
    width: int
    height: int


def draw_images(canvas: Canvas, chart: ImageChart) -> None:
    canvas.start_plain()
    if not chart.is_signed:
        _draw_sample(canvas, chart.images[0])
        return
    tiles = _lay_out_tiles(chart, canvas.width, canvas.height)
    last_rows = [_draw_map(canvas, image, tile) for image, tile in zip(chart.images, tiles, strict=True)]
    if max(last_rows) < canvas.height - KEY_HEIGHT:
        draw_heat_key(canvas, canvas.height - 1)
    elif canvas.palette.has_ramps and not chart.images[0].texts:
        canvas.notes.append("blue −, orange +")


def draw_heat_key(canvas: Canvas, row: int) -> None:
    markers = list_cell_markers(canvas.palette, is_signed=True)[::KEY_LEVEL_STEP]
    spans = [Span("− ", canvas.palette.muted), *markers, Span(" +", canvas.palette.muted)]
    canvas.write(canvas.width - len(markers) - len("−  + "), row, *spans)


def style_unit_name(canvas: Canvas, name: str) -> Span:
    is_marked = name.startswith((GAIN_MARK, LOSS_MARK))
    return Span(name, canvas.palette.accent if is_marked else None, bold=True)


def _fit_image(shape: tuple[int, ...], width: int, height: int) -> tuple[int, int]:
    """Return the rows and columns of cells of the largest image with square pixels."""
    scale = min(2 * height / shape[0], width / shape[1])
    if scale >= 1 and max(shape) <= MAX_SMALL_GRID_SIDE:
        scale = scale // 2 * 2 or 1
    return max(1, min(height, int(shape[0] * scale / 2 + 0.5))), max(1, int(shape[1] * scale + 1e-9))


def _lay_out_tiles(chart: ImageChart, width: int, height: int) -> list[_Tile]:
    """Return a tile for each image, in the grid that makes the images largest. A tile includes its name."""
    count, shape = len(chart.images), chart.images[0].intensities.shape

    def measure_tile(column_count: int) -> tuple[int, int]:
        return width // column_count, height // math.ceil(count / column_count)

    def rank_grid(column_count: int) -> tuple[float, int]:
        tile_width, tile_height = measure_tile(column_count)
        return min((tile_width - 1) / shape[1], 2 * (tile_height - 1) / shape[0]), -column_count

    column_count = max(range(1, count + 1), key=rank_grid)
    tile_width, tile_height = measure_tile(column_count)
    if tile_width < 3 or tile_height < 2:
        raise CanvasTooSmallError
    left = (width - column_count * tile_width + 1) // 2
    return [
        _Tile(
            left + index % column_count * tile_width,
            index // column_count * tile_height,
            tile_width - 1,
            tile_height,
        )
        for index in range(count)
    ]


def _write_centered(canvas: Canvas, tile: _Tile, row: int, span: Span) -> None:
    text = truncate_text(span.text, tile.width)
    canvas.write(tile.column + (tile.width - cell_len(text)) // 2, row, span._replace(text=text))


def _draw_sample(canvas: Canvas, image: Image) -> None:
    shape = image.intensities.shape
    row_count, column_count = _fit_image(shape, canvas.width, canvas.height)
    column, row = (canvas.width - column_count) // 2, (canvas.height - row_count) // 2
    if row_count < MIN_SHADED_ROWS and shape[0] > 2 * row_count + 1 and not canvas.palette.is_ascii:
        draw_dots(canvas, resize_image(image.intensities, 4 * row_count, 2 * column_count), column, row)
    else:
        draw_pixels(canvas, resize_image(image.intensities, 2 * row_count, column_count), False, column, row)


def _draw_map(canvas: Canvas, image: Image, tile: _Tile) -> int:
    """Draw a heat map under its name, and return the last row that it takes."""
    shape = image.intensities.shape
    if image.texts and tile.width >= MIN_NUMBER_CELL_WIDTH * shape[1] and tile.height >= shape[0] + 2:
        return _draw_numbered_map(canvas, image, tile)
    row_count, column_count = _fit_image(shape, tile.width, tile.height - 1)
    top = tile.row + (tile.height - 1 - row_count) // 2
    _write_centered(canvas, tile, top, style_unit_name(canvas, image.name))
    pixels = resize_image(image.intensities, 2 * row_count, column_count)
    # Averaging lowers the contrast of a map that shrinks.
    pixels = pixels / (abs(pixels).max() or 1)
    draw_pixels(canvas, pixels, True, tile.column + (tile.width - column_count) // 2, top + 1)
    return top + row_count


def _draw_numbered_map(canvas: Canvas, image: Image, tile: _Tile) -> int:
    row_count, column_count = image.intensities.shape
    cell_width = min(MAX_NUMBER_CELL_WIDTH, tile.width // column_count)
    cell_height = TALL_NUMBER_CELL_HEIGHT if tile.height >= TALL_NUMBER_CELL_HEIGHT * row_count + 2 else 1
    left = tile.column + (tile.width - cell_width * column_count) // 2
    top = tile.row + (tile.height - cell_height * row_count - 2) // 2
    _write_centered(canvas, tile, top, style_unit_name(canvas, image.name))
    for line in range(cell_height * row_count):
        row, offset = divmod(line, cell_height)
        texts = (
            image.texts[row * column_count :][:column_count]
            if offset == cell_height // 2
            else [""] * column_count
        )
        spans = (
            style_heat_text(truncate_text(text, cell_width).center(cell_width), intensity, canvas.palette)
            for text, intensity in zip(texts, image.intensities[row].tolist(), strict=True)
        )
        canvas.write(left, top + 1 + line, *spans)
    caption_row = top + 1 + cell_height * row_count
    _write_centered(canvas, tile, caption_row, Span(image.caption, canvas.palette.muted))
    return int(caption_row)
