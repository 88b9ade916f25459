"""Timing, result and data helpers for the benchmarks."""

import os
import sys
import timeit
from functools import cache
from pathlib import Path
from typing import NamedTuple

from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.to_dataset import load_dataset

SCRIPTS_DIRECTORY = Path(sys.executable).parent
EXECUTABLE = str(SCRIPTS_DIRECTORY / "perceptron-tui")


class BenchmarkResult(NamedTuple):
    """One row of the output. `is_target_met` is None if there is no target."""

    description: str
    measurement: str
    target: str = ""
    is_target_met: bool | None = None


def format_seconds(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def compare_durations(description, seconds, baseline_seconds, min_speedup=None):
    speedup = baseline_seconds / seconds
    measurement = f"{speedup:.1f}× ({format_seconds(seconds)} against {format_seconds(baseline_seconds)})"
    if min_speedup is None:
        return BenchmarkResult(description, measurement)
    return BenchmarkResult(description, measurement, f"{min_speedup:g}×", speedup >= min_speedup)


def measure_min_seconds(function, repeat_count=3):
    """Return the shortest wall time of repeat_count calls, which is the least affected by other load."""
    # timeit disables garbage collection unless the setup enables it again.
    return min(timeit.repeat(function, setup="gc.enable()", repeat=repeat_count, number=1))


def get_data_directory():
    if "PERCEPTRON_TEST_DATA" not in os.environ:
        raise SystemExit("Set PERCEPTRON_TEST_DATA to a directory that has MNIST's four IDX files in mnist/.")
    return Path(os.environ["PERCEPTRON_TEST_DATA"])


def get_mnist_paths(split):
    """Return the paths of the images and the labels. split is "train" or "t10k"."""
    directory = get_data_directory() / "mnist"
    return [str(directory / f"{split}-{kind}-ubyte.gz") for kind in ("images-idx3", "labels-idx1")]


def get_mnist_arguments():
    images, labels = get_mnist_paths("train")
    test_images, test_labels = get_mnist_paths("t10k")
    return [images, "--labels", labels, "--test", test_images, "--test-labels", test_labels]


@cache
def load_mnist(split="train"):
    images, labels = get_mnist_paths(split)
    return load_dataset(images, ReadOptions(labels=labels)).dataset
