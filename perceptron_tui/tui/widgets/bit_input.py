"""A row of bits that can be flipped one at a time, or replaced by typing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.geometry import clamp
from textual.message import Message

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.typed_input import parse_bits
from perceptron_tui.tui.text import ERROR, KEY, MUTED, format_error
from perceptron_tui.tui.widgets.lines import Align, Line, LineView, Span, fit_text

MAX_SLOT_WIDTH = 5
EMPTY_SLOT = "·"


def remove_separators(text: str) -> str:
    return re.sub(r"[\s_]", "", text)


class BitInput(LineView, can_focus=True):
    """While bits are being typed it takes the keys, as an `Input` does. Otherwise the screen has them."""

    COMPONENT_CLASSES = {"bit-input--cursor"}
    DEFAULT_CSS = """
    BitInput > .bit-input--cursor {
        color: $block-cursor-foreground;
        background: $block-cursor-background;
        text-style: $block-cursor-text-style;
    }
    """
    BINDINGS = [
        Binding("enter", "finish_typing", "done", tooltip="Finish typing"),
        Binding("backspace", "delete_text(-1)", "correct", tooltip="Delete the bit before the cursor"),
        Binding("escape", "cancel_typing", "cancel", tooltip="Discard an incomplete input"),
        Binding("delete", "delete_text(1)"),
        Binding("ctrl+u", "delete_to_start"),
        Binding("left", "move_caret(-1)"),
        Binding("right", "move_caret(1)"),
        Binding("home,ctrl+a", "move_caret_to_edge(False)"),
        Binding("end,ctrl+e", "move_caret_to_edge(True)"),
    ]

    @dataclass
    class Changed(Message):
        """The user flipped a bit, or typed a complete input."""

        bits: list[int]

    def __init__(self, bit_count: int, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._bit_count = bit_count
        self._bits = [0] * bit_count
        self._cursor = self._caret = self._first_slot = 0
        self._typed_text: str | None = None
        self._error_text = ""

    @property
    def is_typing(self) -> bool:
        return self._typed_text is not None

    @property
    def is_incomplete(self) -> bool:
        """Whether the typed text is not yet a valid input, so that no verdict applies to it."""
        text = self._typed_text
        return text is not None and (len(text) != self._bit_count or bool(text.strip("01")))

    def show(self, bits: Sequence[int]) -> None:
        self._bits = list(bits)
        self.update_lines()

    def move_cursor(self, distance: int) -> None:
        self._cursor = (self._cursor + distance) % self._bit_count
        self.update_lines()

    def flip_bit(self) -> None:
        bits = self._bits.copy()
        bits[self._cursor] = 1 - bits[self._cursor]
        self.post_message(self.Changed(bits))

    def insert_text(self, text: str) -> None:
        """Insert `text` at the caret, or start a new input with it."""
        previous_text, text = self._typed_text or "", remove_separators(text)
        caret = min(self._caret, len(previous_text))
        self._set_typed_text(previous_text[:caret] + text + previous_text[caret:], caret + len(text))

    def paste_text(self, text: str) -> None:
        """A paste completes the text being typed, or else replaces the input."""
        if not self.is_incomplete:
            self.stop_typing()
        self.insert_text(text)
        self.action_finish_typing()

    def stop_typing(self) -> None:
        self._typed_text, self._error_text = None, ""
        self.update_lines()

    def _set_typed_text(self, text: str, caret: int, is_finished: bool = False) -> None:
        self._typed_text, self._caret, self._error_text = text, caret, ""
        try:
            self.post_message(self.Changed(parse_bits(text, self._bit_count)))
        except InputError as error:
            # Too few bits are an error only once typing is finished.
            if is_finished or len(text) > self._bit_count or text.strip("01"):
                self._error_text = format_error(error)
        self.update_lines()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.is_typing

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Once all the bits are in, a letter is a command again."""
        if not self.is_typing or character is None or not character.isprintable():
            return False
        return self.is_incomplete or character.isdigit() or character in " _"

    def on_key(self, event: events.Key) -> None:
        if event.character and self.check_consume_key(event.key, event.character):
            event.stop()
            event.prevent_default()
            self.insert_text(event.character)
        elif self.is_typing and event.is_printable:
            self.stop_typing()

    def action_finish_typing(self) -> None:
        if self.is_incomplete:
            self._set_typed_text(self._typed_text or "", self._caret, is_finished=True)
        else:
            self.stop_typing()

    def action_cancel_typing(self) -> None:
        self.stop_typing()

    def action_delete_text(self, distance: int) -> None:
        """Delete between the caret and `distance` characters after it."""
        text = self._typed_text or ""
        start, stop = sorted((self._caret, max(0, self._caret + distance)))
        self._set_typed_text(text[:start] + text[stop:], start)

    def action_delete_to_start(self) -> None:
        self.action_delete_text(-self._caret)

    def action_move_caret(self, distance: int) -> None:
        self._caret = clamp(self._caret + distance, 0, len(self._typed_text or ""))
        self.update_lines()

    def action_move_caret_to_edge(self, is_end: bool) -> None:
        self.action_move_caret(len(self._typed_text or "") if is_end else -self._caret)

    def _get_slot_width(self) -> int:
        """One slot is spare, for the caret after the last bit."""
        return clamp(self.size.width // (self._bit_count + 1), 1, MAX_SLOT_WIDTH)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y > 0 or self.is_incomplete:
            return
        index = self._first_slot + offset.x // self._get_slot_width()
        if index < self._bit_count:
            self._cursor = index
            self.stop_typing()
            self.flip_bit()

    def build_lines(self, width: int, height: int) -> list[Line]:
        if self._typed_text is None:
            slots, cursor = "".join(map(str, self._bits)), self._cursor
        else:
            slots, cursor = self._typed_text.ljust(self._bit_count, EMPTY_SLOT) + " ", self._caret
        slot_width = self._get_slot_width()
        visible_count = width // slot_width
        self._first_slot = max(0, cursor - visible_count + 1)
        styles = {"1": KEY, "0": MUTED, EMPTY_SLOT: MUTED}
        cursor_style = self.get_component_rich_style("bit-input--cursor")
        line = []
        for index in range(self._first_slot, min(len(slots), self._first_slot + visible_count)):
            style = styles.get(slots[index], ERROR) if index < self._bit_count else ERROR
            text = fit_text(slots[index], slot_width, Align.CENTER)
            line.append(Span(text, cursor_style if index == cursor else style))
        return [line, self._build_status()]

    def _build_status(self) -> Line:
        if self._error_text:
            return [Span(self._error_text, ERROR)]
        if self.is_incomplete:
            status = f"{len(self._typed_text or '')} of {self._bit_count} bits"
            hint = "spaces and _ are ignored"
        else:
            one_count = sum(self._bits)
            status = f"{format_count(one_count, 'one')}, {format_count(self._bit_count - one_count, 'zero')}"
            hint = f"type or paste {self._bit_count} bits, or flip one"
            if self.is_typing:
                hint = "enter, then type another"
        return [Span(status, "bold"), Span(f"  {hint}", MUTED)]
