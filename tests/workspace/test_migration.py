"""The files in version-1/ and its expected.json were written by release 0.1.0. Never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from perceptron_tui.workspace.recent import get_autosave_directory, list_recent_autosaves
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from tests.workspace.helpers import assert_same_fields, wait_until_idle

VERSION_1_DIRECTORY = Path(__file__).parent / "version-1"
EXPECTED = json.loads((VERSION_1_DIRECTORY / "expected.json").read_text())


def load_version_1(name):
    return load_workspace(VERSION_1_DIRECTORY / f"{name}.perceptron")


def assert_released_predictions(model, dataset, expected):
    x = dataset.x[: 40 : expected["row_stride"]]
    assert model.schema.format_labels(model.predict(x)) == expected["labels"]
    np.testing.assert_allclose(model.predict_with_scores(x)[0], expected["scores"], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", EXPECTED)
def test_model_predicts_as_released_before_and_after_saving_again(name, tmp_path):
    workspace, expected = load_version_1(name), EXPECTED[name]
    assert (len(workspace.dataset), workspace.step) == (expected["sample_count"], expected["step"])
    assert_released_predictions(workspace.model, workspace.dataset, expected)
    save_workspace(workspace, tmp_path / "work.perceptron")
    reloaded = load_workspace(tmp_path / "work.perceptron")
    assert_released_predictions(reloaded.model, reloaded.dataset, expected)
    assert_same_fields(reloaded.dataset, workspace.dataset)
    assert (reloaded.config, reloaded.runs) == (workspace.config, workspace.runs)


@pytest.mark.parametrize("name", EXPECTED)
def test_resumed_session_predicts_as_released(name, open_session):
    session = open_session(VERSION_1_DIRECTORY / f"{name}.perceptron")
    wait_until_idle(session)
    assert not session.is_stale
    assert_released_predictions(session.model, session.dataset, EXPECTED[name])


def test_exact_weights_config_and_runs_are_kept():
    workspace = load_version_1("points")
    assert workspace.dataset.x.T.tolist() == [
        [-2, -1.25, -1.75, 1, 0.75, 0.25],
        [1.75, 0.25, -0.5, 2, 0.75, 1.75],
    ]
    assert list(map(str, workspace.model.weights.get_unit_values(0))) == ["-3/10", "1/40", "-1/5"]
    assert (str(workspace.config.learning_rate), workspace.config.max_epochs) == ("1/10", 200)
    assert workspace.runs[0].updates_by_epoch == ((1, 6), (2, 5), (3, 1), (4, 0))


def test_ground_truth_and_row_names_are_kept():
    lines, bits = load_version_1("refined"), load_version_1("decision-list").dataset
    assert lines.is_refined and lines.dataset.schema.shape == (3, 3)
    assert lines.dataset.ground_truth.masks == ((0, 3, 6), (1, 4, 7), (2, 5, 8))
    assert (bits.ground_truth.cutoffs, bits.decision_list.unit_order) == ((15, 5), (0, 1))
    assert load_version_1("row-names").dataset.row_names[:2] == ("sparrow", "gecko")


def test_categories_missing_values_and_test_rows_are_kept():
    dataset = load_version_1("kernel").dataset
    assert dataset.schema.features[1].categories == ("blue", "red")
    assert np.isnan(dataset.x[2, 0])
    assert dataset.test_mask.tolist() == [False] * 6 + [True] * 2


def test_spliced_autosave_is_listed_and_resumed(open_session):
    shutil.copytree(VERSION_1_DIRECTORY / "autosave", get_autosave_directory())
    assert [(entry.title, entry.sample_count) for entry in list_recent_autosaves(30)] == [("points", 7)]
    session = open_session("last")
    assert session.workspace.screen == "table"
    assert session.dataset.x.T.tolist() == [
        [9, -1.25, -1.75, 1, 0.75, 0.75, 0.25],
        [1.75, 0.25, 7.5, 2, 0.75, 0.75, 1.75],
    ]
