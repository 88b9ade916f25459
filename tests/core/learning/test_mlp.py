"""Backpropagation against finite differences and a published example, and the accuracy of the defaults."""

from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.core.data.point_clouds import PointCloudKind, generate_point_cloud
from perceptron_tui.core.enums import Activation, Loss
from perceptron_tui.core.learning.learner import Hyperparameters
from perceptron_tui.core.learning.mlp import MlpLearner
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding

REFERENCE_ACTIVATIONS = {
    Activation.TANH: np.tanh,
    Activation.SIGMOID: lambda scores: 1 / (1 + np.exp(-scores)),
    Activation.RELU: lambda scores: scores * (scores > 0),
}
L2 = 0.01


def compute_reference_loss(layers, x, targets, activation, loss, coding_kind):
    for layer in layers[:-1]:
        x = REFERENCE_ACTIVATIONS[activation](x @ layer[:, :-1].T + layer[:, -1])
    scores = x @ layers[-1][:, :-1].T + layers[-1][:, -1]
    outputs = 1 / (1 + np.exp(-scores))
    penalty = len(x) * L2 / 2 * sum((layer[:, :-1] ** 2).sum() for layer in layers)
    if loss is Loss.SQUARED:
        return ((targets - outputs) ** 2).sum() / 2 + penalty
    if coding_kind is CodingKind.ARGMAX:
        return (np.log(np.exp(scores).sum(axis=1)) - scores[targets]).sum() + penalty
    return -np.log(np.where(targets, outputs, 1 - outputs)).sum() + penalty


@pytest.mark.parametrize("coding_kind", [CodingKind.ARGMAX, CodingKind.MULTILABEL])
@pytest.mark.parametrize("loss", Loss)
@pytest.mark.parametrize("activation", REFERENCE_ACTIVATIONS)
def test_an_update_is_minus_the_finite_difference_gradient(activation, loss, coding_kind):
    random_state = np.random.RandomState(0)
    x, labels = random_state.randn(6, 2), np.arange(6) % 3
    targets = labels[:, None] == np.arange(3)
    if coding_kind is CodingKind.MULTILABEL:
        labels = targets = random_state.rand(6, 3) < 0.5
    layers = tuple(random_state.randn(*shape) for shape in [(4, 3), (3, 5), (3, 4)])
    coding = OutputCoding(coding_kind, ("a", "b", "c"), classes=(0, 1, 2))
    hyperparameters = Hyperparameters(
        learning_rate=Fraction(1),
        initial_layers=layers,
        activation=activation,
        loss=loss,
        tolerance=0,
        batch_size=6,
        l2=L2,
    )
    learner = MlpLearner(x, coding.encode(labels), np.arange(6), coding, hyperparameters)
    state, _ = learner.train_until(learner.create_state(), 6)

    for layer, updated_layer in zip(layers, state.layers, strict=True):
        for index in np.ndindex(layer.shape):
            weight, losses = layer[index], []
            for offset in (1e-6, -1e-6):
                layer[index] = weight + offset
                losses.append(compute_reference_loss(layers, x, targets, activation, loss, coding_kind))
            layer[index] = weight
            assert weight - updated_layer[index] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-6)


def test_xor_is_learned_from_at_least_19_of_20_seeds():
    models = [api.train_source("gates:xor", hidden=4, seed=seed) for seed in range(20)]
    predictions = [model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() for model in models]
    assert predictions.count(["0", "1", "1", "0"]) >= 19


@pytest.mark.parametrize("kind", [PointCloudKind.MOONS, PointCloudKind.CIRCLES, PointCloudKind.SPIRAL])
def test_curved_classes_reach_95_percent_on_new_points(kind):
    train, test = (generate_point_cloud(kind, 300, 0.1, seed) for seed in (0, 1))
    model = api.train(train.x, train.labels, hidden=(16, 16), test=0)
    assert (model.predict(test.x) == test.labels).mean() >= 0.95


def test_several_outputs_learn_a_half_adder():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [[0, 0], [0, 1], [0, 1], [1, 0]]
    assert api.train(x, y, hidden=4).predict(x).tolist() == y


def test_given_weights_are_in_the_units_of_the_data_despite_scaling():
    x, options = [[100, 1], [300, 2], [200, 7]], {"init": "0.01,-1; 2", "bias": "0.5,3"}
    model = api.train(x, [0, 1, 0], hidden=1, scale="standard", rate="1e-12", epochs=1, **options)
    ((weights, biases),) = model.hidden_layers
    assert [*weights[0], *biases] == pytest.approx([0.01, -1, 0.5])


def test_a_large_l1_penalty_makes_weights_exactly_zero():
    model = api.train_source("gates:xor", hidden=4, l1=1, epochs=5)
    assert not model.weights.any()
