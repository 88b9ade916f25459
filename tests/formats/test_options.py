import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.align import load_with_schema
from perceptron_tui.workspace.command import build_train_command
from perceptron_tui.workspace.storage import load_workspace
from tests.cli.runner import run_cli, run_cli_json
from tests.formats.builders import CASES_DIRECTORY

CSV = """\
ward,age,job,class,beds
1,30,cook,0,2
2,-999,unknown,1,3
3,-999.0,nurse,0,2
1,50,Unknown,1,3
"""


def test_categorical_turns_numbers_into_categories(load_content):
    dataset = load_content(CSV, categorical=("Ward",)).dataset
    assert (dataset.schema.features[0].categories, dataset.x[:, 0].tolist()) == (
        ("1", "2", "3"),
        [0, 1, 2, 0],
    )


def test_exclude_ignores_a_column_and_keeps_it_from_being_the_label(load_content):
    report = load_content(CSV, exclude=("age", "class")).report
    assert (report.feature_names, report.label_name) == (("ward", "job"), "beds")
    assert report.ignored_columns == {"age": "excluded on request", "class": "excluded on request"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": ("z",)}, 'no column "z"'),
        ({"categorical": ("9",)}, "no column 9"),
        ({"exclude": ("class",), "label": ("class",)}, "both the label and excluded"),
        ({"exclude": ("age",), "features": ("age",)}, "no column is left to be a feature"),
    ],
)
def test_an_option_that_cannot_apply_is_rejected(load_content, options, message):
    with pytest.raises(InputError, match=message):
        load_content(CSV, **options)


def test_missing_tokens_apply_to_this_file_and_to_later_ones(load_content, write_file):
    dataset = load_content(CSV, missing=("-999", "unknown")).dataset
    expected = [[30, 0], [np.nan, np.nan], [np.nan, 1], [50, np.nan]]
    np.testing.assert_array_equal(dataset.x[:, 1:3], expected)
    np.testing.assert_array_equal(load_with_schema(write_file(CSV), dataset.schema).x[:, 1:3], expected)


def test_a_missing_token_does_not_remove_one_of_two_classes(load_content):
    report = load_content("glucose,class\n0,0\n90,1\n80,0\n", missing=("0",)).report
    assert (report.class_counts, report.missing_count) == ({"0": 2, "1": 1}, 1)


def test_a_missing_token_overrides_the_inference_that_na_is_a_code(load_case):
    assert load_case("na-category.csv", missing=("NA",)).dataset.schema.features[0].categories == ("AS", "EU")


def test_the_commands_python_and_the_reproducing_command_take_the_options(write_file, tmp_path):
    path, saved = write_file(CSV, "wards.csv"), tmp_path / "model.perceptron"
    options = "--categorical ward --exclude beds --missing -999,unknown"
    fields = run_cli_json(f"inspect {path} {options}")
    assert (fields["features"], list(fields["categories"]), fields["missing"]) == (
        ["ward", "age", "job"],
        ["ward", "job"],
        4,
    )

    run_cli(f"train {path} {options} --save {saved}")
    command = build_train_command(load_workspace(saved), None)
    assert "--categorical=ward --exclude=beds --missing=-999,unknown" in command

    trained = api.train_source(path, categorical="ward", exclude=["beds"], missing=[-999, "unknown"])
    np.testing.assert_array_equal(trained.weights, api.load(saved).weights)


def test_test_labels_in_another_binary_coding_are_translated():
    train_file, test_file = (CASES_DIRECTORY / f"label-coding-{part}.csv" for part in ("train", "test"))
    line = f"train {train_file} --test {test_file}"
    assert run_cli_json(line)["test_accuracy"] == 1
    assert 'the class "-1" is read as "0"' in run_cli(line).stderr


@pytest.mark.parametrize(("cells", "expected"), [("no yes", [0, 1]), ("1 -1", [1, 0]), ("-1 0 1", [2, 0, 1])])
def test_only_an_unambiguous_coding_is_translated(load_case, write_file, cells, expected):
    schema = load_case("label-coding-train.csv").dataset.schema
    text = "size,label\n" + "".join(f"1,{cell}\n" for cell in cells.split())
    assert load_with_schema(write_file(text), schema).labels.tolist() == expected


@pytest.mark.parametrize("text", ["size,label\n1,1\n9,2\n", "size,label\n1,small\n9,large\n"])
def test_test_labels_in_an_unknown_coding_are_rejected(write_file, text):
    result = run_cli(
        f"train {CASES_DIRECTORY / 'label-coding-train.csv'} --test {write_file(text)}", check=False
    )
    assert result.exit_status == 2
    assert "but the training classes are 0, 1" in result.stderr
