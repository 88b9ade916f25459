"""Wall time and memory of whole commands, including process startup."""

import json
import subprocess
import sys
from functools import partial

from tests.benchmarks.common import (
    EXECUTABLE,
    BenchmarkResult,
    compare_durations,
    get_mnist_arguments,
    get_mnist_paths,
    measure_min_seconds,
)

MAX_PEAK_MEGABYTES = 400
SKLEARN_SCRIPT = """
import gzip, sys, numpy as np
from sklearn.linear_model import Perceptron
def read_idx(path, offset): return np.frombuffer(gzip.open(path).read(), np.uint8, offset=offset)
X_train, y_train, X_test, y_test = map(read_idx, sys.argv[1:], (16, 8, 16, 8))
X_train, X_test = (images.reshape(-1, 784).astype(np.float32) for images in (X_train, X_test))
model = Perceptron(max_iter=10, tol=None, n_jobs=2).fit(X_train, y_train)
print(model.score(X_train, y_train), model.score(X_test, y_test))
"""
# A child process inherits its parent's ru_maxrss, so the command is started from a small intermediate one.
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def capture_stdout(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def time_command(*command, repeat_count=3):
    return measure_min_seconds(partial(capture_stdout, *command), repeat_count)


def measure_peak_megabytes(*command):
    return int(capture_stdout(sys.executable, "-c", PEAK_MEMORY_SCRIPT, *command)) / 1e6


def train_mnist(*options):
    return json.loads(capture_stdout(EXECUTABLE, "train", *get_mnist_arguments(), *options, "--json"))


def benchmark_mnist_command():
    command = (EXECUTABLE, "train", *get_mnist_arguments(), "--epochs", "10")
    paths = [*get_mnist_paths("train"), *get_mnist_paths("t10k")]
    sklearn_seconds = time_command(sys.executable, "-c", SKLEARN_SCRIPT, *paths, repeat_count=2)
    description = "`train` on MNIST, 10 epochs, against a scikit-learn script"
    yield compare_durations(description, time_command(*command), sklearn_seconds, min_speedup=2)

    megabytes = measure_peak_megabytes(*command)
    is_target_met = megabytes <= MAX_PEAK_MEGABYTES
    yield BenchmarkResult("Its peak memory", f"{megabytes:.0f} MB", f"{MAX_PEAK_MEGABYTES} MB", is_target_met)


def benchmark_startup():
    import_statement = "from sklearn.linear_model import Perceptron"
    sklearn_seconds = time_command(sys.executable, "-c", import_statement, repeat_count=5)
    seconds = time_command(EXECUTABLE, "train", "gates", repeat_count=5)
    description = "`train gates`, against importing scikit-learn's `Perceptron`"
    return compare_durations(description, seconds, sklearn_seconds, min_speedup=3)


def run_benchmarks():
    yield from benchmark_mnist_command()
    yield benchmark_startup()
