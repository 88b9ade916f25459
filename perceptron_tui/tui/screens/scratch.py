"""What Grid and Bits share: a scratch input that keys change at once, and the model's verdict on it."""

from enum import Enum, auto

import numpy as np
from textual.binding import Binding
from textual.content import Content

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.explain.metrics import describe_verification
from perceptron_tui.tui.bindings import bind_group, get_action_name
from perceptron_tui.tui.modals.fields import NO, YES
from perceptron_tui.tui.screens.data import DataScreen
from perceptron_tui.tui.text import MUTED, WARNING
from perceptron_tui.tui.widgets.lines import Line, Span, set_border_titles
from perceptron_tui.tui.widgets.verdict import VerdictPanel
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.table.view import RowView
lazy from perceptron_tui.tui.modals.fields import BooleanField, FormValues
lazy from perceptron_tui.tui.modals.form import FormModal

# These leave the footer to the keys that browse and edit the samples.
UNLISTED_WHILE_VIEWING = frozenset({"add", "clear", "eraser", "generate", "move_on_pad"})


class InputMode(Enum):
    """Which input the editor shows. Only `EDITING` changes a sample; in `VIEWING` a change makes a copy."""

    SCRATCH = auto()
    VIEWING = auto()
    EDITING = auto()


class ScratchScreen(DataScreen):
    """A subclass composes a `VerdictPanel`, and an editor with the id `editor`."""

    AUTO_FOCUS = "#editor"
    FOOTER_PRIORITY = (
        "leave_subset",
        "clear_view",
        "retrain",
        "edit",
        "to_scratch",
        "clear",
        "add",
        "show_train",
        "fix",
    )
    DEFAULT_CSS = "ScratchScreen.-short LessonPanel { display: none; }"
    BINDINGS = [
        Binding("a", "add", "add", id="add", tooltip="Add the displayed input to the samples"),
        Binding("z,backspace", "clear", "clear", id="clear", tooltip="Clear the input"),
        Binding(
            "=",
            "relabel",
            "label",
            id="relabel",
            tooltip="Set the label: the next class, or which outputs hold",
        ),
        *bind_group(
            "browse",
            {"[": -1, "]": 1, "comma": -1, ".": 1},
            "Show the previous or the next sample",
            key_display="[ ]",
            description="samples",
        ),
        Binding("enter", "edit", "edit", id="edit", tooltip="Edit the selected sample, or finish editing it"),
        Binding("escape", "to_scratch", "scratch", id="to_scratch", tooltip="Back to the scratch input"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._mode = InputMode.SCRATCH
        self._scratch_values: FloatArray = np.zeros(len(self.dataset.schema.features))
        self._scratch_label: Array | int | None = None
        self._last_view: RowView | None = None

    @property
    def mode(self) -> InputMode:
        """A view that was just opened, such as a confusion cell, starts on its first sample."""
        samples = self.samples
        if samples.view is not self._last_view:
            self._last_view = samples.view
            if samples.view:
                self._mode = InputMode.VIEWING
        return self._mode if len(samples) else InputMode.SCRATCH

    @property
    def values(self) -> FloatArray:
        """The displayed input, as (features,)."""
        if self.mode is InputMode.SCRATCH:
            return self._scratch_values
        return np.nan_to_num(self.dataset.x[self.selected_row].astype(np.float64))

    def get_model_input(self) -> FloatArray:
        """Return the displayed input as the model receives it."""
        return self.values

    def get_trial_input(self) -> FloatArray | None:
        is_drawn = self.mode is InputMode.SCRATCH and self.values.any()
        return self.get_model_input() if is_drawn else None

    @property
    def label(self) -> Array | int:
        """The displayed input's label. That of the scratch input follows the true rule until it is set."""
        dataset, schema, label = self.dataset, self.dataset.schema, self._scratch_label
        if self.mode is not InputMode.SCRATCH:
            return np.asarray(dataset.labels[self.selected_row])
        # An edit or an undo may have changed the classes since the label was set.
        if label is not None and np.shape(label) == dataset.labels.shape[1:]:
            return label if schema.is_multilabel else min(int(label), len(schema.classes) - 1)
        true_label = self._compute_true_label(self._scratch_values)
        if true_label is not None:
            return true_label
        return np.zeros(len(schema.classes), np.uint8) if schema.is_multilabel else 0

    def _compute_true_label(self, values: Array) -> Array | None:
        if self.dataset.ground_truth is None:
            return None
        return np.asarray(self.dataset.compute_true_labels(values[None])[0])

    def set_values(self, values: FloatArray) -> None:
        if self.mode is not InputMode.EDITING:
            self._scratch_label = None if self.dataset.ground_truth else self.label
            self._scratch_values, self._mode = values, InputMode.SCRATCH
        elif not np.array_equal(values, self.values):
            row, label = self.selected_row, self.label
            # A label that agreed with the true rule keeps agreeing with it.
            if self.dataset.ground_truth:
                old_label, new_label = self.dataset.compute_true_labels(np.stack([self.values, values]))
                label = new_label if np.array_equal(old_label, label) else label
            self.edit_row("editing", row, edits.replace_row(self.dataset, row, values, label))

    def select_position(self, position: int) -> None:
        super().select_position(position)
        if self.mode is not InputMode.EDITING:
            self._mode = InputMode.VIEWING

    def show_editor_title(self, subtitle: str | Content = "") -> None:
        title = Content("Scratch")
        if self.mode is InputMode.EDITING:
            title = Content.styled(f"Editing {self.describe_row(self.selected_row)}", WARNING)
        elif self.mode is InputMode.VIEWING:
            title = Content(self.describe_row(self.selected_row).capitalize())
        set_border_titles(self.query_one("#editor"), title, subtitle)

    def show_verdict(self, prompt: str = "") -> None:
        """A `prompt` replaces the verdict, while the displayed input is empty or incomplete."""
        panel, model = self.query_one(VerdictPanel), self.session.compatible_model
        set_border_titles(panel, "Verdict", self._describe_model_status())
        values = self.get_model_input()
        expected_label = self._compute_true_label(values)
        captions = self._describe_labels(expected_label)
        if expected_label is None and self.mode is not InputMode.SCRATCH:
            expected_label = self.samples.get_label(self.selected_row)
        if prompt:
            panel.show_message(prompt, [] if self.dataset.ground_truth else captions)
        elif model is None:
            panel.show_message(self.describe_missing_model(), captions)
        else:
            panel.show_verdict(
                model,
                values,
                expected_label=expected_label,
                captions=captions,
                preset=self.session.config.preset,
            )

    def _describe_labels(self, true_label: Array | None) -> list[Line]:
        schema, label = self.dataset.schema, self.label
        if true_label is None:
            prefix = "label "
            if self.mode is InputMode.SCRATCH:
                prefix = f"({self.app.get_key_label('relabel', '=')}) label "
            return [[Span(prefix, MUTED), Span(schema.format_label(label), "bold")]]
        captions = [[Span("true ", MUTED), Span(schema.format_label(true_label), "bold")]]
        if not np.array_equal(true_label, label):
            captions.append([Span("labelled ", MUTED), Span(schema.format_label(label), WARNING)])
        return captions

    def _describe_model_status(self) -> Content:
        evaluation = self.session.model_evaluation
        if self.session.is_stale and self.session.compatible_model:
            return Content.styled("stale: the data or settings changed", WARNING)
        if evaluation and evaluation.verification:
            verification = evaluation.verification
            return Content.styled(
                describe_verification(verification), WARNING if verification.error_count else MUTED
            )
        return Content()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "to_scratch":
            return self.mode is not InputMode.SCRATCH and self.samples.view is None
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if self.mode is InputMode.VIEWING and get_action_name(binding) in UNLISTED_WHILE_VIEWING:
            return ""
        if binding.id == "edit":
            return {InputMode.SCRATCH: "", InputMode.VIEWING: "edit", InputMode.EDITING: "done"}[self.mode]
        return super().get_footer_label(binding)

    def action_add(self) -> None:
        label = self.label
        self.append_samples("adding a sample", edits.add_row(self.dataset, self.get_model_input(), label))
        row_text = self.describe_row(len(self.dataset) - 1)
        self.app.notify(f"Added {row_text}, labelled {self.dataset.schema.format_label(label)}.")

    def action_relabel(self) -> None:
        schema = self.dataset.schema
        if not schema.is_multilabel:
            self._set_label((int(self.label) + 1) % len(schema.classes))
            return

        def store_outputs(values: FormValues) -> None:
            self._set_label(np.array([text == YES for text in values.values()], dtype=np.uint8))

        fields = [
            BooleanField(f"output-{index}", name, YES if output == 1 else NO)
            for index, (name, output) in enumerate(zip(schema.classes, np.asarray(self.label), strict=True))
        ]
        self.app.push_screen(FormModal("Which outputs hold", fields, store_outputs))

    def _set_label(self, label: Array | int) -> None:
        if self.mode is InputMode.SCRATCH:
            self._scratch_label = label
        else:
            row = self.selected_row
            self.edit_row("relabelling", row, edits.set_label(self.dataset, row, label))

    def action_browse(self, distance: int) -> None:
        """From the scratch input, either direction first shows the selected sample."""
        self.select_position(self.selected_position + (0 if self.mode is InputMode.SCRATCH else distance))

    def action_edit(self) -> None:
        self.view_state.row_index = self.selected_row
        self._mode = InputMode.VIEWING if self.mode is InputMode.EDITING else InputMode.EDITING

    def action_clear(self) -> None:
        self.set_values(np.zeros_like(self._scratch_values))

    def action_to_scratch(self) -> None:
        self._mode = InputMode.SCRATCH
