"""Outlines the regions of a RegionMap as vector paths."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.plots.regions import RegionMap

# In multiplications, for one pass over the grid.
MAX_OUTLINE_COST = 1_000_000_000
MIN_GRID_SIDE = 20
MAX_GRID_SIDE = 200
BISECTION_COUNT = 7


def get_grid_side(regions: RegionMap) -> int:
    return min(MAX_GRID_SIDE, math.isqrt(MAX_OUTLINE_COST // max(1, regions.cost)))


def outline_regions(axes: Axes, regions: RegionMap) -> dict[int, Path]:
    """Return the outline of each class code's region within the limits of axes, in data coordinates.

    The grid extends one cell past the limits, so the only parts of an outline in view are boundaries.
    """
    side = get_grid_side(regions)
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    cell_size = (high - low) / side
    # The offset keeps a boundary through round numbers, where the scores tie, off the points of the grid.
    origin = low - cell_size * math.sqrt(2)

    def classify(indices: FloatArray) -> FloatArray:
        return np.asarray(regions.classify(*(origin + indices * cell_size).T))

    columns, rows = np.meshgrid(np.arange(side + 4), np.arange(side + 4))
    codes = classify(np.column_stack([columns.ravel(), rows.ravel()])).reshape(rows.shape)
    outlines = {}
    for code in np.unique(codes).tolist():
        is_inside = codes == code
        contours = axes.contourf(is_inside * 1.0, levels=[0.5, 1.5])
        (path,) = contours.get_paths()
        contours.remove()
        # Each vertex is midway between two grid points. Bisection moves it to the boundary between them.
        vertices = np.round(2 * np.asarray(path.vertices)) / 2
        start, end = np.floor(vertices), np.ceil(vertices)
        is_start_inside = is_inside[start[:, 1].astype(np.intp), start[:, 0].astype(np.intp)]
        for _ in range(BISECTION_COUNT):
            is_like_start = ((classify(vertices) == code) == is_start_inside)[:, None]
            start, end = np.where(is_like_start, vertices, start), np.where(is_like_start, end, vertices)
            vertices = (start + end) / 2
        outlines[code] = Path(origin + vertices * cell_size, path.codes)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    return outlines
