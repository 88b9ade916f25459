from dataclasses import replace

import numpy as np
import pytest

from perceptron_tui.core.training.result import train_model
from perceptron_tui.formats.typed_input import format_sparse_sample, parse_sample
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.model_evaluation import evaluate_saved_model
from perceptron_tui.workspace.sources import SourceRequest, open_source
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from perceptron_tui.workspace.undo import UndoStack
from tests.formats.builders import CASES_DIRECTORY


def open_case(name):
    return open_source(SourceRequest(str(CASES_DIRECTORY / name))).workspace


def list_rows(dataset):
    return [format_sparse_sample(dataset.x[[row]], dataset.schema) for row in range(len(dataset))]


ROWS = ["5:1 47000:1", "9:1 30000:1", "5:1", "9:1"]
EDITS = {
    "set a cell": (lambda data: edits.set_cell(data, 1, 6, "0.5"), [ROWS[0], "7:0.5 9:1 30000:1", *ROWS[2:]]),
    "delete a row": (lambda data: edits.delete_row(data, 1), [ROWS[0], *ROWS[2:]]),
    "duplicate a row": (lambda data: edits.duplicate_row(data, 2), [*ROWS[:3], *ROWS[2:]]),
    "add a row": (lambda data: edits.add_row(data, parse_sample("8:2", data.schema), 1), [*ROWS, "8:2"]),
    "paste": (lambda data: edits.paste_rows(data, "1 6:3\n"), [*ROWS, "6:3"]),
    "delete a feature": (lambda data: edits.delete_feature(data, 4), ["47000:1", ROWS[1], "", ROWS[3]]),
    "rename": (lambda data: edits.rename_feature(data, 4, "a"), ["a:1 47000:1", ROWS[1], "a:1", ROWS[3]]),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_of_sparse_data_is_saved_and_undone(name, tmp_path):
    edit, expected_rows = EDITS[name]
    before = open_case("sparse-index.svm")
    after = replace(before, dataset=edit(before.dataset))
    save_workspace(after, tmp_path / "saved.perceptron")
    saved = load_workspace(tmp_path / "saved.perceptron").dataset
    assert saved.is_sparse
    assert list_rows(saved) == expected_rows
    undo_stack = UndoStack()
    undo_stack.push(name, before, after)
    _, undone = undo_stack.undo(after)
    assert list_rows(undone.dataset) == ROWS
    assert list_rows(undo_stack.redo(undone)[1].dataset) == expected_rows


def test_an_earlier_model_reads_texts_that_were_added_or_edited_later():
    workspace = open_case("free-text.csv")
    model = train_model(workspace.dataset, workspace.config).model
    dataset = edits.set_cell(workspace.dataset, 0, 0, "lunch in my room")
    dataset = edits.add_row(dataset, ["a prize, to claim"], 1)
    dataset = edits.paste_rows(dataset, "spam\tyour prize today\n")
    y_pred = evaluate_saved_model(model, dataset, None).evaluation.y_pred
    assert dataset.schema.format_labels(y_pred[np.array([0, -2, -1])]) == ["ham", "spam", "spam"]
