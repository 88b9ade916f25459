"""Reading CSV files against pandas, and `train` and `predict` against scripts with scikit-learn."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import polars

from perceptron_tui.core.evaluation.cross_validation import DEFAULT_FOLD_COUNT, MAX_CROSS_VALIDATED_ROWS
from perceptron_tui.formats.to_dataset import load_dataset
from tests.benchmarks.commands import capture_stdout, measure_peak_megabytes, time_command
from tests.benchmarks.common import (
    EXECUTABLE,
    BenchmarkResult,
    compare_durations,
    load_mnist,
    measure_min_seconds,
)

ROW_COUNTS = (1_000, 10_000, 100_000, 1_000_000)
MAX_GROWTH = 11
MAX_MEMORY_RATIO = 3
# Like `train`, each script fills, encodes and scales within each fold, and then fits all rows.
SCRIPT_END = """
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import StratifiedKFold
def fit(rows):
    mean = np.nanmean(numbers[rows], axis=0)
    filled = np.where(np.isnan(numbers), mean, numbers)
    x = np.hstack([(filled - mean) / filled[rows].std(axis=0), indicators])
    model = SGDClassifier(loss="perceptron", penalty=None, learning_rate="constant", eta0=1, average=True,
                          max_iter=20, tol=None)
    return model.fit(x[rows], y[rows]), x
for train, test in list(StratifiedKFold(5, shuffle=True).split(y, y))[: int(sys.argv[2])]:
    model, x = fit(train)
    print(model.score(x[test], y[test]))
model, x = fit(slice(None))
print(model.score(x, y))
"""
SCRIPT_STARTS = (
    """
import sys, numpy as np, pandas as pd
frame = pd.read_csv(sys.argv[1]).drop(columns="id")
y = pd.factorize(frame.pop("label"))[0]
numbers = frame.select_dtypes("number").to_numpy(float)
indicators = pd.get_dummies(frame.select_dtypes(exclude="number")).to_numpy()
""",
    """
import sys, numpy as np, polars as pl, polars.selectors as cs
frame = pl.read_csv(sys.argv[1]).drop("id")
y = frame.drop_in_place("label").cast(pl.Categorical).to_physical().to_numpy()
numbers = frame.select(cs.numeric()).to_numpy()
indicators = frame.select(cs.string()).to_dummies().to_numpy()
""",
)
# With three arguments it fits and saves a model. With two it does what `predict --file` does.
PREDICTION_SCRIPT = """
import pickle, sys, numpy as np, polars as pl, polars.selectors as cs
from sklearn.linear_model import Perceptron
frame = pl.read_csv(sys.argv[1]).drop("id")
y = frame.drop_in_place("label")
numbers, indicators = frame.select(cs.numeric()).to_numpy(), frame.select(cs.string()).to_dummies().to_numpy()
def encode(mean, deviation):
    return np.hstack([np.nan_to_num((numbers - mean) / deviation), indicators])
if sys.argv[3:]:
    moments = np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0)
    with open(sys.argv[2], "wb") as stream:
        pickle.dump((moments, Perceptron(max_iter=1, tol=None).fit(encode(*moments), y == "yes")), stream)
else:
    with open(sys.argv[2], "rb") as stream:
        moments, model = pickle.load(stream)
    scores = pl.Series(model.decision_function(encode(*moments)))
    predictions = pl.Series(["no", "yes"]).gather((scores > 0).cast(pl.UInt32))
    results = pl.DataFrame({"prediction": predictions, "actual": y, "score": scores})
    results.with_row_index("row", 1).write_csv(sys.stdout.buffer)
"""


def generate_words(rng, row_count, level_count):
    return rng.choice(["".join(rng.choice(list("aeioubcdlmnrst"), 7)) for _ in range(level_count)], row_count)


def generate_mixed_table(row_count):
    """Return an id, 6 decimals with gaps, 2 integers, 4 categories, and a label with noise."""
    rng = np.random.RandomState(0)
    values = rng.randn(row_count, 6)
    table = (
        pandas.DataFrame((values * 10 + 50).round(2))
        .add_prefix("measure")
        .mask(rng.rand(row_count, 6) < 0.02)
    )
    table.insert(0, "id", np.arange(row_count) + 1)
    table["age"], table["income"] = rng.randint(18, 90, row_count), rng.randint(10**4, 10**5, row_count)
    for level_count in (2, 4, 7, 12):
        table[f"kind{level_count}"] = generate_words(rng, row_count, level_count)
    scores = values @ rng.randn(6) + (table["kind2"] == table["kind2"][0]) + rng.randn(row_count)
    return table.assign(label=np.where(scores > 0, "yes", "no"))


def generate_reading_tables():
    rng, row_count, mnist = np.random.RandomState(0), 200_000, load_mnist()
    labels = rng.choice(["cat", "dog"], row_count)
    yield "decimals", pandas.DataFrame(rng.randn(row_count, 30).round(5)).add_prefix("x").assign(label=labels)
    words = {f"kind{index}": generate_words(rng, row_count, 3 + index) for index in range(20)}
    yield "words", pandas.DataFrame(words).assign(label=labels)
    yield "pixels", pandas.DataFrame(mnist.x).add_prefix("pixel").assign(label=mnist.labels)
    yield "mixed columns", generate_mixed_table(row_count)


def benchmark_reading(path):
    for contents, table in generate_reading_tables():
        table.to_csv(path, index=False)
        seconds = measure_min_seconds(partial(load_dataset, path))
        pandas_seconds = measure_min_seconds(partial(pandas.read_csv, path))
        description = f"Reading {len(table):,}×{table.shape[1]} {contents}, against `pandas.read_csv`"
        yield compare_durations(description, seconds, pandas_seconds, min_speedup=1)


def compare_predictions(path, row_count):
    workspace_path, pickle_path = f"{path}.perceptron", f"{path}.pickle"
    training_path = f"{path}.training.csv"
    generate_mixed_table(row_count).head(ROW_COUNTS[0]).to_csv(training_path, index=False)
    capture_stdout(EXECUTABLE, "train", training_path, "--save", workspace_path, "--force")
    capture_stdout(sys.executable, "-c", PREDICTION_SCRIPT, training_path, pickle_path, "fit")
    return compare_durations(
        f"`predict --file` on {row_count:,} mixed rows, against a script of Polars and scikit-learn",
        time_command(EXECUTABLE, "predict", workspace_path, "--file", path),
        time_command(sys.executable, "-c", PREDICTION_SCRIPT, path, pickle_path),
        min_speedup=2,
    )


def benchmark_training(path):
    costs = []
    for row_count in ROW_COUNTS:
        generate_mixed_table(row_count).to_csv(path, index=False)
        fold_count = str(DEFAULT_FOLD_COUNT if row_count <= MAX_CROSS_VALIDATED_ROWS else 1)
        script_seconds = min(
            time_command(sys.executable, "-c", start + SCRIPT_END, path, fold_count, repeat_count=2)
            for start in SCRIPT_STARTS
        )
        seconds = time_command(EXECUTABLE, "train", path)
        description = f"`train` on {row_count:,} mixed rows, against the faster script"
        yield compare_durations(description, seconds, script_seconds, min_speedup=2)
        if row_count == ROW_COUNTS[0]:
            import_seconds = time_command(sys.executable, "-c", "import sklearn.linear_model")
            yield compare_durations("The same, against importing scikit-learn", seconds, import_seconds, 1)
        if row_count in (ROW_COUNTS[0], ROW_COUNTS[-1]):
            yield compare_predictions(path, row_count)
        costs.append((seconds, measure_peak_megabytes(EXECUTABLE, "train", path)))
    time_growth, memory_growth = np.divide(costs[-1], costs[-2])
    measurement = f"{time_growth:.1f}× the time, {memory_growth:.1f}× the memory ({costs[-1][1]:.0f} MB)"
    is_target_met = max(time_growth, memory_growth) <= MAX_GROWTH
    yield BenchmarkResult("The last ten times the rows", measurement, f"{MAX_GROWTH}×", is_target_met)


def write_numeric_table(path, row_count):
    """Write 30 decimals with gaps and one outlier, so that preprocessing copies them and adds no column."""
    rng = np.random.RandomState(0)
    values = rng.randn(row_count, 30).round(3)
    labels = values @ rng.randn(30) + rng.randn(row_count) > 0
    values[rng.rand(*values.shape) < 0.01] = np.nan
    values[0, 0] = 1e6
    polars.from_numpy(values).fill_nan(None).with_columns(label=labels).write_csv(path)


def benchmark_memory(path, contents):
    """Compare the peak memory of `train` with the size of the preprocessed matrix."""
    result = json.loads(capture_stdout(EXECUTABLE, "train", path, "--test", "0", "--json"))
    matrix_megabytes = result["train_samples"] * len(result["features"]) * np.dtype(float).itemsize / 1e6
    for description, options in (("with its test fold", ()), ("with `--test 0`", ("--test", "0"))):
        megabytes = measure_peak_megabytes(EXECUTABLE, "train", path, *options)
        ratio = megabytes / matrix_megabytes
        measurement = f"{ratio:.1f} times its {matrix_megabytes:.0f} MB of inputs ({megabytes:.0f} MB)"
        yield BenchmarkResult(
            f"Peak memory on {contents} {description}",
            measurement,
            f"{MAX_MEMORY_RATIO}×",
            ratio <= MAX_MEMORY_RATIO,
        )


def run_benchmarks():
    with tempfile.TemporaryDirectory() as directory:
        path = str(Path(directory) / "table.csv")
        yield from benchmark_reading(path)
        yield from benchmark_training(path)
        yield from benchmark_memory(path, "the mixed rows")
        write_numeric_table(path, ROW_COUNTS[-1])
        yield from benchmark_memory(path, "as many rows of decimals")
