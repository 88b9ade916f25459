"""Samples: a table to edit, beside a live plot."""

import math
from functools import partial

import numpy as np
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding

from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.formats.typed_input import format_value
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.scatter import View
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.new_classes import LabelParser
from perceptron_tui.tui.screens.table_selection import TableSelectionScreen
from perceptron_tui.tui.widgets.cell_editor import CellEdit, CellEditor, CellInput
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.sample_table import FIRST_DATA_COLUMN
from perceptron_tui.tui.widgets.virtual_table import VirtualTable
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.screen_name import ScreenName
from perceptron_tui.workspace.table.columns import (
    LABEL_COLUMN,
    SPARSE_COLUMN,
    get_column_name,
    list_data_columns,
)
lazy from perceptron_tui.tui.cell_text import describe_cell
lazy from perceptron_tui.tui.modals.sample import open_add_sample
lazy from perceptron_tui.tui.screens.point_editor import PointEditorScreen
lazy from perceptron_tui.workspace.table import bulk_edits, clipboard

NUMBER_START_CHARACTERS = frozenset("0123456789-.")


class SamplesScreen(TableSelectionScreen):
    TITLE = "Samples"
    AUTO_FOCUS = "#samples"
    DEFAULT_CSS = """
    SamplesScreen.-bit-string.-narrow, SamplesScreen.-bit-string.-standard {
        #workbench { layout: vertical; }
        #workbench #table-column { min-width: 100%; max-width: 100%; }
        LessonPanel { display: none; }
    }
    """
    BINDINGS = [
        *bind_group("move", ARROW_STEPS, "Move through the table", key_display="arrows"),
        Binding("a", "add", "add", id="add", tooltip="Add a sample"),
        Binding("enter", "edit", "edit", id="edit", tooltip="Edit the cell; typing a number does too"),
        Binding("=", "relabel", "label", id="relabel", tooltip="Relabel this sample, or the selected ones"),
        Binding("E", "fill", "fill", id="fill", tooltip="Fill this column in the selected, or listed, rows"),
        Binding(
            "space", "flip", "flip", id="flip", tooltip="Flip a 0 or 1, or go to the next category or class"
        ),
        Binding(
            "p",
            "place_points",
            "place",
            id="place_points",
            tooltip="Place, move and delete points on the plot",
        ),
        Binding("v", "next_view", "view", id="view", tooltip="Another view of the features"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._cell_editor = CellEditor(id="cell-editor")
        self._edited_column = LABEL_COLUMN

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._cell_editor

    def refresh_view(self) -> None:
        self.set_class(len(self.dataset.schema.shape) == 1, "-bit-string")
        super().refresh_view()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self._cell_editor.is_open:
            return False
        if action == "place_points":
            return not get_plot_sample(self.dataset).is_reduced
        if action == "next_view":
            return self.has_unplotted_inputs()
        return super().check_action(action, parameters)

    def on_key(self, event: events.Key) -> None:
        starts_number = event.character in NUMBER_START_CHARACTERS and event.key not in self.active_bindings
        if starts_number and not self._cell_editor.is_open:
            with self.app.report_errors():
                self.action_edit(event.character or "")

    def on_descendant_focus(self) -> None:
        if not self._cell_editor.has_focus_within:
            self._cell_editor.close()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self._cell_editor.region.contains_point(event.screen_offset):
            self._cell_editor.close()

    def on_screen_suspend(self) -> None:
        self._cell_editor.close()

    @on(VirtualTable.Selected)
    def _edit_clicked_cell(self) -> None:
        self.action_edit()

    @on(Plot.Clicked)
    def _open_point_editor_at(self, event: Plot.Clicked) -> None:
        if self.can_edit_points():
            lattice = self.get_lattice()
            self.action_place_points()
            if isinstance(self.app.screen, PointEditorScreen):
                self.app.screen.click_point((event.x, event.y), lattice)

    def action_move(self, dx: int, dy: int) -> None:
        self.select_position(self.selected_position + dy)
        self.table.move_cursor(self.selected_position, self.table.cursor_column + dx)

    def action_add(self) -> None:
        schema = self.dataset.schema
        suggested_label: Array | None = None
        if schema.is_multilabel:
            suggested_label = np.zeros(len(schema.classes), np.uint8)
        elif len(self.samples):
            suggested_label = self.samples.get_label(self.selected_row)
        open_add_sample(
            self.app, suggested_label, lambda edited: self.append_samples("adding a sample", edited)
        )

    def action_edit(self, typed: str = "") -> None:
        self._edit_cells(np.array([self.selected_row]), self.table.cursor_data_column, typed)

    def action_relabel(self) -> None:
        self._edit_cells(self.target_rows, LABEL_COLUMN, is_bulk=self.has_selection)

    def action_fill(self) -> None:
        """Without a selection, fill the column in every listed row."""
        rows = self.target_rows if self.has_selection else self.samples.rows
        self._edit_cells(rows, self.table.cursor_data_column, is_bulk=True)

    def _edit_cells(
        self, rows: IntArray, column: ColumnReference, typed: str = "", is_bulk: bool = False
    ) -> None:
        dataset, row, label_parser = self.dataset, self.selected_row, LabelParser()
        is_label = column == LABEL_COLUMN

        def store_text(text: str) -> None:
            if is_label:
                label_parser.parse_label(dataset, text)
            write_text = partial(bulk_edits.write_cells, texts_by_column={column: [text]})
            if not is_bulk:
                self.edit_row("relabelling" if is_label else "editing", row, write_text(dataset, rows))
                return
            # Invalid text is reported in the editor, even if a worker makes the edit.
            write_text(dataset.select_rows(rows[:1]), np.arange(1))
            verb, message = ("relabelling", "Relabelled") if is_label else ("filling", "Filled")
            self.edit_rows(verb, rows, write_text, message)

        name = format_feature_name(get_column_name(dataset, column))
        text, hint, choices = describe_cell(dataset, row, column)
        edit = CellEdit(
            f"{self.describe_rows(rows).capitalize()}, {name}", text, hint, store_text, choices, is_bulk
        )
        self._edited_column = column
        self.table.move_cursor(self.selected_position)
        cell = self.table.get_cell_region(self.selected_position, self.table.get_column_index(column))
        self._cell_editor.open(cell, edit, typed)

    @on(CellEditor.Submitted)
    def _move_to_next_cell(self, event: CellEditor.Submitted) -> None:
        """Moving sideways wraps around between the label and the first column."""
        table = self.table
        if event.dx:
            index = table.get_column_index(self._edited_column) - FIRST_DATA_COLUMN + event.dx
            row_step, index = divmod(index, table.label_column)
            if 0 <= self.selected_position + row_step < len(self.samples):
                self.action_move(FIRST_DATA_COLUMN + index - table.cursor_column, row_step)
        else:
            self.action_move(0, event.dy)

    @on(CellInput.BlockPasted)
    def _paste_over_cells(self, event: CellInput.BlockPasted) -> None:
        self._cell_editor.close()
        dataset, block = self.dataset, clipboard.parse_block(event.text)
        rows = self.target_rows if self.has_selection else self.samples.rows[self.selected_position :]
        columns = list_data_columns(dataset)
        job = partial(
            clipboard.paste_block, dataset, block, rows, columns[columns.index(self._edited_column) :]
        )

        def apply_paste(edited: Dataset) -> None:
            self.session.apply_edit("the paste", dataset=edited)
            size = f"{format_count(len(block), 'row')} of {format_count(len(block[0]), 'column')}"
            self.app.notify(f"Pasted over {size}.")

        self.app.run_job(
            "Pasting",
            job,
            lambda edited: self.confirm_new_classes(edited, partial(apply_paste, edited)),
            cancellable=True,
        )

    def parse_pasted_rows(self, dataset: Dataset, text: str) -> Dataset:
        try:
            return super().parse_pasted_rows(dataset, text)
        except InputError as error:
            key = self.app.get_key_label("edit", "enter")
            raise InputError(
                t"{error}. To paste over cells instead of adding rows, press {key} first"
            ) from None

    def action_flip(self) -> None:
        row, column = self.selected_row, self.table.cursor_data_column
        dataset, schema = self.dataset, self.dataset.schema
        if column == LABEL_COLUMN and schema.classes and not schema.is_multilabel:
            label = (int(dataset.labels[row]) + 1) % len(schema.classes)
            self.edit_row("relabelling", row, edits.set_label(dataset, row, label))
            return
        if column.role is ColumnRole.FEATURE and column != SPARSE_COLUMN:
            index = column.column_index
            feature, value = schema.features[index], float(dataset.x[row, index])
            has_next_value = value in (0, 1) or (feature.categories and not math.isnan(value))
            if has_next_value and not feature.is_text:
                next_text = format_value((value + 1) % (len(feature.categories) or 2), feature)
                self.edit_row("editing", row, edits.set_cell(dataset, row, index, next_text))
                return
        self.action_edit()

    def action_place_points(self) -> None:
        self.view_state.view = View.FEATURES
        self.app.show_screen(ScreenName.PLACING)

    def action_next_view(self) -> None:
        self.reveal_plot()
        self.view_state.select_next_view(self.dataset, self.session.compatible_model)
