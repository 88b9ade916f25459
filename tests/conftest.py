import gc
import os
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pytest
from threadpoolctl import threadpool_limits

from perceptron_tui.core.learning import backend
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.training import result, trials
from perceptron_tui.workspace import model_evaluation

# The default, 2000, suits a process that is far smaller than one that has imported every test.
GC_THRESHOLD = 100_000


def pytest_configure():
    gc.set_threshold(GC_THRESHOLD)
    # An installed package has bytecode. Without it, every subprocess compiles the modules that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Each core already runs a worker, and idle BLAS threads spin. The variable is for later imports.
    threadpool_limits(1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_collection_finish():
    """Exclude the imported modules and the collected tests from garbage collection."""
    gc.freeze()


@pytest.fixture(autouse=True)
def reset_interpreted_work(monkeypatch):
    """The small runs of earlier tests would otherwise add up, and make a later one compile its loop."""
    monkeypatch.setattr(backend, "_interpreted_work", Counter())


@pytest.fixture(scope="session", autouse=True)
def cache_verifications():
    """Verify each exact linear model once. Many tests train the bits lessons, on 2,097,152 inputs a round."""
    verify_model, verifications = result.verify_model, {}

    def verify_model_once(model, dataset, seed=0):
        has_products = model.pipeline.find_step(PolynomialFeatures) is not None
        is_plain = isinstance(model, LinearModel) and model.weights.is_exact and not has_products
        if not is_plain or dataset.ground_truth is None:
            return verify_model(model, dataset, seed)
        weights = tuple(map(tuple, model.weights.values.tolist())), model.weights.denominator
        truth = dataset.ground_truth, dataset.decision_list, dataset.schema.classes
        key = weights, model.output_coding, truth, seed
        if key not in verifications:
            verifications[key] = verify_model(model, dataset, seed)
        return verifications[key]

    with (
        patch.object(result, "verify_model", verify_model_once),
        patch.object(model_evaluation, "verify_model", verify_model_once),
    ):
        yield


@pytest.fixture
def shorten_trials(monkeypatch):
    """For tests that train on noisy data and are not about advice, whose trials would take seconds."""
    monkeypatch.setattr(trials, "_MAX_CROSS_VALIDATED_EPOCHS", 2)


@pytest.fixture(scope="session")
def shared_data():
    """The directory of public data files, which are not part of the project."""
    directory = os.environ.get("PERCEPTRON_TEST_DATA")
    if not directory:
        pytest.skip("PERCEPTRON_TEST_DATA does not name a directory of public data files")
    return Path(directory)


@pytest.fixture(autouse=True)
def home_directory(tmp_path_factory, monkeypatch):
    """Give each test its own XDG state and config directories, and a fixed locale and terminal type."""
    directory = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_STATE_HOME", str(directory / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(directory / "config"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("NO_COLOR", "SSH_CONNECTION", "SSH_TTY", "COLORTERM", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    return directory
