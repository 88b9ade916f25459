"""The forward and backward pass of one step of a network, unit by unit."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.learning.backpropagation import Backpropagation
from perceptron_tui.core.models.mlp import MlpModel, compute_layer_scores
from perceptron_tui.core.training.steps import StepRecord


@dataclass(frozen=True, eq=False)
class LayerPass:
    """`inputs` is (inputs,), in the units of the data for the first layer. The others are (units,)."""

    inputs: FloatArray
    scores: FloatArray
    outputs: FloatArray
    deltas: FloatArray


@dataclass(frozen=True, eq=False)
class NetworkPass:
    """`layers` ends with the output layer. The deltas apply only if the step is an update."""

    backpropagation: Backpropagation
    layers: tuple[LayerPass, ...]


def compute_network_pass(record: StepRecord, config: TrainingConfig) -> NetworkPass:
    """record is a step of a network, and config is the resolved_config of its run."""
    model = record.model_before
    assert isinstance(model, MlpModel)
    backpropagation = Backpropagation(model.activation, config.loss, model.output_coding)
    layers = [layer.float_values for layer in model.layers]
    inputs = model.compute_layer_inputs(record.inputs[None])
    scores = list(map(compute_layer_scores, layers, inputs, strict=True))
    outputs = [*inputs[1:], backpropagation.compute_outputs(scores[-1])]
    output_deltas = backpropagation.compute_output_deltas(outputs[-1], np.array([record.targets]))
    deltas = backpropagation.propagate_deltas(layers, inputs, output_deltas)
    passes = (
        LayerPass(*(array[0] for array in arrays))
        for arrays in zip(inputs, scores, outputs, deltas, strict=True)
    )
    return NetworkPass(backpropagation, tuple(passes))
