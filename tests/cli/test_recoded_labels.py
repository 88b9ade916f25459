"""A model whose classes were cut, merged or renamed is scored on the original file."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.workspace.column_edits import cut_column, merge_classes
from perceptron_tui.workspace.edits import rename_class
from perceptron_tui.workspace.sources import SourceRequest, open_source
from perceptron_tui.workspace.storage import save_workspace
from tests.cli.runner import run_cli

LABEL = ColumnReference(ColumnRole.LABEL, 0)


def cut_at_two(dataset):
    return cut_column(dataset, LABEL, [2])


def cut_and_rename(dataset):
    return rename_class(rename_class(cut_at_two(dataset), 0, "0"), 1, "1")


def merge_into_former_names(dataset):
    return merge_classes(merge_classes(dataset, [0, 1], "0"), [1, 2], "1")


@pytest.mark.parametrize("header", ["a,b,grade\n", ""])
@pytest.mark.parametrize(
    ("edit", "low", "high"),
    [(cut_at_two, "<2", ">=2"), (cut_and_rename, "0", "1"), (merge_into_former_names, "0", "1")],
)
def test_original_labels_are_converted(working_directory, header, edit, low, high):
    grades = [0, 1, 2, 3] * 2
    rows = [f"{10 * grade + index}.5,0.5,{grade}\n" for index, grade in enumerate(grades)]
    Path("grades.csv").write_text(header + "".join(rows))
    workspace = open_source(SourceRequest("grades.csv")).workspace
    save_workspace(replace(workspace, dataset=edit(workspace.dataset)), Path("edited.perceptron"))
    run_cli("train edited.perceptron --save edited.perceptron")
    result = run_cli("predict edited.perceptron --file grades.csv")
    actual = [row["actual"] for row in csv.DictReader(result.stdout.splitlines())]
    assert actual == [low, low, high, high] * 2
    assert "8 of 8 labelled rows right" in result.stderr
