"""Draws weights as images and as matrices."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.plots.figures.drawing.style import SIGNED_COLORMAP, TEXT_COLOR, format_text
from perceptron_tui.plots.images import ImageChart
from perceptron_tui.plots.weights import MatrixChart

CELL_TEXT_WIDTH = 4
# In a figure with more columns of pixels than this, their numbers do not fit.
MAX_NUMBERED_COLUMNS = 16
MAX_CAPTIONED_IMAGES = 12
MAX_IMAGE_NAME_LENGTH = 14
# Longer names of a matrix's units are slanted.
MAX_LEVEL_NAME_LENGTH = 5
MIN_WHITE_TEXT_INTENSITY = 0.8
MIN_MATRIX_SLOTS = 2


def draw_images(figure: Figure, chart: ImageChart) -> None:
    """Fill figure with the chart's images, and one colour bar."""
    count, (height, width) = len(chart.images), chart.images[0].intensities.shape
    figure_width, figure_height = figure.get_size_inches()
    column_count = max(
        range(1, count + 1),
        key=lambda columns: min(
            figure_width / (columns * width), figure_height / (math.ceil(count / columns) * height)
        ),
    )
    row_count = math.ceil(count / column_count)
    all_axes = [figure.add_subplot(row_count, column_count, index + 1) for index in range(count)]
    for axes, image in zip(all_axes, chart.images, strict=True):
        heat_map = _draw_heat_map(axes, image.intensities)
        axes.set(xticks=[], yticks=[], title=format_text(image.name, MAX_IMAGE_NAME_LENGTH))
        if count <= MAX_CAPTIONED_IMAGES:
            axes.set_xlabel(image.caption, size="small")
        if image.texts and max(column_count * width, 2 * row_count * height) <= MAX_NUMBERED_COLUMNS:
            _write_cells(axes, np.reshape(image.texts, (height, width)).tolist(), image.intensities)
    color_bar = figure.colorbar(heat_map, ax=all_axes, shrink=0.7, label="weight")
    color_bar.set_ticks([-1, 0, 1], labels=["negative", "0", "positive"])


def draw_matrix(axes: Axes, chart: MatrixChart) -> None:
    """Draw a row for each input and a column for each unit. The last row, the bias, is not shaded."""
    intensities = np.pad(chart.intensities.T, ((0, 1), (0, 0)))
    row_count, column_count = intensities.shape
    _draw_heat_map(axes, intensities)
    axes.set_aspect("auto")
    # A narrow matrix would otherwise stretch its few cells across the panel.
    padding = 0.5 + max(0, MIN_MATRIX_SLOTS - column_count) / 2
    axes.set_xlim(-padding, column_count - 1 + padding)
    names = [format_text(name) for name in chart.unit_names]
    if column_count > 1 and max(map(len, names)) > MAX_LEVEL_NAME_LENGTH:
        axes.set_xticks(range(column_count), names, rotation=30, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(column_count), names)
    axes.set_yticks(range(row_count), list(map(format_text, chart.input_names)))
    axes.set(xlabel="unit", ylabel="input")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    texts = [[format_number(value, CELL_TEXT_WIDTH) for value in row] for row in chart.values]
    _write_cells(axes, texts, intensities)


def _draw_heat_map(axes: Axes, intensities: FloatArray) -> AxesImage:
    return axes.imshow(intensities, cmap=SIGNED_COLORMAP, vmin=-1, vmax=1, interpolation="nearest")


def _write_cells(axes: Axes, texts: list[list[str]], intensities: FloatArray) -> None:
    for (row, column), intensity in np.ndenumerate(intensities):
        color = "white" if abs(intensity) >= MIN_WHITE_TEXT_INTENSITY else TEXT_COLOR
        axes.text(column, row, texts[row][column], ha="center", va="center", color=color, size="small")
