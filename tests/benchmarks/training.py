"""Training speed of the Python interface against scikit-learn, with the same rule, shuffling and epochs.

Both are timed from arrays in memory to a model. scikit-learn's time is its best over float32 and float64,
and over one and two jobs.
"""

import tracemalloc
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.neural_network import MLPClassifier

from perceptron_tui import api
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.defaults import get_default_config
from perceptron_tui.core.training.result import train_model
from tests.benchmarks.common import BenchmarkResult, compare_durations, load_mnist, measure_min_seconds

SKLEARN_EQUIVALENT_OPTIONS = {"preset": "textbook", "rule": "margin", "multiclass": "ovr", "order": "shuffle"}
SGD_OPTIONS_BY_ALGORITHM = {
    "delta": {"loss": "squared_error", "learning_rate": "constant"},
    "passive-aggressive": {"loss": "hinge", "learning_rate": "pa1"},
    "logistic": {"loss": "log_loss", "learning_rate": "constant"},
}
REPEAT_COUNT = 5
# Above this many cells, scikit-learn is timed fewer times.
LARGE_CELL_COUNT = 10**7
MAX_SCALING_RATIO = 11
HIDDEN_UNIT_COUNT = 128
MIN_NETWORK_ACCURACY = 0.975


class ValueType(StrEnum):
    FLOATS = auto()
    DECIMALS = auto()
    BYTES = auto()


class Workload(NamedTuple):
    sample_count: int
    feature_count: int
    class_count: int
    random_label_fraction: float
    max_epochs: int
    value_type: ValueType = ValueType.FLOATS


TUNED_WORKLOADS = [
    Workload(100_000, 21, 2, 0.0, 20),
    Workload(100_000, 21, 2, 0.2, 20),
    Workload(100_000, 2, 2, 0.2, 20),
    Workload(208, 60, 2, 0.4, 1000),
    Workload(5_000, 784, 2, 0.1, 20),
]
UNTUNED_WORKLOADS = [
    Workload(1_000_000, 5, 2, 0.1, 20),
    Workload(20_000, 100, 5, 0.1, 20),
    Workload(1_500, 4_000, 3, 0.6, 20),
    Workload(50_000, 54, 7, 0.1, 20, ValueType.BYTES),
    Workload(30_000, 12, 2, 0.3, 20, ValueType.DECIMALS),
    Workload(150, 4, 3, 0.1, 20, ValueType.DECIMALS),
]
RULE_WORKLOADS = [
    Workload(100_000, 21, 2, 0.2, 20),
    Workload(100_000, 2, 2, 0.2, 20),
    Workload(5_000, 784, 2, 0.1, 20),
    Workload(20_000, 100, 5, 0.1, 20),
]


def generate_samples(workload):
    """Return X and y: linearly separable classes, with a fraction of the labels redrawn at random."""
    rng = np.random.RandomState(workload.sample_count + workload.feature_count)
    X = rng.randn(workload.sample_count, workload.feature_count)
    if workload.value_type is ValueType.DECIMALS:
        X = X.round(2)
    elif workload.value_type is ValueType.BYTES:
        X = (X > 0).astype(np.uint8)
    y = ((X - X.mean()) @ rng.randn(workload.feature_count, workload.class_count)).argmax(axis=1)
    is_random = rng.rand(workload.sample_count) < workload.random_label_fraction
    return X, np.where(is_random, rng.randint(workload.class_count, size=workload.sample_count), y)


def time_sklearn(X, y, epoch_count, create_estimator=Perceptron):
    repeat_count = 2 if X.size > LARGE_CELL_COUNT else REPEAT_COUNT
    # n_jobs has an effect only with more than two classes.
    job_counts = (1, 2) if y.max() > 1 else (1,)
    durations = []
    for dtype in (np.float32, np.float64):
        for job_count in job_counts:
            estimator = create_estimator(max_iter=epoch_count, tol=None, n_jobs=job_count)
            durations.append(measure_min_seconds(partial(estimator.fit, X.astype(dtype), y), repeat_count))
    return min(durations)


def compare_with_sklearn(description, X, y, max_epochs, min_speedup):
    train = partial(api.train, X, y, **SKLEARN_EQUIVALENT_OPTIONS)
    # A run that converges stops early, so scikit-learn gets the number of epochs that were run.
    epoch_count = len(train(epochs=max_epochs).updates)
    seconds = measure_min_seconds(partial(train, epochs=epoch_count), REPEAT_COUNT)
    sklearn_seconds = time_sklearn(X, y, epoch_count)
    return compare_durations(f"{description}, {epoch_count:,} epochs", seconds, sklearn_seconds, min_speedup)


def benchmark_workload(workload, description_suffix=""):
    incorrect_label_fraction = workload.random_label_fraction * (1 - 1 / workload.class_count)
    description = (
        f"{workload.sample_count:,}×{workload.feature_count:,} {workload.value_type}, "
        f"{workload.class_count} classes, {incorrect_label_fraction:.0%} noise{description_suffix}"
    )
    X, y = generate_samples(workload)
    return compare_with_sklearn(description, X, y, workload.max_epochs, min_speedup=3)


def benchmark_rule(algorithm, workload):
    X, y = generate_samples(workload)
    # This keeps the delta rule stable on inputs of unit variance.
    rate = float(f"{0.1 / workload.feature_count:.1g}")
    options = SKLEARN_EQUIVALENT_OPTIONS | {"algorithm": algorithm, "rate": rate, "targets": "bipolar"}
    train = partial(api.train, X, y, epochs=workload.max_epochs, **options)
    epoch_count = len(train().updates)
    create_estimator = partial(SGDClassifier, penalty=None, eta0=rate, **SGD_OPTIONS_BY_ALGORITHM[algorithm])
    description = (
        f"The {algorithm} rule against SGDClassifier, {workload.sample_count:,}×{workload.feature_count:,}, "
        f"{workload.class_count} classes, {epoch_count} epochs"
    )
    seconds = measure_min_seconds(train, REPEAT_COUNT)
    return compare_durations(description, seconds, time_sklearn(X, y, epoch_count, create_estimator), 3)


def measure_time_and_memory(workload):
    """Return the seconds and the peak allocated bytes of one training run."""
    X, y = generate_samples(workload)
    train = partial(api.train, X, y, epochs=workload.max_epochs, **SKLEARN_EQUIVALENT_OPTIONS)
    seconds = measure_min_seconds(train, REPEAT_COUNT)
    tracemalloc.start()
    train()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak_bytes


def benchmark_scaling():
    baseline = Workload(100_000, 50, 3, 0.2, 10)
    baseline_seconds, baseline_bytes = measure_time_and_memory(baseline)
    scaled_workloads = {
        "rows": baseline._replace(sample_count=1_000_000),
        "epochs": baseline._replace(max_epochs=100),
    }
    for dimension, workload in scaled_workloads.items():
        seconds, peak_bytes = measure_time_and_memory(workload)
        time_ratio = seconds / baseline_seconds
        yield BenchmarkResult(
            f"Ten times the {dimension}, from 100,000×50 and 10 epochs",
            f"{time_ratio:.1f} times the time, {peak_bytes / baseline_bytes:.1f} times the memory",
            f"{MAX_SCALING_RATIO} times",
            time_ratio <= MAX_SCALING_RATIO,
        )


def time_sklearn_network(mnist, test):
    """Return the training time of MLPClassifier up to the first epoch that reaches MIN_NETWORK_ACCURACY."""
    X, X_test = (np.divide(dataset.x, 255, dtype=np.float32) for dataset in (mnist, test))
    estimator, seconds = MLPClassifier((HIDDEN_UNIT_COUNT,), random_state=0), 0
    for _ in range(estimator.max_iter):
        seconds += measure_min_seconds(partial(estimator.partial_fit, X, mnist.labels, classes=range(10)), 1)
        if estimator.score(X_test, test.labels) >= MIN_NETWORK_ACCURACY:
            break
    return seconds


def benchmark_network():
    """Compare the whole default run with scikit-learn's default optimizer, stopped at the target."""
    mnist, test = load_mnist(), load_mnist("t10k")
    config = update_config(get_default_config(mnist), {"hidden": HIDDEN_UNIT_COUNT, "test": 0})
    results = [train_model(mnist, config) for _ in range(3)]
    accuracy = (results[0].model.predict(test.x) == test.labels).mean()
    description = f"MNIST, {HIDDEN_UNIT_COUNT} hidden units"
    yield BenchmarkResult(
        f"{description}, test accuracy",
        f"{accuracy:.1%}",
        f"{MIN_NETWORK_ACCURACY:.1%}",
        accuracy >= MIN_NETWORK_ACCURACY,
    )
    yield compare_durations(
        f"{description}, against MLPClassifier to {MIN_NETWORK_ACCURACY:.1%}",
        min(result.seconds for result in results),
        min(time_sklearn_network(mnist, test) for _ in range(2)),
        min_speedup=2,
    )


def run_benchmarks():
    mnist = load_mnist()
    yield compare_with_sklearn("MNIST, 60,000×784, 10 classes", mnist.x, mnist.labels, 10, min_speedup=10)
    # Noise leaves no pixel at 0, and makes many more samples update.
    noise = np.random.RandomState(0).randint(1, 128, mnist.x.shape, np.uint8)
    yield compare_with_sklearn(
        "MNIST with noise in every pixel", mnist.x // 2 + noise, mnist.labels, 10, min_speedup=6
    )
    for workload in TUNED_WORKLOADS:
        yield benchmark_workload(workload)
    for workload in UNTUNED_WORKLOADS:
        yield benchmark_workload(workload, " (not tuned to)")
    for algorithm in SGD_OPTIONS_BY_ALGORITHM:
        for workload in RULE_WORKLOADS:
            yield benchmark_rule(algorithm, workload)
    yield from benchmark_scaling()
    yield from benchmark_network()
