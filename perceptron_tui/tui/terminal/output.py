"""Writes to the terminal from a thread, so that a stalled link never blocks the app."""

import math
import os
import signal
import threading

from textual.geometry import Size

from perceptron_tui.tui.terminal.frame_diff import CURSOR_POSITION, FrameDiff
from perceptron_tui.tui.terminal.rate_limit import STATUS_REQUEST, OutputRateLimiter

RETRY_INTERVAL_SECONDS = 0.05
# The app yields the GIL to an idle writer for up to this long, or the work after a frame would delay it.
MAX_WRITE_WAIT_SECONDS = 0.005
# The status line and the footer, which are sent first while the rate is limited.
PRIORITY_ROW_COUNT = 2


class TerminalOutput:
    """Control sequences are queued. Screen updates are merged, so only the newest frame is ever sent."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._frame = FrameDiff()
        self._limiter = OutputRateLimiter()
        self._control_sequences: list[str] = []
        self._thread: threading.Thread | None = None
        self._next_row = 0
        self._is_drawing = False
        self._is_writer_idle = False
        self._is_closing = False
        self.is_disconnected = False

    def open(self) -> None:
        # An earlier program may have left the terminal non-blocking, which makes a full buffer an error.
        os.set_blocking(1, True)
        if self._thread is None:
            self._is_closing = False
            self._thread = threading.Thread(target=self._write_continuously, name="output", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """Wait until the queued control sequences are written."""
        with self._condition:
            self._is_closing = True
            self._condition.notify_all()
        if self._thread:
            self._thread.join()
            self._thread = None

    def disconnect(self) -> None:
        """Write nothing more. Safe in a signal handler."""
        self.is_disconnected = True

    def start_drawing(self) -> None:
        with self._condition:
            self._is_drawing = True
            self._frame.reset(self._frame.width, self._frame.height)
            self._condition.notify_all()

    def stop_drawing(self) -> None:
        """Also wait for status responses, which would otherwise be typed into the shell."""
        with self._condition:
            self._is_drawing = False
            while self._limiter.is_response_expected:
                self._condition.wait(RETRY_INTERVAL_SECONDS)

    def write(self, data: str) -> None:
        with self._condition:
            is_frame = CURSOR_POSITION.match(data) is not None
            if is_frame:
                self._frame.apply_update(data)
            else:
                self._control_sequences.append(data)
            self._condition.notify_all()
            if is_frame and self._is_writer_idle:
                self._is_writer_idle = False
                self._condition.wait_for(lambda: self._is_writer_idle, MAX_WRITE_WAIT_SECONDS)

    def resize(self, size: Size) -> None:
        with self._condition:
            self._frame.reset(*size)
            self._limiter.set_area(size.area)
            self._condition.notify_all()

    def set_training(self, is_training: bool) -> None:
        with self._condition:
            self._limiter.set_training(is_training)

    def record_response(self) -> None:
        with self._condition:
            self._limiter.record_response()
            self._condition.notify_all()

    def record_input(self) -> None:
        with self._condition:
            self._limiter.record_input()

    def _write_continuously(self) -> None:
        try:
            while data := self._wait_for_output():
                while data and not self.is_disconnected:
                    data = data[os.write(1, data) :]
        except OSError:
            signal.raise_signal(signal.SIGHUP)

    def _wait_for_output(self) -> bytes:
        """Return the next bytes to write, or none after `close`."""
        with self._condition:
            while True:
                text = "".join(self._control_sequences)
                self._control_sequences.clear()
                if self._is_drawing:
                    text += self._render_rows()
                if text or self._is_closing:
                    return text.encode(errors="replace")
                is_deferred = self._is_drawing and self._frame.dirty_rows
                self._is_writer_idle = True
                self._condition.notify_all()
                self._condition.wait(RETRY_INTERVAL_SECONDS if is_deferred else None)
                self._is_writer_idle = False

    def _render_rows(self) -> str:
        """Render changed rows until the budget is spent. The next call resumes at the row that was left."""
        frame = self._frame
        first_priority_row = frame.height - PRIORITY_ROW_COUNT
        budget = self._limiter.get_byte_budget()
        rows = sorted(frame.dirty_rows)
        if math.isfinite(budget):
            rows.sort(key=lambda y: (y < first_priority_row, y < self._next_row))
        parts = []
        byte_count = 0
        for y in rows:
            if byte_count >= budget:
                if y < first_priority_row:
                    self._next_row = y
                break
            parts.append(frame.render_row(y))
            byte_count += len(parts[-1].encode(errors="replace"))
        if byte_count and self._limiter.record_output(byte_count):
            parts.append(STATUS_REQUEST)
        return "".join(parts)
