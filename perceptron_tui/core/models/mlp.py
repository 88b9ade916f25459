"""The multilayer perceptron (MLP): hidden layers between the inputs and the output units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import Any, Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.enums import Activation
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.models.activations import ACTIVATION_FUNCTIONS
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.scale import StandardScaler


def compute_layer_scores(layer: Array, inputs: Array) -> Array:
    """Map (samples, inputs) to (samples, units). layer is (units, inputs + 1), with the biases last."""
    scores: Array = inputs @ layer[:, :-1].T
    scores += layer[:, -1]
    return scores


def propagate_forward(hidden_layers: Sequence[Array], activation: Activation, x: Any) -> list[Array]:
    """Return the inputs of every layer: x, which may be sparse, and the outputs of each hidden layer."""
    compute_output = ACTIVATION_FUNCTIONS[activation].compute_output
    layer_inputs = [x]
    for layer in hidden_layers:
        layer_inputs.append(compute_output(compute_layer_scores(layer, layer_inputs[-1])))
    return layer_inputs


@dataclass(frozen=True, eq=False, kw_only=True)
class MlpModel(Model):
    """The terms are the outputs of the last hidden layer, and `weights` is the output layer.

    Scaling is folded into the first layer, so its weights are in the units of the data.
    """

    kind = ModelKind.MLP

    hidden_layers: tuple[WeightMatrix, ...]
    activation: Activation

    @override
    def with_preprocessing(self, pipeline: Pipeline, schema: Schema) -> Self:
        first_layer, *other_layers = self.hidden_layers
        if scaler := pipeline.find_step(StandardScaler):
            first_layer = WeightMatrix(scaler.inverse_transform_weights(first_layer.float_values))
        hidden_layers = (first_layer, *other_layers)
        return replace(
            self, hidden_layers=hidden_layers, pipeline=pipeline.drop_step(StandardScaler), schema=schema
        )

    @property
    @override
    def layers(self) -> tuple[WeightMatrix, ...]:
        return (*self.hidden_layers, self.weights)

    @property
    @override
    def layer_unit_names(self) -> tuple[tuple[str, ...], ...]:
        names = (f"h{number}" for number in count(1))
        hidden_names = (tuple(islice(names, len(layer.values))) for layer in self.hidden_layers)
        return (*hidden_names, self.output_coding.unit_names)

    def compute_layer_inputs(self, inputs: Matrix) -> list[Array]:
        """Return (samples, inputs) as floats, followed by the outputs of each hidden layer."""
        hidden_values = [layer.float_values for layer in self.hidden_layers]
        return propagate_forward(hidden_values, self.activation, inputs.astype(np.float64, copy=False))

    @override
    def compute_terms(self, inputs: Matrix) -> Array:
        return self.compute_layer_inputs(inputs)[-1]

    @property
    @override
    def term_names(self) -> tuple[str, ...]:
        return self.layer_unit_names[-2]

    @cached_property
    @override
    def input_weights(self) -> FloatArray:
        """(units, inputs): the product of the layers' weights, which sums every path from an input."""
        product = self.weights.coef_
        for layer in reversed(self.hidden_layers):
            product = product @ layer.coef_
        return product

    @property
    @override
    def prediction_cost(self) -> int:
        return self.parameter_count
