"""Backpropagation. A unit's δ is minus the derivative of the loss by its score, so w += rate * δ * input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.enums import Activation, Loss
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.models.activations import ACTIVATION_FUNCTIONS, compute_sigmoid, compute_softmax
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.core.sparse import SparseMatrix


@dataclass(frozen=True)
class Backpropagation:
    """Every array is (samples, units), except a layer, which is (units, inputs + 1) with the biases last."""

    activation: Activation
    loss: Loss
    output_coding: OutputCoding

    @property
    def uses_softmax(self) -> bool:
        is_joint = self.output_coding.kind is CodingKind.ARGMAX
        return is_joint and self.loss is Loss.CROSS_ENTROPY and self.activation is not Activation.STEP

    @property
    def has_output_slope(self) -> bool:
        """Whether an output's δ includes the slope of its sigmoid, which cross-entropy cancels."""
        return self.loss is Loss.SQUARED and self.activation is not Activation.STEP

    def compute_outputs(self, scores: Array) -> Array:
        """Return the output units' values from 0 to 1. With step units, δ is then the perceptron's error."""
        if self.activation is Activation.STEP:
            return self.output_coding.compute_activations(scores).astype(scores.dtype)
        return compute_softmax(scores) if self.uses_softmax else compute_sigmoid(scores)

    def compute_output_deltas(self, outputs: Array, targets: Array) -> Array:
        deltas: Array = targets - outputs
        if self.has_output_slope:
            deltas *= outputs * (1 - outputs)
        return deltas

    def propagate_deltas(
        self, layers: Sequence[Array], layer_inputs: Sequence[Array], output_deltas: Array
    ) -> list[Array]:
        """Return the δ of every layer, from the first hidden layer to the output layer."""
        compute_slope = ACTIVATION_FUNCTIONS[self.activation].compute_slope
        deltas = [output_deltas]
        for layer, hidden_outputs in zip(layers[:0:-1], layer_inputs[:0:-1], strict=True):
            deltas.insert(0, (deltas[0] @ layer[:, :-1]) * compute_slope(hidden_outputs))
        return deltas


def update_layer(layer: Array, inputs: Matrix, deltas: Array, learning_rate: float, fit_bias: bool) -> None:
    """Add the sum of the samples' updates to layer, in place."""
    coefficients = learning_rate * deltas
    if isinstance(inputs, SparseMatrix):
        layer[:, inputs.used_columns] += coefficients.T @ inputs.select_columns(inputs.used_columns)
    else:
        layer[:, :-1] += coefficients.T @ inputs
    if fit_bias:
        layer[:, -1] += coefficients.sum(axis=0)


def shrink_weights(layer: Array, amount: float) -> None:
    """Apply the L1 penalty in place: move each weight toward 0 by amount, and stop at 0."""
    weights = layer[:, :-1]
    weights -= np.clip(weights, -amount, amount)
