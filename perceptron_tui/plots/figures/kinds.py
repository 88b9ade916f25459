"""What a figure can show. Every command's parser imports this, so it must not import NumPy."""

from enum import StrEnum


class FigureKind(StrEnum):
    BOUNDARY = "boundary"
    WEIGHTS = "weights"
    CURVE = "curve"
    UPDATES = "updates"
