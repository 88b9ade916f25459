"""Forms. An invalid value is reported beside its field, and what was typed stays."""

from collections.abc import Callable, Sequence
from itertools import batched, groupby

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, OptionList, Select, Static

from perceptron_tui.core.errors import InputError, Parameter, render_message
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.modals.field_row import FieldRow
from perceptron_tui.tui.modals.fields import FormField, FormValues, TextField
from perceptron_tui.tui.text import format_error, plain_text
from perceptron_tui.tui.widgets.lines import set_border_titles

# Only the current page has widgets, so a form of 800 fields opens as fast as a short one.
MAX_PAGE_LENGTH = 13
MAX_TITLE_WIDTH = 24
MAX_HELP_HEIGHT = 4


def _paginate_fields(fields: Sequence[FormField]) -> list[range]:
    """Return the field indices of each page: one page for each group, or pages of MAX_PAGE_LENGTH."""
    indices = range(len(fields))
    if fields[0].group:
        pages = [tuple(page) for _, page in groupby(indices, lambda index: fields[index].group)]
    else:
        pages = list(batched(indices, MAX_PAGE_LENGTH, strict=False))
    return [range(page[0], page[-1] + 1) for page in pages]


class FormModal[Result](BaseModal[Result]):
    """Enter validates the fields and dismisses the modal with `submit(values)`.

    submit may raise InputError to keep the form open, and must not change screens. If stepwise is set,
    Enter moves to the next field until the last. focus names the field to start on.
    """

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    FormModal {
        #fields {
            layout: grid;
            grid-size: 1;
            grid-rows: auto;
            height: auto;
            max-height: 60vh;
        }
        #field-help { margin-top: 1; color: $text-muted; }
        #groups {
            width: auto;
            margin-right: 3;
            padding: 0;
            border: none;
            color: $text-muted;
            text-wrap: nowrap;
        }
        &.-narrow #groups { display: none; }
    }
    """
    BINDINGS = [
        Binding("enter", "next_field", "next", priority=True),
        Binding("enter", "submit", "done", priority=True),
        Binding("down,tab", "move_focus(1)", "field", key_display="↑↓", priority=True),
        Binding("up,shift+tab", "move_focus(-1)", show=False, priority=True),
        Binding("pagedown", "move_page(1)", "page", key_display="PgDn", priority=True),
        Binding("pageup", "move_page(-1)", show=False, priority=True),
        # The open list of a Select has this key, but does not name it in the footer.
        Binding("enter", "select_choice", "select", priority=True),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[FormField],
        submit: Callable[[FormValues], Result],
        stepwise: bool = False,
        focus: str | None = None,
    ) -> None:
        super().__init__(title)
        self._fields = list(fields)
        self._submit = submit
        self._stepwise = stepwise
        self._values = {field.name: field.value for field in fields}
        self._pages = _paginate_fields(fields)
        self._index = next((index for index, field in enumerate(fields) if field.name == focus), 0)
        self._rows: dict[int, FieldRow] = {}

    @property
    def _page_index(self) -> int:
        return next(index for index, page in enumerate(self._pages) if self._index in page)

    def compose_body(self) -> ComposeResult:
        with HorizontalGroup():
            if self._fields[0].group:
                titles = [plain_text(f" {self._fields[page.start].group} ") for page in self._pages]
                groups = OptionList(*titles, id="groups")
                groups.can_focus = False
                yield groups
            yield VerticalScroll(*self._create_rows(), id="fields", can_focus=False)
        if any(field.help for field in self._fields):
            yield Static(id="field-help")

    def _create_rows(self) -> list[FieldRow]:
        page = self._pages[self._page_index]
        title_width = min(MAX_TITLE_WIDTH, max(plain_text(field.title).cell_length for field in self._fields))
        self._rows = {
            index: FieldRow(self._fields[index], self._values[self._fields[index].name], title_width)
            for index in page
        }
        return list(self._rows.values())

    async def on_mount(self) -> None:
        self._reserve_height()
        await self._focus_field(self._index)

    def get_values(self) -> FormValues:
        """Return the current text of every field, by name."""
        for row in self._rows.values():
            self._values[row.field.name] = row.get_value()
        return dict(self._values)

    def update_fields(self, fields: Sequence[FormField]) -> None:
        """Replace the titles, values and states of the fields. Their names and order stay the same."""
        self._fields = list(fields)
        self._values = {field.name: field.value for field in fields}
        for index, row in self._rows.items():
            row.update_field(fields[index])
        self.refresh_bindings()

    async def reset_fields(self, fields: Sequence[FormField], focus: str) -> None:
        """Discard what was typed, for a form that is shown again. focus names the field to start on."""
        self.update_fields(fields)
        for row in self._rows.values():
            row.clear_error()
        # Gaining the focus selects a field's text, so that typing replaces it. This field may keep the focus.
        if isinstance(self.focused, Input):
            self.focused.select_all()
        await self._focus_field(next((index for index, field in enumerate(fields) if field.name == focus), 0))

    def handle_choice_change(self, name: str) -> None:
        """Called when a Select changes, for subclasses in which that affects other fields."""

    @on(Select.Changed)
    def _notify_choice_change(self, event: Select.Changed) -> None:
        for row in self._rows.values():
            if row.control is event.select and self._values[row.field.name] != event.value:
                row.clear_error()
                self._values[row.field.name] = str(event.value)
                self.handle_choice_change(row.field.name)

    @on(OptionList.OptionSelected, "#groups")
    async def _show_clicked_group(self, event: OptionList.OptionSelected) -> None:
        await self._focus_field(self._pages[event.option_index].start)

    def on_descendant_focus(self) -> None:
        for index, row in self._rows.items():
            if row.has_focus_within and index != self._index:
                self._index = index
                self._show_current_field()

    async def _focus_field(self, index: int) -> None:
        self._index = index
        if index not in self._rows:
            self.get_values()
            container = self.query_one("#fields")
            with self.app.batch_update():
                self.set_focus(None)
                await container.remove_children()
                await container.mount_all(self._create_rows())
        self.set_focus(self._rows[index].control, scroll_visible=False)
        self._rows[index].scroll_visible(animate=False)
        self._show_current_field()

    def _show_current_field(self) -> None:
        field, dialog = self._fields[self._index], self.query_one("#dialog")
        for index, row in self._rows.items():
            row.set_current(index == self._index)
        if help_text := self.query_one_optional("#field-help", Static):
            help_text.update(plain_text(field.help), layout=False)
        if field.group:
            self.query_one("#groups", OptionList).highlighted = self._page_index
            subtitle = f"{field.group}, {self._page_index + 1} of {len(self._pages)}"
            set_border_titles(dialog, self.title or "", subtitle)
        elif len(self._pages) > 1:
            dialog.border_subtitle = f"{self._index + 1:,} of {len(self._fields):,}"

    @on(events.Resize)
    def _reserve_height(self) -> None:
        """Reserve lines for the longest page and help, so that the dialog does not move with the focus."""
        row_count = max(map(len, self._pages))
        spaced_height = 2 * row_count - 1
        available_height = self.app.size.height // 2
        is_spaced = spaced_height <= available_height
        styles = self.query_one("#fields").styles
        styles.grid_gutter_horizontal = 1 if is_spaced else 0
        styles.min_height = spaced_height if is_spaced else min(row_count, available_height)
        help_text = self.query_one_optional("#field-help", Static)
        if help_text and help_text.size.width:
            texts = {field.help for field in self._fields}
            line_count = max(len(plain_text(text).wrap(help_text.size.width)) for text in texts)
            help_text.styles.height = min(line_count, MAX_HELP_HEIGHT)

    def _list_enabled_indices(self) -> list[int]:
        return [index for index, field in enumerate(self._fields) if not field.disabled]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if isinstance(self.focused, OptionList):
            return action == "select_choice"
        has_next_step = self._stepwise and self._index < self._list_enabled_indices()[-1]
        return {
            "select_choice": False,
            "next_field": has_next_step,
            "submit": not has_next_step,
            "move_focus": len(self._fields) > 1,
            "move_page": len(self._pages) > 1,
        }.get(action, True)

    async def action_select_choice(self) -> None:
        await self.run_action("focused.select")

    async def action_move_focus(self, step: int) -> None:
        await self._focus_field(get_next_item(self._list_enabled_indices(), self._index, step))

    async def action_move_page(self, step: int) -> None:
        await self._focus_field(self._pages[(self._page_index + step) % len(self._pages)].start)

    async def action_next_field(self) -> None:
        if await self._validate_fields([self._index]):
            await self.action_move_focus(1)

    async def action_submit(self) -> None:
        if not await self._validate_fields(self._list_enabled_indices()):
            return
        try:
            result = self._submit(self.get_values())
        except InputError as error:
            await self._show_error(self._find_named_field(error), error)
        else:
            self.dismiss(result)

    def _find_named_field(self, error: InputError) -> int:
        """Return the index of the first field that error names as a parameter, or else the current one."""
        indices_by_name = {field.name: index for index, field in enumerate(self._fields)}
        named_indices = []

        def record_parameter(parameter: Parameter) -> str:
            if parameter.name in indices_by_name:
                named_indices.append(indices_by_name[parameter.name])
            return ""

        render_message(error, record_parameter)
        return named_indices[0] if named_indices and self._index not in named_indices else self._index

    async def _validate_fields(self, indices: Sequence[int]) -> bool:
        """Return whether the fields at indices are valid; if not, show the error of the first."""
        values = self.get_values()
        for row in self._rows.values():
            row.clear_error()
        for index in indices:
            field = self._fields[index]
            try:
                if isinstance(field, TextField):
                    field.parse(values[field.name])
            except InputError as error:
                await self._show_error(index, error)
                return False
        return True

    async def _show_error(self, index: int, error: InputError) -> None:
        await self._focus_field(index)
        self._rows[index].show_error(format_error(error))


class PromptModal[Result](FormModal[Result]):
    """A form of one field."""

    def __init__(
        self, title: str, label: str, submit: Callable[[str], Result], value: str = "", help: str = ""
    ) -> None:
        field = TextField("value", label, value, help)
        super().__init__(title, [field], lambda values: submit(values["value"]))
