"""Worked examples from courses, and results on public data."""

from statistics import mean

import pytest

from tests.cli.runner import get_parameters, run_cli_json

AND_ROWS = "0,0,0 0,1,0 1,0,0 1,1,1"
# Each value has the rows (label last), the options, the updates per epoch and the final weights (bias last).
EXAMPLES = {
    "Li Hang, example 2.1": ("3,3,1 4,3,1 1,1,0", "--rule margin --rate 1", [2, 1, 1, 2, 1, 0], [1, 1, -3]),
    "Berkeley CS188, first pass": (
        "1,1,0 3,2,1 2,4,1 3,4,1 2,3,0", "--rule ge --rate 1 --bias -1 --epochs 1", [2], [1, -1, -1]),
    "MITx 6.86x, through the origin": (
        "-1,-1,1 1,0,0 -1,1.5,1", "--rule margin --rate 1 --fixed-bias", [2, 0], [-2, 0.5, 0]),
    "Hagan, chapter 4": (
        "1,2,1 -1,2,0 0,-1,0", "--rule ge --rate 1 --init 1,-0.8 --fixed-bias", [3, 0], [3, 0.2, 0]),
    "NAND with a constant input": (
        "1,0,0,1 1,0,1,1 1,1,0,1 1,1,1,0", "--rule gt --rate 0.1 --bias -0.5 --fixed-bias",
        [3, 3, 3, 2, 3, 3, 2, 1, 0], [0.8, -0.2, -0.1, -0.5]),
    "AND with a dead zone": (
        "1,1,1 1,0,0 0,1,0 0,0,0", "--rule margin --margin 0.2 --rate 1",
        [3, 3, 2, 3, 2, 2, 3, 2, 2, 0], [2, 3, -4]),
    "AND where floats stop early": (AND_ROWS, "--rule ge --rate 0.1", [2, 3, 3, 2, 1, 0], [0.2, 0.1, -0.3]),
    "AND where floats end elsewhere": (
        AND_ROWS, "--rule ge --rate 0.1 --init 0.3,-0.1 --bias -0.2 --fixed-bias",
        [2, 1, 2, 1, 0], [0.1, 0.1, -0.2]),
}  # fmt: skip


@pytest.mark.parametrize(("rows", "options", "updates", "final_weights"), EXAMPLES.values(), ids=EXAMPLES)
def test_worked_examples_are_reproduced_exactly(tmp_path, rows, options, updates, final_weights):
    (tmp_path / "rows.csv").write_text(rows.replace(" ", "\n"))
    result = run_cli_json(f"train {{}} {options}", tmp_path / "rows.csv")
    assert (result["updates"], get_parameters(result), result["exact"]) == (updates, [final_weights], True)


def test_iris_takes_the_updates_in_raschkas_book(shared_data):
    options = "--features 1,3 --classes Iris-setosa,Iris-versicolor --preset textbook --rule ge --rate 0.2"
    assert run_cli_json(f"train {{}} {options}", shared_data / "iris.data")["updates"] == [2, 2, 3, 2, 1, 0]


def test_sonar_converges_exactly_after_millions_of_updates(shared_data):
    result = run_cli_json(
        "train {} --preset textbook --rule margin --epochs 300000", shared_data / "sonar.all-data"
    )
    assert (result["stop"], result["epochs"], sum(result["updates"])) == ("converged", 275_227, 2_729_231)
    assert (result["exact"], result["train_accuracy"]) == (True, 1)


def test_lins_homework_takes_45_updates(shared_data):
    result = run_cli_json("train {} --preset textbook --rule margin", shared_data / "hw1_15_train.dat")
    assert (result["stop"], sum(result["updates"])) == ("converged", 45)


@pytest.mark.parametrize(("name", "min_accuracy"), [("iris.data", 0.93), ("wine.data", 0.95)])
def test_defaults_are_accurate_over_ten_seeds(shared_data, name, min_accuracy):
    results = (run_cli_json(f"train {{}} --seed {seed}", shared_data / name) for seed in range(10))
    assert mean(result["test_accuracy"] for result in results) >= min_accuracy


def train_on_mnist(shared_data, options):
    file_names = (
        f"{split}-{kind}-ubyte.gz" for split in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")
    )
    command = f"train {{}} --labels {{}} --test {{}} --test-labels {{}} {options}"
    return run_cli_json(command, *(shared_data / "mnist" / name for name in file_names))


@pytest.mark.parametrize(("epochs", "error_percent", "updates"), [(1, 8.7, 25_461), (10, 8.3, 223_657)])
def test_mnist_matches_freund_and_schapires_first_table(shared_data, epochs, error_percent, updates):
    options = f"--multiclass ovr --rule margin --keep average --scale none --epochs {epochs}"
    result = train_on_mnist(shared_data, options)
    assert 100 * (1 - result["test_accuracy"]) == pytest.approx(error_percent, abs=0.4)
    assert sum(result["updates"]) == pytest.approx(updates, rel=0.03)


def test_defaults_reach_92_percent_accuracy_on_mnist(shared_data):
    result = train_on_mnist(shared_data, "")
    assert (result["train_samples"], result["test_samples"]) == (60_000, 10_000)
    assert result["test_accuracy"] >= 0.92
