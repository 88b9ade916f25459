import numpy as np
import pytest

from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.training.result import train_model
from tests.core.problems import create_config, create_dataset


def create_metrics(y_true, y_pred, scores=None):
    return ClassificationMetrics(
        ("a", "b"), np.arange(len(y_true)), np.array(y_true), np.array(y_pred), 0, scores
    )


def test_the_interval_is_wilsons():
    # The roots of (81/263 - p)² = 1.96² p (1 - p) / 263.
    metrics = create_metrics([0] * 263, [0] * 81 + [1] * 182)
    assert metrics.accuracy_interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_auc_is_the_fraction_of_correctly_ordered_pairs():
    rng = np.random.RandomState(0)
    y_true = rng.randint(2, size=60)
    scores = rng.randint(5, size=60) + y_true * 1.0
    differences = scores[y_true == 1, None] - scores[y_true == 0]
    assert create_metrics(y_true, y_true, scores).auc == pytest.approx(
        np.mean((np.sign(differences) + 1) / 2)
    )


def test_cross_validation_scores_memorized_noise_at_chance():
    rng = np.random.RandomState(0)
    dataset = create_dataset(rng.randn(200, 400), rng.randint(2, size=200))
    evaluation = train_model(dataset, create_config(preset="practical")).evaluation
    assert evaluation.train.accuracy == 1
    assert evaluation.test.accuracy == pytest.approx(0.5, abs=0.1)
