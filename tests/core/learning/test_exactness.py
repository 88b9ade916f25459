"""The core against a separate implementation in fractions."""

import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui.core.learning import backend
from tests.core.problems import create_random_problem, create_run, get_weights, train_reference
from tests.core.reference import ReferencePerceptron


def select_reference_weights(run, reference):
    selects_last = run.config.weight_selection == "last" or (
        run.config.weight_selection == "auto" and not reference.update_counts[-1]
    )
    return reference.weights if selects_last else reference.compute_average_weights()


def assert_same_predictions(model, reference, weights, samples):
    predicted = model.predict(np.array(samples, dtype=float))
    for sample, label in zip(samples, predicted, strict=True):
        assert model.predict_one(sample)[0] == reference.compute_scores(weights, sample)
        assert np.ravel(label).tolist() == np.ravel(reference.predict(weights, sample)).tolist()


def test_linear_runs_match_the_reference(each_backend):
    stops = Counter()
    for seed in range(400):
        run, reference = create_random_problem(seed)
        stops[run.train_to_end().stop_reason] += 1
        assert run.stop_reason == train_reference(reference, run), seed
        assert run.get_history().update_counts.tolist() == reference.update_counts, seed
        model, weights = run.build_model(), select_reference_weights(run, reference)
        assert model.weights.is_exact, seed
        assert get_weights(model) == weights, seed
        assert_same_predictions(
            model, reference, weights, reference.x + [[v / 100 for v in row] for row in reference.x]
        )
    assert min(stops[stop] for stop in ("converged", "cycle", "limit")) >= 10


def test_kernel_runs_match_the_reference(each_backend):
    exact_count = 0
    for seed in range(120):
        run, reference = create_random_problem(seed, degree=2 + seed % 2)
        if (model := run.train_to_end().build_model()).weights.is_exact:
            exact_count += 1
            assert run.stop_reason == train_reference(reference, run), seed
            assert run.get_history().update_counts.tolist() == reference.update_counts, seed
            assert_same_predictions(model, reference, select_reference_weights(run, reference), reference.x)
    assert exact_count >= 90


def test_a_kernel_run_of_several_blocks_an_epoch_matches_the_reference(each_backend):
    x = np.random.RandomState(0).randint(-3, 4, (270, 2)).tolist()
    labels = [int(a * a + b * b > 6) for a, b in x]
    run = create_run(x, labels, degree=2, gamma=1, epochs=3, order="shuffle", keep="average").train_to_end()
    reference = ReferencePerceptron(
        x, [[label] for label in labels], [[0] * len(x)], rate=1, degree=2, gamma=1
    )
    train_reference(reference, run)
    assert run.get_history().update_counts.tolist() == reference.update_counts
    assert_same_predictions(run.build_model(), reference, reference.compute_average_weights(), x[:20])


def test_a_run_that_changes_from_interpreted_to_compiled_matches_the_reference(monkeypatch):
    monkeypatch.setattr(backend, "count_interpreted_epochs", lambda *_: 2)
    for seed in range(60):
        run, reference = create_random_problem(seed)
        assert run.train_to_end().stop_reason == train_reference(reference, run), seed
        assert get_weights(run.build_model()) == select_reference_weights(run, reference), seed


@pytest.mark.parametrize("keep", ["last", "average"])
def test_weights_on_bytes_stay_exact_when_they_outgrow_16_bits(each_backend, keep):
    x, margin = [[255, 0, 3], [0, 254, 9], [200, 17, 255]], 12_000_000
    run = create_run(x, [1, 0, 1], margin=margin, keep=keep)
    assert run.latest_state.weights.dtype == np.int16
    reference = ReferencePerceptron(x, [[1], [0], [1]], [[0] * 4], rule="margin", margin=margin)
    assert run.train_to_end().stop_reason == reference.train(1000) == "converged"
    assert max(map(abs, reference.weights[0])) > 2**15
    assert get_weights(run.build_model()) == select_reference_weights(run, reference)


def test_scores_on_bytes_stay_exact_when_they_outgrow_32_bits(each_backend):
    x, margin = [[255] * 600, [0] * 599 + [255]], 3 * 2**30
    run = create_run(x, [1, 0], margin=margin, epochs=100).train_to_end()
    reference = ReferencePerceptron(x, [[1], [0]], [[0] * 601], rule="margin", rate=1, margin=margin)
    reference.train(100)
    assert reference.compute_scores(reference.weights, x[0])[0] > 2**31
    assert get_weights(run.build_model()) == reference.weights


@pytest.mark.parametrize("degree", [1, 2])
def test_a_run_near_the_end_of_exact_floats_is_correct_or_says_that_it_is_not_exact(each_backend, degree):
    exactness_counts = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        magnitude = int(2 ** (rng.uniform(21, 28) / degree))
        x = [[rng.choice([-magnitude, magnitude]) + rng.randint(-2, 2) for _ in range(2)] for _ in range(5)]
        labels, keep = [0, 1, *rng.choices([0, 1], k=3)], rng.choice(["last", "average"])
        run = create_run(x, labels, epochs=8, keep=keep, degree=degree, gamma=1).train_to_end()
        reference = ReferencePerceptron(
            x, [[label] for label in labels], [[0] * (3 if degree == 1 else 5)], degree=degree
        )
        reference.train(8)
        model = run.build_model()
        exactness_counts[model.weights.is_exact] += 1
        if model.weights.is_exact:
            assert run.get_history().update_counts.tolist() == reference.update_counts, seed
            assert_same_predictions(model, reference, select_reference_weights(run, reference), x)
            scores = (
                reference.compute_scores(weights, sample)[0]
                for weights in reference.weight_history
                for sample in x
            )
            assert max(map(abs, scores)) < 2**53, seed
    assert min(exactness_counts[True], exactness_counts[False]) >= 20


def test_a_run_stops_being_exact_only_once_its_sums_outgrow_floats(each_backend):
    run = create_run([[2**25 + 1], [-(2**25)]], [1, 0], margin=2**53 - 1).train_to_end()
    assert run.build_model(2).weights.is_exact
    assert not run.build_model().weights.is_exact


def test_long_decimals_are_learned_in_ordinary_floats(each_backend):
    model = create_run([[1 / 3], [-2 / 7]], [1, 0]).train_to_end().build_model()
    assert not model.weights.is_exact
    assert get_weights(model) == [[pytest.approx(Fraction(1, 3) + Fraction(2, 7)), 0]]
