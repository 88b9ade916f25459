"""What the sample editors share: a selected sample among all the rows, or among those of a view."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from textual.binding import Binding

from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_integer
from perceptron_tui.core.text import format_count, format_list
from perceptron_tui.tui.new_classes import find_unconfirmed_classes
from perceptron_tui.tui.sample_list import SampleList
from perceptron_tui.tui.screens.workbench import WorkbenchScreen
from perceptron_tui.tui.widgets.virtual_table import JUMP_BINDINGS, get_jump_distance
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.modals.form import PromptModal
lazy from perceptron_tui.tui.modals.menu import ConfirmModal
lazy from perceptron_tui.tui.retraining import retrain


class DataScreen(WorkbenchScreen):
    FOOTER_PRIORITY: ClassVar[tuple[str, ...]] = (
        "retrain",
        "leave_subset",
        "clear_view",
        "show_train",
        "gate",
        "fix",
    )
    BINDINGS = [
        Binding("x,delete", "delete", "delete", id="delete", tooltip="Delete the selected sample"),
        Binding("y", "duplicate", id="duplicate", tooltip="Duplicate the selected sample"),
        Binding("G", "go_to", id="go_to", tooltip="Go to a sample by its row number"),
        *JUMP_BINDINGS,
        Binding(
            "C",
            "show_columns",
            "columns",
            id="columns",
            tooltip="Columns: the label, types, histograms and classes",
        ),
        Binding(
            "tab", "switch_editor", id="switch_editor", tooltip="Switch between the table and the editor"
        ),
        Binding("escape", "leave_subset", "back", id="leave_subset", tooltip="Back to Results"),
        Binding(
            "escape", "clear_view", "all rows", id="clear_view", tooltip="Remove the filters and the sort"
        ),
        Binding(
            "T", "retrain", "retrain", id="retrain", tooltip="Train to the end, without leaving the data"
        ),
    ]

    _samples: SampleList | None = None

    @property
    def samples(self) -> SampleList:
        session, view = self.session, self.view_state.row_view
        predictor = session.row_predictor
        if predictor and view and view.is_in_sample and predictor.is_out_of_fold:
            predictor = replace(predictor, model_evaluation=None)
        samples = SampleList(
            self.dataset,
            view,
            predictor,
            frozenset(self.conflict_rows),
            self.view_state.selection,
            session.config.test_size is SplitMethod.GIVEN,
        )
        # An equal list is reused, since it has cached its predictions.
        if self._samples is None or samples != self._samples:
            self._samples = samples
        return self._samples

    @property
    def selected_position(self) -> int:
        return self.samples.find_position(self.view_state.row_index)

    @property
    def selected_row(self) -> int:
        if len(self.dataset) and not len(self.samples):
            raise InputError(f"no row is listed; {self.app.get_key_label('clear_view')} removes the filter")
        if not len(self.samples):
            raise InputError(f"there are no samples yet; add one with {self.app.get_key_label('add')}")
        return self.samples.get_row(self.selected_position)

    def select_position(self, position: int) -> None:
        if len(self.samples):
            self.view_state.row_index = self.samples.get_row(position)

    def get_page_size(self) -> int:
        """Return how many samples are visible at once."""
        raise NotImplementedError

    def get_selected_column(self) -> ColumnReference:
        return ColumnReference(ColumnRole.FEATURE, 0)

    def describe_row(self, row: int) -> str:
        return f"row {self.dataset.get_row_number(row):,}"

    def append_samples(self, description: str, dataset: Dataset) -> None:
        """Apply an edit that adds rows at the end, and select the last."""
        self.session.apply_edit(description, dataset=dataset)
        self.view_state.row_index = len(dataset) - 1

    def edit_row(self, verb: str, row: int, dataset: Dataset) -> None:
        """Apply an edit of one row. `verb`, such as "deleting", names it for undo."""
        self.session.apply_edit(f"{verb} {self.describe_row(row)}", dataset=dataset)

    def reveal_row(self, row: int) -> None:
        """Put the cursor on a row, and drop the view if it hides that row."""
        if not self.samples.is_listed(row):
            self.view_state.row_view = None
        self.view_state.row_index = row

    @contextmanager
    def keep_position(self) -> Iterator[None]:
        """Keep the cursor at its position in a view, while rows are added or deleted."""
        position, row_count = self.selected_position, len(self.dataset)
        yield
        if self.view_state.row_view and len(self.dataset) != row_count:
            self.view_state.row_index = self.samples.get_row(position) if len(self.samples) else 0

    def confirm_new_classes(self, edited: Dataset, proceed: Callable[[], object]) -> None:
        names = find_unconfirmed_classes(self.dataset.schema, edited.schema)
        if not names:
            proceed()
            return
        question = f"This paste creates {format_count(len(names), 'class', 'classes')}: {format_list(names)}."
        self.app.push_screen(ConfirmModal("New class", question, "paste", proceed))

    def paste_text(self, text: str) -> None:
        dataset = self.dataset

        def apply_paste(edited: Dataset) -> None:
            self.append_samples("the paste", edited)
            message = f"Added {format_count(len(edited) - len(dataset), 'sample')}"
            unlabelled_count = np.count_nonzero(~edited.labelled_mask[len(dataset) :])
            if unlabelled_count:
                message += f", {unlabelled_count:,} without a label: predicted, but not trained on"
            self.app.notify(f"{message}.")

        self.app.run_job(
            "Pasting",
            lambda _: self.parse_pasted_rows(dataset, text),
            lambda edited: self.confirm_new_classes(edited, partial(apply_paste, edited)),
        )

    def parse_pasted_rows(self, dataset: Dataset, text: str) -> Dataset:
        """This runs in a worker thread."""
        return edits.paste_rows(dataset, text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        view = self.view_state.row_view
        match action:
            case "switch_editor":
                return bool(self.dataset.schema.shape)
            case "leave_subset":
                return view is not None and view.is_from_results
            case "clear_view":
                return view is not None and not view.is_from_results
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if binding.id == "retrain" and not (self.session.is_stale and self.samples.is_long_or_filtered):
            return ""
        return super().get_footer_label(binding)

    def action_undo(self) -> None:
        with self.keep_position():
            super().action_undo()

    def action_redo(self) -> None:
        with self.keep_position():
            super().action_redo()

    def action_retrain(self) -> None:
        retrain(self.app)

    def action_delete(self) -> None:
        row = self.selected_row
        message = f"Deleted {self.describe_row(row)}. {self.format_key('undo')} brings it back."
        with self.keep_position():
            self.edit_row("deleting", row, edits.delete_row(self.dataset, row))
        self.app.notify_with_keys(message)

    def action_duplicate(self) -> None:
        row = self.selected_row
        self.edit_row("duplicating", row, edits.duplicate_row(self.dataset, row))
        self.select_position(self.samples.find_position(row + 1))

    def action_go_to(self) -> None:
        dataset, current_number = self.dataset, self.dataset.get_row_number(self.selected_row)
        numbers = dataset.get_row_numbers(np.arange(len(dataset)))
        first, last = int(numbers.min()), int(numbers.max())

        def go_to_row(text: str) -> None:
            number = parse_integer(text, first, last)
            row = dataset.find_row(number)
            if row is None:
                raise InputError(f"row {number:,} is not among the samples")
            self.reveal_row(row)
            self.select_position(self.selected_position)

        help_text = f"A number from {first:,} to {last:,}."
        self.app.push_screen(PromptModal("Go to", "Row", go_to_row, str(current_number), help_text))

    def action_jump(self, key: str) -> None:
        distance = get_jump_distance(key, self.get_page_size(), len(self.samples))
        self.select_position(self.selected_position + distance)

    def action_show_columns(self) -> None:
        self.view_state.requested_column = self.get_selected_column()
        self.view_state.data_screen_name = self.app.screen_name
        self.app.show_screen(ScreenName.COLUMNS)

    def action_switch_editor(self) -> None:
        is_table = self.app.screen_name is ScreenName.TABLE
        self.app.show_screen(ScreenName.DATA if is_table else ScreenName.TABLE)

    def action_clear_view(self) -> None:
        self.view_state.row_view = None

    def action_leave_subset(self) -> None:
        self.action_clear_view()
        self.app.show_screen(ScreenName.RESULTS)
