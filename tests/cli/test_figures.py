"""The files that `train --figure` writes."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.cli.runner import run_cli

pytestmark = pytest.mark.usefixtures("working_directory")


def read_texts(path):
    return [element.text for element in ElementTree.parse(path).iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("spam", "strongest words"),
        ("lines", "middle"),
        ("lines --figure-kind boundary", "score of middle"),
        ("gates:or --init zeros --bias 0 --figure-step 0", "the weights are 0"),
        ("gates:xor --hidden 2 --figure-kind weights", "layer 2"),
        ("gates:xor --degree 2 --figure-kind weights", "stored sample"),
        ("points --figure-kind curve", "Accuracy by epoch"),
        ("points --figure-step 999", "points · after step 24"),
    ],
)
def test_each_kind_of_model_has_a_figure(arguments, expected_text):
    run_cli(f"train {arguments} --figure figure.svg")
    assert expected_text in read_texts("figure.svg")


def test_names_stay_text():
    Path("names.csv").write_text("$a_1$ \\frac{,日本\x1b,class\n0,0,_x\n1,3,$\\bad$\n2,1,<b>&\n")
    assert "font" not in run_cli("train names.csv --figure names.svg").stderr
    assert {"$a_1$ \\frac{", "日本\\x1b", "_x", "$\\bad$", "<b>&"} <= set(read_texts("names.svg"))
    assert run_cli("train names.csv --figure names.png").stderr.count("font") == 1
    with Image.open("names.png") as image:
        image.verify()


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_a_figure_is_reproducible_and_replaced_only_if_unedited(suffix, monkeypatch):
    path, command = Path(f"figure.{suffix}"), f"train points --figure figure.{suffix}"
    run_cli(command)
    content = path.read_bytes()
    # Matplotlib takes the date of a file from this variable.
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    run_cli(command)
    assert path.read_bytes() == content
    path.write_bytes(content + b"\n")
    assert "--force" in run_cli(command, check=False).stderr
    assert path.read_bytes() == content + b"\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--figure a.jpg", "must end in .svg, .pdf or .png"),
        ("--figure-kind curve", "--figure-kind needs --figure FILE"),
        ("--figure a.svg --figure-step -1", '--figure-step: "-1" is not an integer'),
    ],
)
def test_invalid_options_are_rejected_before_training(arguments, message):
    result = run_cli(f"train points {arguments}", check=False)
    assert (result.exit_status, result.stdout) == (2, "") and message in result.stderr


def test_the_missing_extra_is_named_before_training(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run_cli("train points --figure a.svg", check=False)
    assert (result.exit_status, result.stdout) == (2, "") and "pip install '.[figures]'" in result.stderr
