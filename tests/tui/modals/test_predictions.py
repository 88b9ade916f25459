"""Predictions leave the app as the same tables that the commands write."""

import csv
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.cli.runner import run_cli, run_cli_json
from tests.tui.driver import run_app


def write_noisy_table(path, class_count):
    generator = np.random.default_rng(0)
    labels = np.arange(120) % class_count
    points = generator.normal(labels[:, None], 0.8, (120, 2)).round(3)
    lines = [f"=id{row},{a},{b},c{labels[row]}\n" for row, (a, b) in enumerate(points)]
    Path(path).write_text("id,a,b,class\n" + "".join(lines))


def read_rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.usefixtures("shorten_trials")
async def test_a_file_is_predicted_as_the_command_does_and_nothing_is_replaced_unasked():
    write_noisy_table("train.csv", 2)
    new_rows = "id,a,b,class\n=1+1,0.7,0.7,c0\nq,,3,c1\nr,9,9,c0\n"
    Path("new.csv").write_text(new_rows)
    Path("out.csv").write_text("mine")
    run_cli("train train.csv --preset practical --cutoff 1000000 --save model.perceptron")
    async with run_app("model.perceptron") as driver:
        await driver.press("X", "o")
        await driver.submit("new.csv")
        # The cut-off is above every score, so each row is c0.
        driver.assert_text_visible("Predicted 3 rows", "Filled 1 missing value", "2 of 3 labelled rows right")
        await driver.press("a")
        await driver.submit("new.csv")
        driver.assert_text_visible("That is the file being predicted")
        await driver.press("ctrl+u")
        await driver.submit("out.csv")
        assert Path("out.csv").read_text() == "mine"
        await driver.press("y")
    expected = run_cli("predict model.perceptron --file new.csv --with-columns all").stdout
    assert Path("out.csv").read_text() == expected
    assert read_rows("out.csv")[0]["id"] == "'=1+1"
    assert Path("new.csv").read_text() == new_rows


@pytest.mark.usefixtures("shorten_trials")
async def test_predictions_and_mistakes_of_the_data_are_out_of_fold():
    write_noisy_table("train.csv", 3)
    accuracy = run_cli_json("train train.csv --preset practical")["test_accuracy"]
    async with run_app("train.csv", preset="practical") as driver:
        await driver.press("X", "m")
        driver.assert_text_visible("train first")
        await driver.press("t", "$", "X", "r")
        driver.assert_text_visible("Export 120 predictions", "out of fold")
        await driver.submit("all.csv")
        await driver.press("X", "m")
        await driver.submit("mistakes.parquet")
        in_sample_scores = driver.session.model.decision_function(driver.dataset.x)
    rows = read_rows("all.csv")
    assert [(row["row"], row["id"], row["actual"], row["split"]) for row in rows] == [
        (str(index + 2), f"'=id{index}", f"c{index % 3}", "out of fold") for index in range(120)
    ]
    scores = np.array([[float(row[f"score c{unit}"]) for unit in range(3)] for row in rows])
    assert [row["prediction"] for row in rows] == [f"c{unit}" for unit in scores.argmax(axis=1)]
    assert not np.allclose(scores, in_sample_scores)
    misclassified_ids = [row["id"][1:] for row in rows if row["prediction"] != row["actual"]]
    assert len(misclassified_ids) == round(120 * (1 - accuracy)) > 0
    assert pl.read_parquet("mistakes.parquet")["id"].to_list() == misclassified_ids
