"""A dataset keeps every row and column of its file through edits, undo, saves and export."""

import csv
import random

import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.tables import export_dataset
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.session import Session
from perceptron_tui.workspace.sources import SourceRequest, open_source
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from tests.workspace.helpers import apply_random_edit, assert_same_fields

PETS = [
    "id,species,name,weight,born,colour",
    '101,cat,"Tom, Jr.",4,2020-01-05,grey',
    "102,dog,Rex,20.5,2019-03-01,brown",
    "103,hen,Ada,2,2021-07-09,brown",
    "104,cat,Kit,,2018-02-11,black",
    "105,dog,Bo,31,,black",
    "106,hen,Pip,1.5,2022-12-30,grey",
]


@pytest.fixture
def open_lines(tmp_path):
    """A function that writes lines to a CSV file, and returns its workspace."""

    def open_csv(lines, test_lines=None, **read_options):
        (tmp_path / "data.csv").write_text("\n".join(lines) + "\n")
        test_file = None
        if test_lines:
            test_file = str(tmp_path / "test.csv")
            (tmp_path / "test.csv").write_text("\n".join(test_lines) + "\n")
        request = SourceRequest(str(tmp_path / "data.csv"), ReadOptions(**read_options), test_file=test_file)
        return open_source(request).workspace

    return open_csv


@pytest.fixture
def export_lines(tmp_path):
    def export(dataset):
        export_dataset(dataset, tmp_path / "export.csv")
        return (tmp_path / "export.csv").read_text().splitlines()

    return export


@pytest.mark.parametrize(
    "read_options", [{}, {"features": ("colour", "weight")}, {"classes": ("hen", "dog")}], ids=str
)
def test_export_after_saving_reproduces_the_file(open_lines, export_lines, read_options, tmp_path):
    workspace = open_lines(PETS, **read_options)
    assert set(workspace.dataset.schema.feature_names) == {"weight", "colour"}
    save_workspace(workspace, tmp_path / "work.perceptron")
    loaded = load_workspace(tmp_path / "work.perceptron")
    assert_same_fields(loaded.dataset, workspace.dataset)
    assert export_lines(loaded.dataset) == PETS


def test_row_edits_keep_unused_cells_and_excluded_rows(open_lines, export_lines):
    dataset = open_lines(PETS, classes=("cat", "dog")).dataset
    dataset = edits.set_label(dataset, 0, 1)
    dataset = edits.set_cell(dataset, 2, 0, "3.5")
    dataset = edits.delete_row(dataset, 3)
    dataset = edits.duplicate_row(dataset, 1)
    dataset = edits.add_row(dataset, [9, 0], 0)
    assert export_lines(dataset) == [
        PETS[0],
        '101,dog,"Tom, Jr.",4,2020-01-05,grey',
        PETS[2],
        PETS[3],
        PETS[2],
        "104,cat,Kit,3.5,2018-02-11,black",
        PETS[6],
        ",cat,,9,,black",
    ]


def test_column_edits_keep_the_order_and_apply_to_excluded_rows(open_lines, export_lines):
    dataset = open_lines(PETS, classes=("cat", "dog")).dataset
    dataset = edits.rename_feature(dataset, 1, "coat")
    dataset = edits.add_feature(edits.delete_feature(dataset, 0), "age")
    dataset = edits.rename_class(dataset, 0, "tiger")
    assert export_lines(dataset)[:4] == [
        "id,species,name,born,coat,age",
        '101,tiger,"Tom, Jr.",2020-01-05,grey,0',
        "102,dog,Rex,2019-03-01,brown,0",
        "103,hen,Ada,2021-07-09,brown,0",
    ]


def test_feature_cannot_take_the_name_of_an_unused_column(open_lines):
    with pytest.raises(InputError, match='already a column named "born"'):
        edits.rename_feature(open_lines(PETS).dataset, 0, "born")


@pytest.mark.parametrize("header", [[], PETS[:1]])
def test_pasted_rows_keep_their_unused_cells(open_lines, export_lines, header):
    rows = ["A7,dog,Rex,8,2001-01-01,white", "108,cat,Zed,3,,grey"]
    dataset = edits.paste_rows(open_lines(PETS, classes=("cat", "dog")).dataset, "\n".join(header + rows))
    assert export_lines(dataset) == PETS + rows


def test_test_file_keeps_its_unused_cells_and_other_classes(open_lines, export_lines):
    rows = ["201,fox,Red,6,2001-01-01,brown", "202,cat,Zed,3,2002-02-02,grey"]
    dataset = open_lines(PETS, [PETS[0], *rows], classes=("cat", "dog")).dataset
    assert dataset.schema.classes == ("cat", "dog")
    assert dataset.test_mask.tolist() == [False] * 4 + [True]
    assert export_lines(dataset) == PETS + rows


@pytest.mark.parametrize(
    ("header", "label", "expected_header"),
    [
        ("shade,a,b", (), "shade,a,b"),
        ("shade,a,b", ("shade",), "shade (label),a,b"),
        ("class,a,b", ("class",), "class,a,b"),
    ],
)
def test_exported_label_is_marked_only_if_it_must_be(
    open_lines, export_lines, header, label, expected_header, tmp_path
):
    rows = ["x,0.5,1.5", "y,1.5,2.25", "x,2.5,0.75", "y,3.5,4.5"]
    assert export_lines(open_lines([header, *rows], label=label).dataset) == [expected_header, *rows]
    assert load_dataset(str(tmp_path / "export.csv")).dataset.schema.classes == ("x", "y")


def test_rows_are_numbered_by_their_line_after_selection_and_edits(open_lines):
    dataset = open_lines([*PETS[:3], "", *PETS[3:]], classes=("cat", "dog")).dataset
    assert dataset.get_row_numbers(range(4)).tolist() == [2, 3, 6, 7]
    dataset = edits.add_row(edits.delete_row(dataset, 1), [1, 0], 0)
    assert dataset.get_row_numbers(range(4)).tolist() == [2, 6, 7, 9]
    assert (dataset.find_row(7), dataset.find_row(3)) == (2, None)


def test_row_ids_survive_edits(open_lines):
    dataset = edits.set_cell(open_lines(PETS).dataset, 3, 0, "5")
    dataset = edits.duplicate_row(edits.delete_row(dataset, 0), 1)
    assert dataset.row_ids.tolist() == [1, 2, 6, 3, 4, 5]


def test_random_edits_are_autosaved_and_undone_with_all_columns(open_lines, export_lines, open_session):
    session = Session(open_lines(PETS, classes=("cat", "dog")), lambda: None, pytest.fail)
    rng = random.Random(0)
    for _ in range(60):
        session.apply_edit("an edit", dataset=apply_random_edit(rng, session.dataset))
        assert len(set(session.dataset.row_ids.tolist())) == len(session.dataset)
    session.close()
    assert_same_fields(open_session("last").dataset, session.dataset)
    while session.undo():
        pass
    assert export_lines(session.dataset) == PETS


def test_titanic_exports_all_twelve_columns(shared_data, export_lines):
    path = shared_data / "titanic.csv"
    dataset = edits.set_label(load_dataset(str(path)).dataset, 0, 1)
    expected = path.read_text().splitlines()
    expected[1] = expected[1].replace("1,0,3", "1,1,3")
    assert list(csv.reader(export_lines(dataset))) == [
        [cell.strip() for cell in row] for row in csv.reader(expected)
    ]
