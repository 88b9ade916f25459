"""Redraws the README's pictures from the real app: `python -m tests.screenshot`.

It needs the DejaVu Sans Mono font. The pictures are PNG files, so that they depend on no font of the viewer.
"""

import asyncio
import os
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from tests.tui.driver import run_app

OUTPUT_DIRECTORY = Path(__file__).parent.parent / "docs" / "images"
STANDARD_SIZE = (80, 24)
LARGE_SIZE = (147, 44)
CELL_WIDTH, CELL_HEIGHT = 12, 24
FONT_SIZE = 20
MARGIN = 12
BRAILLE_BASE = 0x2800
# The (column, row) of the dot for each bit of a braille character.
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
# A font's blocks leave gaps between rows, so each is drawn from its (top, bottom) in eighths of a cell.
BLOCK_EXTENTS = {"▀": (0, 4)} | {block: (7 - index, 8) for index, block in enumerate("▁▂▃▄▅▆▇█")}

# For each picture: the lesson, the terminal's size, and the keys to press.
SCENARIOS = {
    "boundary": ("points", STANDARD_SIZE, ["t", "$", "M"]),
    "grid": ("lines", STANDARD_SIZE, ["t", "$", "f", "$", "d", "2", "5", "8", "3"]),
    "bits": ("bits", STANDARD_SIZE, ["t", "$", "d", *"111101111011111101101"]),
    "digits": ("digits", LARGE_SIZE, ["t", "$"]),
}


def draw_character(draw, character, left, top, color, font):
    dots = ord(character) - BRAILLE_BASE
    if character in BLOCK_EXTENTS:
        upper, lower = (top + eighths * CELL_HEIGHT // 8 for eighths in BLOCK_EXTENTS[character])
        draw.rectangle((left, upper, left + CELL_WIDTH - 1, lower - 1), fill=color)
    elif 0 <= dots < 2 ** len(BRAILLE_DOTS):
        pitch = CELL_WIDTH // 2
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if dots >> bit & 1:
                draw.circle((left + (column + 0.5) * pitch, top + (row + 0.5) * pitch), pitch / 3, fill=color)
    else:
        draw.text((left, top), character, font=font, fill=color)


def render_screen(driver):
    """Return the screen as an image. Every character on it must be one cell wide."""
    regular_font, bold_font = (
        ImageFont.truetype(name, FONT_SIZE) for name in ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf")
    )
    screen, theme = driver.app.screen, driver.app.current_theme
    size = (screen.size.width * CELL_WIDTH + 2 * MARGIN, screen.size.height * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, theme.background)
    draw = ImageDraw.Draw(image)
    for row, line in enumerate(driver.text.splitlines()):
        for column, character in enumerate(line):
            style = screen.get_style_at(column, row)
            foreground = style.color.get_truecolor() if style.color else theme.foreground
            background = style.bgcolor.get_truecolor() if style.bgcolor else theme.background
            if style.reverse:
                foreground, background = background, foreground
            left, top = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            draw_character(draw, "█", left, top, background, regular_font)
            draw_character(draw, character, left, top, foreground, bold_font if style.bold else regular_font)
    return image


async def write_pictures():
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    capabilities = TerminalCapabilities(color_depth=ColorDepth.TRUECOLOR)
    for name, (lesson, size, keys) in SCENARIOS.items():
        async with run_app(lesson, size, capabilities) as driver:
            await driver.press(*keys)
            render_screen(driver).save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(XDG_STATE_HOME=directory, XDG_CONFIG_HOME=directory)
        asyncio.run(write_pictures())
