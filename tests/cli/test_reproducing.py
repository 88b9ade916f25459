"""The exported Python and the printed command reproduce the model that they were generated from."""

import runpy
import shlex
from dataclasses import replace
from itertools import product

import pytest

from perceptron_tui.cli.options import build_source_request
from perceptron_tui.cli.parser import parse_arguments
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.result import train_model
from perceptron_tui.workspace import storage
from perceptron_tui.workspace.command import build_train_command
from perceptron_tui.workspace.sources import open_source
from tests.cli.runner import get_parameters, run_cli, run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory")

FRUIT_SAMPLES = list(product(["red", "green", "pink", None], [-1, 0.3, 1, 4.5, 8, None]))
GRID_SAMPLES = list(product([step / 10 for step in range(-4, 12)], repeat=2))
THREE_CLASS_SOURCE = "commas.csv --label 3"


@pytest.mark.parametrize(
    ("arguments", "samples"),
    [
        ("fruit.csv", FRUIT_SAMPLES),
        ("fruit.csv --products --rate 1/3", FRUIT_SAMPLES),
        ("fruit.csv --scale standard --products", FRUIT_SAMPLES),
        ("fruit.csv --degree 2 --keep average", FRUIT_SAMPLES),
        ("fruit.csv --degree 3 --scale standard", FRUIT_SAMPLES),
        ("gates:and --init zeros --bias 0 --rate 0.1 --rule ge", GRID_SAMPLES),
        ("gates:and --init zeros --bias 0 --rate 0.1", GRID_SAMPLES),
        ("gates:xor --degree 2 --gamma 0.5", GRID_SAMPLES),
        (f"{THREE_CLASS_SOURCE} --epochs 1 --rate 0.1", GRID_SAMPLES),
        (f"{THREE_CLASS_SOURCE} --multiclass ovr --epochs 2", GRID_SAMPLES),
        ("lines", list(product((0, 1), repeat=9))),
        ("bits:ladder", [[1] * count + [0] * (21 - count) for count in range(22)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_exported_python_predicts_as_the_model_does(arguments, samples):
    run_cli(f"train {arguments} --save model --python model.py")
    inputs = (",".join("?" if value is None else str(value) for value in sample) for sample in samples)
    expected = run_cli(f"predict model {' '.join(inputs)}").stdout.splitlines()
    assert list(map(runpy.run_path("model.py")["predict"], samples)) == expected
    assert len(set(expected)) > 1


def test_special_characters_in_names_are_escaped_in_the_exported_python(working_directory):
    (working_directory / "special.csv").write_text('"a\n""""""x",class\n1,x\');raise(\'\n-1,b\\\n')
    run_cli("train special.csv --python model.py")
    assert list(map(runpy.run_path("model.py")["predict"], [[1], [-1]])) == ["x');raise('", "b\\"]


def open_workspace(arguments, **changes):
    """Return the workspace that the app would have after opening these arguments and applying changes."""
    workspace = open_source(
        build_source_request(parse_arguments(["train", *shlex.split(arguments)]))
    ).workspace
    return replace(workspace, config=update_config(workspace.config, changes))


def assert_reproduces(command, workspace):
    expected, result = (
        train_model(workspace.dataset, workspace.config),
        run_cli_json(command.split(" ", 1)[1]),
    )
    assert get_parameters(result) == expected.model.weights.float_values.tolist()
    assert result["updates"] == expected.run.get_history()[0].tolist()
    assert result["test_accuracy"] == (expected.evaluation.test and expected.evaluation.test.accuracy)


@pytest.mark.parametrize(
    ("arguments", "changes"),
    [
        ("gates:and", {}),
        ("gates", {"init": "random", "bias": "", "seed": 7, "rate": "1/3"}),
        ("gates:xor", {"degree": 2, "gamma": "0.5", "targets": "bipolar"}),
        ("points", {"preset": "practical", "margin": "0.5", "threshold": 2, "fixed_bias": True}),
        ("lines", {"refine": True}),
        ("bits", {"refine": False, "epochs": 2}),
        ("digits", {"epochs": 1}),
        ("digits", {"epochs": 1, "test": 0}),
        ("fruit.csv --features size --positive berry", {"order": "shuffle", "test": "1/3"}),
        ("commas.csv --label 'kind, true' --classes 'x, y,z'", {"positive": "x, y"}),
        ("points.csv --test duplicates.csv", {"preset": "practical"}),
    ],
)
def test_the_printed_command_reproduces_the_run(arguments, changes):
    workspace = open_workspace(arguments, **changes)
    assert_reproduces(build_train_command(workspace, None), workspace)


@pytest.mark.parametrize("name", ["./gates", "my data.csv"])
def test_the_printed_command_quotes_an_ambiguous_file_name(working_directory, name):
    (working_directory / "points.csv").rename(name)
    workspace = open_workspace(shlex.quote(name))
    assert_reproduces(build_train_command(workspace, None), workspace)


def test_data_that_no_command_can_load_must_be_saved_first(working_directory):
    edited = replace(open_workspace("points"), source_arguments=())
    resplit = open_workspace("points.csv --test duplicates.csv", test="0.5")
    for workspace in (edited, resplit):
        with pytest.raises(InputError, match="save the workspace"):
            build_train_command(workspace, None)
        storage.save_workspace(workspace, working_directory / "work")
        changed = replace(workspace, config=update_config(workspace.config, {"rate": 3, "test": "given"}))
        assert_reproduces(
            build_train_command(replace(changed, source_arguments=()), working_directory / "work"), changed
        )
