"""What `train` reports with no options: an honest score, a good model, and true notes and advice."""

from pathlib import Path

import numpy as np
import pytest

from perceptron_tui import api
from tests.cli.runner import run_cli, run_cli_json

CASES = Path(__file__).parent / "cases"


def train_case(name, options=""):
    result = run_cli_json(f"train {{0}} {options}", CASES / name)
    return result, " ".join(result["notes"])


def write_table(directory, x, labels):
    header = ",".join([*(f"f{index}" for index in range(x.shape[1])), "class"])
    np.savetxt(directory / "data.csv", np.column_stack([x, labels]), "%g", ",", header=header, comments="")


def generate_noisy_table(row_count=200, seed=0):
    rng = np.random.RandomState(seed)
    x = rng.randn(row_count, 3).round(3)
    return x, x.sum(axis=1) + rng.randn(row_count) / 2 > 0


def test_every_row_is_trained_on_and_tested_once(working_directory):
    write_table(working_directory, *generate_noisy_table())
    result = run_cli_json("train data.csv")
    assert (result["label"], result["folds"], result["train_samples"], result["test_samples"]) == (
        "class",
        5,
        200,
        200,
    )
    (true_negatives, false_positives), (false_negatives, true_positives) = result["confusion"]
    assert result["test_accuracy"] == (true_negatives + true_positives) / 200
    recalls = (
        true_negatives / (true_negatives + false_positives),
        true_positives / (true_positives + false_negatives),
    )
    assert result["test_balanced_accuracy"] == pytest.approx(np.mean(recalls))
    assert result["per_class"]["1"] == pytest.approx(
        {
            "precision": true_positives / (true_positives + false_positives),
            "recall": recalls[1],
            "f1": 2 * true_positives / (2 * true_positives + false_positives + false_negatives),
            "support": true_positives + false_negatives,
        }
    )
    assert result["test_interval"][0] < result["test_accuracy"] < result["test_interval"][1]
    assert result["test_auc"] > 0.9
    assert result["units"] == run_cli_json("train data.csv --test 0")["units"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--folds 10", (10, 200, 200)), ("--test 0.2", (None, 160, 40)), ("--test 0", (None, 200, 0))],
)
def test_the_options_select_folds_or_a_split(working_directory, options, expected):
    write_table(working_directory, *generate_noisy_table())
    result = run_cli_json(f"train data.csv {options}")
    assert (result["folds"], result["train_samples"], result["test_samples"]) == expected


def test_a_large_table_is_tested_on_one_split():
    result = api.train(*generate_noisy_table(20_005), epochs=2).result.evaluation
    assert (len(result.train.rows), len(result.test.rows)) == (20_005, pytest.approx(4001, abs=5))


def test_outliers_are_named_and_do_not_reduce_accuracy():
    result, notes = train_case("outlier.csv")
    assert result["test_accuracy"] >= 0.95
    assert "999999 in row 5, 999999 in row 52" in notes


def test_a_rare_class_gets_balanced_weights_only_if_it_would_be_ignored(working_directory):
    result, notes = train_case("imbalanced.csv")
    assert result["per_class"]["1"]["recall"] > 0.6
    assert "balanced class weights" in notes
    assert train_case("imbalanced.csv", "--class-weight none")[0]["per_class"]["1"]["recall"] == 0
    x, _ = generate_noisy_table(400)
    write_table(working_directory, x, x[:, 0] > 1.5)
    assert run_cli_json("train data.csv")["settings"]["class_weight"] == "none"


def test_a_missing_category_is_a_value_of_its_own():
    assert train_case("arff-single-value.arff")[0]["train_accuracy"] == 1


def test_duplicates_with_random_labels_do_not_beat_the_baseline():
    result, notes = train_case("duplicate-rows.csv")
    assert result["test_accuracy"] < 0.7
    assert "does not beat the baseline" in notes
    assert "90 rows" in notes


def test_a_copy_of_the_label_is_reported():
    assert '"outcome_code" alone gives the label away' in train_case("label-copy.csv")[1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("row-numbers.csv", "Rows 3, 4 are identical"),
        ("imputed-conflict.csv", "only after missing values are filled"),
    ],
)
def test_conflicting_rows_are_described_as_they_are_in_the_file(name, expected):
    assert expected in run_cli("train {0}", CASES / name).stderr


@pytest.mark.parametrize("options", ["--margin 1", "--init random", "--fixed-bias", "--threshold 0.5"])
def test_an_option_keeps_the_accuracy_on_badly_scaled_features(working_directory, options):
    x, labels = generate_noisy_table()
    write_table(
        working_directory, np.column_stack([x * [1000, 0.01, 1] + [0, 1, 50], 7 + x[:, 0] / 1e4]), labels
    )
    expected = run_cli_json("train data.csv")["test_accuracy"]
    assert run_cli_json(f"train data.csv {options}")["test_accuracy"] > expected - 0.05 > 0.8


def test_a_small_file_that_the_textbook_preset_cannot_finish_uses_the_practical_one(working_directory):
    x = np.arange(10)[:, None] * [10, 7] + [5000, 9000]
    labels = np.arange(10) >= 5
    write_table(working_directory, x, labels)
    result = run_cli_json("train data.csv")
    assert (result["settings"]["preset"], result["train_accuracy"]) == ("practical", 1)
    assert "practical preset was used" in " ".join(result["notes"])
    assert api.train(x, labels).predict(x).tolist() == labels.tolist()
    assert run_cli_json("train data.csv --rate 1")["settings"]["preset"] == "textbook"


def test_a_curve_is_suggested_only_where_it_raises_the_test_accuracy(working_directory):
    x, labels = generate_noisy_table(300)
    write_table(working_directory, x, labels)
    assert ", use --" not in run_cli("train data.csv").stderr
    write_table(working_directory, x, np.square(x).sum(axis=1) > 2.4)
    assert ", use --products" in run_cli("train data.csv").stderr
    assert (
        run_cli_json("train data.csv --products")["test_accuracy"]
        > run_cli_json("train data.csv")["test_accuracy"] + 0.2
    )


def test_features_are_ranked_by_standardized_weight(working_directory):
    x = np.random.RandomState(0).randn(200, 20)
    write_table(working_directory, x * [1e5, *[1e-3] * 19], x[:, 0] > 0)
    assert "·f0 " in run_cli("train data.csv").stdout
