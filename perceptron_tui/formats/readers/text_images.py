"""Reads images that are drawn in text, one below another: a space is 0, and `+` and `#` are 1."""

from dataclasses import replace

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.data.drawing import MNIST_SIDE
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.readers.builder import BATCH_BYTES
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.table import FileFormat, Table, create_numbered_names

_PIXEL_CHARACTERS = " +#"


def is_text_images(head: list[str]) -> bool:
    text = "".join(head)
    return bool(text.strip()) and not text.strip(_PIXEL_CHARACTERS) and max(map(len, head)) > 1


def read_text_images(lines: LineReader) -> Table:
    """Return square images if the lines divide into those, else one row per line, to be reshaped later."""
    pixel_lines: list[str] = []
    width = 0
    for batch in lines.iter_batches(BATCH_BYTES):
        for number, line in batch.items():
            invalid_characters = line.strip(_PIXEL_CHARACTERS)
            if invalid_characters:
                raise InputError(f"row {number}: {quote_text(invalid_characters[0])} is not a space, + or #")
        pixel_lines += batch.values()
        width = max(width, *map(len, batch.values()))
        limits.check_size(len(pixel_lines), width)
    if all(len(line) == width for line in pixel_lines if line):
        while not pixel_lines[-1] and len(pixel_lines) % width:
            pixel_lines.pop()
    elif MNIST_SIDE / 2 < width < MNIST_SIDE and len(pixel_lines) % MNIST_SIDE == 0:
        # An editor has stripped the trailing spaces.
        width = MNIST_SIDE
    characters = np.frombuffer("".join(line.ljust(width) for line in pixel_lines).encode(), np.uint8)
    table = Table(
        create_numbered_names(width),
        (characters != ord(" ")).view(np.uint8).reshape(-1, width),
        FileFormat.TEXT_IMAGES,
        image_shape=(1, width),
        notes=("+ and # are both ink, 1",),
    )
    return reshape_text_images(table, width) if width * width <= limits.MAX_COLUMNS else table


def reshape_text_images(table: Table, height: int) -> Table:
    """Regroup the lines of text images into images of this height, if it divides their number."""
    if table.file_format is not FileFormat.TEXT_IMAGES:
        return table
    line_count, width = len(table) * table.image_shape[0], table.image_shape[1]
    if not height or line_count % height:
        return table
    limits.check_size(line_count // height, height * width)
    matrix = table.matrix.reshape(-1, height * width)
    return replace(
        table, names=create_numbered_names(height * width), matrix=matrix, image_shape=(height, width)
    )


def reshape_for_labels(table: Table, label_count: int) -> Table:
    """Regroup the lines of text images into label_count images, if that gives a plausible height."""
    if table.file_format is not FileFormat.TEXT_IMAGES:
        return table
    current_height, width = table.image_shape
    height, remainder = divmod(len(table) * current_height, label_count)
    # A wrong number of labels must not slice square images into strips, or join them in pairs.
    is_plausible = current_height == 1 or width / 2 < height < 2 * width
    return reshape_text_images(table, height) if is_plausible and not remainder else table
