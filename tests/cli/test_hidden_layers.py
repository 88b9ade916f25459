"""Networks through the commands: the trace, saving, the export and invalid options."""

import csv
import runpy
from pathlib import Path

import pytest

from tests.cli.runner import get_parameters, run_cli, run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory")


def test_the_first_step_matches_a_hand_calculation():
    # The scores of h1 and h2 are 0.2 - 0.5 - 0.4 and -0.3 + 0.2 + 0.2, and the rest follows by calculator.
    Path("exercise.csv").write_text("x1,x2,x3,class\n1,0,1,1\n0,0,0,0\n")
    run_cli(
        "train exercise.csv --hidden 2 --activation sigmoid --loss squared --rate 0.9 --epochs 1 "
        "--init '0.2,0.4,-0.5; -0.3,0.1,0.2; -0.3,-0.2' --bias -0.4,0.2,0.1 --trace steps.csv"
    )
    _, step, _ = csv.DictReader(Path("steps.csv").read_text().splitlines())
    expected = {"h1": 0.332, "h2": 0.525, "score": -0.105, "output": 0.474}
    expected |= {"δ": 0.1311, "h1: δ": -0.0087, "h2: δ": -0.0065}
    expected |= {"w(h1)": -0.261, "w(h2)": -0.138, "b": 0.218, "h1: w(x1)": 0.192, "h2: b": 0.194}
    assert {name: float(step[name]) for name in expected} == pytest.approx(expected, abs=6e-4)


def test_the_hand_built_network_computes_xor_without_an_update():
    result = run_cli_json("train gates:network")
    assert (result["updates"], result["train_accuracy"]) == ([0], 1)
    assert get_parameters({"units": result["hidden_layers"][0]}) == [[1, 1, -0.5], [-1, -1, 1.5]]
    assert "h₂ = step(−1·x₁ − 1·x₂ + 1.5)" in run_cli("train gates:network").stdout


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu", "step"])
def test_a_saved_and_an_exported_network_predict_alike(activation):
    options = f"--hidden 12,9 --activation {activation} --scale standard --epochs 60"
    result = run_cli_json(f"train fruit.csv {options} --save model --python model.py")
    assert run_cli_json("train model")["hidden_layers"] == result["hidden_layers"]
    samples = [[colour, size] for colour in ("red", "green", "blue") for size in (0, 3, 5, 9)]
    inputs = " ".join(f"{colour},{size}" for colour, size in samples)
    labels = [prediction["label"] for prediction in run_cli_json(f"predict model {inputs}")["predictions"]]
    assert set(labels) == {"berry", "melon"}
    assert list(map(runpy.run_path("model.py")["predict"], samples)) == labels


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("--hidden 4 --rate 100000", "diverged in epoch 1 with a rate of 100000; try --rate 10000"),
        ("--hidden 8,8 --activation relu --rate 1e30", "with a rate of 1e+30"),
        ("--hidden 2 --init 1,2,3", "3 weights given, but the network has 2×2 + 1×2 = 6"),
        ("--hidden 2 --bias 1,2", "2 values given for 3 hidden and output units"),
        ("--hidden 4 --degree 2", "--hidden cannot be combined with a --degree above 1"),
        ("--hidden 4,0", "--hidden"),
        ("--hidden 4000,4000", "past the limit of 5,000,000"),
    ],
)
def test_an_invalid_network_gets_one_line(options, expected_text):
    result = run_cli(f"train gates:xor {options}", check=False)
    assert (result.exit_status, result.stderr.count("\n")) == (2, 1)
    assert expected_text in result.stderr
