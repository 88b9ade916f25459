"""Selecting rows of the table, and the actions on all the selected rows at once."""

from collections.abc import Callable

import numpy as np
from textual.binding import Binding
from textual.content import Content

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.text import format_count
from perceptron_tui.tui.bindings import bind_group
from perceptron_tui.tui.screens.table_view import TableViewScreen
from perceptron_tui.tui.text import plain_text
from perceptron_tui.tui.widgets.sample_table import SELECTED
from perceptron_tui.workspace.table.selection import Selection
lazy from perceptron_tui.workspace.table import bulk_edits, clipboard, conditions

# While rows are selected, the footer lists only these actions, besides help and quit.
SELECTION_LABELS = {
    "relabel": "label",
    "fill": "fill",
    "delete": "delete",
    "copy": "copy",
    "mark_test": "test",
    "clear_selection": "unselect",
}


class TableSelectionScreen(TableViewScreen):
    BINDINGS = [
        *bind_group(
            "extend_selection",
            {"shift+up": -1, "shift+down": 1, "K": -1, "J": 1},
            "Select a range of rows; J and K do too",
            key_display="shift+↑↓",
        ),
        Binding("V", "toggle_row", id="select_row", tooltip="Select or unselect this row, and move down"),
        Binding("*", "toggle_all", id="select_all", tooltip="Select all the listed rows, or none"),
        Binding(
            "+", "select_matching", id="select_matching", tooltip="Select the rows that meet a condition"
        ),
        Binding("Y", "copy", "copy", id="copy", tooltip="Copy the selected rows to the clipboard"),
        Binding("H", "mark_test", "test", id="mark_test", tooltip="Hold the selected rows out as test rows"),
        Binding("escape", "clear_selection", "unselect", id="clear_selection", tooltip="Unselect all rows"),
    ]

    @property
    def selection(self) -> Selection:
        return self.view_state.selection or Selection()

    @property
    def has_selection(self) -> bool:
        return bool(len(self.samples.selected_rows))

    @property
    def target_rows(self) -> IntArray:
        """The rows that an action applies to: the selected ones or, without any, that of the cursor."""
        return self.samples.selected_rows if self.has_selection else np.array([self.selected_row])

    def describe_rows(self, rows: IntArray) -> str:
        return self.describe_row(int(rows[0])) if len(rows) == 1 else format_count(len(rows), "row")

    def list_status_parts(self) -> list[Content]:
        parts = super().list_status_parts()
        if self.has_selection:
            parts.insert(0, plain_text(f"{len(self.samples.selected_rows):,} selected", SELECTED))
        return parts

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "clear_selection":
            return self.has_selection
        if action in ("clear_view", "leave_subset") and self.has_selection:
            return False
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if self.has_selection and binding.id and binding.id not in ("help", "quit"):
            return SELECTION_LABELS.get(binding.id, "")
        return (
            ""
            if binding.id in ("relabel", "fill", "copy", "mark_test")
            else super().get_footer_label(binding)
        )

    def edit_rows(
        self, verb: str, rows: IntArray, edit: Callable[[Dataset, IntArray], Dataset], message: str
    ) -> None:
        """Apply `edit` as one step of undo, and unselect. `verb` is as in "deleting", `message` "Deleted"."""
        dataset, subject = self.dataset, self.describe_rows(rows)

        def apply_edit(edited: Dataset) -> None:
            with self.keep_position():
                self.session.apply_edit(f"{verb} {subject}", dataset=edited)
            self.action_clear_selection()
            self.app.notify_with_keys(f"{message} {subject}. {self.format_key('undo')} undoes it.")

        self.run_table_job(verb.capitalize(), lambda _: edit(dataset, rows), apply_edit)

    def action_extend_selection(self, step: int) -> None:
        samples = self.samples
        position = samples.find_position(self.selected_row)
        self.select_position(position + step)
        self.view_state.selection = self.selection.extend_range(
            self.dataset, samples.rows, position, self.selected_position
        )

    def action_toggle_row(self) -> None:
        self.view_state.selection = self.selection.toggle_rows(self.dataset, np.array([self.selected_row]))
        self.select_position(self.selected_position + 1)

    def action_toggle_all(self) -> None:
        self.view_state.selection = self.selection.toggle_rows(self.dataset, self.samples.rows)

    def action_select_matching(self) -> None:
        def select_rows(matches: conditions.Matches) -> None:
            self.view_state.selection = self.selection.set_rows(self.dataset, self.samples.rows[matches.mask])
            self.select_position(int(matches.mask.argmax()))

        self.open_condition_prompt("Select", select_rows)

    def action_clear_selection(self) -> None:
        self.view_state.selection = None

    def action_delete(self) -> None:
        if self.has_selection:
            rows = self.target_rows
            self.view_state.row_index = int(rows[0])
            self.edit_rows("deleting", rows, bulk_edits.delete_rows, "Deleted")
        else:
            super().action_delete()

    def action_duplicate(self) -> None:
        if self.has_selection:
            self.edit_rows("duplicating", self.target_rows, bulk_edits.duplicate_rows, "Duplicated")
        else:
            super().action_duplicate()

    def action_copy(self) -> None:
        rows = self.target_rows
        self.app.copy_to_clipboard(clipboard.format_rows(self.dataset, rows))
        self.app.notify(f"Copied {self.describe_rows(rows)}.")

    def action_mark_test(self) -> None:
        rows, samples = self.target_rows, self.samples
        is_test = not all(map(samples.is_test_row, rows))
        dataset, config = bulk_edits.mark_test_rows(self.dataset, self.session.config, rows, is_test)
        verb = "marking" if is_test else "unmarking"
        self.session.apply_edit(
            f"{verb} {self.describe_rows(rows)} for the test", dataset=dataset, config=config
        )
        self.action_clear_selection()
        assert dataset.test_mask is not None
        if test_count := np.count_nonzero(dataset.test_mask):
            self.app.notify(f"Runs are now tested on the {format_count(int(test_count), 'row')} marked test.")
        else:
            self.app.notify("No row is marked test, so runs are tested as the preset says.")
