"""Exercises from textbooks, with their published answers, and what the commands say about each rule."""

import csv
import io
import math
import runpy
from pathlib import Path

import pytest

from perceptron_tui import api
from perceptron_tui.core.enums import Algorithm, Course
from tests.cli.runner import get_parameters, run_cli, run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory")

BIPOLAR_OR = "1,1,1 1,-1,1 -1,1,1 -1,-1,-1"
LI_HANG = "3,3,1 4,3,1 1,1,-1"


def write_rows(rows):
    Path("rows.csv").write_text(rows.replace(" ", "\n") + "\n")


def solve_exercise(rows, options):
    """Return the JSON result, and the steps of the trace by column."""
    write_rows(rows)
    header, _, *steps = csv.reader(io.StringIO(run_cli(f"train rows.csv {options} --trace -").stdout))
    columns = dict(zip(header, map(" ".join, zip(*steps, strict=True)), strict=True))
    return run_cli_json(f"train rows.csv {options}"), columns


def test_adaline_on_bipolar_or():
    options = "--algorithm delta --targets bipolar --rate 0.1 --init 0.1,0.1 --bias 0.1 --epochs 1 --deltas"
    result, trace = solve_exercise(BIPOLAR_OR, options)
    assert get_parameters(result) == [[0.26213, 0.27873, 0.24387]]
    assert result["exact"]
    assert trace["score"] == "0.3 0.17 0.087 0.0043"
    assert trace["error"] == "0.7 0.83 0.913 -1.0043"
    assert trace["Δw2"] == "0.07 -0.083 0.0913 0.10043"
    assert result["squared_errors"] == pytest.approx([(0.7**2 + 0.83**2 + 0.913**2 + 1.0043**2) / 4])


def test_hebb_on_bipolar_and_takes_one_epoch():
    result, trace = solve_exercise("-1,-1,-1 -1,1,-1 1,-1,-1 1,1,1", "--algorithm hebb")
    assert get_parameters(result) == [[2, 2, -2]]
    assert trace["b"] == "-1 -2 -3 -2"


def test_li_hangs_dual_form():
    result, trace = solve_exercise(LI_HANG, "--rule margin --dual")
    assert get_parameters(result) == [[1, 1, -3]]
    assert result["alpha"] == [2, 0, 5]
    assert result["gram"] == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert trace["target"].startswith("1 1 -1")
    assert trace["G2"].startswith("21 25 7")
    assert trace["α3"].startswith("0 0 1 1 1 2")


def test_one_argmax_update_from_given_weights():
    options = "--classes 1,2,3 --init '2,-6,9;3,-5,9;9,9,-3' --fixed-bias --epochs 1"
    result, trace = solve_exercise("-3,2,5,2", options)
    assert [unit["weights"] for unit in result["units"]] == [[5, -8, 4], [0, -3, 14], [9, 9, -3]]
    assert [trace[f"{name}: score"] for name in "123"] == ["27", "26", "-24"]


def test_fausetts_output_is_zero_in_the_dead_zone():
    result, trace = solve_exercise("1,1,1 1,0,-1 0,1,-1 0,0,-1", "--course fausett --margin 0.2")
    assert get_parameters(result) == [[2, 3, -4]]
    assert result["updates"] == [3, 3, 2, 3, 2, 2, 3, 2, 2, 0]
    assert trace["output"] == (
        "0 1 1 -1 -1 1 0 -1 -1 0 -1 -1 -1 0 0 -1 -1 -1 0 -1 "
        "-1 0 -1 -1 0 0 0 -1 -1 -1 0 -1 0 0 -1 -1 1 -1 -1 -1"
    )


def test_negnevitskys_and_gate_keeps_its_threshold():
    result = run_cli_json("train gates:and --course negnevitsky --init 0.3,-0.1")
    assert get_parameters(result) == [[0.1, 0.1, -0.2]]
    assert result["updates"] == [2, 1, 2, 1, 0]


def test_one_sample_is_enough_and_argmax_gives_two_classes_two_units():
    result, _ = solve_exercise("2,-1,1", "--init -1,1 --epochs 1")
    assert get_parameters(result) == [[1, 0, 1]]
    result, _ = solve_exercise("2,-1,1", "--multiclass argmax --epochs 1")
    assert get_parameters(result) == [[-2, 1, -1], [2, -1, 1]]
    model = api.train([[2, -1]], [2], classes=[1, 2, 3])
    assert model.classes.tolist() == [1, 2, 3]
    assert model.weights.tolist() == [[-2, 1], [2, -1], [0, 0]]


def test_traces_show_a_kernels_alphas_and_the_average():
    _, trace = solve_exercise(LI_HANG, "--degree 2 --gamma 1 --rate 0.5 --epochs 1")
    assert (trace["α1"], trace["α2"], trace["α3"]) == ("0.5 0.5 0.5", "0 0 0", "0 0 0.5")
    _, trace = solve_exercise("3,3,1 4,3,1 1,1,-1 0,1,-1", "--keep average --epochs 1")
    assert (trace["w1"], trace["mean w1"].split()[-1]) == ("3 3 2 2", "2.5")


def test_every_course_converges_on_or():
    for course in Course:
        # No line through the origin has (0, 0) strictly on one side.
        expected = "cycle" if course is Course.MITX else "converged"
        assert run_cli_json(f"train gates:or --course {course}")["stop"] == expected, course


def test_notes_on_an_irrelevant_rate_and_a_mistyped_truth_table():
    write_rows("0,0,0 0,1,0 0,1,0 1,1,1")
    notes = " ".join(run_cli_json("train rows.csv --rate 0.1")["notes"])
    assert "the rate cannot matter" in notes
    assert "no row has (1, 0)" in notes
    assert not run_cli_json("train gates:and --rate 0.1 --bias 1")["notes"]


@pytest.mark.parametrize("options", [*(f"--algorithm {name}" for name in Algorithm), "--keep voted"])
@pytest.mark.parametrize("extra_options", ["--epochs 8", "--epochs 8 --multiclass argmax --scale standard"])
def test_saved_and_exported_models_predict_alike(options, extra_options):
    result = run_cli_json(f"train gates:and {options} {extra_options} --save m.perceptron --python m.py")
    # Only an exact model breaks ties independently of the order of summation.
    offset = 0 if result["exact"] else 0.013
    samples = [[a / 4 + offset, b / 4] for a in range(-1, 6) for b in range(-1, 6)]
    labels = api.load("m.perceptron").predict(samples).tolist()
    assert labels == list(map(runpy.run_path("m.py")["predict"], samples))
    corners = api.load("m.perceptron").predict([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert (corners == ["0", "0", "0", "1"]).mean() == result["train_accuracy"]


def test_an_exported_model_may_have_weights_longer_than_a_line():
    run_cli("train gates:and --algorithm delta --rate 0.113 --epochs 12 --python m.py")
    module = runpy.run_path("m.py")
    assert module["WEIGHTS"][0][0] > 10**120
    assert [module["predict"](sample) for sample in ([0, 0], [1, 1])] == ["0", "1"]


def test_delta_with_binary_targets_fires_above_one_half():
    output = run_cli("train gates:and --algorithm delta --batch-size all --rate 0.1").stdout
    assert "0.5·x₁ + 0.5·x₂ − 0.25 > 0.5" in output
    assert "4 of 4" in output


def test_logistic_predictions_have_probabilities():
    run_cli("train points.csv --algorithm logistic --epochs 5 --save m.perceptron")
    (prediction,) = run_cli_json("predict m.perceptron 1,2")["predictions"]
    probability = 1 / (1 + math.exp(-prediction["scores"][0]))
    assert prediction["probabilities"] == pytest.approx([1 - probability, probability])
    first_row = next(csv.DictReader(io.StringIO(run_cli("predict m.perceptron --file points.csv").stdout)))
    assert float(first_row["probability yes"]) == pytest.approx(probability)
    assert api.load("m.perceptron").predict_proba([[1, 2]])[0, 1] == pytest.approx(probability)
    with pytest.raises(api.InputError, match="algorithm=logistic"):
        api.train_source("gates").predict_proba([[1, 0]])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("train gates:and --algorithm hebb", "--algorithm perceptron"),
        ("train gates:and --algorithm delta --rate 0.4 --batch-size all --epochs 9", "--rate auto"),
        ("train gates:and --l2 0.9", "--l1 0 --l2 0"),
        ("train gates:xor --algorithm logistic", "--products"),
        ("check gates:and --algorithm delta", "Novikoff's bound is for the perceptron rule"),
        ("train gates:and --keep voted --dual", "Σ count·vote over 13 voters"),
        ("train gates --degree 2 --keep voted", "--keep voted cannot be combined with --degree"),
        ("train gates --hidden 2 --algorithm hebb", "--algorithm hebb cannot be combined with --hidden"),
    ],
)
def test_diagnoses_and_errors_match_the_rule(command, expected):
    result = run_cli(command, check=False)
    assert expected in result.stdout + result.stderr
