"""Invalid input gets exit status 2 and one line on standard error."""

import json
import os
import shlex
import sys
import zipfile

import pytest

from tests.cli.runner import run_cli

pytestmark = pytest.mark.usefixtures("working_directory")

# Each line has a command and a substring of its error message.
INVALID_COMMANDS = """
train | SOURCE
trian gates | "trian" is not a command
train gatse | neither a file nor a lesson
train gates:nope | has no variant
train '' | source is empty
train absent.csv | no such file
train ~nobody-at-all/data.csv | no such file
train . | directory
train last | no earlier work
train empty.csv | empty
train one-class.csv | every training sample has the class "no"
train damaged.perceptron | damaged
train gates --rat 1 | --rat 1 (see perceptron-tui train --help)
train gates --rate 0 | --rate: "0" must be more than 0
train gates --rate -1 | must be more than 0
train gates --rate fast | "fast" is not a number
train gates --rate nan | not a finite number
train gates --bias=-inf | not a finite number
train gates --bias -inf | --bias: expected one argument
train gates --rate 1/0 | divides by zero
train gates --rate 1e308 | too large
train points.csv --rate 9e307 | overflow
train points.csv --rate 9e307 --scale standard | overflow
train points.csv --rate 9e307 --degree 2 --targets bipolar | overflow
train points.csv --gamma 9e307 --degree 2 | overflow
train huge.csv | overflow
train huge.csv --products | overflow
train huge.csv --degree 2 | overflow
train huge.csv --scale standard | cannot be scaled
train gates --epochs 0 | epochs: "0"
train gates --epochs 1.5 | integer
train gates --seed -1 | seed
train points.csv --init 1,2,3 | 3 weights given, but 2 needed
train gates --init zero | not zeros, ones, random
train gates --bias 1,2 | 2 values given for 1 unit
train gates --bias 1 --threshold 1 | --bias or --threshold, not both
train gates --rule gt --margin 1 | only the margin rule
train gates --rule GE | invalid choice
train gates --test 20 | fraction from 0
train gates --test 0,2 | "0,2" is not a number
train gates --test absent.csv | no such file
train gates --test-labels one-class.csv | needs --test
train points.csv --test fruit.csv | lacks the feature
train gates --positive maybe | not one of 0, 1
train animals --positive bird | two classes
train gates --refine | no true rule
train gates --label 1 | only to data files
train points.csv --label colour | no column "colour"
train points.csv --label 9 | no column 9
train points.csv --classes no,maybe | no class "maybe"
train points.csv --shape 3x3 | 2 features
train points.csv --shape big | 28x28
train gates --save '' | file name
train gates --save . | is a directory
train gates --save absent/model | directory that does not exist
train gates --save LONG | too long
train gates --save one-class.csv/model | directory that does not exist
train gates --save one-class.csv | not a workspace
train gates --trace steps.txt | .csv, .md or .tex
train gates --trace out.csv --python ./out.csv | given twice
predict gates | give either
predict gates 1,1 --file one-class.csv | give either
predict gates 1,1 --labels one-class.csv | needs --file
predict gates 1,2,3 | 3 values given, but 2 needed
predict gates 1,two | "two" is not a number
predict gates 1,nan | not a finite number
predict gates 9e307,9e307 | overflows
predict gates --file empty.csv | empty
predict bits:ladder 0101 | 4 bits given, but 21 needed
predict bits:ladder 11111111111111111111x | "x" at position 21
predict damaged.perceptron 1,2 | damaged
inspect empty.csv | empty
check one-class.csv | every training sample
check gates --seconds 0 | --seconds: "0"
completion fish | invalid choice
gates | needs a terminal
app | train app
"""


def assert_rejected(command, expected_text):
    result = run_cli(command, check=False)
    assert (result.exit_status, result.stdout, result.stderr.count("\n")) == (2, "", 1), result
    assert expected_text in result.stderr


@pytest.mark.parametrize("case", INVALID_COMMANDS.strip().splitlines())
def test_bad_input_gets_status_2_and_one_line_that_names_the_cause(case):
    assert_rejected(*case.replace("LONG", "a" * 300).split(" | "))


def test_truncated_or_newer_workspace_is_rejected(working_directory):
    run_cli("train gates --save model.perceptron")
    (working_directory / "truncated.perceptron").write_bytes(
        (working_directory / "model.perceptron").read_bytes()[:-40]
    )
    assert_rejected("predict truncated.perceptron 1,1", "damaged")
    with zipfile.ZipFile("model.perceptron") as old, zipfile.ZipFile("newer.perceptron", "w") as new:
        name = old.namelist()[0]
        new.writestr(name, json.dumps(json.loads(old.read(name)) | {"version": 99}))
    assert_rejected("predict newer.perceptron 1,1", "newer")


def test_a_read_only_directory_is_rejected_before_training(monkeypatch):
    # File permissions do not apply to root, so os.access is mocked.
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert_rejected("train gates --save model", "read-only directory")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_reported_and_the_result_is_still_printed():
    result = run_cli("train gates --save /dev/full", check=False)
    assert (result.exit_status, "Converged" in result.stdout, "disk is full" in result.stderr) == (
        2,
        True,
        True,
    )


@pytest.mark.parametrize("option", ["--save", "--trace", "--python"])
@pytest.mark.parametrize(
    "source", ["points.csv", "link.csv", "~/points.csv", "-", "duplicates.csv --test points.csv"]
)
def test_input_files_are_never_overwritten(working_directory, monkeypatch, option, source):
    (working_directory / "link.csv").symlink_to("points.csv")
    monkeypatch.setenv("HOME", str(working_directory))
    original_bytes = (working_directory / "points.csv").read_bytes()
    with (working_directory / "points.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert_rejected(
            f"train {source} {option} {shlex.quote(str(working_directory))}/points.csv",
            "one of the input files",
        )
    assert (working_directory / "points.csv").read_bytes() == original_bytes


def test_a_very_long_category_is_shortened_where_it_is_listed(working_directory):
    (working_directory / "long.csv").write_text(f"a,note,class\n1,{'x' * 5000},p\n2,b,q\n3,b,p\n")
    assert f"note: b, {'x' * 199}…\n" in run_cli("inspect long.csv").stdout
