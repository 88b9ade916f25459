"""Normalization of strokes drawn on a canvas to the size, stroke width and centring of MNIST."""

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray

# Lengths are in pixels of a 28×28 image, and scale with a canvas of another size.
MNIST_SIDE = 28
_BOUNDING_BOX_SIDE = 19.5
_STROKE_WIDTH = 3.0
_MIN_STROKE_WIDTH = 1.5
# Few MNIST digits exceed this ratio of width to height, and many drawn digits do.
_MAX_ASPECT_RATIO = 0.7
_MAX_HORIZONTAL_COMPRESSION = 2.0
_NEIGHBOUR_OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1))


def rasterize_line(start: tuple[int, int], end: tuple[int, int]) -> list[tuple[int, int]]:
    """Return the 8-connected pixels from start to end inclusive."""
    step_count = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    pixels = np.floor(np.linspace(start, end, step_count + 1) + 0.5).astype(int)
    return [(row, column) for row, column in pixels.tolist()]


def normalize_drawing(canvas: Array, max_intensity: int) -> Array:
    """Redraw the non-zero pixels of a (height, width) canvas in the proportions of an MNIST digit.

    The result is uint8 of the same shape, from 0 to max_intensity, and is invariant to translation.
    """
    if not canvas.any():
        return np.zeros(canvas.shape, np.uint8)
    rows, columns = np.nonzero(canvas)
    mask = canvas[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] != 0
    height, width = np.array(mask.shape) - 1
    compression = np.clip(width / (_MAX_ASPECT_RATIO * max(height, 1)), 1, _MAX_HORIZONTAL_COMPRESSION)
    pixel_scale = min(canvas.shape) / MNIST_SIDE
    zoom = (_BOUNDING_BOX_SIDE - _STROKE_WIDTH) * pixel_scale / max(height, width / compression, 1)
    # Strokes that are already thick need less dilation.
    existing_width = (_estimate_stroke_width(mask) - 1) * zoom
    stroke_width = max(_STROKE_WIDTH * pixel_scale - existing_width, _MIN_STROKE_WIDTH * pixel_scale, 1.0)
    points = (_interpolate_strokes(mask, zoom) - [height / 2, width / 2]) * [zoom, zoom / compression]
    # MNIST's centre of mass is at index 14 of 0 to 27, half a pixel past the geometric centre.
    centre = np.array(canvas.shape) // 2
    uncentred = _render_points(points + centre, stroke_width, canvas.shape)
    centre_of_mass = np.tensordot(np.indices(uncentred.shape), uncentred) / uncentred.sum()
    coverage = _render_points(points + 2 * centre - centre_of_mass, stroke_width, canvas.shape)
    return np.asarray(np.rint(max_intensity * coverage), dtype=np.uint8)


def _find_full_blocks(mask: BoolArray) -> BoolArray:
    """Return a mask of the top left pixel of each fully set 2×2 block."""
    return mask[1:, 1:] & mask[1:, :-1] & mask[:-1, 1:] & mask[:-1, :-1]


def _estimate_stroke_width(mask: BoolArray) -> float:
    """Return the width w in pixels, given that such a stroke has (w - 1) / w full 2×2 blocks per pixel."""
    return float(1 / (1 - _find_full_blocks(mask).sum() / mask.sum()))


def _interpolate_strokes(mask: BoolArray, zoom: float) -> FloatArray:
    """Return (points, 2): the set pixels, and enough points between neighbours to leave no gap at zoom."""
    pixels = np.argwhere(mask)
    padded = np.pad(mask, 1)
    rows, columns = pixels.T + 1
    fractions = np.linspace(0, 1, int(zoom) + 2)[1:-1, None]
    interior_offsets = np.stack(np.meshgrid(fractions, fractions), axis=-1).reshape(-1, 2)
    points = [pixels, (np.argwhere(_find_full_blocks(mask))[:, None] + interior_offsets).reshape(-1, 2)]
    for dy, dx in _NEIGHBOUR_OFFSETS:
        is_connected = padded[rows + dy, columns + dx]
        if dy and dx:
            # A diagonal between pixels that are already 4-connected would fill in the corner.
            is_connected &= ~padded[rows + dy, columns] & ~padded[rows, columns + dx]
        points.append((pixels[is_connected, None] + fractions * [dy, dx]).reshape(-1, 2))
    return np.concatenate(points, dtype=np.float64)


def _render_points(points: FloatArray, diameter: float, shape: tuple[int, ...]) -> FloatArray:
    """Return each pixel's coverage, from 0 to 1, by discs of this diameter centred on points."""
    squared_dy, squared_dx = (
        np.square(np.arange(size)[:, None] - points[:, axis], dtype=np.float32)
        for axis, size in enumerate(shape)
    )
    distances = np.sqrt([(row + squared_dx).min(axis=1) for row in squared_dy], dtype=np.float64)
    return np.asarray(np.clip(diameter / 2 + 0.5 - distances, 0, 1))
