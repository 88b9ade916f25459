"""The keys of docs/cleaning.md do what the page says."""

import csv
import re
from pathlib import Path

import numpy as np

from perceptron_tui.workspace.sources import SourceRequest, open_source
from tests.tui.driver import run_app

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"
KEY_NAMES = {"enter", "escape", "space", "tab", "right", "down", "shift+down"}


def parse_steps(page):
    """Return the keys and the expected text of each row of the tables that are titled `keys`."""
    steps = []
    for table in re.findall(r"^\| keys \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE):
        for line in table.splitlines():
            keys, _, expected_text = line.strip("| ").split(" | ")
            steps.append((re.findall("`(.+?)`", keys.replace(r"\|", "|")), expected_text))
    return steps


async def test_the_page_leads_from_the_messy_file_to_a_saved_model():
    steps, path = (
        parse_steps((DOCS_DIRECTORY / "cleaning.md").read_text("utf-8")),
        DOCS_DIRECTORY / "pumps.csv",
    )
    assert len(steps) > 15
    async with run_app(path) as driver:
        for keys, expected_text in steps:
            for key in keys:
                await (driver.press(key) if key in KEY_NAMES else driver.type_text(key))
            driver.assert_text_visible(expected_text)

    workspace = open_source(SourceRequest("pumps.perceptron")).workspace
    dataset = workspace.dataset
    with path.open(newline="") as stream:
        expected_labels = ["ok" if row["repair_cost"] == "0" else "failed" for row in csv.DictReader(stream)]
    assert dataset.schema.format_labels(dataset.labels) == expected_labels
    assert dataset.schema.feature_names == ("site", "temperature", "vibration", "hours")
    assert np.nanmin(dataset.x) >= 0
    assert workspace.model.output_coding.cutoff is not None
