import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.result import train_model
from perceptron_tui.workspace.lesson_files import open_lesson
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from perceptron_tui.workspace.workspace import record_result
from tests.workspace.helpers import assert_same_fields


def train_lesson(lesson, **config_changes):
    workspace = open_lesson(lesson)
    return record_result(
        workspace, train_model(workspace.dataset, update_config(workspace.config, config_changes))
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.perceptron"


def save_modified(path, workspace, modify):
    """Save a workspace, and let `modify` change its document and arrays in place."""
    save_workspace(workspace, path)
    with zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read("workspace.json"))
        arrays = {name: np.load(archive.open(f"{name}.npy")) for name in document["arrays"]}
    modify(document, arrays)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("workspace.json", json.dumps(document))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)


@pytest.mark.parametrize(
    ("lesson", "config_changes"),
    [
        ("gates:xor", {"products": True, "rate": "1/3"}),
        ("gates:xor", {"degree": 2}),
        ("gates", {"rate": "1e30", "init": "1/3,1/7"}),
        ("points", {"degree": 2, "scale": "standard"}),
        ("lines", {}),
        ("bits:ladder", {"refine": False}),
        ("animals", {"preset": "practical"}),
        ("digits", {"epochs": 1}),
    ],
)
def test_saved_workspace_loads_unchanged(lesson, config_changes, path):
    saved = train_lesson(lesson, **config_changes)
    save_workspace(saved, path)
    loaded = load_workspace(path)
    assert_same_fields(replace(loaded, model=None), replace(saved, model=None))
    assert loaded.model.weights.get_unit_values(0) == saved.model.weights.get_unit_values(0)
    np.testing.assert_equal(
        loaded.model.predict_with_scores(saved.dataset.x), saved.model.predict_with_scores(saved.dataset.x)
    )


def test_undecodable_file_name_survives_as_the_title(path):
    save_workspace(replace(open_lesson("gates"), title="caf\udce9.csv"), path)
    assert load_workspace(path).title == "caf\udce9.csv"


def test_newer_version_is_rejected(path):
    save_modified(path, train_lesson("gates"), lambda document, _: document.update(version=3))
    with pytest.raises(InputError, match="saved by a newer perceptron-tui"):
        load_workspace(path)


def test_pickled_array_is_rejected(path):
    save_modified(path, train_lesson("gates"), lambda _, arrays: arrays.update(x=arrays["x"].astype(object)))
    with pytest.raises(InputError, match="damaged"):
        load_workspace(path)


@pytest.mark.parametrize(
    ("modify", "expected_key"),
    [
        (lambda document, _: document.update(title=5), "title"),
        (lambda document, _: document.update(step=-1), "step"),
        (lambda document, _: document.update(screen="nowhere"), "screen"),
        (lambda document, _: document.update(row_names=["one"]), "row_names"),
        (lambda document, _: document.update(rule={"masks": [[0], [1], [99]]}), "rule"),
        (lambda document, _: document.pop("runs"), "runs"),
        (lambda document, _: document["settings"].update(rate=0), "settings"),
        (lambda document, _: document["schema"].update(shape=[2, 2]), "shape"),
        (lambda document, _: document["runs"][0].update(curve=[[1]]), "curve"),
        (lambda document, _: document["model"]["units"].pop(), "units"),
        (lambda document, _: document["model"].update(denominator=0), "denominator"),
        (lambda document, _: document["model"]["fills"].pop(), "fills"),
        (lambda document, _: document["model"].update(pairs=[[0, 99]]), "pairs"),
        (lambda document, _: document["model"]["readout"].update(kind="argmax"), "readout"),
        (lambda document, _: document["layout"].update(unused_positions=[0]), "layout"),
        (lambda _, arrays: arrays.update(row_ids=arrays["row_ids"][1:]), "row_ids"),
        (lambda _, arrays: arrays.update(x=arrays["x"][1:]), "x"),
        (lambda _, arrays: arrays.update(x=arrays["x"].astype(str)), "x"),
        (lambda _, arrays: arrays.update(labels=arrays["labels"] + 2), "labels"),
    ],
)
def test_invalid_content_is_rejected_by_key(modify, expected_key, path):
    save_modified(path, train_lesson("lines"), modify)
    with pytest.raises(InputError, match=rf"is damaged: .*`[^`]*\b{expected_key}\b"):
        load_workspace(path)


def test_corrupt_bytes_give_an_error_or_the_same_workspace(path):
    save_workspace(train_lesson("points", degree=2, scale="standard"), path)
    content, expected = path.read_bytes(), load_workspace(path)
    rng, rejected_count = random.Random(0), 0
    for _ in range(300):
        corrupt = bytearray(content[: rng.choice([len(content), rng.randrange(1, len(content))])])
        corrupt[rng.randrange(len(corrupt))] ^= 1 << rng.randrange(8)
        path.write_bytes(corrupt)
        try:
            loaded = load_workspace(path)
        except InputError:
            rejected_count += 1
        else:
            assert_same_fields(replace(loaded, model=None), replace(expected, model=None))
            x = expected.dataset.x
            np.testing.assert_equal(
                loaded.model.predict_with_scores(x), expected.model.predict_with_scores(x)
            )
    assert rejected_count > 200
