import numpy as np
import pytest
from scipy.stats import binomtest

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.evaluation.run_changes import (
    Significance,
    compare_fingerprints,
    compute_sign_test_p_value,
    create_fingerprint,
)

SCHEMA = Schema(create_numbered_features(2), ("a", "b"))
TRIAL_COUNT = 400


def fingerprint_predictions(dataset, column):
    """The model predicts the sign of one feature."""
    y_pred = (dataset.x[:, column] > 0).astype(np.int16)
    metrics = ClassificationMetrics(
        SCHEMA.classes, np.arange(len(dataset)), dataset.labels, y_pred, y_pred[0]
    )
    return create_fingerprint(dataset, metrics)


def simulate_verdicts(second_signal, copy_count=1, deletes_mistakes=False):
    """Compare two models of correlated features, of which the first has a signal of 1."""
    rng, verdicts = np.random.RandomState(0), []
    for _ in range(TRIAL_COUNT):
        labels = rng.randint(0, 2, 300).astype(np.int16)
        x = np.outer(2 * labels - 1, [1, second_signal]) + 0.7 * (rng.randn(300, 1) + rng.randn(300, 2))
        dataset = Dataset(SCHEMA, x.repeat(copy_count, axis=0), labels.repeat(copy_count))
        earlier = fingerprint_predictions(dataset, 0)
        if deletes_mistakes:
            dataset = dataset.select_rows(np.flatnonzero((dataset.x[:, 0] > 0) == dataset.labels))
        verdicts.append(
            compare_fingerprints(earlier, fingerprint_predictions(dataset, 1)).paired_test.significance
        )
    return verdicts


@pytest.mark.parametrize(("first", "second"), [(0, 1), (5, 5), (0, 6), (12, 3), (480, 560), (50_000, 50_700)])
def test_the_p_value_is_that_of_the_exact_binomial_test(first, second):
    assert compute_sign_test_p_value(first, second) == pytest.approx(binomtest(first, first + second).pvalue)


@pytest.mark.parametrize("options", [{}, {"copy_count": 4}, {"deletes_mistakes": True}], ids=str)
def test_equally_good_models_differ_in_at_most_five_percent_of_trials(options):
    verdicts = simulate_verdicts(1, **options)
    assert verdicts.count(Significance.BETTER) + verdicts.count(Significance.WORSE) <= 0.05 * TRIAL_COUNT


def test_a_better_model_is_recognized():
    # The true accuracies are 84% and 95%.
    assert simulate_verdicts(1.6).count(Significance.BETTER) > 0.95 * TRIAL_COUNT
