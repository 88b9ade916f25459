"""Limits how often changes from background threads are drawn."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

MIN_INTERVAL_SECONDS = 0.04
MAX_INTERVAL_SECONDS = 0.5
# The rest is left to training and to keys.
MAX_CPU_FRACTION = 0.25
# At full pace, training competes with drawing for the GIL.
MAX_CPU_FRACTION_AT_FULL_PACE = 0.125


class RefreshScheduler:
    """Coalesces requests into calls of `refresh`, which are spaced out while a run plays.

    `get_pace` returns the steps per second of that run, or 0 if none is playing.
    """

    def __init__(self, refresh: Callable[[], object], get_pace: Callable[[], float]) -> None:
        self.is_pending = False
        self._refresh = refresh
        self._get_pace = get_pace
        self._loop: asyncio.AbstractEventLoop | None = None
        self._last_time = 0.0
        self._last_cpu_time = 0.0

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()

    def request(self) -> None:
        """Thread-safe."""
        if self._loop and not self.is_pending:
            self.is_pending = True
            with suppress(RuntimeError):  # The event loop has closed.
                self._loop.call_soon_threadsafe(self._refresh_when_due)

    def record_refresh(self) -> None:
        """Start a new interval. Call this for every refresh, whether it was requested here or not."""
        self._last_time = time.monotonic()
        self._last_cpu_time = time.thread_time()

    def record_drawing(self, cpu_seconds: float) -> None:
        """Count a chart that another thread drew towards the cost of the last refresh."""
        self._last_cpu_time -= cpu_seconds

    def _refresh_when_due(self) -> None:
        pace = self._get_pace()
        cpu_fraction = MAX_CPU_FRACTION_AT_FULL_PACE if pace == math.inf else MAX_CPU_FRACTION
        # This thread's CPU time includes the rendering that followed the last refresh.
        interval = (time.thread_time() - self._last_cpu_time) / cpu_fraction
        interval = min(max(interval, MIN_INTERVAL_SECONDS), MAX_INTERVAL_SECONDS)
        delay = self._last_time + interval - time.monotonic()
        if delay > 0 and pace > 0:
            asyncio.get_running_loop().call_later(min(delay, MIN_INTERVAL_SECONDS), self._refresh_when_due)
        else:
            self.is_pending = False
            self._refresh()
