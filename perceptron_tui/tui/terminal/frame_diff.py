"""Reduces Textual's screen updates to the cells that the terminal does not show yet.

Textual resends a whole widget when any part of it changes, and the whole screen around a modal.
"""

import re
from collections import defaultdict
from functools import lru_cache

from rich.cells import cell_len, split_graphemes

# A character and its SGR parameters. The second cell of a wide character holds "".
type Cell = tuple[str, str]

_BLANK_CELL = (" ", "")
CURSOR_POSITION = re.compile(r"\x1b\[(\d+);(\d+)H")
# A cursor position, a style, a hyperlink (which is dropped), or text.
_TOKEN = re.compile(rf"{CURSOR_POSITION.pattern}|\x1b\[([\d;]*)m|\x1b\].*?\x1b\\|([^\x1b\n]+)")
_STYLE = re.compile(
    r"(?P<attributes>(?:(?:\d|21|5[123]);)*)"
    r"(?P<foreground>38;5;\d+;|38;2;\d+;\d+;\d+;|[39]\d;)?"
    r"(?P<background>.*)"
)


class FrameDiff:
    def __init__(self) -> None:
        self.dirty_rows: set[int] = set()
        self._target: dict[int, list[Cell]] = defaultdict(list)
        self._displayed: dict[int, list[Cell]] = {}
        self._style: str | None = None
        self.width = self.height = 0

    def reset(self, width: int, height: int) -> None:
        """Assume nothing about what the terminal shows, as after a resize."""
        self.width, self.height = width, height
        self._displayed.clear()
        self._style = None
        self.dirty_rows = {y for y in self._target if y < height}

    def apply_update(self, update: str) -> None:
        x = y = 0
        style = ""
        for row_number, column_number, parameters, text in _TOKEN.findall(update):
            if text:
                cells = _split_cells(text, style)
                row = self._target[y]
                row.extend([_BLANK_CELL] * (x - len(row)))
                row[x : x + len(cells)] = cells
                x += len(cells)
                if y < self.height:
                    self.dirty_rows.add(y)
            elif row_number:
                x, y = int(column_number) - 1, int(row_number) - 1
            elif parameters:
                style = "" if parameters == "0" else parameters

    def render_row(self, y: int) -> str:
        """Return the output that brings row `y` up to date. The caller must write all of it, in order."""
        self.dirty_rows.discard(y)
        row, displayed = self._target[y][: self.width], self._displayed.get(y, [])
        if row == displayed:
            return ""
        self._displayed[y] = row
        parts = []
        cursor = None
        for x, cell in enumerate(row):
            character, style = cell
            is_wide = x + 1 < len(row) and not row[x + 1][0]
            end = x + 2 if is_wide else x + 1
            if not character or row[x:end] == displayed[x:end]:
                continue
            if cursor is None:
                parts.append(f"\x1b[{y + 1};{x + 1}H")
            elif cursor != x:
                parts.append(f"\x1b[{x + 1}G")
            if style != self._style:
                parts.append(_build_style_change(self._style, style))
                self._style = style
            parts.append(character)
            cursor = end
        return "".join(parts)


@lru_cache(maxsize=4096)
def _split_cells(text: str, style: str) -> list[Cell]:
    if text.isascii() or all(cell_len(character) == 1 for character in set(text)):
        return [(character, style) for character in text]
    cells = []
    for start, end, width in split_graphemes(text)[0]:
        if width:
            cells.append((text[start:end], style))
            cells.extend([("", style)] * (width - 1))
    return cells


@lru_cache(maxsize=4096)
def _build_style_change(old_style: str | None, new_style: str) -> str:
    """Return the SGR sequence from `old_style`, which is None if unknown, to `new_style`."""
    old_attributes, old_foreground, old_background = _parse_style(old_style or "")
    attributes, foreground, background = _parse_style(new_style)
    if old_style is None or attributes != old_attributes:
        return f"\x1b[0;{new_style}m" if new_style else "\x1b[0m"
    parameters = []
    if foreground != old_foreground:
        parameters.append(foreground or "39")
    if background != old_background:
        parameters.append(background or "49")
    return f"\x1b[{';'.join(parameters)}m" if parameters else ""


def _parse_style(style: str) -> list[str]:
    match = _STYLE.fullmatch(f"{style};")
    assert match is not None
    return [group.rstrip(";") for group in match.groups("")]
