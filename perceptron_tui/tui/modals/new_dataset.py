"""The menu of new datasets, and the forms for an empty table and an empty grid."""

from collections import Counter
from dataclasses import replace
from enum import StrEnum
from functools import partial

from perceptron_tui.core import limits
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.schema import Feature, Schema, sort_classes
from perceptron_tui.core.data.synthetic import (
    LineOrientation,
    create_empty_dataset,
    create_grid_dataset,
    create_line_detector,
)
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.tui.modals.fields import ChoiceField, FormValues, TextField, create_integer_field
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.tui.modals.generate import create_bits_modal, create_points_modal
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.tui.modals.prompted_entry import start_prompted_entry
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.tui.app import PerceptronApp


class GridLabels(StrEnum):
    CLASSES = "classes"
    OUTPUTS = "outputs"
    FULL_ROWS = "full rows"
    FULL_COLUMNS = "full columns"


_GRID_LABEL_TITLES: dict[str, str] = {
    GridLabels.CLASSES: "Classes: a sample has one name",
    GridLabels.OUTPUTS: "Outputs: a sample has any of the names",
    GridLabels.FULL_ROWS: "Full rows: detect horizontal lines",
    GridLabels.FULL_COLUMNS: "Full columns: detect vertical lines",
}
_LINE_ORIENTATIONS: dict[str, LineOrientation] = {
    GridLabels.FULL_ROWS: LineOrientation.ROWS,
    GridLabels.FULL_COLUMNS: LineOrientation.COLUMNS,
}
_GRID_TEXT = (
    "Make an example in the grid, give it its label with `=`, and add it with `a`. Add a few of each kind, "
    "then train with `t` and `space`. `w` saves the work to a file."
)
_LINE_DETECTOR_TEXT = (
    "Add the grid on show with `a`, or random ones with `g`; they are labelled for you. Train with `t` and "
    "`space`. After that, `f` adds the grids that the model still gets wrong. `w` saves the work to a file."
)


def _parse_names(text: str, min_count: int = 1) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{quote_text(name)} is listed twice")
    if not min_count <= len(names) <= limits.MAX_CLASSES:
        raise InputError(f"give from {min_count} to {limits.MAX_CLASSES:,} names, separated by commas")
    return names


def _create_table_modal() -> FormModal[Workspace]:
    features = TextField("features", "Features", "x1, x2", "Their names, separated by commas.", _parse_names)
    classes = TextField("classes", "Classes", "0, 1", "Their names. More can be added later.", _parse_names)

    def build_workspace(values: FormValues) -> Workspace:
        schema = Schema(tuple(map(Feature, features.read(values))), sort_classes(classes.read(values)))
        return Workspace("my table", create_empty_dataset(schema), TrainingConfig())

    return FormModal("New table", [features, classes], build_workspace, stepwise=True)


class GridModal(FormModal[Workspace]):
    _SIDE_HELP = f"From 1 to {limits.MAX_GRID_SIDE}."
    _HEIGHT = create_integer_field("height", "Rows", 5, _SIDE_HELP, 1, limits.MAX_GRID_SIDE)
    _WIDTH = create_integer_field("width", "Columns", 5, _SIDE_HELP, 1, limits.MAX_GRID_SIDE)
    _LABELS = ChoiceField(
        "labels",
        "Labels",
        GridLabels.CLASSES,
        "Full rows or full columns makes a line detector, and labels each sample for you.",
        _GRID_LABEL_TITLES,
    )
    _NAMES = TextField(
        "names", "Names", "no, yes", "The classes or outputs, separated by commas.", _parse_names
    )

    def __init__(self) -> None:
        fields = [self._HEIGHT, self._WIDTH, self._LABELS, self._NAMES]
        super().__init__("New grid", fields, self._build_workspace, stepwise=True)

    def handle_choice_change(self, name: str) -> None:
        values = self.get_values()
        names = replace(self._NAMES, disabled=values["labels"] in _LINE_ORIENTATIONS)
        fields = [self._HEIGHT, self._WIDTH, self._LABELS, names]
        self.update_fields([replace(field, value=values[field.name]) for field in fields])

    def _build_workspace(self, values: FormValues) -> Workspace:
        height, width = self._HEIGHT.read(values), self._WIDTH.read(values)
        if values["labels"] in _LINE_ORIENTATIONS:
            dataset = create_line_detector(height, width, _LINE_ORIENTATIONS[values["labels"]])
            text = _LINE_DETECTOR_TEXT
        else:
            is_multilabel = values["labels"] == GridLabels.OUTPUTS
            names = _parse_names(values["names"], min_count=1 if is_multilabel else 2)
            dataset = create_grid_dataset(height, width, names, is_multilabel)
            text = _GRID_TEXT
        return Workspace(f"{height}×{width} grid", dataset, TrainingConfig(), text)


def list_new_dataset_items(app: PerceptronApp) -> list[MenuItem]:
    def open_form(modal: FormModal[Workspace]) -> None:
        app.open_modal(modal, app.create_workspace)

    return [
        MenuItem("s", "Samples, typed in by prompts", partial(start_prompted_entry, app)),
        MenuItem("t", "An empty table, to fill or paste into", lambda: open_form(_create_table_modal())),
        MenuItem("g", "A grid with your own classes, or a line detector", lambda: open_form(GridModal())),
        MenuItem("b", "Bit strings, classed by their count of ones", lambda: open_form(create_bits_modal())),
        MenuItem(
            "p", "Generated points: blobs, XOR, circles, moons…", lambda: open_form(create_points_modal())
        ),
    ]


def open_new_dataset_menu(app: PerceptronApp) -> None:
    app.push_screen(MenuModal("New dataset", list_new_dataset_items(app)))
