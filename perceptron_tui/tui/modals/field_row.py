"""One field of a form: its title, its control and its error."""

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.tui.completion import ChoiceSuggester
from perceptron_tui.tui.modals.controls import BooleanCheckbox, ChoiceSelect, ParseValidator, TextInput
from perceptron_tui.tui.modals.fields import NO, YES, BooleanField, ChoiceField, FormField, TextField
from perceptron_tui.tui.text import plain_text

# The gutter after the title, and the control's padding.
CONTROL_TEXT_OFFSET = 3

type Control = TextInput | ChoiceSelect | BooleanCheckbox


def _create_control(field: FormField, value: str) -> Control:
    control_id = f"field-{field.name}"
    match field:
        case ChoiceField():
            return ChoiceSelect(field.choices, value, id=control_id)
        case BooleanField():
            return BooleanCheckbox(value == YES, id=control_id)
        case TextField():
            control = TextInput(value, field.placeholder, id=control_id)
            control.validators.append(ParseValidator(field.parse))
            if field.completions:
                control.suggester = ChoiceSuggester(field.completions)
            return control
    raise TypeError(f"no control for field type {type(field).__name__}")


class FieldRow(Widget):
    """title_width is the width of the title column, in cells."""

    DEFAULT_CSS = """
    FieldRow {
        layout: grid;
        grid-size: 2;
        grid-rows: auto;
        grid-gutter: 0 2;
        height: auto;

        & > .field-title { width: 100%; text-wrap: nowrap; text-overflow: ellipsis; }
        & > .field-title.-current { color: $primary; text-style: bold; }
        & > .field-error { display: none; column-span: 2; color: $error; text-style: bold; }
        &.-error > .field-error { display: block; }
    }
    """

    def __init__(self, field: FormField, value: str, title_width: int) -> None:
        super().__init__(id=f"row-{field.name}", disabled=field.disabled)
        self.field = field
        self.control = _create_control(field, value)
        self._title = Label(plain_text(field.title), classes="field-title")
        self._error = Static(id=f"error-{field.name}", classes="field-error")
        self._invalid_value: str | None = None
        self.styles.grid_columns = f"{title_width} 1fr"
        self._error.styles.padding = (0, 0, 0, title_width + CONTROL_TEXT_OFFSET)

    def compose(self) -> ComposeResult:
        yield self._title
        yield self.control
        yield self._error

    def set_current(self, is_current: bool) -> None:
        self._title.set_class(is_current, "-current")

    def get_value(self) -> str:
        if isinstance(self.control, BooleanCheckbox):
            return YES if self.control.value else NO
        text = str(self.control.value)
        # Control characters are escaped for display only.
        return self.field.value if text == escape_control_characters(self.field.value) else text

    def update_field(self, field: FormField) -> None:
        """Show the title, value and state of field, which is of the same type as the current one."""
        if field.title != self.field.title:
            self._title.update(plain_text(field.title))
        self.field = field
        self.disabled = field.disabled
        if isinstance(self.control, BooleanCheckbox):
            self.control.value = field.value == YES
        elif isinstance(self.control, ChoiceSelect):
            self.control.value = field.value
        else:
            self.control.value = escape_control_characters(field.value)

    def show_error(self, message: str) -> None:
        self._error.update(plain_text(message))
        self._invalid_value = self.get_value()
        self.add_class("-error")
        if isinstance(self.control, TextInput):
            self.control.validate(self.control.value)
            # Gaining the focus selects all of the text, which the next key would replace.
            self.control.call_later(self.control.action_end)
        self.call_after_refresh(self.scroll_visible, animate=False)

    def clear_error(self) -> None:
        self.remove_class("-error")
        self.control.remove_class("-invalid")

    def on_input_changed(self, event: Input.Changed) -> None:
        # A new Input reports its initial value, possibly after show_error.
        if self.get_value() != self._invalid_value:
            self.clear_error()

    def on_click(self) -> None:
        if not self.has_focus_within:
            self.control.focus()
