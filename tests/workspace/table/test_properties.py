"""Views, selections and bulk edits, on random data of every kind, against plain Python."""

import copy
import math
import random

import numpy as np
import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.column_layout import ColumnLayout, ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import ignore_progress
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema, create_numbered_features
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.workspace.table import bulk_edits, clipboard
from perceptron_tui.workspace.table.columns import LABEL_COLUMN, SPARSE_COLUMN, list_data_columns
from perceptron_tui.workspace.table.conditions import match_rows, parse_condition
from perceptron_tui.workspace.table.search import find_cell
from perceptron_tui.workspace.table.selection import Selection
from perceptron_tui.workspace.table.view import RowView
from perceptron_tui.workspace.undo import UndoStack
from perceptron_tui.workspace.workspace import Workspace
from tests.workspace.helpers import assert_same_fields

ROW_COUNT = 40
KINDS = ("mixed", "multilabel", "sparse")
COLOURS, TEXTS = ("red", "Blue", "<=50K"), ("a good film", "Bad", "so-so")
SIZE = ColumnReference(ColumnRole.FEATURE, 0)


def create_dataset(kind, seed=0):
    rng = np.random.RandomState(seed)
    x = rng.randint(0, 3, (ROW_COUNT, 3)).astype(float)
    labels = rng.randint(-1, 2, ROW_COUNT).astype(np.int16)
    if kind == "sparse":
        return Dataset(Schema(create_numbered_features(3), ("a", "b")), SparseMatrix.from_dense(x), labels)
    x[rng.rand(*x.shape) < 0.15] = np.nan
    if kind == "multilabel":
        labels = np.where(labels[:, None] < 0, 255, rng.randint(0, 2, (ROW_COUNT, 2))).astype(np.uint8)
    features = (Feature("size"), Feature("colour", COLOURS), Feature("note", TEXTS, is_text=True))
    return Dataset(
        Schema(features, ("a", "b"), is_multilabel=kind == "multilabel"),
        x,
        labels,
        line_numbers=np.arange(2, ROW_COUNT + 2),
        unused_features=(Feature("name", tuple(f"n{row}" for row in range(ROW_COUNT))),),
        unused_x=np.arange(ROW_COUNT, dtype=np.uint8)[:, None],
        layout=ColumnLayout((1, 2, 3), (0,), (4,)),
    )


def choose_rows(rng, dataset):
    return np.array(rng.sample(range(len(dataset)), rng.randint(1, len(dataset) // 3)))


def apply_random_edit(rng, dataset):
    rows, column = choose_rows(rng, dataset), rng.choice(list_data_columns(dataset))
    choices = {LABEL_COLUMN: ["a", "b", "?"], SPARSE_COLUMN: ["1:0.5 3:2", ""]}.get(
        column, ["?", "0.5", "300"]
    )
    texts = rng.choices(choices, k=rng.choice([1, len(rows)]))
    candidates = [
        lambda: bulk_edits.duplicate_rows(dataset, rows) if len(dataset) < ROW_COUNT else dataset,
        lambda: bulk_edits.delete_rows(dataset, rows) if len(dataset) > ROW_COUNT // 2 else dataset,
        lambda: bulk_edits.reorder_rows(dataset, rows),
        lambda: bulk_edits.mark_test_rows(dataset, TrainingConfig(), rows[:1], True)[0],
        lambda: bulk_edits.write_cells(dataset, rows, {column: texts}),
    ]
    return rng.choice(candidates)()


def filter_rows(dataset, text, column=SIZE):
    condition = parse_condition(text, dataset, column)
    return np.flatnonzero(match_rows(dataset, None, condition, np.arange(len(dataset))).mask)


@pytest.mark.parametrize("kind", KINDS)
def test_bulk_edits_are_undone_exactly_and_a_view_keeps_its_rows(kind):
    rng, stack = random.Random(kind), UndoStack()
    workspace = Workspace("data", create_dataset(kind), TrainingConfig())
    expected_datasets = []
    for _ in range(80):
        dataset = workspace.dataset
        expected_datasets.append(copy.deepcopy(dataset))
        view = RowView.from_dataset(dataset).filter_rows(dataset, choose_rows(rng, dataset), "some")
        view = view.sort_rows(dataset, None, rng.choice([SIZE, LABEL_COLUMN]), rng.random() < 0.5)
        listed_ids = dataset.row_ids[view.list_rows(dataset)].tolist()
        edited = apply_random_edit(rng, dataset)
        assert_same_fields(dataset, expected_datasets[-1])

        old_ids, new_ids = set(dataset.row_ids.tolist()), set(edited.row_ids.tolist())
        assert len(new_ids) == len(edited)
        actual_ids = edited.row_ids[view.list_rows(edited)].tolist()
        assert [item for item in actual_ids if item in old_ids] == [
            item for item in listed_ids if item in new_ids
        ]
        assert set(actual_ids) - old_ids == new_ids - old_ids
        before, workspace = workspace, workspace.apply_changes(dataset=edited)
        stack.push("an edit", before, workspace)
    for expected in reversed(expected_datasets):
        _, workspace = stack.undo(workspace)
        assert_same_fields(workspace.dataset, expected)


@pytest.mark.parametrize("is_descending", [False, True])
def test_sorting_is_stable_ignores_case_and_puts_missing_values_last(is_descending):
    dataset = create_dataset("mixed")
    for index, get_key in enumerate([int, lambda code: COLOURS[int(code)].lower()]):
        values = dataset.x[:, index].tolist()
        present = [row for row in range(ROW_COUNT) if not math.isnan(values[row])]
        expected = sorted(present, key=lambda row: get_key(values[row]), reverse=is_descending)
        expected += [row for row in range(ROW_COUNT) if row not in present]
        column = ColumnReference(ColumnRole.FEATURE, index)
        view = RowView.from_dataset(dataset).sort_rows(dataset, None, column, is_descending)
        assert view.list_rows(dataset).tolist() == expected


@pytest.mark.parametrize(
    ("kind", "text", "is_expected"),
    [
        ("mixed", "1", lambda x, label: x[0] == 1),
        ("mixed", "1..2", lambda x, label: 1 <= x[0] <= 2),
        ("mixed", "< 2", lambda x, label: x[0] < 2),
        ("mixed", "missing", lambda x, label: math.isnan(x[0])),
        ("mixed", "colour = blue", lambda x, label: x[1] == 1),
        ("mixed", "colour <=50K", lambda x, label: x[1] == 2),
        ("mixed", "colour != missing", lambda x, label: not math.isnan(x[1])),
        ("mixed", "note = GOOD", lambda x, label: x[2] == 0),
        ("mixed", "class = ?", lambda x, label: label == -1),
        ("multilabel", "class = a+b", lambda x, label: label.tolist() == [1, 1]),
        ("multilabel", "b = 0", lambda x, label: label[1] == 0),
        ("sparse", "x2 != 0", lambda x, label: x[1] != 0),
    ],
)
def test_a_condition_matches_the_expected_rows(kind, text, is_expected):
    dataset = create_dataset(kind)
    expected = [row for row in range(ROW_COUNT) if is_expected(dataset.x[row], dataset.labels[row])]
    assert filter_rows(dataset, text).tolist() == expected != []


@pytest.mark.parametrize("text", ["", "big", "colour > 1", "colour = green", "~1", "misclassified", "> ?"])
def test_a_condition_that_cannot_apply_is_an_input_error(text):
    with pytest.raises(InputError):
        filter_rows(create_dataset("mixed"), text)


def test_find_reaches_unused_columns_texts_labels_and_sparse_features():
    def find(dataset, query):
        return find_cell(dataset, query, np.arange(ROW_COUNT)[::-1], ignore_progress)

    mixed, sparse = create_dataset("mixed"), create_dataset("sparse")
    assert find(mixed, "N17") == (17, ColumnReference(ColumnRole.UNUSED, 0))
    assert find(mixed, "FILM") == (
        np.flatnonzero(mixed.x[:, 2] == 0)[-1],
        ColumnReference(ColumnRole.FEATURE, 2),
    )
    assert find(mixed, "zebra") is None
    assert find(sparse, "x3") == (np.flatnonzero(sparse.x[:, 2])[-1], SPARSE_COLUMN)
    assert find(sparse, "b") == (np.flatnonzero(sparse.labels == 1)[-1], LABEL_COLUMN)


def test_a_range_shrinks_back_and_keeps_the_rows_selected_before_it():
    dataset, listed_rows = create_dataset("mixed"), np.array([9, 3, 7, 1, 5])
    selection, position = Selection().toggle_rows(dataset, np.array([5])), 2
    for step, expected in ((1, [1, 5, 7]), (1, [1, 5, 7]), (-1, [1, 5, 7]), (-1, [5, 7]), (-1, [3, 5, 7])):
        selection = selection.extend_range(dataset, listed_rows, position, position + step)
        position += step
        assert np.flatnonzero(selection.get_mask(dataset)).tolist() == expected


def test_copied_rows_pasted_over_others_make_them_equal():
    dataset = create_dataset("mixed")
    sources, targets = np.arange(20), np.arange(20, 40)
    block = clipboard.parse_block(clipboard.format_rows(dataset, sources))
    pasted = clipboard.paste_block(dataset, block, targets, list_data_columns(dataset), ignore_progress)
    assert pasted.schema == dataset.schema
    for name in ("x", "labels", "unused_x"):
        np.testing.assert_array_equal(getattr(pasted, name)[targets], getattr(dataset, name)[sources])
