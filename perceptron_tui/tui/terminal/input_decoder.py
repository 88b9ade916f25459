"""Splits the terminal's bytes into tokens that Textual's parser reads correctly.

By itself the parser crashes on invalid UTF-8, types out sequences that it does not know, and joins Escape to
the next key, which a slow link often delivers in the same packet.
"""

import codecs
import re
from collections.abc import Iterator

from textual import events

from perceptron_tui.tui.terminal.rate_limit import STATUS_RESPONSE

# Every Escape is delayed by this. It is the default of tmux.
ESCAPE_TIMEOUT_SECONDS = 0.01
SEQUENCE_TIMEOUT_SECONDS = 0.5
PASTE_TIMEOUT_SECONDS = 5.0
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"
# After ESC: an X10 mouse report, a function key of the Linux console, or a CSI or SS3 sequence.
_TOKEN = re.compile(r"\x1b(?:\[M...|\[\[[A-E]|\[[0-?]*[ -/]*[@-~]|O[@-~])?|[^\x1b]{1,100}", re.DOTALL)
_INCOMPLETE_SEQUENCE = re.compile(r"\x1b(?:\[M.{0,2}|\[\[|\[[0-?]*[ -/]*|O)?", re.DOTALL)
_SUPPORTED_SEQUENCE = re.compile(
    r"""\x1b(?:
        \[(?:1;[2-8])?[A-DFH] | \[1;[2-8][PQS] | \[Z | O[A-DFHMP-Sj-y]  # arrows, Shift+Tab, F1-F4, keypad
        | \[(?:[1-8]|1[1-57-9]|2[0134])(?:;[2-8])?~ | \[\[[A-E]         # editing and function keys
        | \[<\d{1,3};\d{1,4};\d{1,4}[Mm]                                # SGR mouse reports
    )""",
    re.VERBOSE,
)


class InputDecoder:
    def __init__(self) -> None:
        self._utf8_decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._buffer = ""

    @property
    def timeout_seconds(self) -> float | None:
        """How long to wait for the rest of a sequence before calling `feed(b"")`."""
        if not self._buffer:
            return None
        if self._buffer.startswith(_PASTE_START):
            return PASTE_TIMEOUT_SECONDS
        return ESCAPE_TIMEOUT_SECONDS if self._buffer == "\x1b" else SEQUENCE_TIMEOUT_SECONDS

    def feed(self, data: bytes) -> Iterator[str | events.Event]:
        """Yield text, whole sequences, pastes and the Escape key. Empty `data` ends a partial sequence."""
        text = self._buffer + self._utf8_decoder.decode(data)
        position = 0
        while match := _TOKEN.match(text, position):
            token = match[0]
            if token == _PASTE_START:
                pasted_text, terminator, _ = text[match.end() :].partition(_PASTE_END)
                if data and not terminator:
                    break
                token += pasted_text + terminator
                yield events.Paste(pasted_text.replace("\0", ""))
            elif data and _INCOMPLETE_SEQUENCE.fullmatch(text, position):
                break
            elif token == "\x1b":
                yield events.Key("escape", token)
            elif token[0] != "\x1b" or token == STATUS_RESPONSE or _SUPPORTED_SEQUENCE.fullmatch(token):
                yield token
            position += len(token)
        self._buffer = text[position:]
