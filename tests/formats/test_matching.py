"""A saved model predicts the same from a file, a typed input, Python and its exported function."""

import csv
import io
import random
import runpy

import pytest

from perceptron_tui import api
from perceptron_tui.formats.matching import MISSING_INDEX, CategoryMatcher
from tests.cli.runner import run_cli, run_cli_json
from tests.formats.builders import CASES_DIRECTORY

# Each column has its training values, and other spellings, missing values and unknown values.
COLUMNS = {
    "colour": (
        ["red", "Dark Blue", "none", "é"],
        ["Red", " RED ", "dark  blue.", "None", "É", "null", "pink"],
    ),
    "doors": (["2", "4", "more"], ["4.0", "+2", "4e0", "$4", "More", "5", "NA"]),
    "region": (["NA", "EU", "AS"], ["eu", "na", "N/A", "?", "OC"]),
    "zip": (["01001", "02002", "30003"], ["1001", "30003.0", "99999"]),
    "genotype": (["Aa", "aa", "Bb"], ["AA", "bb", "####"]),
    "dose": (["1 kg", "5 g", "unknown"], ["1 KG", "1", "Unknown"]),
    "age": (["20", "35.5", "50", "-999"], ["-999.0", "?", "NULL", "4e1"]),
}


def format_row(cells):
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerow(cells)
    return buffer.getvalue()


def predict_in_every_interface(directory, header, rows):
    """Return the labels from each interface, and the scores from each interface that has them."""
    model_path, data_path = directory / "model.perceptron", directory / "inputs.csv"
    data_path.write_text("".join(map(format_row, [header, *rows])))
    from_file = run_cli_json(f"predict {model_path} --file {data_path}")["predictions"]
    typed_inputs = " ".join(f"'({','.join(row)})'" for row in rows)
    typed = run_cli_json(f"predict {model_path} {typed_inputs}")["predictions"]
    model = api.load(model_path)
    labels = {
        "file": [prediction["label"] for prediction in from_file],
        "typed": [prediction["label"] for prediction in typed],
        "Python": model.predict(rows).tolist(),
        "exported": list(map(runpy.run_path(str(directory / "model.py"))["predict"], rows)),
    }
    scores = [[prediction["scores"][0] for prediction in predictions] for predictions in (from_file, typed)]
    return labels, [*scores, model.scores(rows)[:, 0].tolist()]


def train_and_export(directory, source, options=""):
    run_cli(
        f"train {source} {options} --save {directory / 'model.perceptron'} --python {directory / 'model.py'}"
    )


@pytest.mark.parametrize(
    ("name", "header", "value"),
    [("export-category.csv", "colour", "Red"), ("export-levels.csv", "doors", "4.0")],
)
def test_another_spelling_matches_its_category_in_every_interface(tmp_path, name, header, value):
    train_and_export(tmp_path, CASES_DIRECTORY / name)
    labels, _ = predict_in_every_interface(tmp_path, [header], [[value]])
    assert labels == {"file": ["y"], "typed": ["y"], "Python": ["y"], "exported": ["y"]}


@pytest.mark.parametrize("seed", range(12))
def test_every_interface_predicts_the_same_for_random_spellings(tmp_path, seed):
    rng = random.Random(seed)
    names = rng.sample(sorted(COLUMNS), 3)
    rows = [[*(rng.choice(COLUMNS[name][0]) for name in names), rng.choice("pqr")] for _ in range(28)]
    source = tmp_path / "train.csv"
    source.write_text("".join(map(format_row, [[*names, "class"], *rows])))
    model_options = ["", "--products", "--degree 2", "--scale standard --keep average"][seed % 4]
    train_and_export(tmp_path, source, f"--missing=-999,unknown --epochs 5 {model_options}")

    # One row shows that a value does not depend on the other values in its file.
    for row_count in (1, 1, 30):
        inputs = [[rng.choice(rng.choice(COLUMNS[name])) for name in names] for _ in range(row_count)]
        labels, scores = predict_in_every_interface(tmp_path, names, inputs)
        assert labels == dict.fromkeys(labels, labels["typed"]), inputs
        assert scores == [pytest.approx(scores[1])] * 3, inputs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NA", 0),
        ("N/A", MISSING_INDEX),
        ("-999.0", MISSING_INDEX),
        ("007", 1),
        ("7.0", 2),
        ("aa", 4),
        ("AA", None),
        (" light  Red.", 5),
        ("blue", None),
    ],
)
def test_an_exact_match_precedes_a_missing_value_and_then_a_unique_key(text, expected):
    matcher = CategoryMatcher(("NA", "007", "7", "Aa", "aa", "light red"), missing_tokens=("-999",))
    assert matcher.find_index(text) == expected
