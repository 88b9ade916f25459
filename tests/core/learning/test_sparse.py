"""Sparse rows must take the same steps as dense rows, which are tested against the reference."""

from dataclasses import replace

import numpy as np
import pytest

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.result import train_model
from perceptron_tui.core.training.run import TrainingRun
from tests.core.problems import create_config, create_dataset, create_random_problem, get_weights


def to_sparse_dataset(dataset):
    return replace(dataset, x=SparseMatrix.from_dense(dataset.x))


def generate_dataset(row_count, column_count, class_count):
    rng = np.random.RandomState(0)
    x = rng.randint(-9, 10, (row_count, column_count)) / 10 * (rng.rand(row_count, column_count) < 0.2)
    x[3] = 0
    return create_dataset(x, np.arange(row_count) % class_count)


@pytest.mark.parametrize("seed", range(20))
def test_sparse_rows_give_the_exact_weights_and_ties_of_dense_rows(seed):
    dense, _ = create_random_problem(seed)
    sparse = TrainingRun(to_sparse_dataset(dense.dataset), dense.config).train_to_end()
    dense.train_to_end()
    assert (sparse.stop_reason, sparse.step_count) == (dense.stop_reason, dense.step_count)
    assert get_weights(sparse.build_model()) == get_weights(dense.build_model())
    expected = dense.build_model().predict(dense.dataset.x)
    assert sparse.build_model().predict(sparse.dataset.x).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"order": "shuffle", "keep": "average", "epochs": 50},
        {"keep": "pocket"},
        {"keep": "voted"},
        {"algorithm": "logistic"},
        {"algorithm": "delta", "batch_size": "all"},
        {"degree": 2},
        {"hidden": 3},
        {"scale": "max", "init": "random"},
    ],
    ids=str,
)
def test_every_learner_scores_sparse_rows_like_dense_rows(options):
    dataset = generate_dataset(60 if options.get("epochs") else 12, 50, class_count=3)
    config = create_config(**{"epochs": 2} | options)
    expected = train_model(dataset, config).model.decision_function(dataset.x)
    sparse_dataset = to_sparse_dataset(dataset)
    scores = train_model(sparse_dataset, config).model.decision_function(sparse_dataset.x)
    assert scores == pytest.approx(expected, abs=1e-9)


def test_a_penalty_at_intervals_stays_close_to_one_after_every_sample():
    dataset = generate_dataset(40, 60, class_count=2)
    config = create_config(algorithm="logistic", rate="0.1", l2="0.05", epochs=5)
    dense, sparse = (
        train_model(data, config).model.weights.coef_ for data in (dataset, to_sparse_dataset(dataset))
    )
    unpenalized = train_model(dataset, replace(config, l2=0)).model.weights.coef_
    assert np.linalg.norm(sparse - dense) < 0.1 * np.linalg.norm(unpenalized - dense)


def test_a_column_of_many_levels_stays_sparse_and_is_learned():
    rng = np.random.RandomState(0)
    levels, sizes = rng.randint(500, size=5000), rng.normal(1000, 5, 5000)
    features = (Feature("size"), Feature("shop", tuple(f"s{level}" for level in range(500))))
    labels = ((levels % 2 == 1) | (sizes > 1008)).astype(np.int16)
    dataset = Dataset(Schema(features, ("no", "yes")), np.column_stack([sizes, levels]), labels)
    result = train_model(dataset, create_config(preset="practical"))
    assert result.run.data.x.size == 2 * 5000
    assert result.evaluation.test.accuracy > 0.95
