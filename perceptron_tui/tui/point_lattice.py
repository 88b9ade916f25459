"""The coordinates at which points can be placed on a plot."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.plots.axis import round_step
from perceptron_tui.plots.regions import Point
from perceptron_tui.plots.scatter import ScatterChart
from perceptron_tui.plots.viewport import Viewport

# How near a sample must be to count as under the cursor, in lattice steps.
MAX_PICK_DISTANCE = 0.75
DEFAULT_PLOT_SIZE = (36, 12)


@dataclass(frozen=True)
class Lattice:
    """Round coordinates about one terminal cell apart, so that placed points keep the arithmetic short."""

    x_step: float
    y_step: float

    @classmethod
    def fit_plot(cls, chart: ScatterChart, viewport: Viewport | None) -> Lattice:
        """`viewport` is None until the plot is first drawn."""
        viewport = viewport or Viewport(chart.x_axis.limits, chart.y_axis.limits, *DEFAULT_PLOT_SIZE)
        return cls(*map(round_step, viewport.cell_size))

    @property
    def steps(self) -> FloatArray:
        return np.array([self.x_step, self.y_step])

    def snap_point(self, point: Point, dx: int = 0, dy: int = 0) -> Point:
        """Return the lattice point nearest to `point`, moved `dx` steps right and `dy` steps down."""
        snapped = (np.rint(np.array(point) / self.steps) + np.array([dx, -dy])) * self.steps
        # Rounding removes float noise such as 0.30000000000000004, and adding 0.0 turns -0.0 into 0.0.
        x, y = (float(f"{value:.12g}") + 0.0 for value in snapped)
        return x, y

    def find_row(self, chart: ScatterChart, point: Point) -> int | None:
        """Return the dataset row of the plotted sample nearest to `point`, if it is near enough."""
        if not len(chart.samples.points):
            return None
        with np.errstate(all="ignore"):
            distances = np.abs((chart.samples.points - point) / self.steps).max(axis=1)
        nearest = distances.argmin()
        return int(chart.samples.rows[nearest]) if distances[nearest] <= MAX_PICK_DISTANCE else None
