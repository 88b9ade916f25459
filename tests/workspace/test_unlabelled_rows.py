"""Rows without a label are kept and predicted, but never trained on or scored."""

import numpy as np
import pytest

from perceptron_tui.formats.writers.tables import export_dataset
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.storage import load_workspace
from tests.cli.runner import run_cli, run_cli_json
from tests.workspace.helpers import train_to_end, wait_until_idle

UNLABELLED_ROWS = ["50,-70,", ",3,"]


def create_rows(count, class_count):
    rng = np.random.RandomState(0)
    return [
        f"{rng.randint(9) + 8 * (row % class_count)},{rng.randint(9)},c{row % class_count}"
        for row in range(count)
    ]


def write_csv(path, rows, header="a,b,class"):
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def train_json(path, options):
    result = run_cli_json(f"train {{}} {options}", path)
    return {key: value for key, value in result.items() if key not in ("train_seconds", "notes")}


@pytest.mark.parametrize(
    ("row_count", "class_count", "options"),
    [
        (30, 2, "--epochs 20"),
        (60, 2, ""),
        (60, 3, ""),
        (60, 3, "--multiclass ovr --keep pocket --test 0"),
        (60, 2, "--degree 2 --test 0.25"),
        (60, 2, "--products"),
    ],
)
def test_unlabelled_rows_do_not_change_the_result(row_count, class_count, options, tmp_path):
    rows = create_rows(row_count, class_count)
    expected = train_json(write_csv(tmp_path / "labelled.csv", rows), options)
    assert train_json(write_csv(tmp_path / "mixed.csv", rows + UNLABELLED_ROWS), options) == expected


def test_unlabelled_rows_do_not_change_the_separability_check(tmp_path):
    rows = ["0,0,no", "0,1,yes", "1,0,yes", "1,1,no"]
    expected = run_cli_json("check {}", write_csv(tmp_path / "labelled.csv", rows))
    assert run_cli_json("check {}", write_csv(tmp_path / "mixed.csv", UNLABELLED_ROWS + rows)) == expected


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("a,b,class", ["0,0,no", "5,5,", "1,1,yes"]),
        ("a,p (output),q (output)", ["0,0,1", "5,,", "2,1,", "1,1,0"]),
    ],
)
def test_unlabelled_rows_are_saved_and_exported(header, rows, tmp_path):
    path = write_csv(tmp_path / "data.csv", rows, header)
    run_cli("train {} --save {}", path, tmp_path / "work.perceptron")
    workspace = load_workspace(tmp_path / "work.perceptron")
    assert workspace.runs[-1].sample_count == 2
    export_dataset(workspace.dataset, tmp_path / "export.csv")
    assert (tmp_path / "export.csv").read_text() == path.read_text()


def test_unlabelled_test_rows_are_kept_but_not_scored(tmp_path):
    train_path = write_csv(tmp_path / "train.csv", ["0,0,no", "1,1,yes"])
    test_path = write_csv(tmp_path / "test.csv", ["2,2,yes", *UNLABELLED_ROWS])
    path = tmp_path / "work.perceptron"
    result = run_cli_json("train {} --test {} --save {}", train_path, test_path, path)
    assert (result["test_samples"], result["test_accuracy"], len(load_workspace(path).dataset)) == (1, 1, 5)


def test_pasted_rows_without_a_label_are_predicted_but_not_trained_on(open_session):
    session = open_session("points")
    session.apply_edit("the paste", dataset=edits.paste_rows(session.dataset, "-3\t0\n4\t1"))
    dataset = session.dataset
    assert dataset.schema.format_labels(dataset.labels[5:]) == ["0", "?", "?"]
    train_to_end(session)
    # The lesson's own model, from its six labelled rows.
    assert session.model.weights.float_values.tolist() == [[-0.3, 0.025, -0.2]]
    evaluation = session.model_evaluation.evaluation
    assert evaluation.y_pred[6:].tolist() == [1, 0]
    assert evaluation.train.rows.tolist() == list(range(6))


def test_unlabelled_rows_stay_so_when_classes_change(open_session):
    dataset = edits.paste_rows(open_session("points").dataset, "1\t1\tA\n2\t2\t")
    dataset = edits.rename_class(dataset, 0, "Z")
    assert dataset.schema.format_labels(dataset.labels[5:]) == ["Z", "A", "?"]


def test_removing_every_label_leaves_nothing_to_score_or_train_on(open_session):
    session = open_session("points")
    train_to_end(session)
    dataset, label = edits.parse_label(session.dataset, "?")
    for row in range(len(dataset)):
        dataset = edits.set_label(dataset, row, label)
    session.apply_edit("removing the labels", dataset=dataset)
    wait_until_idle(session)
    assert session.model_evaluation is None
    train_to_end(session)
    assert "no " in str(session.playback.error)
