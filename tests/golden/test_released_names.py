"""Released options, JSON fields and workspace keys keep their spelling. New ones may be added."""

import json
import re
import zipfile

import pytest

from perceptron_tui.cli.main import main
from tests.cli.runner import run_cli, run_cli_json

SETTING_KEYS = (
    "preset rate epochs rule margin init offset bias fixed_bias targets step order seed multiclass keep "
    "scale test products degree gamma refine positive"
)
READ_OPTIONS = "label labels features classes shape"
SETTING_OPTIONS = f"{SETTING_KEYS} threshold test_labels no_fixed_bias no_products no_refine"
SCHEMA_KEYS = "features classes label outputs shape columns"
OPTIONS = {
    "": f"version ascii {READ_OPTIONS} {SETTING_OPTIONS}",
    "train": f"save trace python json {READ_OPTIONS} {SETTING_OPTIONS}",
    "predict": "file labels json",
    "inspect": f"json {READ_OPTIONS}",
    "check": f"seconds json {READ_OPTIONS} {SETTING_OPTIONS}",
}
CHOICES = {
    "preset": "textbook practical",
    "rule": "gt ge margin",
    "init": "zeros ones random",
    "offset": "bias threshold",
    "targets": "binary bipolar",
    "step": "error sign",
    "order": "file shuffle",
    "multiclass": "argmax ovr",
    "keep": "last average pocket auto",
    "scale": "none standard auto",
}
# Each value maps a dotted path in the JSON document to the keys of the object there.
JSON_FIELDS = {
    "train bits --no-refine": {
        "": "stop epochs updates right exact kept features classes units stored_samples train_samples "
        "train_accuracy train_baseline test_samples test_accuracy test_baseline rounds true_rule "
        "train_seconds settings",
        "units.0": "name weights bias",
        "true_rule": "checked wrong exhaustive",
        "settings": SETTING_KEYS,
    },
    "predict gates 0,1": {"": "units predictions", "predictions.0": "label scores"},
    "inspect data.csv": {
        "": "rows features label label_choices classes ignored missing categories shape preset notes"
    },
    "check gates": {
        "": "separable units run",
        "units.0": "name separable margin mistake_bound conflict_rows identical",
        "run": "stop epochs updates",
    },
}
WORKSPACE_KEYS = {
    "bits --no-refine": {
        "": "format version arrays title text lesson source refined samples row_names schema chain rule "
        "settings model stale step screen runs",
        "schema": SCHEMA_KEYS,
        "schema.features.0": "name categories",
        "chain": "order classes",
        "rule": "cutoffs",
        "settings": SETTING_KEYS,
        "model": "schema fills pairs readout units denominator kernel",
        "model.schema": SCHEMA_KEYS,
        "model.readout": "kind names fires_at_zero chain classes",
        "model.readout.chain": "order classes",
        "runs.0": "title settings samples stop epochs updates kept curve train_accuracy test_accuracy "
        "baseline",
        "runs.0.settings": SETTING_KEYS,
    },
    "lines": {"rule": "masks"},
    "gates:xor --degree 2": {"model.kernel": "gamma degree"},
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    (tmp_path / "data.csv").write_text("a,b,class\n1,2,no\n2,5,yes\n0,1,no\n4,4,yes\n")
    monkeypatch.chdir(tmp_path)


def assert_has_keys(document, keys_by_path):
    for path, keys in keys_by_path.items():
        node = document
        for part in filter(None, path.split(".")):
            node = node[int(part) if part.isdigit() else part]
        assert set(keys.split()) <= set(node), path


@pytest.mark.parametrize("command", OPTIONS)
def test_help_lists_released_options(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    expected = {f"--{name.replace('_', '-')}" for name in OPTIONS[command].split()}
    assert expected <= set(re.findall(r"--[a-z-]+", capsys.readouterr().out))


@pytest.mark.parametrize("name", CHOICES)
def test_released_choices_are_accepted_and_reported(name):
    for choice in CHOICES[name].split():
        result = run_cli_json(f"train gates --{name} {choice}")
        # The report has the scaling that `auto` resolved to.
        assert result["settings"][name] == ("standard" if (name, choice) == ("scale", "auto") else choice)


@pytest.mark.parametrize("command", JSON_FIELDS)
def test_json_has_released_fields(command):
    assert_has_keys(run_cli_json(command), JSON_FIELDS[command])


@pytest.mark.parametrize("arguments", WORKSPACE_KEYS)
def test_workspace_has_released_keys(arguments):
    run_cli(f"train {arguments} --save model.perceptron")
    with zipfile.ZipFile("model.perceptron") as archive:
        document = json.loads(archive.read("workspace.json"))
    assert document["format"] == "perceptron-tui workspace"
    assert_has_keys(document, WORKSPACE_KEYS[arguments])


def test_workspace_has_released_arrays():
    run_cli("train data.csv --test data.csv --degree 2 --scale standard --save model.perceptron")
    expected = {f"{name}.npy" for name in ("x", "labels", "held_out", "stored", "centre", "spread")}
    with zipfile.ZipFile("model.perceptron") as archive:
        assert expected <= set(archive.namelist())
