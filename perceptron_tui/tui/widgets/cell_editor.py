"""An input that floats over a table cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static

from perceptron_tui.core.errors import InputError
from perceptron_tui.tui.completion import ChoiceSuggester, complete_text
from perceptron_tui.tui.text import format_error, plain_text


@dataclass(frozen=True)
class CellEdit:
    """`store` gets the new text if it differs or, for many cells at once, always. `choices` complete it."""

    title: str
    text: str
    hint: str
    store: Callable[[str], None]
    choices: Sequence[str] = ()
    is_bulk: bool = False


class CellInput(Input):
    @dataclass
    class BlockPasted(Message):
        """The pasted text holds several cells."""

        text: str

    def on_paste(self, event: events.Paste) -> None:
        if any(separator in event.text.rstrip("\r\n") for separator in "\t\r\n"):
            event.prevent_default()
            event.stop()
            self.post_message(self.BlockPasted(event.text))


class CellEditor(Vertical):
    """Below the input is a hint, or the reason why the text was rejected."""

    DEFAULT_CSS = """
    CellEditor {
        display: none;
        position: absolute;
        overlay: screen;
        constrain: inside inside;
        width: 40;
        height: auto;
        padding: 0 1;
        border: round $primary;
        border-title-style: bold;
        background: $surface;

        & > Static { color: $text-muted; }
        &.-invalid { border: round $error; }
        &.-invalid > Static { color: $error; }
    }
    """
    BINDINGS = [
        Binding("enter", "submit(0, 1)", "done ↓", priority=True, tooltip="Store the value, and move down"),
        Binding("tab", "submit(1, 0)", "done →", priority=True, tooltip="Store the value, and move right"),
        Binding("shift+tab", "submit(-1, 0)", priority=True, show=False),
        Binding("escape", "cancel", "cancel", tooltip="Keep the old value"),
    ]

    @dataclass
    class Submitted(Message):
        """The editor has closed, and the cursor is to move by this step."""

        dx: int
        dy: int

    _edit: CellEdit | None = None
    _previous_focus: Widget | None = None

    @property
    def is_open(self) -> bool:
        return self._edit is not None

    def compose(self) -> ComposeResult:
        text_input = CellInput(compact=True, select_on_focus=False, id="cell-input")
        text_input.cursor_blink = False
        yield text_input
        yield Static(id="cell-hint")

    def open(self, cell: Region, edit: CellEdit, typed: str = "") -> None:
        """Edit over the screen region `cell`. `typed` is a first keystroke, which replaces the text."""
        self._edit, self._previous_focus = edit, self.screen.focused
        self.border_title = plain_text(edit.title)
        self.absolute_offset = cell.offset - self.gutter.top_left + (1, 0)
        self.remove_class("-invalid")
        self.display = True
        self.query_one(Static).update(plain_text(edit.hint))
        text_input = self.query_one(Input)
        text_input.suggester = ChoiceSuggester(edit.choices)
        text_input.value = ""
        text_input.value = typed or edit.text
        text_input.cursor_position = len(text_input.value)
        if not typed:
            text_input.select_all()
        self.screen.set_focus(text_input, scroll_visible=False)

    def close(self) -> None:
        if self.is_open:
            self._edit = None
            self.screen.set_focus(self._previous_focus, scroll_visible=False)
            self.display = False

    def action_submit(self, dx: int, dy: int) -> None:
        """Moving sideways also accepts the completion. An `InputError` keeps the editor open."""
        edit, text = self._edit, self.query_one(Input).value
        if edit is None:
            return
        if dx:
            text = complete_text(text, edit.choices) or text
        try:
            if text != edit.text or edit.is_bulk:
                edit.store(text)
        except InputError as error:
            self.add_class("-invalid")
            self.query_one(Static).update(plain_text(format_error(error)))
        else:
            self.close()
            if not edit.is_bulk:
                self.post_message(self.Submitted(dx, dy))

    def action_cancel(self) -> None:
        self.close()
