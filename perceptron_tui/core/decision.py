"""Whether a unit is active, and which class wins. Training, prediction and explanations all decide here."""

from typing import Any

from perceptron_tui.core.arrays import Array, IntArray


def is_active(score: Any, fires_at_zero: bool, threshold: Any = 0) -> Any:
    """Apply the step function to one score or an array of scores."""
    return score >= threshold if fires_at_zero else score > threshold


def find_winners(scores: Array) -> IntArray:
    """Return the unit with the highest score in each row of (samples, units). The first wins a tie."""
    winners: IntArray = scores.argmax(axis=1)
    return winners


def find_competitor(scores: Array, unit: int) -> int:
    """Return the unit that would win among one sample's scores if `unit` were left out."""
    competitor = 1 if unit == 0 else 0
    for candidate in range(len(scores)):
        if candidate != unit and scores[candidate] > scores[competitor]:
            competitor = candidate
    return competitor


def wins_against(scores: Array, unit: int, competitor: int) -> bool:
    """Return whether unit beats competitor, with the tie-break of find_winners."""
    return bool(is_active(scores[unit] - scores[competitor], unit < competitor))
