"""The activation functions of hidden units, and their derivatives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.enums import Activation


class ActivationFunction(NamedTuple):
    """`compute_slope` takes the unit's output, not its score, as backpropagation does."""

    compute_output: Callable[[Array], Array]
    compute_slope: Callable[[Array], Array]


def compute_sigmoid(scores: Array) -> Array:
    # Unlike 1 / (1 + exp(-s)), this form cannot overflow.
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * scores))


def compute_softmax(scores: Array) -> Array:
    """Map (samples, units) scores to probabilities that sum to 1 in each row."""
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))


ACTIVATION_FUNCTIONS = {
    Activation.TANH: ActivationFunction(np.tanh, lambda output: 1 - output * output),
    Activation.SIGMOID: ActivationFunction(compute_sigmoid, lambda output: output * (1 - output)),
    Activation.RELU: ActivationFunction(lambda score: np.maximum(score, 0), lambda output: output > 0),
    Activation.STEP: ActivationFunction(lambda score: (score > 0).astype(score.dtype), np.zeros_like),
}
