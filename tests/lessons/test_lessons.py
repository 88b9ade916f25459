"""The results of each lesson, through the commands."""

import csv
from itertools import product

import numpy as np
import pytest

from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.tables import export_dataset
from perceptron_tui.lessons.reader import load_lesson
from tests.cli.runner import get_parameters, run_cli, run_cli_json

GRIDS = np.array(list(product((0, 1), repeat=9)))


def predict_labels(source, *inputs):
    return run_cli(f"predict {source} {' '.join(inputs)}").stdout.splitlines()


def create_bit_string(count):
    return "1" * count + "0" * (21 - count)


def count_correct_grids(result):
    units = np.array(get_parameters(result))
    activations = GRIDS @ units[:, :-1].T + units[:, -1] >= 0
    return (activations == GRIDS.reshape(-1, 3, 3).all(axis=1)).all(axis=1).sum()


def compute_all_scores(weights, bias):
    """Return the score of every bit string."""
    scores = np.array([bias], np.float32)
    for weight in weights:
        scores = np.concatenate([scores, scores + np.float32(weight)])
    return scores


@pytest.mark.parametrize(
    ("lesson", "updates", "parameters"),
    [
        ("gates", [1, 2, 2, 1, 0], [0.6, 1.2, -0.4]),
        ("gates:or", [1, 2, 2, 1, 0], [0.6, 1.2, -0.4]),
        ("gates:and", [1, 3, 2, 3, 2, 1, 0], [1.6, 1.2, -2.4]),
        ("points", [6, 5, 1, 0], [-0.3, 0.025, -0.2]),
    ],
)
def test_small_lessons_match_the_hand_calculation(lesson, updates, parameters):
    result = run_cli_json(f"train {lesson}")
    assert (result["stop"], result["exact"], result["updates"]) == ("converged", True, updates)
    assert get_parameters(result) == [parameters]


def test_the_first_update_of_or_is_on_its_second_row(tmp_path):
    run_cli("train gates --trace {}", tmp_path / "trace.csv")
    _, *rows = csv.reader((tmp_path / "trace.csv").read_text().splitlines())
    assert [row[-3:] for row in rows[:3]] == [["-0.4", "-0.8", "-0.4"]] * 2 + [["-0.4", "0.2", "0.6"]]


@pytest.mark.parametrize(
    ("gate", "table"), [("or", "0111"), ("and", "0001"), ("nand", "1110"), ("nor", "1000")]
)
def test_gates_learn_their_truth_tables(gate, table):
    assert predict_labels(f"gates:{gate}", "00", "01", "10", "11") == list(table)


@pytest.mark.parametrize("gate", ["xor", "xnor"])
def test_xor_cycles_until_it_has_products_or_a_kernel(gate):
    stops = [
        run_cli_json(f"train gates:{gate} {options}")["stop"] for options in ("", "--products", "--degree 2")
    ]
    assert stops == ["cycle", "converged", "converged"]


def test_points_shows_its_inequality():
    assert "−0.3·x₀ + 0.025·x₁ − 0.2 > 0" in run_cli("train points").stdout


def test_lines_learns_its_five_samples_but_only_93_grids():
    result = run_cli_json("train lines")
    assert (result["updates"], result["exact"]) == ([12, 11, 6, 3, 1, 0], False)
    assert [round(unit["bias"], 6) for unit in result["units"]] == [-0.485766, -0.407585, -0.653550]
    assert count_correct_grids(result) == 93
    assert "right on 93 of 512 possible inputs" in run_cli("train lines").stdout


def test_refined_lines_is_correct_on_all_512_grids():
    assert count_correct_grids(run_cli_json("train lines --refine")) == 512


@pytest.mark.parametrize(("lesson", "cutoffs"), [("bits", (15, 5)), ("bits:fifteen", (15, 14))])
def test_bits_is_correct_on_every_input(lesson, cutoffs):
    counts = compute_all_scores([1] * 21, 0)
    assert (len(counts), (counts > 15).sum()) == (2_097_152, 27_896)
    for unit, cutoff in zip(run_cli_json(f"train {lesson}")["units"], cutoffs, strict=True):
        assert np.array_equal(compute_all_scores(unit["weights"], unit["bias"]) > 0, counts > cutoff)


def test_bits_without_refining_converges_and_counts_its_thousands_of_mistakes():
    result, counts = run_cli_json("train bits --no-refine"), compute_all_scores([1] * 21, 0)
    above_15, above_5 = (compute_all_scores(unit["weights"], unit["bias"]) > 0 for unit in result["units"])
    error_count = np.where(
        above_15, counts <= 15, np.where(above_5, (counts <= 5) | (counts > 15), counts > 5)
    ).sum()
    assert (result["stop"], result["train_samples"]) == ("converged", 2000)
    assert result["true_rule"]["wrong"] == error_count > 2000


def test_bits_names_the_classes_at_their_boundaries():
    assert predict_labels("bits", *map(create_bit_string, (5, 6, 15, 16))) == [
        "zeros",
        "other",
        "other",
        "ones",
    ]
    assert predict_labels("bits:fifteen", *map(create_bit_string, (14, 15, 16))) == [
        "fewer",
        "exactly",
        "more",
    ]


def test_bits_samples_each_count_of_ones_evenly():
    assert set(np.bincount(load_lesson("bits").dataset.x.sum(axis=1, dtype=int))) == {90, 91}


def test_the_ladder_is_correct_at_every_boundary(tmp_path):
    inputs, counts = [create_bit_string(count) for count in range(22)], [str(count) for count in range(22)]
    assert predict_labels("bits:ladder", *inputs) == counts
    (tmp_path / "edges").write_text("\n".join(["bits", *inputs]))
    predictions = run_cli_json("predict bits:ladder --file {}", tmp_path / "edges")["predictions"]
    assert [prediction["label"] for prediction in predictions] == counts


def test_an_exported_bits_lesson_reads_back_as_a_bit_string(tmp_path):
    export_dataset(load_lesson("bits").dataset, tmp_path / "bits.csv")
    schema = load_dataset(str(tmp_path / "bits.csv")).dataset.schema
    assert (schema.shape, schema.feature_names[0], schema.feature_names[-1]) == ((21,), "bit1", "bit21")


def test_animals_learns_all_five_classes():
    result = run_cli_json("train animals")
    assert (result["stop"], result["train_accuracy"]) == ("converged", 1)
    assert [unit["name"] for unit in result["units"]] == ["amphibian", "bird", "fish", "mammal", "reptile"]


def test_digits_reads_at_least_86_percent_of_its_test_digits():
    result = run_cli_json("train digits")
    assert (result["train_samples"], result["test_samples"], result["epochs"]) == (4000, 1000, 10)
    assert result["test_accuracy"] >= 0.86


@pytest.mark.parametrize(("fraction", "test_count"), [("0", 0), ("0.1", 500)])
def test_a_test_fraction_replaces_the_test_rows_of_digits(fraction, test_count):
    assert run_cli_json(f"train digits --epochs 1 --test {fraction}")["test_samples"] == test_count
