"""Gives the next frame, and the charts that follow it, priority over background work."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron_tui.workspace.background_gate import MAX_WAIT_SECONDS, close_gate, open_gate


class FramePriority:
    """Only the app's thread may call these methods."""

    def __init__(self) -> None:
        self._frame_timeout: asyncio.TimerHandle | None = None
        self._drawing_count = 0
        self._gc_thresholds = gc.get_threshold()

    def start_frame(self) -> None:
        """Also suspend garbage collection. There is a timeout, as a screen may close before it is drawn."""
        if self._frame_timeout is None:
            self._frame_timeout = asyncio.get_running_loop().call_later(MAX_WAIT_SECONDS, self.finish_frame)
            # Unlike gc.disable, this is independent of the suspension during start-up.
            self._gc_thresholds = gc.get_threshold()
            gc.set_threshold(0)
            self._update_gate()

    def finish_frame(self) -> None:
        if self._frame_timeout is not None:
            self._frame_timeout.cancel()
            self._frame_timeout = None
            gc.set_threshold(*self._gc_thresholds)
            self._update_gate()

    @contextmanager
    def prioritize_drawing(self) -> Iterator[None]:
        """plotext releases the GIL at every call, so one busy thread makes a chart ten times slower."""
        self._drawing_count += 1
        self._update_gate()
        try:
            yield
        finally:
            self._drawing_count -= 1
            self._update_gate()

    def _update_gate(self) -> None:
        if self._frame_timeout or self._drawing_count:
            close_gate()
        else:
            open_gate()
