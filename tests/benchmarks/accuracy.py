"""Accuracy on MNIST's 10,000 test digits, on drawn digits, and on the iris and wine datasets."""

import time

import numpy as np

from perceptron_tui import api
from tests.benchmarks.commands import train_mnist
from tests.benchmarks.common import BenchmarkResult, get_data_directory, load_mnist
from tests.benchmarks.drawing import measure_drawing_accuracy

FREUND_SCHAPIRE_OPTIONS = ("--multiclass", "ovr", "--rule", "margin", "--keep", "average", "--scale", "none")
# Epoch count, test error and update count, from table 1 of Freund and Schapire (1999).
FREUND_SCHAPIRE_RESULTS = [(1, 0.087, 25_461), (10, 0.083, 223_657)]
ERROR_TOLERANCE = 0.004
RELATIVE_UPDATE_TOLERANCE = 0.03
KERNEL_OPTIONS = [("--degree", "4"), ("--degree", "4", "--margin", "500", "--epochs", "5")]


def compare_accuracy(description, accuracy, min_accuracy):
    return BenchmarkResult(description, f"{accuracy:.1%}", f"{min_accuracy:.0%}", accuracy >= min_accuracy)


def benchmark_published_results():
    for epoch_count, expected_error, expected_update_count in FREUND_SCHAPIRE_RESULTS:
        result = train_mnist(*FREUND_SCHAPIRE_OPTIONS, "--epochs", str(epoch_count))
        error, update_count = 1 - result["test_accuracy"], sum(result["updates"])
        yield BenchmarkResult(
            f"Freund and Schapire's table 1, linear and averaged, epoch {epoch_count}",
            f"{error:.1%} error, {update_count:,} updates",
            f"{expected_error:.1%}, {expected_update_count:,}",
            abs(error - expected_error) <= ERROR_TOLERANCE
            and abs(update_count / expected_update_count - 1) <= RELATIVE_UPDATE_TOLERANCE,
        )


def benchmark_kernels():
    for options in KERNEL_OPTIONS:
        start_time = time.perf_counter()
        accuracy = train_mnist(*options)["test_accuracy"]
        seconds = time.perf_counter() - start_time
        yield BenchmarkResult(
            f"MNIST with `{' '.join(options)}`",
            f"{accuracy:.2%} in {seconds:.0f} s",
            "98% in 60 s",
            accuracy >= 0.98 and seconds < 60,
        )


def benchmark_small_datasets():
    for file_name, min_accuracy in (("iris.data", 0.93), ("wine.data", 0.95)):
        results = (api.train_source(get_data_directory() / file_name, seed=seed).result for seed in range(10))
        accuracy = np.mean([result.evaluation.test.accuracy for result in results])
        yield compare_accuracy(f"{file_name} with the defaults, mean of ten seeds", accuracy, min_accuracy)


def benchmark_drawn_digits():
    mnist = load_mnist()
    for source_name, model, max_pixel_value in (
        ("the digits lesson", api.train_source("digits").model, 1),
        ("MNIST", api.train(mnist.x, mnist.labels, scale="none", test=0).model, 255),
    ):
        accuracy = measure_drawing_accuracy(model, max_pixel_value)
        yield BenchmarkResult(
            f"Drawn digits, by a model of {source_name}",
            f"{accuracy.normalized:.1%} ({accuracy.unnormalized:.1%} unprepared)",
        )


def run_benchmarks():
    yield from benchmark_published_results()
    yield compare_accuracy("MNIST with the defaults", train_mnist()["test_accuracy"], 0.92)
    yield from benchmark_kernels()
    yield from benchmark_small_datasets()
    yield from benchmark_drawn_digits()
