"""Shows how a file was read, and lets the user change that before it opens."""

from dataclasses import replace
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from perceptron_tui.core.errors import InputError, Message, Parameter, render_message
from perceptron_tui.core.text import capitalize_first, format_count, format_list
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.report import ReadReport
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.modals.file_picker import FilePickerModal
from perceptron_tui.tui.modals.form import PromptModal
from perceptron_tui.tui.modals.import_choices import ColumnRole, ImportChoices
from perceptron_tui.tui.text import ERROR, KEY, MUTED, SUCCESS, plain_text
from perceptron_tui.tui.widgets.lines import Align, Span
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
from perceptron_tui.workspace.sources import OpenedSource, open_loaded_file

PREVIEW_ROW_COUNT = 5
MAX_LISTED_CLASSES = 5

_COLUMNS = (
    Column("column", Align.LEFT, max_width=20),
    Column("use", Align.LEFT),
    Column("type", Align.LEFT),
    Column("values", Align.LEFT, max_width=60, min_width=10),
)
_ROLE_STYLES = {ColumnRole.LABEL: KEY, ColumnRole.FEATURE: SUCCESS}
_PARAMETER_KEYS = {
    "label": "=",
    "labels": "L",
    "features": "space",
    "exclude": "space",
    "categorical": "c",
    "text": "t",
    "missing": "m",
}


def _format_parameter(parameter: Parameter) -> str:
    if parameter.name in _PARAMETER_KEYS:
        return f"the {_PARAMETER_KEYS[parameter.name]} key"
    return f"--{parameter.name} on the command line"


def _format_sentence(message: Message | InputError) -> str:
    text = render_message(message, _format_parameter)
    return f"{capitalize_first(text).rstrip('.')}."


def _format_summary(report: ReadReport) -> Content:
    size = f"{format_count(report.row_count, 'row')}, {format_count(len(report.feature_names), 'feature')}."
    classes = format_list(
        (f"{name} ({count:,})" for name, count in report.class_counts.items()), MAX_LISTED_CLASSES
    )
    return Content.assemble((size, "bold"), plain_text(f" Classes: {classes}."))


class ImportPreviewModal(BaseModal[OpenedSource]):
    """The table has one row for each column of the file. Their order stays fixed while roles change."""

    AUTO_FOCUS = "#columns"
    DEFAULT_CSS = """
    ImportPreviewModal {
        #dialog { width: 110; }
        &.-regular #dialog { padding: 0 1; }
        #summary { max-height: 3; }
        #columns { margin-top: 1; max-height: 11; }
        #notes-scroll {
            height: auto;
            max-height: 6;
            margin-top: 1;
            color: $text-muted;
            &:focus { color: $foreground; }
        }
        &.-short #columns { max-height: 8; }
        &.-short #notes-scroll { max-height: 4; }
        &.-tall #columns { max-height: 18; }
        &.-tall #notes-scroll { max-height: 8; }
    }
    """
    BINDINGS = [
        Binding("enter", "open", "open"),
        Binding("space", "toggle_feature", "use"),
        Binding("equals_sign", "set_label", "label"),
        Binding("c", "toggle_categorical", "category"),
        Binding("t", "toggle_text", "text"),
        Binding("m", "edit_missing", "missing"),
        Binding("L", "pick_labels_file", "labels"),
    ]

    def __init__(self, path: Path, choices: ImportChoices) -> None:
        super().__init__(path.name)
        self._path = path
        self._choices = choices
        self._column_indices = choices.list_column_indices()
        self._first_rows = choices.table.format_rows(PREVIEW_ROW_COUNT)

    def compose_body(self) -> ComposeResult:
        yield Static(id="summary")
        table = VirtualTable(cursor_type=CursorType.ROW, id="columns")
        table.styles.height = len(self._column_indices) + 1
        yield table
        with VerticalScroll(id="notes-scroll"):
            yield Static(id="notes")

    def on_mount(self) -> None:
        self._show_choices(self._choices)

    def _show_choices(self, choices: ImportChoices) -> None:
        self._choices = choices
        if choices.loaded:
            summary, notes = _format_summary(choices.loaded.report), choices.loaded.report.notes
        else:
            summary, notes = plain_text(_format_sentence(choices.error or ""), ERROR), ()
        self.query_one("#summary", Static).update(summary)
        self.query_one("#notes", Static).update(
            Content("\n").join(plain_text(_format_sentence(note)) for note in notes)
        )
        self.query_one("#notes-scroll").display = bool(notes)
        data = TableData(_COLUMNS, len(self._column_indices), self._get_cell, pinned_left=1)
        self.query_one(VirtualTable).show(data)

    def _get_cell(self, row: int, column: int) -> Span:
        index = self._column_indices[row]
        name = self._choices.table.names[index]
        role = self._choices.get_role(name)
        cells = (
            Span(name),
            Span(role, _ROLE_STYLES.get(role, MUTED)),
            Span(self._describe_type(name)),
            Span(self._describe_values(index), MUTED),
        )
        return cells[column]

    def _describe_type(self, name: str) -> str:
        feature = self._choices.features_by_name.get(name)
        if feature is None:
            return ""
        if feature.is_text:
            return "text"
        return (
            format_count(len(feature.categories), "category", "categories")
            if feature.categories
            else "number"
        )

    def _describe_values(self, index: int) -> str:
        """Return the column's first values, or the reason why it is left out."""
        loaded, table = self._choices.loaded, self._choices.table
        if loaded and table.names[index] in loaded.report.ignored_columns:
            return loaded.report.ignored_columns[table.names[index]]
        values = [row[index] or "?" for row in self._first_rows]
        return ", ".join(values if len(values) == len(table) else [*values, "…"])

    def _get_cursor_name(self) -> str:
        if not self._column_indices:
            raise InputError("every column of a sparse matrix is a feature")
        return self._choices.table.names[self._column_indices[self.query_one(VirtualTable).cursor_row]]

    def _apply_options(self, options: ReadOptions) -> None:
        table = self._choices.table
        self.app.run_job("Reading", lambda _: ImportChoices.apply(table, options), self._show_choices)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or self._choices.loaded is not None

    def action_open(self) -> None:
        assert self._choices.loaded is not None
        opened = open_loaded_file(str(self._path), self._choices.options, self._choices.loaded)
        # The preview has already shown the notes.
        self.dismiss(replace(opened, notes=()))

    def action_toggle_feature(self) -> None:
        self._apply_options(self._choices.with_feature_toggled(self._get_cursor_name()))

    @on(VirtualTable.Selected)
    def _toggle_clicked_feature(self) -> None:
        with self.app.report_errors():
            self.action_toggle_feature()

    def action_set_label(self) -> None:
        self._apply_options(self._choices.with_label(self._get_cursor_name()))

    def action_toggle_categorical(self) -> None:
        self._apply_options(self._choices.with_categorical_toggled(self._get_cursor_name()))

    def action_toggle_text(self) -> None:
        self._apply_options(self._choices.with_text_toggled(self._get_cursor_name()))

    def action_edit_missing(self) -> None:
        prompt = PromptModal(
            "Missing values",
            "Tokens",
            self._choices.with_missing_tokens,
            ", ".join(self._choices.options.missing),
            "Cells that mean a missing value, such as -999 or n.d., separated by commas.",
        )
        self.app.open_modal(prompt, self._apply_options)

    def action_pick_labels_file(self) -> None:
        def use_labels_file(path: Path) -> None:
            self._apply_options(self._choices.with_labels_file(str(path)))

        self.app.push_screen(FilePickerModal("The file of labels", use_labels_file, str(self._path.parent)))
