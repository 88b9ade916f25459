"""Stock input widgets, configured for one-line rows and for keys that are typed ahead.

Their borders are removed in CSS, because `compact=True` restyles a widget once more while it is built.
"""

from collections.abc import Callable, Mapping

from textual import events
from textual.binding import Binding
from textual.validation import ValidationResult, Validator
from textual.widgets import Checkbox, Input, Select

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.tui.text import format_error, plain_text

MAX_INPUT_LENGTH = 200_000

# A control that takes no text leaves these keys free to move between fields.
_FIELD_BINDINGS = [
    Binding("j", "screen.move_focus(1)", show=False),
    Binding("k", "screen.move_focus(-1)", show=False),
]


class ParseValidator(Validator):
    """Accepts the text for which parse raises no InputError."""

    def __init__(self, parse: Callable[[str], object]) -> None:
        super().__init__()
        self._parse = parse

    def validate(self, value: str) -> ValidationResult:
        try:
            self._parse(value)
        except InputError as error:
            return self.failure(format_error(error))
        return self.success()


class TextInput(Input):
    DEFAULT_CSS = """
    TextInput {
        height: 1;
        padding: 0 1;
        border: none !important;
        background: $panel;
        &:focus { background: $block-cursor-blurred-background; background-tint: $foreground 0%; }
        & > .input--placeholder { color: $text-muted; }
    }
    """

    def __init__(
        self, value: str = "", placeholder: str = "", *, id: str, select_on_focus: bool = True
    ) -> None:
        super().__init__(
            escape_control_characters(value),
            escape_control_characters(placeholder),
            id=id,
            max_length=MAX_INPUT_LENGTH,
            validate_on=["submitted"],
            select_on_focus=select_on_focus,
        )
        # A blinking cursor would write to the terminal while the app is idle.
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        """Paste all lines as one; Input would keep only the first, with its control characters."""
        event.prevent_default()
        event.stop()
        self.replace(self.clean_pasted_text(event.text), *self.selection)

    def clean_pasted_text(self, text: str) -> str:
        return escape_control_characters(" ".join(text.replace("\t", " ").splitlines()).strip())


class ChoiceSelect(Select[str], inherit_bindings=False):
    """A Select whose value also changes with left, right or an initial, without opening the list."""

    DEFAULT_CSS = """
    ChoiceSelect {
        & > SelectCurrent {
            padding: 0 1;
            border: none !important;
            background: $panel;
            & > Static#label { text-wrap: nowrap; text-overflow: ellipsis; }
            & > .arrow { color: $text-muted; }
        }
        &:focus > SelectCurrent {
            background: $block-cursor-background;
            background-tint: $foreground 0%;
            & > Static#label, & > .arrow {
                color: $block-cursor-foreground;
                text-style: $block-cursor-text-style;
            }
        }
        & > SelectOverlay {
            padding: 0;
            border: round $primary !important;
            background: $surface;
            background-tint: $foreground 0%;
        }
    }
    """
    BINDINGS = [
        Binding("right,l", "cycle(1)", "change", key_display="←→", id="change_choice"),
        Binding("left,h", "cycle(-1)", show=False),
        Binding("space", "show_overlay", "list", id="list_choices"),
        *_FIELD_BINDINGS,
    ]

    def __init__(self, choices: Mapping[str, str], value: str, *, id: str) -> None:
        options = [(plain_text(title), choice) for choice, title in choices.items()]
        super().__init__(options, value=value, allow_blank=False, type_to_search=False, id=id)
        self._choices = choices

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.expanded

    def _list_following_values(self) -> list[str]:
        """Return all values in cyclic order, ending with the current one."""
        values = list(self._choices)
        start = values.index(str(self.value)) + 1
        return values[start:] + values[:start]

    def action_cycle(self, step: int) -> None:
        values = self._list_following_values()
        self.value = values[(step - 1) % len(values)]

    def on_key(self, event: events.Key) -> None:
        if not event.is_printable or event.key in self.screen.active_bindings:
            return
        initial = str(event.character).casefold()
        values = self._list_following_values()
        matches = [value for value in values if value.casefold().startswith(initial)]
        matches += [value for value in values if self._choices[value].casefold().startswith(initial)]
        if matches:
            event.stop()
            self.value = matches[0]


class BooleanCheckbox(Checkbox):
    """A Checkbox that shows its state in text as well as in colour."""

    DEFAULT_CSS = """
    BooleanCheckbox {
        padding: 0;
        border: none !important;
        background: transparent;
        & > .toggle--button { background: $block-cursor-blurred-background; }
        &.-on > .toggle--button { background: $block-cursor-blurred-background; text-style: bold; }
    }
    """
    BINDINGS = [
        Binding("space,left,right,h,l", "toggle_button", "toggle", id="toggle_checkbox"),
        Binding("y", "set_value(True)", show=False),
        Binding("n", "set_value(False)", show=False),
        *_FIELD_BINDINGS,
    ]

    def __init__(self, value: bool, *, id: str) -> None:
        super().__init__(value=value, id=id)
        self._show_state()

    def watch_value(self) -> None:
        super().watch_value()
        self._show_state()

    def _show_state(self) -> None:
        self.BUTTON_INNER = "✓" if self.value else " "
        self.label = "Yes" if self.value else "No"

    def action_set_value(self, value: bool) -> None:
        self.value = value
