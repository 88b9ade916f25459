"""Sparse training against scikit-learn, and the whole `train` command on text and LIBSVM files.

Each script does what `train` does: it reads the file, tests on held-out rows, and fits a model on all rows.
LinearSVC has the solver and tolerance of LIBLINEAR, which are much faster than its own defaults.
LIBLINEAR and Vowpal Wabbit are compared if `liblinear-train` and `vw` are on the PATH.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize

from tests.benchmarks.commands import capture_stdout, time_command
from tests.benchmarks.common import EXECUTABLE, compare_durations, get_data_directory
from tests.benchmarks.training import compare_with_sklearn

EVALUATION_SCRIPT = """
from sklearn.model_selection import StratifiedKFold, cross_val_score
splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
print(cross_val_score(model, X, y, cv=splits if len(y) <= 20_000 else splits[:1]).mean())
model.fit(X, y).score(X, y)
"""
TEXT_SCRIPT = f"""
import sys
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
texts, y = zip(*(line.rstrip().rsplit("\\t", 1) for line in open(sys.argv[1], encoding="utf-8")))
X = CountVectorizer().fit_transform(texts)
model = make_pipeline(TfidfTransformer(), LinearSVC(dual=True, tol=0.1))
{EVALUATION_SCRIPT}"""
LIBSVM_SCRIPT = f"""
import sys
from sklearn.datasets import load_svmlight_file
from sklearn.svm import LinearSVC
(X, y), model = load_svmlight_file(sys.argv[1]), LinearSVC(dual=True, tol=0.1)
X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
{EVALUATION_SCRIPT}"""
# One pass is five points less accurate than `train`. With every fifth row held out, five passes match it.
VOWPAL_WABBIT_OPTIONS = "--binary --loss_function logistic --passes 5 --holdout_period 5 --cache --kill_cache"


def generate_documents(row_count, column_count, word_count, class_count):
    """Return X and y: rows of unit length whose columns follow Zipf's law, with noisy linear labels."""
    rng = np.random.RandomState(0)
    columns = (column_count ** rng.rand(row_count * word_count)).astype(np.int32) - 1
    rows = np.arange(row_count, dtype=np.int32).repeat(word_count)
    values = rng.rand(len(rows)) + 0.1
    X = normalize(scipy.sparse.csr_array((values, (rows, columns)), (row_count, column_count)))
    scores = X @ rng.randn(column_count, class_count)
    return X, (scores - scores.mean(axis=0) + 0.1 * rng.randn(*scores.shape)).argmax(axis=1)


def write_text_file(path, row_count):
    """Write rows of 30 words that follow Zipf's law, with noisy linear labels."""
    rng = np.random.RandomState(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = np.array(["".join(rng.choice(letters, rng.randint(3, 9))) for _ in range(50_000)])
    words = (len(vocabulary) ** rng.rand(row_count, 30)).astype(int) - 1
    scores = rng.randn(len(vocabulary))[words].sum(axis=1) + rng.randn(row_count)
    rows = zip(vocabulary[words].tolist(), scores > np.median(scores), strict=True)
    path.write_text("".join(f"{' '.join(row)}.\t{int(label)}\n" for row, label in rows))


def compare_command(description, path, script):
    accuracy = json.loads(capture_stdout(EXECUTABLE, "train", path, "--json"))["test_accuracy"]
    script_command = (sys.executable, "-c", script, path)
    accuracies = f"{accuracy:.1%} against {float(capture_stdout(*script_command)):.1%}"
    return compare_durations(
        f"`train` on {description}, against `LinearSVC` (accuracy {accuracies})",
        time_command(EXECUTABLE, "train", path),
        time_command(*script_command, repeat_count=2),
        min_speedup=2,
    )


def compare_with_vowpal_wabbit(path, line_pattern):
    """line_pattern matches the groups `label` and `features`. Converting the file is not timed."""
    if not (executable := shutil.which("vw")):
        return
    converted_path = Path(path).with_suffix(".vw")
    matches = re.finditer(line_pattern, Path(path).read_text())
    converted_path.write_text(
        "".join(f"{2 * int(row['label']) - 1} | {row['features']}\n" for row in matches)
    )
    command = (executable, "--data", str(converted_path), *VOWPAL_WABBIT_OPTIONS.split())
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    accuracy = 1 - float(re.search(r"average loss = (\S+)", log)[1])
    yield compare_durations(
        f"The same, against Vowpal Wabbit (accuracy {accuracy:.1%})",
        time_command(EXECUTABLE, "train", path),
        time_command(*command),
        min_speedup=2,
    )


def benchmark_commands(directory):
    reviews_path = get_data_directory() / "text" / "amazon_cells_labelled.txt"
    yield compare_command("1,000 review sentences", str(reviews_path), TEXT_SCRIPT)
    for row_count in (15_000, 100_000):
        write_text_file(directory / "text.tsv", row_count)
        yield compare_command(f"{row_count:,} generated texts", str(directory / "text.tsv"), TEXT_SCRIPT)
    yield from compare_with_vowpal_wabbit(str(directory / "text.tsv"), r"(?P<features>.*)\.\t(?P<label>.)\n")
    path = str(directory / "documents.svm")
    dump_svmlight_file(*generate_documents(100_000, 47_000, 80, 2), path, zero_based=False)
    yield compare_command("a 100,000×47,000 LIBSVM file", path, LIBSVM_SCRIPT)
    yield from compare_with_vowpal_wabbit(path, r"(?P<label>.) (?P<features>.*)\n")
    if executable := shutil.which("liblinear-train"):
        yield compare_durations(
            "The same with `--test 0`, against `liblinear-train`",
            time_command(EXECUTABLE, "train", path, "--test", "0"),
            time_command(executable, "-q", path, str(directory / "model")),
            min_speedup=2,
        )


def run_benchmarks():
    for shape, class_count, min_speedup in (((100_000, 47_000, 80), 2, 2), ((20_000, 60_000, 100), 20, 5)):
        X, y = generate_documents(*shape, class_count)
        description = f"{shape[0]:,}×{shape[1]:,} with {X.nnz:,} values, {class_count} classes"
        yield compare_with_sklearn(description, X, y, 10, min_speedup)
    with tempfile.TemporaryDirectory() as directory:
        yield from benchmark_commands(Path(directory))
