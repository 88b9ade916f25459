"""Planes through the space of inputs, and a model's regions on them."""

from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.plots.plot_sample import PlotSample
from perceptron_tui.plots.regions import CurvedRegions, LinearRegions, RegionMap


@dataclass(frozen=True, eq=False)
class Plane:
    """The point (x, y) stands for the inputs `origin + x·directions[0] + y·directions[1]`.

    `directions` and `projectors` are (2, inputs), and the second maps inputs back to x and y.
    """

    titles: tuple[str, str]
    origin: FloatArray
    directions: FloatArray
    projectors: FloatArray

    def project(self, inputs: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return np.nan_to_num((inputs - self.origin) @ self.projectors.T)


def build_feature_plane(sample: PlotSample, x_index: int, y_index: int) -> Plane:
    """The other inputs are at their means. If the two indices are equal, nothing varies with y."""
    directions, origin = np.zeros((2, sample.input_count)), sample.mean.copy()
    origin[[x_index, y_index]] = 0
    directions[0, x_index] = 1
    y_title = ""
    if y_index != x_index:
        directions[1, y_index] = 1
        y_title = sample.get_input_name(y_index)
    return Plane((sample.get_input_name(x_index), y_title), origin, directions, directions)


def build_component_plane(sample: PlotSample) -> Plane:
    components, scale = sample.components, sample.scale
    return Plane(("component 1", "component 2"), sample.mean, components * scale, components / scale)


def convert_inputs(vectors: FloatArray, source: OneHotEncoder, target: OneHotEncoder) -> FloatArray:
    """Convert (vectors, inputs) between two encodings. An input that `source` lacks becomes 0.

    A model's encoding can have an input for missing values, and lacks categories that were added later.
    """
    stride = max(source.category_values.max(), target.category_values.max()) + 2
    source_keys, target_keys = (
        encoder.source_columns * stride + encoder.category_values + 1 for encoder in (source, target)
    )
    if np.array_equal(source_keys, target_keys):
        return vectors
    _, source_indices, target_indices = np.intersect1d(source_keys, target_keys, return_indices=True)
    converted = np.zeros((len(vectors), len(target_keys)))
    converted[:, target_indices] = vectors[:, source_indices]
    return converted


def _build_basis(model: Model, sample: PlotSample, plane: Plane) -> FloatArray:
    """Return the plane's two directions and its origin, as (3, inputs) in the model's encoding."""
    encoder = model.pipeline.get_step(OneHotEncoder)
    return convert_inputs(np.vstack([plane.directions, plane.origin]), sample.encoder, encoder)


def _slice_layer(layer: WeightMatrix, basis: FloatArray) -> FloatArray:
    """Return (units, 3) coefficients: on the plane, each unit's score is a·x + b·y + c."""
    with np.errstate(all="ignore"):
        coefficients = layer.coef_ @ basis.T
        coefficients[:, -1] += layer.intercept_
    return np.nan_to_num(coefficients)


def slice_first_layer(model: Model, sample: PlotSample, plane: Plane) -> FloatArray | None:
    """Return the line of each first-layer unit, or None if added features make them curves."""
    basis, layer = _build_basis(model, sample, plane), model.layers[0]
    return _slice_layer(layer, basis) if layer.term_count == basis.shape[1] else None


def slice_model(model: Model, sample: PlotSample, plane: Plane, unit: int) -> RegionMap:
    """Return the model's regions on the plane."""
    basis = _build_basis(model, sample, plane)
    if model.is_linear_in_features:
        return LinearRegions(_slice_layer(model.weights, basis), model.output_coding, unit)

    input_model = replace(model, pipeline=model.pipeline.drop_step(Imputer).drop_step(OneHotEncoder))
    if model.weights.is_exact:
        # A tie is too thin to see, so it need not be recomputed in fractions.
        input_model = replace(input_model, weights=WeightMatrix(model.weights.float_values))

    def predict(x: FloatArray, y: FloatArray) -> Array:
        return input_model.predict(np.column_stack([x, y, np.ones(len(x))]) @ basis)

    return CurvedRegions(predict, model.prediction_cost + basis.size, unit)
