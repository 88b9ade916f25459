"""Draws intensities as cells: two coloured pixels a cell where the terminal allows it, else a shade."""

from functools import lru_cache

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.plots.images import resize_image
from perceptron_tui.plots.palette import Color, Palette
from perceptron_tui.plots.rendering.canvas import Canvas, Span

# The levels on each side of zero. More would look no smoother, and would repaint more cells each frame.
LEVEL_COUNT = 12
INK_THRESHOLD = 0.3
# From -1 to 1: shades where colour gives the sign, and marks where it cannot.
_SHADES = "█▓▒░ ░▒▓█"
_SIGN_MARKS = "==-- ++##"
_INK_MARKS = "     .+##"
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BRAILLE_BLANK = 0x2800


def has_square_pixels(palette: Palette) -> bool:
    """Return whether a cell can show two intensities."""
    return palette.has_ramps and not palette.is_ascii


def quantize_intensities(intensities: FloatArray) -> IntArray:
    """Map -1 to 1 to the indices 0 to 2 * LEVEL_COUNT."""
    return np.asarray(np.rint((intensities.clip(-1, 1) + 1) * LEVEL_COUNT), dtype=np.intp)


@lru_cache(maxsize=16)
def _list_colors(palette: Palette, is_signed: bool) -> list[Color]:
    get_color = palette.get_heat_color if is_signed else palette.get_gray_color
    return [get_color(level / LEVEL_COUNT) for level in range(-LEVEL_COUNT, LEVEL_COUNT + 1)]


@lru_cache(maxsize=16)
def list_cell_markers(palette: Palette, is_signed: bool) -> list[Span]:
    """Return a whole-cell marker for each quantized intensity."""
    if palette.has_ramps:
        return [Span(" ", background=color) for color in _list_colors(palette, is_signed)]
    has_colored_shades = palette.get_sign_color(1) is not None and not palette.is_ascii
    glyphs = _INK_MARKS
    if is_signed:
        glyphs = _SHADES if has_colored_shades else _SIGN_MARKS
    return [
        Span(
            glyphs[round((level / LEVEL_COUNT + 1) * (len(glyphs) // 2))],
            palette.get_sign_color(level) if is_signed else None,
        )
        for level in range(-LEVEL_COUNT, LEVEL_COUNT + 1)
    ]


@lru_cache(maxsize=16)
def _list_pair_markers(palette: Palette, is_signed: bool) -> list[Span]:
    """Return a marker for each pair of quantized intensities, the upper one first."""
    colors = _list_colors(palette, is_signed)
    return [
        Span(" ", background=upper) if upper == lower else Span("▀", upper, lower)
        for upper in colors
        for lower in colors
    ]


def style_heat_text(text: str, intensity: float, palette: Palette) -> Span:
    """Return text on a background that shows `intensity`, faintly enough for the text to be legible."""
    if palette.has_ramps:
        return Span(
            text, palette.text, palette.get_heat_color(round(intensity * LEVEL_COUNT) / LEVEL_COUNT / 2)
        )
    return Span(text, palette.get_sign_color(intensity))


def draw_pixels(canvas: Canvas, image: FloatArray, is_signed: bool, column: int, row: int) -> None:
    """Draw an image that has two rows for each row of cells, and so an even number of them."""
    palette = canvas.palette
    if has_square_pixels(palette):
        levels = quantize_intensities(image)
        codes = levels[::2] * (2 * LEVEL_COUNT + 1) + levels[1::2]
        canvas.fill_cells(codes, _list_pair_markers(palette, is_signed), column, row)
    elif is_signed or palette.is_ascii:
        levels = quantize_intensities(resize_image(image, len(image) // 2, image.shape[1]))
        canvas.fill_cells(levels, list_cell_markers(palette, is_signed), column, row)
    else:
        has_ink = image > INK_THRESHOLD
        canvas.fill_cells(has_ink[::2] + 2 * has_ink[1::2] - 1, [Span(glyph) for glyph in "▀▄█"], column, row)


def draw_dots(canvas: Canvas, image: FloatArray, column: int, row: int) -> None:
    """Draw the ink of an image that has four rows and two columns for each cell."""
    has_ink = (image > INK_THRESHOLD).reshape(len(image) // 4, 4, -1, 2)
    patterns = np.einsum("aibj,ij->ab", has_ink.astype(np.intp), _BRAILLE_BITS)
    for y, line in enumerate(patterns.tolist(), row):
        text = "".join(chr(_BRAILLE_BLANK + pattern) if pattern else " " for pattern in line)
        canvas.write(column, y, Span(text))
