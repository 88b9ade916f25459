"""A saved model applied to, or continued on, another file."""

import pytest

from tests.cli.runner import get_parameters, run_cli, run_cli_json


@pytest.fixture(autouse=True)
def saved_model(working_directory):
    run_cli("train fruit.csv --save fruit.perceptron")


def test_predictions_carry_the_requested_columns_and_count_filled_values(working_directory):
    (working_directory / "new.csv").write_text(
        "id,prediction,size,colour,class\n007,=x,,red,berry\n8,y,9,green,berry\n"
    )
    result = run_cli("predict fruit.perceptron --file new.csv --with-columns id,prediction")
    rows = [line.split(",")[:4] for line in result.stdout.splitlines()]
    assert rows == [
        ["row", "id", "prediction (2)", "prediction"],
        ["1", "007", "'=x", "berry"],
        ["2", "8", "y", "melon"],
    ]
    assert "filled 1 missing value" in result.stderr
    serialized = run_cli_json("predict fruit.perceptron --file new.csv --with-columns all")
    assert (serialized["accuracy"], serialized["predictions"][1]["columns"]["colour"]) == (0.5, "green")


def test_a_warm_start_continues_from_the_saved_weights(working_directory):
    (working_directory / "first.csv").write_text("a,b,class\n1,2,no\n2,5,yes\n")
    (working_directory / "second.csv").write_text("class,b,a\nno,1,0\nyes,4,4\n")
    run_cli("train first.csv --epochs 1 --save first.perceptron")
    continued = run_cli_json("train second.csv --warm-start first.perceptron")
    assert get_parameters(continued) == get_parameters(run_cli_json("train points.csv --epochs 1"))


def test_a_warm_start_keeps_what_the_new_rows_lack(working_directory):
    (working_directory / "new.csv").write_text("colour,size,class\npurple,300,melon\n")
    saved = run_cli_json("train fruit.csv")
    continued = run_cli_json("train new.csv --warm-start fruit.perceptron --save fruit.perceptron")
    weights = dict(zip(continued["features"], continued["units"][0]["weights"], strict=True))
    expected = dict(zip(saved["features"], saved["units"][0]["weights"], strict=True))
    # The one new row is a mistake, so its inputs are added once.
    assert weights == expected | {"colour=purple": 1, "size": expected["size"] + 300}
    (working_directory / "new.csv").write_text("colour,size,class\nred,3,apple\n")
    assert "no unit for apple" in run_cli("train new.csv --warm-start fruit.perceptron", check=False).stderr


def test_a_network_is_continued_on_rows_with_a_new_category(working_directory):
    (working_directory / "new.csv").write_text("colour,size,class\npurple,3,melon\n")
    # Hidden units with a step activation do not learn, so they keep their initial weights.
    saved = run_cli_json("train fruit.csv --hidden 2 --activation step --epochs 2 --save net.perceptron")
    continued = run_cli_json("train new.csv --warm-start net.perceptron")
    for before, after in zip(saved["hidden_layers"][0], continued["hidden_layers"][0], strict=True):
        expected = dict(zip(saved["features"], before["weights"], strict=True)) | {"colour=purple": 0}
        assert dict(zip(continued["features"], after["weights"], strict=True)) == pytest.approx(expected)


def test_rows_without_every_output_are_predicted_but_not_scored(working_directory):
    (working_directory / "outputs.csv").write_text("a,b,p,q\n0,0,0,0\n1,0,1,0\n0,1,0,1\n1,0,1,\n0,1,,\n")
    run_cli("train outputs.csv --label p,q --save outputs.perceptron")
    result = run_cli("predict outputs.perceptron --file outputs.csv")
    assert [line.split(",")[1:3] for line in result.stdout.splitlines()[-3:]] == [
        ["q", "q"],
        ["p", ""],
        ["q", ""],
    ]
    assert "3 of 3 labelled rows right" in result.stderr
    assert run_cli_json("train outputs.csv --label p,q --test outputs.csv")["test_samples"] == 3
    assert run_cli_json("train outputs.csv --warm-start outputs.perceptron")["train_samples"] == 3


def test_start_values_on_wide_sparse_data_need_no_weight_for_each_column(working_directory):
    (working_directory / "wide.svm").write_text("1 1:1\n0 10000000:1\n")
    result = run_cli_json("train wide.svm --bias 1 --epochs 1 --save wide.perceptron")
    assert (result["units"][0]["weights"], result["units"][0]["bias"]) == ([0, -1], 0)
    # These are the weights of the used columns, as `K` in the app keeps them.
    assert run_cli_json("train wide.svm --init 2,-2 --bias 1")["updates"] == [0]
    refused = run_cli("train wide.svm --warm-start wide.perceptron", check=False)
    assert "more than 200,000 given weights" in refused.stderr
