"""A run that does not converge gets a diagnosis, and the suggested options work."""

import re

import numpy as np
import pytest

from tests.cli.runner import run_cli, run_cli_json


def get_suggested_options(command):
    return re.search(r", use (--.*)\.\n", run_cli(command).stderr)[1]


def write_data_file(working_directory, x, labels):
    np.savetxt(working_directory / "data.csv", np.column_stack([x, labels]), "%g", ",")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("train gates:xor", "--products"),
        ("train gates:and --epochs 2", "--epochs 10"),
        ("train gates:and --bias 0 --fixed-bias", "--no-fixed-bias"),
        ("train gates:xor --hidden 1", "--hidden 4"),
        ("train gates:xor --hidden 4 --epochs 3", "--epochs auto"),
    ],
)
def test_suggested_options_make_a_gate_converge(command, expected):
    assert get_suggested_options(command) == expected
    assert run_cli_json(f"{command} {expected}")["stop"] == "converged"


def test_xor_is_offered_a_hidden_layer_beside_added_features():
    assert "Or, to add a hidden layer, use --hidden 4." in run_cli("train gates:xor").stderr


def test_scaling_is_suggested_for_features_far_from_zero(working_directory):
    write_data_file(working_directory, [[1001, 2], [1002, 1], [1004, 2], [1005, 1]], [0, 0, 1, 1])
    assert get_suggested_options("train data.csv --preset textbook") == "--scale standard"
    assert run_cli_json("train data.csv --scale standard")["stop"] == "converged"


def test_shuffling_is_suggested_for_samples_sorted_by_class(working_directory):
    x = np.random.RandomState(3).randint(-20, 21, (200, 2)) / 10
    x = x[np.argsort(x[:, 0] + x[:, 1] > 1.05)]
    write_data_file(working_directory, x, x[:, 0] + x[:, 1] > 1.05)
    command = "train data.csv --preset textbook --epochs 10"
    assert get_suggested_options(command) == "--order shuffle"
    assert (
        run_cli_json(f"{command} --order shuffle")["train_accuracy"] > run_cli_json(command)["train_accuracy"]
    )


def test_pocket_is_suggested_for_contradictory_samples(working_directory):
    write_data_file(working_directory, [[1], [2], [3], [-1], [3]], [1, 1, 1, 0, 0])
    assert "Rows 3, 5 are identical" in run_cli("train data.csv").stderr
    assert get_suggested_options("train data.csv") == "--keep pocket"
    assert run_cli_json("train data.csv --keep pocket")["train_accuracy"] == 0.8
    assert run_cli_json("train data.csv")["train_accuracy"] < 0.8


def test_averaging_is_suggested_for_many_noisy_samples(working_directory):
    rng = np.random.RandomState(0)
    x = rng.randn(1100, 13).round(1)
    write_data_file(working_directory, x, x.sum(axis=1) + 2 * rng.randn(1100) > 0)
    command = "train data.csv --preset textbook --epochs 3"
    assert get_suggested_options(command) == "--keep average"
    assert (
        run_cli_json(f"{command} --keep average")["train_accuracy"] > run_cli_json(command)["train_accuracy"]
    )


def test_a_run_that_converges_gets_no_diagnosis():
    assert run_cli("train gates").stderr == ""
