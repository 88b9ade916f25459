"""The contract of Learner, checked for every learner with every output coding."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.learning.epochs import LOG_ERROR_COUNT, LOG_UPDATE_COUNT
from perceptron_tui.core.learning.kernel import KernelLearner
from perceptron_tui.core.learning.learner import Hyperparameters, Learner
from perceptron_tui.core.learning.linear import LinearLearner
from perceptron_tui.core.learning.mlp import MlpLearner
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding

ROW_COUNT = 24
LEARNERS = {
    LinearLearner: Hyperparameters(track_average=True),
    KernelLearner: Hyperparameters(degree=2),
    MlpLearner: Hyperparameters(learning_rate=Fraction(1, 5), batch_size=5, decays_rate=True),
}
# The learners that apply an update rule, and whose scores are linear in their weights.
SINGLE_LAYER_LEARNERS = [LinearLearner, KernelLearner]
CODINGS = [
    OutputCoding(CodingKind.DECISION_LIST, ("1",), decision_list=DecisionList(("1",), (0,), (1, 0))),
    OutputCoding(CodingKind.ARGMAX, ("0", "1", "2"), classes=(0, 1, 2)),
    OutputCoding(CodingKind.ONE_VS_REST, ("0", "1", "2"), classes=(0, 1, 2)),
]


class Problem(NamedTuple):
    learner: Learner
    x: np.ndarray
    labels: np.ndarray


@pytest.fixture(params=CODINGS, ids=lambda coding: coding.kind.name)
def coding(request):
    return request.param


@pytest.fixture(params=LEARNERS)
def create_problem(request, coding):
    """Return a factory of learners on one well-separated cluster for each class."""

    def create(rows=range(ROW_COUNT), **hyperparameters):
        labels = np.arange(ROW_COUNT) % max(2, coding.unit_count)
        centres = np.array([[3.0, 0], [-2, 3], [-2, -3]])
        x = centres[labels] + np.random.RandomState(0).randint(-12, 13, (ROW_COUNT, 2)) / 10
        x = x.round(1)
        settings = replace(
            LEARNERS[request.param], **{"shuffle_seed": 1, "margin": Fraction(5)} | hyperparameters
        )
        random_state = np.random.RandomState(0)
        layers = (random_state.randn(4, 3) / 2, random_state.randn(coding.unit_count, 5) / 2)
        settings = replace(settings, initial_layers=layers)
        return Problem(request.param(x, coding.encode(labels), np.array(rows), coding, settings), x, labels)

    return create


@pytest.fixture(autouse=True)
def skip_compiled_network(request):
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    if (parameters.get("create_problem"), parameters.get("each_backend")) == (MlpLearner, "compiled"):
        pytest.skip("a network has no compiled loop")


def train_steps(learner, state, stop_step):
    logs = []
    while state.step_count < stop_step:
        state, log = learner.train_until(state, stop_step)
        logs.append(log)
    return state, np.concatenate(logs)


def compute_scores(problem, state, averaged=False):
    return problem.learner.build_model(state, averaged).decision_function(problem.x)


def test_every_learner_is_covered():
    assert set(Learner.__subclasses__()) == set(LEARNERS)


def test_separable_classes_are_learned(each_backend, create_problem):
    learner, x, labels = create_problem()
    state, log = train_steps(learner, learner.create_state(), 40 * ROW_COUNT)
    assert learner.build_model(state).predict(x).tolist() == labels.tolist()
    assert log[:, LOG_UPDATE_COUNT].sum() == state.update_count > 0
    assert log[-1, LOG_UPDATE_COUNT] == log[-1, LOG_ERROR_COUNT] == 0


def test_the_result_does_not_depend_on_where_training_pauses(each_backend, create_problem):
    direct, stepped = create_problem(), create_problem()
    expected, _ = train_steps(direct.learner, direct.learner.create_state(), 60)
    state = stepped.learner.create_state()
    for step in range(1, 61):
        state, _ = stepped.learner.train_until(state, step)
        assert state.step_count == step
    assert state.update_count == expected.update_count
    assert np.array_equal(compute_scores(stepped, state), compute_scores(direct, expected))


def test_training_modifies_neither_its_state_nor_its_inputs(each_backend, create_problem):
    problem = create_problem()
    original_x = problem.x.copy()
    state, _ = train_steps(problem.learner, problem.learner.create_state(), 1)
    expected_scores = compute_scores(problem, state)
    first, second = (train_steps(problem.learner, state, 50)[0] for _ in range(2))
    assert np.array_equal(compute_scores(problem, state), expected_scores)
    assert np.array_equal(compute_scores(problem, first), compute_scores(problem, second))
    assert np.array_equal(problem.x, original_x)


def test_training_stops_at_the_step_that_reaches_max_updates(create_problem):
    learner = create_problem().learner
    state, _ = learner.train_until(learner.create_state(), ROW_COUNT, max_updates=2)
    previous = (
        train_steps(learner, learner.create_state(), state.step_count - 1)[0]
        if state.step_count > 1
        else None
    )
    assert (previous.update_count if previous else 0) < 2 <= state.update_count
    assert state.coefficients.any()


@pytest.mark.parametrize("create_problem", SINGLE_LAYER_LEARNERS, indirect=True)
def test_the_averaged_model_scores_the_mean_of_every_step(create_problem):
    problem = create_problem()
    state, scores = problem.learner.create_state(), []
    for step in range(1, 31):
        state, _ = problem.learner.train_until(state, step)
        scores.append(compute_scores(problem, state))
    assert compute_scores(problem, state, averaged=True) == pytest.approx(np.mean(scores, axis=0))


def test_each_epoch_presents_each_training_row_once(create_problem):
    rows = range(0, ROW_COUNT, 5)
    learner = create_problem(rows).learner
    orders = [tuple(learner.get_epoch_order(epoch).tolist()) for epoch in range(6)]
    assert {tuple(sorted(order)) for order in orders} == {tuple(rows)}
    assert len(set(orders)) > 1


class DeltaRule(NamedTuple):
    learning_rate: float

    def compute_coefficient(self, score, target, output, squared_norm):
        return self.learning_rate * (target - score)


@pytest.mark.parametrize("coding", CODINGS[:1])
@pytest.mark.parametrize("create_problem", SINGLE_LAYER_LEARNERS, indirect=True)
def test_a_new_rule_needs_only_its_coefficient(each_backend, create_problem):
    problem = create_problem(rule_class=DeltaRule, learning_rate=Fraction(1, 1000), shuffle_seed=None)
    state, _ = train_steps(problem.learner, problem.learner.create_state(), ROW_COUNT)
    gamma, degree = problem.learner.hyperparameters.gamma or 1, problem.learner.hyperparameters.degree
    gram_matrix = (1 + float(gamma) * problem.x @ problem.x.T) ** degree
    expected = np.zeros(ROW_COUNT)
    for row, label in enumerate(problem.labels):
        expected += 0.001 * (2 * label - 1 - expected[row]) * gram_matrix[row]
    assert compute_scores(problem, state)[:, 0] == pytest.approx(expected)
