"""The time limit of a separability check, and the error that aborts a search."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class UndecidedReason(StrEnum):
    """Why a search ended without a certificate."""

    TIMEOUT = "timeout"
    PRECISION = "precision"
    SIZE = "size"


class SolverAbortedError(Exception):
    """A search timed out or was cancelled, exceeded a size limit, or could not verify a solution."""

    def __init__(self, reason: UndecidedReason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Deadline:
    """`end_time` is in seconds on the `time.monotonic` clock."""

    end_time: float
    is_cancelled: Callable[[], bool]

    @property
    def remaining_seconds(self) -> float:
        return max(0.0, self.end_time - time.monotonic())

    def raise_if_expired(self) -> None:
        if self.remaining_seconds == 0 or self.is_cancelled():
            raise SolverAbortedError(UndecidedReason.TIMEOUT)

    def allocate_fraction(self, fraction: float) -> Deadline:
        """Return a deadline that expires after this fraction of the remaining time."""
        return Deadline(time.monotonic() + self.remaining_seconds * min(1.0, fraction), self.is_cancelled)
