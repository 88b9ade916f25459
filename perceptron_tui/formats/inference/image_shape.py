"""Infers whether the features of a dataset are the pixels of an image or the bits of a string."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.schema import Feature, create_bit_features, create_grid_features
from perceptron_tui.formats.table import Table

# The shapes of MNIST and of the UCI optical digits, by pixel count.
IMAGE_SHAPES = {784: (28, 28), 64: (8, 8)}
_DELETE_DIGITS = str.maketrans("", "", "0123456789")


def infer_shape(table: Table, features: Sequence[Feature], x: Array) -> tuple[int, ...]:
    """Return (height, width) for images, (width,) for bit strings, or () for other data."""
    count = len(features)
    if table.image_shape and count == table.column_count:
        return table.image_shape
    # An export records the shape of a grid or a bit string in the names of its columns.
    if features[0].name == "r1c1":
        width = sum(feature.name.startswith("r1c") for feature in features)
        if features == create_grid_features(count // width, width):
            return count // width, width
    has_bit_names = 1 < count <= limits.MAX_BIT_WIDTH and features == create_bit_features(count)
    if has_bit_names and x.dtype == np.uint8 and x.max() <= 1:
        return (count,)
    if count in IMAGE_SHAPES and _are_pixels(features, x):
        return IMAGE_SHAPES[count]
    return ()


def _are_pixels(features: Sequence[Feature], x: Array) -> bool:
    """Return whether the names differ only by a number, and the values are in the range of intensities."""
    name_stems = {feature.name.translate(_DELETE_DIGITS) for feature in features}
    if len(name_stems) > 2 or any(feature.categories for feature in features):
        return False
    if x.dtype == np.uint8:
        return True
    # A table of 64 measurements is common, so it must be normalized to count as an image.
    max_intensity = 1 if len(features) < 100 else 255
    return bool(x.min() >= -1 and x.max() <= max_intensity)
