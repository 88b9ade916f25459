"""Changes of a column's role and type, and of the label's classes."""

import numpy as np
import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.column_catalog import ColumnCatalog, count_missing_values
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import FeatureType, NumberedFeatures, Schema
from perceptron_tui.core.errors import InputError, OperationCancelledError
from perceptron_tui.core.matrices import are_matrices_equal
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.csv import export_csv_dataset
from perceptron_tui.lessons.reader import load_lesson
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.column_edits import (
    cut_column,
    merge_classes,
    set_column_type,
    set_label_column,
    toggle_column_use,
)
from perceptron_tui.workspace.storage import WorkspaceFile, load_workspace
from perceptron_tui.workspace.workspace import Workspace
from tests.workspace.helpers import assert_same_fields

TABLE = """\
code,size,colour,rooms,quality
17,0.1,red,2,5
4,10,blue,1,6
9,,red,3,7
23,-2.5,,2,5
8,1e-07,blue,,6
12,3,green,1,
"""


@pytest.fixture
def read_table(tmp_path):
    def read(text=TABLE, **options):
        (tmp_path / "table.csv").write_text(text)
        options = {"label": ("quality",), "exclude": ("code",)} | options
        return load_dataset(str(tmp_path / "table.csv"), ReadOptions(**options)).dataset

    return read


@pytest.fixture
def reopen(tmp_path):
    def save_and_load(dataset):
        path = tmp_path / "saved.perceptron"
        WorkspaceFile(None).save(Workspace("saved", dataset, TrainingConfig()), path, True)
        return load_workspace(path).dataset

    return save_and_load


def apply_edit(edit, dataset, name, *arguments):
    catalog = ColumnCatalog(dataset)
    return edit(dataset, catalog[catalog.find_name(name)], *arguments)


def assert_same_samples(actual, expected):
    assert (actual.schema, actual.unused_features) == (expected.schema, expected.unused_features)
    assert_same_fields(actual.get_row_arrays(), expected.get_row_arrays())
    np.testing.assert_equal(*(dataset.excluded and vars(dataset.excluded) for dataset in (actual, expected)))


@pytest.mark.parametrize("classes", [(), ("5", "6")])
@pytest.mark.parametrize(
    ("edit", "name", "arguments", "options"),
    [
        (toggle_column_use, "code", (), {"exclude": (), "features": ("code", "size", "colour", "rooms")}),
        (toggle_column_use, "size", (), {"exclude": ("code", "size")}),
        (set_column_type, "rooms", (FeatureType.CATEGORY,), {"categorical": ("rooms",)}),
    ],
)
def test_an_edit_equals_reading_the_file_with_that_option(
    read_table, edit, name, arguments, options, classes
):
    actual = apply_edit(edit, read_table(classes=classes), name, *arguments)
    assert_same_samples(actual, read_table(classes=classes, **options))


def test_a_new_label_equals_reading_the_file_with_it_and_restores_excluded_rows(read_table):
    actual = apply_edit(set_label_column, read_table(classes=("5", "6")), "colour")
    assert_same_samples(actual, read_table(label=("colour",)))


@pytest.mark.parametrize(
    "steps",
    [
        [(set_column_type, "size", FeatureType.CATEGORY), (set_column_type, "size", FeatureType.NUMBER)],
        [(set_column_type, "size", FeatureType.TEXT), (set_column_type, "size", FeatureType.NUMBER)],
        [(toggle_column_use, "code"), (toggle_column_use, "code")],
        [
            (set_column_type, "colour", FeatureType.TEXT),
            (toggle_column_use, "colour"),
            (toggle_column_use, "colour"),
            (set_column_type, "colour", FeatureType.CATEGORY),
        ],
        [(set_label_column, "rooms"), (set_label_column, "quality")],
        [(set_label_column, "code"), (set_label_column, "quality")],
    ],
)
def test_round_trips_through_saved_files_keep_earlier_edits(read_table, reopen, steps):
    expected = actual = edits.set_cell(edits.delete_row(read_table(), 0), 0, 0, "0.3")
    for edit, name, *arguments in steps:
        edited = apply_edit(edit, actual, name, *arguments)
        actual = reopen(edited)
        assert_same_samples(actual, edited)
    assert_same_samples(actual, expected)


def test_cutting_keeps_the_numbers_unused_and_can_be_repeated(read_table, tmp_path):
    dataset = apply_edit(cut_column, read_table(), "quality", [6])
    assert dataset.schema.format_labels(dataset.labels) == ["<6", ">=6", ">=6", "<6", ">=6", "?"]
    dataset = apply_edit(cut_column, dataset, "quality class", [7, 6])
    export_csv_dataset(dataset, tmp_path / "cut.csv")
    assert (tmp_path / "cut.csv").read_text().splitlines()[1:4] == [
        "17,0.1,red,2,5,<6",
        "4,10,blue,1,6,6 to <7",
        "9,,red,3,7,>=7",
    ]
    assert dataset.schema.feature_names == ("size", "colour", "rooms")

    relabelled = apply_edit(cut_column, edits.set_label(dataset, 0, 2), "quality class", [6])
    assert [feature.name for feature in relabelled.unused_features] == ["code", "quality", "quality class"]


def test_merging_classes_preserves_unlabelled_rows(read_table):
    dataset = merge_classes(read_table(), [0, 2])
    assert dataset.schema.format_labels(dataset.labels) == ["5+7", "6", "5+7", "5+7", "6", "?"]


def test_an_image_regains_its_shape_with_its_last_pixel(reopen):
    dataset = load_lesson("digits").dataset
    name = dataset.schema.feature_names[5]
    without_pixel = reopen(apply_edit(toggle_column_use, dataset, name))
    assert without_pixel.schema.shape == ()
    assert_same_samples(apply_edit(toggle_column_use, without_pixel, name), dataset)


def test_one_of_several_outputs_can_become_the_label(read_table):
    dataset = read_table("code,x,a,b\n1,5,0,1\n2,7,1,1\n3,6,,0\n", label=("a", "b"))
    assert sum(count_missing_values(dataset).values()) == 1
    dataset = apply_edit(set_label_column, dataset, "a")
    assert dataset.schema.format_labels(dataset.labels) == ["0", "1", "?"]
    assert dataset.unused_x.tolist() == [[1, 1], [2, 1], [3, 0]]


def test_millions_of_sparse_features_stay_lazy(reopen):
    x = SparseMatrix.from_row_lengths(np.array([2, np.nan, 0.5]), np.array([0, 6, 6]), [2, 1], 3_000_000)
    dataset = Dataset(Schema(NumberedFeatures(range(1, 3_000_001)), ("a", "b")), x, np.int16([0, 1]))
    edited = reopen(apply_edit(toggle_column_use, dataset, "x7"))
    np.testing.assert_array_equal(edited.unused_x, [[np.nan], [0.5]])
    restored = apply_edit(toggle_column_use, edited, "x7")
    assert restored.schema == dataset.schema
    assert are_matrices_equal(restored.x, x)
    with pytest.raises(InputError, match="must stay numbers"):
        apply_edit(set_column_type, dataset, "x7", FeatureType.CATEGORY)


@pytest.mark.parametrize(
    ("edit", "name", "arguments", "message"),
    [
        (set_column_type, "colour", [FeatureType.NUMBER], 'row 2, column "colour": "red" is not a number'),
        (cut_column, "quality", [[8]], "no row would be >=8; the values are from 5 to 7"),
        (toggle_column_use, "quality", [], "the label is always used"),
    ],
)
def test_an_impossible_edit_says_why(read_table, edit, name, arguments, message):
    with pytest.raises(InputError, match=message):
        apply_edit(edit, read_table(), name, *arguments)


def test_a_true_rule_fixes_the_columns():
    with pytest.raises(InputError, match="fixed by its true rule"):
        apply_edit(toggle_column_use, load_lesson("bits").dataset, "bit1")


def test_the_progress_callback_can_cancel(read_table):
    def cancel(fraction):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        apply_edit(toggle_column_use, read_table(), "size", cancel)
