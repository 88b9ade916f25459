import csv
import io
import sys

import pytest

from perceptron_tui.cli import progress
from tests.cli.runner import get_parameters, run_cli, run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory")
# Weights for blue, green, red, yellow and size that already classify every row of fruit.csv correctly.
SEPARATING_WEIGHTS = "--init 0,0,-3,0,1 --bias -5"


def parse_csv_rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_train_prints_its_json_fields():
    result = run_cli_json("train points.csv --rate 1/3")
    assert (result["stop"], result["exact"], result["epochs"]) == ("converged", True, len(result["updates"]))
    assert (result["features"], result["classes"]) == (["a", "b"], ["no", "yes"])
    assert [(unit["name"], len(unit["weights"])) for unit in result["units"]] == [("yes", 2)]
    assert (result["train_accuracy"], result["test_accuracy"]) == (1, None)
    assert isinstance(result["train_seconds"], float)
    assert (result["settings"]["rate"], result["settings"]["preset"]) == ("1/3", "textbook")


def test_the_positive_class_can_be_chosen():
    (unit,) = run_cli_json("train points.csv --positive no")["units"]
    assert unit["name"] == "no"
    assert unit["weights"][1] + unit["bias"] > 0


def test_inspect_prints_its_json_fields():
    fields = run_cli_json("inspect fruit.csv")
    assert (fields["rows"], fields["features"], fields["label"]) == (6, ["colour", "size"], "class")
    assert (fields["classes"], fields["missing"]) == ({"berry": 3, "melon": 3}, 1)
    assert list(fields["ignored"]) == ["id"]
    assert any("one-hot" in note for note in fields["notes"])


def test_train_reports_the_inferred_label_and_ignored_columns():
    notes = run_cli("train fruit.csv").stderr
    assert 'the label is "class"' in notes
    assert "left out id" in notes


def test_check_gives_the_margin_and_the_bound():
    result = run_cli_json("check gates:or --init zeros --bias 0")
    # The widest margin has w = (2, 2) and b = -1, of length 3; the longest input is (1, 1, 1).
    (unit,) = result["units"]
    assert (result["separable"], unit["separable"], unit["conflict_rows"]) == (True, True, [])
    assert (unit["margin"], unit["mistake_bound"]) == pytest.approx((1 / 3, 27))


def test_check_shows_no_bound_for_nonzero_initial_weights():
    assert run_cli_json("check gates:or")["units"][0]["mistake_bound"] is None


def test_check_names_the_rows_that_conflict():
    result = run_cli_json("check gates:xor")
    assert (result["separable"], result["units"][0]["conflict_rows"]) == (False, [1, 2, 3, 4])
    assert "Rows 2, 4 are identical" in run_cli("check duplicates.csv").stdout


def test_check_numbers_rows_as_the_file_does_after_selecting_classes(working_directory):
    (working_directory / "some.csv").write_text("a,class\n9,maybe\n1,no\n1,yes\n")
    result = run_cli("check some.csv --classes no,yes")
    assert "Rows 3, 4 " in result.stdout
    assert run_cli_json("check some.csv --classes no,yes")["units"][0]["conflict_rows"] == [1, 2]


def test_negative_numbers_work_as_settings_and_as_inputs():
    command = "train points.csv --init -1/2,-.25 --bias -1e1 --rate 0.01 --epochs 1 --save model"
    # Both samples of "yes" are misclassified, and add 0.01 times (2, 5), 1 and (4, 4), 1.
    assert get_parameters(run_cli_json(command)) == [[-0.44, -0.16, -9.98]]
    assert run_cli_json("predict model -50,-1 '-1, 2' '(−1/2, -.5)'")["predictions"] == [
        {"label": "yes", "scores": [12.18]},
        {"label": "no", "scores": [-9.86]},
        {"label": "no", "scores": [-9.68]},
    ]


def test_data_can_come_from_standard_input(monkeypatch):
    def set_stdin(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))

    set_stdin(b"0 0 0\n0 1 0\n1 0 0\n1 1 1\n")
    assert run_cli_json("train - --save model")["stop"] == "converged"
    set_stdin(b"1,1\n0,1\n")
    assert [row["prediction"] for row in parse_csv_rows(run_cli("predict model --file -"))] == ["1", "0"]


def test_names_may_contain_commas():
    fields = run_cli_json(
        "inspect commas.csv --label 'kind, true' --features 'b,size, cm' --classes 'x, y,z'"
    )
    assert (fields["label"], fields["features"]) == ("kind, true", ["b", "size, cm"])
    assert fields["classes"] == {"x, y": 2, "z": 1}


def test_a_test_file_may_have_other_columns_categories_and_classes(working_directory):
    (working_directory / "new.csv").write_text(
        "class,size,colour\nberry,0.1,red\nmelon,30,pink\nplum,1,red\n,1,red\n"
    )
    result = run_cli_json(f"train fruit.csv {SEPARATING_WEIGHTS} --test new.csv")
    assert (result["test_samples"], result["test_accuracy"]) == (3, 2 / 3)


@pytest.mark.parametrize(
    "initial_weights", ["zeros", "ones", "random", "random --products", "1,2,3,4,5 --products"]
)
def test_a_category_that_only_the_test_file_has_changes_no_weight(working_directory, initial_weights):
    (working_directory / "new.csv").write_text("class,size,colour\nmelon,30,pink\n")
    results = (
        run_cli_json(f"train fruit.csv --init {initial_weights} {test}") for test in ("--test new.csv", "")
    )
    with_test_file, without_test_file = (
        dict(zip(result["features"], result["units"][0]["weights"], strict=True)) for result in results
    )
    assert "colour=pink" in with_test_file
    assert with_test_file == dict.fromkeys(with_test_file, 0) | without_test_file


def test_predict_matches_columns_by_name_and_accepts_unseen_values(working_directory):
    run_cli(f"train fruit.csv {SEPARATING_WEIGHTS} --save model")
    (working_directory / "new.csv").write_text(
        "size,class,colour\n0.1,berry,red\n30,melon,pink\n1,plum,red\n,,red\n"
    )
    result = run_cli("predict model --file new.csv")
    assert [row["actual"] for row in parse_csv_rows(result)] == ["berry", "melon", "plum", ""]
    # Pink sets no input, and a missing size is the median of the training rows, 7.
    assert [float(row["score melon"]) for row in parse_csv_rows(result)] == [-7.9, 25, -7, -1]
    assert all(text in result.stderr for text in ("pink", "plum", "2 of 3 labelled rows right"))


def test_predict_needs_no_label_column(working_directory):
    run_cli(f"train fruit.csv {SEPARATING_WEIGHTS} --save model")
    (working_directory / "new.csv").write_text("size,colour\n30,green\n0.1,red\n")
    assert [row["label"] for row in run_cli_json("predict model --file new.csv")["predictions"]] == [
        "melon",
        "berry",
    ]


@pytest.mark.parametrize(("rule", "boundary_label"), [("gt", "0"), ("ge", "1")])
def test_a_reopened_model_breaks_ties_exactly_on_inputs_with_more_decimals(
    working_directory, rule, boundary_label
):
    (working_directory / "far.csv").write_text("9,9,1\n-9,-9,0\n")
    run_cli(f"train far.csv --init 0.1,0.2 --bias -0.3 --rule {rule} --save model")
    ties = ["1,1", "0.2,1.4", "1.000002,0.999999", "0.12345678901234,1.43827160549383"]
    inputs, expected = [*ties, "1.0000000000001,1", "0.9999999999999,1"], [boundary_label] * 4 + ["1", "0"]
    assert run_cli(f"predict model {' '.join(inputs)}").stdout.split() == expected
    (working_directory / "ties.csv").write_text("\n".join(inputs))
    assert [row["prediction"] for row in parse_csv_rows(run_cli("predict model --file ties.csv"))] == expected


@pytest.mark.parametrize(
    "options", ["--scale standard --products", "--degree 2 --keep average", "--rate 1/3"]
)
def test_a_saved_workspace_trains_again_to_the_same_model(options):
    original = run_cli_json(f"train fruit.csv {options} --save model")
    assert run_cli_json("train model")["units"] == original["units"]
    assert (
        f"{round(6 * original['train_accuracy'])} of 6 " in run_cli("predict model --file fruit.csv").stderr
    )


def test_a_setting_that_has_no_effect_gets_a_note():
    assert "--init has no effect" in run_cli("train points.csv --degree 2 --init ones").stderr
    assert "--gamma has no effect" in run_cli("train points.csv --gamma 2").stderr


def test_a_textbook_run_that_reaches_the_epoch_limit_suggests_the_practical_preset():
    assert "--preset practical" in run_cli("train points.csv --epochs 1").stderr
    assert "--preset practical" not in run_cli("train points.csv").stderr


def test_control_characters_in_names_never_reach_the_terminal(working_directory):
    (working_directory / "special.csv").write_text("a\x1b[2J,class\n1,\x1b[Hred\n-1,[/b]\n")
    for command in (
        "train special.csv --save model",
        "inspect special.csv",
        "predict model 1",
        "predict model --file special.csv",
    ):
        result = run_cli(command)
        assert "\x1b" not in result.stdout + result.stderr
        assert r"\x1b[Hred" in result.stdout


def test_options_may_come_between_inputs():
    predictions = run_cli_json("predict gates:and 1,1 --json -2,0 --json -1/3,0")["predictions"]
    assert [prediction["label"] for prediction in predictions] == ["1", "0", "0"]


def test_a_double_dash_ends_the_options(working_directory):
    (working_directory / "points.csv").rename("-points.csv")
    assert "Converged" in run_cli("train --rate 2 -- -points.csv").stdout


def test_the_class_table_keeps_markup_as_text_and_aligns_wide_characters(working_directory):
    (working_directory / "special.csv").write_text("a,class\n1,[red]:cat:\n-1,日本\n")
    assert run_cli("train special.csv").stdout.splitlines()[-3:] == [
        "  class        samples precision  recall",
        "  [red]:cat:         1      100%    100%",
        "  日本               1      100%    100%",
    ]


def test_tables_do_not_depend_on_the_terminal_environment(monkeypatch):
    expected = run_cli("train animals").stdout
    for name, value in {"COLUMNS": "10", "FORCE_COLOR": "1", "TERM": "dumb"}.items():
        monkeypatch.setenv(name, value)
    assert run_cli("train animals").stdout == expected


def test_progress_is_plain_lines_when_standard_error_is_not_a_terminal(monkeypatch):
    monkeypatch.setattr(progress, "PLAIN_INITIAL_DELAY_SECONDS", 0)
    monkeypatch.setattr(progress, "PLAIN_INTERVAL_SECONDS", 0)
    stderr = run_cli("train points --preset practical").stderr
    assert all(text in stderr for text in ("epoch ", " updates", "training the folds"))
    assert not {"\r", "\x1b"} & set(stderr)
