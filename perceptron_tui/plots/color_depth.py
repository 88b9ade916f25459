"""How many colours a terminal has. This module is imported before the first frame, so it imports little."""

from enum import Enum, auto


class ColorDepth(Enum):
    NONE = auto()
    ANSI = auto()
    EIGHT_BIT = auto()
    TRUECOLOR = auto()
