"""Charts of values on a grid: samples in grey, and weights as heat maps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.plots.charts import Chart


class Image(NamedTuple):
    """`intensities` is (rows, columns), from 0 or -1 to 1. `texts` has a number for each pixel, or none."""

    intensities: FloatArray
    name: str = ""
    caption: str = ""
    texts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageChart(Chart):
    """Images of one shape, side by side."""

    images: tuple[Image, ...]
    is_signed: bool


def build_sample_image(
    values: Array, shape: tuple[int, ...], max_value: float | None = None, title: str = ""
) -> ImageChart:
    """Return one sample in grey. `max_value`, by default the sample's maximum, is full intensity."""
    pixels = np.nan_to_num(np.asarray(values, dtype=np.float64)).reshape(
        shape[-2:] if len(shape) > 1 else (1, -1)
    )
    scale = max_value or pixels.max()
    intensities = pixels.clip(0, scale) / scale if scale > 0 else np.zeros_like(pixels)
    return ImageChart(title=title, images=(Image(intensities),), is_signed=False)


def smooth_image(image: FloatArray) -> FloatArray:
    """Return the image convolved with a 3×3 binomial kernel."""
    padded = np.pad(image, 1, mode="edge")
    rows = padded[:-2] / 4 + padded[1:-1] / 2 + padded[2:] / 4
    return np.asarray(rows[:, :-2] / 4 + rows[:, 1:-1] / 2 + rows[:, 2:] / 4)


def resize_image(image: FloatArray, height: int, width: int) -> FloatArray:
    """Return the image with each new pixel the mean of the area that it covers."""
    return _resize_rows(_resize_rows(image, height).T, width).T


def _resize_rows(image: FloatArray, row_count: int) -> FloatArray:
    """Differences of the running sum give the means without a matrix of old rows by new rows."""
    edges = np.linspace(0, len(image), row_count + 1)
    indices = edges.astype(np.intp).clip(max=len(image) - 1)
    sums_before = np.cumsum(image, axis=0) - image
    sums_at_edges = sums_before[indices] + (edges - indices)[:, None] * image[indices]
    return np.asarray(np.diff(sums_at_edges, axis=0) * row_count / len(image))
