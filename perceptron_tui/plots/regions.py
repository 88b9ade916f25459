"""Which class a model predicts at each point of a plot."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.plots.axis import Limits

type Point = tuple[float, float]

# The code of a region that stands for no single class, and of an unlabelled sample.
NO_CLASS = -1


def get_class_codes(labels: Array, unit: int) -> IntArray:
    """Return what colours each label: its class or, with several outputs, whether output `unit` holds."""
    if labels.ndim == 1:
        return labels.astype(np.intp)
    return np.where(labels[:, unit] <= 1, labels[:, unit].astype(np.intp), NO_CLASS)


@dataclass(frozen=True, eq=False)
class RegionMap(ABC):
    @abstractmethod
    def classify(self, x: FloatArray, y: FloatArray) -> IntArray:
        """Return the class code at each point."""

    @property
    def cost(self) -> int:
        """The approximate number of multiplications for one point."""
        return 1

    @property
    def lines(self) -> FloatArray | None:
        """(lines, 3) coefficients of a·x + b·y + c = 0, or None if the boundaries are not whole lines."""
        return None


@dataclass(frozen=True, eq=False)
class LinearRegions(RegionMap):
    """`coefficients` is (units, 3): each unit's score is a·x + b·y + c."""

    coefficients: FloatArray
    coding: OutputCoding
    unit: int

    def classify(self, x: FloatArray, y: FloatArray) -> IntArray:
        with np.errstate(all="ignore"):
            scores = np.nan_to_num(np.column_stack([x, y, np.ones(len(x))]) @ self.coefficients.T)
        return get_class_codes(self.coding.decode(scores), self.unit)

    @property
    def cost(self) -> int:
        return self.coefficients.size

    @property
    def lines(self) -> FloatArray | None:
        if self.coding.uses_argmax:
            return None
        lines = self.coefficients - [0, 0, self.coding.threshold]
        return lines if self.coding.decision_list else lines[[self.unit]]


@dataclass(frozen=True, eq=False)
class CurvedRegions(RegionMap):
    """Regions that only the model itself can tell. `predict` maps x and y to labels."""

    predict: Callable[[FloatArray, FloatArray], Array]
    prediction_cost: int
    unit: int

    def classify(self, x: FloatArray, y: FloatArray) -> IntArray:
        return get_class_codes(self.predict(x, y), self.unit)

    @property
    def cost(self) -> int:
        return self.prediction_cost


@dataclass(frozen=True, eq=False)
class BandRegions(RegionMap):
    """Bands along x, with lines between them: `codes` has one more element than the sorted `edges`."""

    edges: tuple[float, ...]
    codes: tuple[int, ...]

    def classify(self, x: FloatArray, y: FloatArray) -> IntArray:
        return np.array(self.codes, dtype=np.intp)[np.searchsorted(self.edges, x)]

    @property
    def lines(self) -> FloatArray:
        return np.array([(1.0, 0.0, -edge) for edge in self.edges]).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class ClassBands(RegionMap):
    """Horizontal bands without lines. Class `codes[i]` has the band from y = i to y = i + 1."""

    codes: tuple[int, ...]

    def classify(self, x: FloatArray, y: FloatArray) -> IntArray:
        return np.array(self.codes, dtype=np.intp).take(y.astype(np.intp), mode="clip")

    @property
    def lines(self) -> FloatArray:
        return np.zeros((0, 3))


def clip_line(line: FloatArray, x_limits: Limits, y_limits: Limits) -> tuple[Point, Point] | None:
    """Return the ends of the part of a·x + b·y + c = 0 that is within the limits, if any is."""
    a, b, c = line
    ends = set()
    with np.errstate(all="ignore"):
        if b:
            ends |= {(x, float(-(a * x + c) / b)) for x in x_limits}
        if a:
            ends |= {(float(-(b * y + c) / a), y) for y in y_limits}
    inside = [(x, y) for x, y in ends if x_limits[0] <= x <= x_limits[1] and y_limits[0] <= y <= y_limits[1]]
    return (min(inside), max(inside)) if len(inside) > 1 else None
