"""Every update rule against an independent implementation in fractions, and against scikit-learn."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui.core.errors import DivergenceError
from perceptron_tui.core.training.steps import iter_step_records
from tests.core.problems import create_run, get_weights

EXACT_ALGORITHMS = ["perceptron", "delta", "hebb", "passive-aggressive"]


def compute_dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def compute_reference_coefficients(options, scores, label, squared_norm):
    """A single unit fires for the label 1, and unit k of several for the label k."""
    algorithm, rate, units = options["algorithm"], options["rate"], range(len(scores))
    signs = [1 if (label if len(scores) == 1 else unit == label) else -1 for unit in units]
    is_joint = options["multiclass"] == "argmax"
    if algorithm == "hebb":
        return [rate * y for y in signs]
    if algorithm == "delta":
        targets = signs if options["targets"] == "bipolar" else [int(y > 0) for y in signs]
        return [rate * (t - s) for t, s in zip(targets, scores, strict=True)]
    if algorithm == "logistic":
        total = sum(map(math.exp, scores))
        outputs = [math.exp(s) / total if is_joint else 1 / (1 + math.exp(-s)) for s in scores]
        return [rate * ((y > 0) - p) for y, p in zip(signs, outputs, strict=True)]
    if is_joint:
        competitor = max((unit for unit in units if unit != label), key=scores.__getitem__)
        step = rate * (scores.index(max(scores)) != label)
        if algorithm == "passive-aggressive":
            step = min(rate, max(0, 1 - scores[label] + scores[competitor]) / (2 * squared_norm))
        return [step * ((unit == label) - (unit == competitor)) for unit in units]
    if algorithm == "passive-aggressive":
        return [y * min(rate, max(0, 1 - y * s) / squared_norm) for y, s in zip(signs, scores, strict=True)]
    return [rate * y * ((s > 0) != (y > 0)) for y, s in zip(signs, scores, strict=True)]


def list_reference_weights(x, labels, unit_count, options, step_count):
    """Return the weights, biases last, after each step."""
    weights = np.full((unit_count, len(x[0]) + 1), Fraction(0))
    pending, pending_count, history = weights.copy(), 0, []
    for step in range(step_count):
        row = step % len(x)
        direction = np.array([*x[row], 0 if options["fixed_bias"] else 1])
        scores = [compute_dot(unit_weights, [*x[row], 1]) for unit_weights in weights]
        coefficients = compute_reference_coefficients(options, scores, labels[row], direction @ direction)
        factor = 1
        if options["class_weight"] == "balanced":
            factor = Fraction(len(x), len(set(labels)) * labels.count(labels[row]))
        pending, pending_count = pending + factor * np.outer(coefficients, direction), pending_count + 1
        if pending_count == options["batch_size"] or row == len(x) - 1:
            l1, l2 = (pending_count * options["rate"] * options[name] for name in ("l1", "l2"))
            pending[:, :-1] -= l2 * weights[:, :-1]
            weights = weights + pending
            weights[:, :-1] = [[max(0, w - l1) + min(0, w + l1) for w in unit] for unit in weights[:, :-1]]
            pending, pending_count = 0 * pending, 0
        history.append(weights)
    return history


def create_problem(algorithm, seed, **overrides):
    """Return a finished run, and the reference's weights after each of its steps."""
    rng = random.Random(f"{algorithm} {seed}")
    class_count = rng.choice([2, 3])
    x = [[Fraction(rng.choice(["-1", "0.5", "2", "0.3"])) for _ in range(2)] for _ in range(5)]
    labels = [row % class_count for row in range(5)]
    options = {
        "algorithm": algorithm,
        "rate": Fraction(rng.choice(["0.1", "0.05", "1/30"])),
        "multiclass": rng.choice(["argmax", "ovr"]),
        "targets": rng.choice(["binary", "bipolar"]),
        "step": "sign",
        "fixed_bias": rng.random() < 0.3,
        "class_weight": rng.choice(["none", "none", "balanced"]),
        "batch_size": rng.choice([1, 1, 2, 5]),
        "l1": Fraction(rng.choice(["0", "0", "0.2"])),
        "l2": Fraction(rng.choice(["0", "0", "0.5"])),
        "keep": "average",
        "epochs": 3,
    } | overrides
    run = create_run(x, labels, **options).train_to_end()
    unit_count = 1 if class_count == 2 and options["multiclass"] == "ovr" else class_count
    return run, list_reference_weights(x, labels, unit_count, options, run.step_count)


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_each_step_and_the_average_are_exact(algorithm):
    for seed in range(25):
        run, expected = create_problem(algorithm, seed)
        records = list(iter_step_records(run, 0, run.step_count))
        assert [get_weights(record.model_after) for record in records] == np.array(expected).tolist(), seed
        assert run.build_model().weights.is_exact
        assert get_weights(run.build_model()) == (sum(expected) / len(expected)).tolist(), seed


def test_logistic_matches_the_reference_in_floating_point():
    for seed in range(15):
        run, expected = create_problem("logistic", seed)
        weights = run.build_model().weights
        assert not weights.is_exact
        assert weights.float_values == pytest.approx(np.mean(np.array(expected, dtype=float), axis=0)), seed


@pytest.mark.parametrize(
    ("algorithm", "l2", "sklearn_options"),
    [
        ("delta", 0, {"loss": "squared_error"}),
        ("passive-aggressive", 0, {"loss": "hinge", "learning_rate": "pa1", "fit_intercept": False}),
        ("logistic", 0, {"loss": "log_loss"}),
        ("logistic", 0.1, {"loss": "log_loss", "penalty": "l2", "alpha": 0.1}),
    ],
)
def test_weights_match_scikit_learn(each_backend, algorithm, l2, sklearn_options):
    from sklearn.linear_model import SGDClassifier

    x = np.random.RandomState(0).randn(60, 3)
    labels = np.arange(60) % 3
    defaults = {"penalty": None, "learning_rate": "constant", "eta0": 0.05, "shuffle": False}
    expected = SGDClassifier(max_iter=4, tol=None, **defaults | sklearn_options).fit(x, labels)
    options = {"rate": 0.05, "epochs": 4, "multiclass": "ovr", "targets": "bipolar"}
    run = create_run(x, labels, algorithm=algorithm, l2=l2, fixed_bias=not expected.fit_intercept, **options)
    model = run.train_to_end().build_model()
    assert model.decision_function(x) == pytest.approx(expected.decision_function(x))
    if algorithm == "logistic":
        assert model.predict_proba(x) == pytest.approx(expected.predict_proba(x))


def test_a_long_run_continues_in_floating_point_and_replays():
    x, labels = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [1, 1, 1, 0]
    options = {"algorithm": "delta", "targets": "bipolar", "rate": "0.01", "batch_size": "all"}
    run = create_run(x, labels, **options).train_to_end()
    # Least squares on bipolar OR misses every target by 0.5.
    assert run.build_model().weights.float_values == pytest.approx(np.full((1, 3), 0.5))
    assert run.get_squared_errors()[[0, -1]] == pytest.approx([1, 0.25])
    assert not run.build_model().weights.is_exact
    assert get_weights(run.build_model(4)) == [[Fraction(2, 100)] * 3]


@pytest.mark.parametrize("degree", [1, 2])
def test_divergence_names_the_rate(degree):
    run = create_run([[3, 3], [4, 3], [1, 1]], [1, 1, 0], algorithm="delta", rate="0.7", degree=degree)
    with pytest.raises(DivergenceError, match=r"rate of 0\.7"):
        run.train_to_end()


@pytest.mark.parametrize("algorithm", ["delta", "hebb", "passive-aggressive", "logistic"])
def test_a_kernel_equals_its_explicit_features(algorithm):
    x, labels = np.array([[0.5], [-1], [2], [1], [-0.5]]), [0, 1, 2, 1, 0]
    features = np.column_stack([np.ones(5), math.sqrt(2) * x, x**2])
    options = {"algorithm": algorithm, "rate": "0.03", "epochs": 3, "class_weight": "balanced"}
    kernel_run = create_run(x, labels, degree=2, gamma=1, **options).train_to_end()
    linear_run = create_run(features, labels, fixed_bias=True, **options).train_to_end()
    expected = linear_run.build_model().decision_function(features)
    assert kernel_run.build_model().decision_function(x) == pytest.approx(expected)
    assert kernel_run.get_squared_errors() == pytest.approx(linear_run.get_squared_errors())


@pytest.mark.parametrize("algorithm", ["perceptron", "delta"])
def test_the_weights_of_every_step_vote(algorithm):
    for seed in range(12):
        run, history = create_problem(algorithm, seed, keep="voted", epochs=1 if algorithm == "delta" else 3)
        config, x = run.resolved_config, run.dataset.x
        threshold = 0.5 if algorithm == "delta" and config.target_notation == "binary" else 0
        expected = np.zeros((len(x), len(history[0])))
        for weights in history:
            for row, sample in enumerate(x.tolist()):
                scores = weights @ [*(Fraction(str(value)) for value in sample), 1]
                if algorithm == "perceptron" and config.multiclass == "argmax":
                    expected[row, scores.argmax()] += 1
                else:
                    expected[row] += np.where(scores > threshold, 1, -1)
        assert run.build_model().decision_function(x).tolist() == expected.tolist(), seed


def test_the_pocket_sees_the_weights_after_each_batch():
    for seed in range(10):
        run, history = create_problem("perceptron", seed, keep="pocket", batch_size=2, multiclass="argmax")
        inputs = [[*(Fraction(str(value)) for value in row), 1] for row in run.dataset.x.tolist()]
        expected = max(
            ((inputs @ w.T).argmax(axis=1) == run.dataset.labels).sum() for w in [0 * history[0], *history]
        )
        assert (run.build_model().predict(run.dataset.x) == run.dataset.labels).sum() == expected
