"""What a generated problem can be like. The command line lists these without importing the generator."""

from enum import StrEnum


class ProblemKind(StrEnum):
    """Two classes of points with integer coordinates, or of binary inputs; or three classes of points."""

    POINTS = "points"
    BITS = "bits"
    CLASSES = "classes"


class Difficulty(StrEnum):
    """EASY starts from zero. MEDIUM has start weights. HARD adds a feature and a rate of 0.5."""

    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
