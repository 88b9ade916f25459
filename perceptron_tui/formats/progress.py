"""Progress reporting and cancellation while a file is read."""

from collections.abc import Callable

# Receives the completed fraction, from 0 to 1. It may raise OperationCancelledError.
type ProgressCallback = Callable[[float], None]


class ProgressTracker:
    """Forwards a fraction that never decreases to an optional callback."""

    def __init__(self, callback: ProgressCallback | None = None) -> None:
        self._callback = callback
        self._fraction = 0.0

    def report(self, fraction: float = 0.0) -> None:
        """Call the callback. Without a fraction, this only gives it the opportunity to cancel."""
        self._fraction = max(self._fraction, min(1.0, fraction))
        if self._callback:
            self._callback(self._fraction)
