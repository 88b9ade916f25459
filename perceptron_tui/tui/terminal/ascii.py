"""Replaces every character on the screen with ASCII of the same width."""

import re

from rich.cells import get_character_cell_size
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from perceptron_tui.explain.ascii import CELL_REPLACEMENTS

_DIMENSION_SIGN = re.compile(r"(?<=\d)×(?=\d)")
_NON_ASCII = re.compile(r"[≥≤] |(?<=[wbθ] )← |[^\x00-\x7f]")
# These take the cell of the following space, because ">" alone would make a formula false.
_REPLACEMENTS = CELL_REPLACEMENTS | {"≥ ": ">=", "≤ ": "<=", "← ": "<-"}


def _replace_character(match: re.Match[str]) -> str:
    return _REPLACEMENTS.get(match[0]) or "?" * get_character_cell_size(match[0])


def _convert_segment(segment: Segment) -> Segment:
    if segment.text.isascii():
        return segment
    text = _DIMENSION_SIGN.sub("x", segment.text)
    return Segment(_NON_ASCII.sub(_replace_character, text), segment.style)


class AsciiFilter(LineFilter):
    """A character without a replacement, such as one in the user's data, becomes "?"."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return list(map(_convert_segment, segments))
