"""The mapping between data coordinates and terminal cells, and ticks that are evenly spaced in cells."""

import math
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.plots.axis import Axis, Limits, Tick, format_tick, round_step

# A terminal cell is about twice as tall as it is wide.
CELL_ASPECT = 2
MAX_SPACING_FACTOR = 2.5
_STEP_FACTORS = (1, 2, 5)


@dataclass(frozen=True)
class Viewport:
    """A plot area whose edges are at the limits. `left` and `top` are its offset within the chart."""

    x_limits: Limits
    y_limits: Limits
    column_count: int
    row_count: int
    left: int = 0
    top: int = 0

    @property
    def cell_size(self) -> tuple[float, float]:
        (x_min, x_max), (y_min, y_max) = self.x_limits, self.y_limits
        return (x_max - x_min) / self.column_count, (y_max - y_min) / self.row_count

    def scale_points(self, x: Array, y: Array) -> tuple[FloatArray, FloatArray]:
        """Return fractional columns and rows, from the top left corner of the plot area."""
        cell_width, cell_height = self.cell_size
        with np.errstate(over="ignore", invalid="ignore"):
            return (x - self.x_limits[0]) / cell_width, (self.y_limits[1] - y) / cell_height

    def find_cells(self, x: Array, y: Array) -> tuple[IntArray, IntArray]:
        """Return the column and the row of the plot area that are nearest to each point."""
        columns, rows = self.scale_points(x, y)
        return _clip_to_indices(columns, self.column_count), _clip_to_indices(rows, self.row_count)

    def compute_centers(self, x_parts: int = 1, y_parts: int = 1) -> tuple[FloatArray, FloatArray]:
        """Return the data values at the centres of the columns and rows, each split into so many parts."""
        cell_width, cell_height = self.cell_size
        columns = (np.arange(self.column_count * x_parts) + 0.5) / x_parts
        rows = (np.arange(self.row_count * y_parts) + 0.5) / y_parts
        return self.x_limits[0] + columns * cell_width, self.y_limits[1] - rows * cell_height

    def to_data(self, x: int, y: int) -> tuple[float, float] | None:
        """Return the data coordinates of a cell of the chart, or None if it is outside the plot area."""
        column, row = x - self.left, y - self.top
        if not (0 <= column < self.column_count and 0 <= row < self.row_count):
            return None
        x_values, y_values = self.compute_centers()
        return float(x_values[column]), float(y_values[row])

    def to_cell(self, x: float, y: float) -> tuple[int, int]:
        """Return the cell of the chart that shows a point."""
        columns, rows = self.find_cells(np.array([x]), np.array([y]))
        return self.left + int(columns[0]), self.top + int(rows[0])


def _clip_to_indices(positions: FloatArray, count: int) -> IntArray:
    """NaN becomes 0."""
    indices: IntArray = np.fmin(np.fmax(positions, 0), count - 1).astype(np.intp)
    return indices


def fit_axis(axis: Axis, cell_count: int, min_spacing: int) -> tuple[Limits, list[Tick]]:
    """Return limits that include the axis's own, and round ticks at least `min_spacing` cells apart.

    The limits are widened so that ticks are a whole number of cells apart, each at the centre of a cell.
    """
    if axis.ticks is not None:
        return axis.limits, list(axis.ticks)
    low, high = axis.limits
    min_cell_size = (high - low) / max(1, cell_count - 1)
    # At least two ticks are needed to show the scale.
    max_spacing = max(1, min(round(min_spacing * MAX_SPACING_FACTOR), cell_count // 2))
    if axis.is_integer:
        max_spacing = max(max_spacing, int(min(1 / min_cell_size, cell_count - 1)))

    def choose_step(spacing: int) -> float:
        return max(round_step(min_cell_size * spacing, _STEP_FACTORS), 1 if axis.is_integer else 0)

    # The spacing that needs the least widening wins, and of equal ones the closest.
    spacings = range(min(min_spacing, max_spacing), max_spacing + 1)
    spacing = min(spacings, key=lambda spacing: round(choose_step(spacing) / spacing / min_cell_size, 6))
    step = choose_step(spacing)
    return _compute_tick_positions(axis, cell_count, step, spacing)


def fit_axis_to_cell_size(
    axis: Axis, cell_count: int, min_spacing: int, cell_size: float
) -> tuple[Limits, list[Tick]] | None:
    """Like `fit_axis`, for cells of a given size. Return None if the limits or round ticks do not fit."""
    if axis.limits[1] - axis.limits[0] > cell_size * (cell_count - 1):
        return None
    for spacing in range(min_spacing, cell_count // 2):
        step = max(round_step(spacing * cell_size, _STEP_FACTORS), 1 if axis.is_integer else 0)
        if math.isclose(step, spacing * cell_size, rel_tol=1e-6):
            return _compute_tick_positions(axis, cell_count, step, spacing)
    return None


def _compute_tick_positions(
    axis: Axis, cell_count: int, step: float, spacing: int
) -> tuple[Limits, list[Tick]]:
    """Return the limits and ticks for ticks `step` apart in the data, and `spacing` cells apart."""
    low, high = axis.limits
    cell_size = step / spacing
    first_cell, last_cell = round(low / cell_size), round(high / cell_size)
    if low != 0:
        first_cell -= (cell_count - 1 - (last_cell - first_cell)) // 2
    indices = range(math.ceil(first_cell / spacing), (first_cell + cell_count - 1) // spacing + 1)
    ticks = [Tick(index * step, format_tick(index * step) + axis.suffix) for index in indices]
    return ((first_cell - 0.5) * cell_size, (first_cell + cell_count - 0.5) * cell_size), ticks
