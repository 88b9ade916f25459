"""A large file's test fold is trained without a second preprocessed copy in memory."""

import tracemalloc
from functools import partial

import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.core.evaluation import cross_validation
from perceptron_tui.core.training import result
from tests.cli.runner import run_cli_json

ROW_COUNT, CATEGORY_COUNT = 8_000, 100
MATRIX_BYTES = ROW_COUNT * (CATEGORY_COUNT + 1) * 8


@pytest.fixture
def data_path(tmp_path, monkeypatch):
    """A small file that one-hot encoding makes large, and that is tested on one fold."""
    monkeypatch.setattr(cross_validation, "MAX_CROSS_VALIDATED_ROWS", 1_000)
    rng = np.random.RandomState(0)
    sizes, kinds = rng.randn(ROW_COUNT), rng.randint(CATEGORY_COUNT, size=ROW_COUNT)
    rows = [
        f"{size if index % 50 else ''},kind{kind},{'yes' if size + rng.randn() > kind % 2 else 'no'}\n"
        for index, (size, kind) in enumerate(zip(sizes, kinds, strict=True))
    ]
    path = tmp_path / "data.csv"
    path.write_text("size,kind,label\n" + "".join(rows))
    return path


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_command_holds_one_copy_and_prints_the_same_result(data_path, monkeypatch):
    def train():
        return run_cli_json("train {} --epochs 2", data_path) | {"train_seconds": 0}

    expected = train()
    monkeypatch.setattr(result, "_MAX_PARALLEL_CELLS", 1_000)
    actual, peak_bytes = measure_peak_bytes(train)
    assert actual == expected
    assert MATRIX_BYTES < peak_bytes < 2 * MATRIX_BYTES


def test_a_run_replays_the_same_steps_after_it_has_released_its_inputs(data_path):
    run = api.train_source(data_path, epochs=2).result._result.run
    x, weights = run.data.x, run.get_state(5_000).weights
    expected_weights = run.learner.train_until(run.get_state(5_000), 7_000)[0].weights
    run.release_inputs()
    assert run.data.x is not x
    assert np.array_equal(run.data.x, x)
    assert np.array_equal(run.get_state(7_000).weights, expected_weights)
    assert not np.array_equal(weights, expected_weights)


def test_clipping_imputing_and_scaling_share_one_copy_and_leave_the_data_unchanged():
    rng = np.random.RandomState(0)
    X = rng.randn(40_000, 30)
    y = X[:, 0] > 0
    X[rng.rand(*X.shape) < 0.01] = np.nan
    X[5, 3] = 1e6
    original = X.copy()
    train = partial(api.train, X, y, epochs=1, test=0)
    assert train().result._result.run.data.outlier_clipper.columns == [3]
    _, peak_bytes = measure_peak_bytes(train)
    assert peak_bytes < 1.6 * X.nbytes
    assert np.array_equal(X, original, equal_nan=True)
