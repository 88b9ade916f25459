"""Decides how many bytes may be sent over SSH during training, so that frames are dropped, not queued."""

import math
import os
import time
from collections import deque

# A terminal answers a status request once it has processed everything before it.
STATUS_REQUEST = "\x1b[5n"
STATUS_RESPONSE = "\x1b[0n"
BYTES_PER_STATUS_REQUEST = 1_000
RESPONSE_TIMEOUT_SECONDS = 1.5
# These three apply at 80×24, and grow in proportion to the area of a larger terminal.
MAX_BYTES_PER_SECOND = 14_000
MAX_BURST_BYTES = 2_000
MAX_UNACKNOWLEDGED_BYTES = 6_000
_STANDARD_AREA = 80 * 24
# The limit outlasts a pause briefly, so that the status line is not stuck behind the last frame.
COOLDOWN_SECONDS = 0.3


class OutputRateLimiter:
    """A token bucket, and a window of bytes that the terminal has not acknowledged. Not thread-safe."""

    def __init__(self) -> None:
        self._is_remote = any(name in os.environ for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"))
        self._scale = 1.0
        self._limited_until = 0.0
        self._tokens = 0.0
        self._refill_time = time.monotonic()
        self._sent_count = self._requested_count = self._acknowledged_count = 0
        # For each unanswered status request, the number of bytes sent before it.
        self._pending_requests: deque[int] = deque()
        self._response_deadline = 0.0
        self._terminal_responds = False

    @property
    def is_response_expected(self) -> bool:
        return bool(self._pending_requests) and time.monotonic() < self._response_deadline

    def set_area(self, cell_count: int) -> None:
        self._scale = max(1.0, cell_count / _STANDARD_AREA)

    def set_training(self, is_training: bool) -> None:
        if is_training:
            self._limited_until = math.inf
        else:
            self._limited_until = min(self._limited_until, time.monotonic() + COOLDOWN_SECONDS)

    def get_byte_budget(self) -> float:
        now = time.monotonic()
        refill = (now - self._refill_time) * MAX_BYTES_PER_SECOND * self._scale
        self._tokens = min(self._tokens + refill, MAX_BURST_BYTES * self._scale)
        self._refill_time = now
        if not self._is_limited:
            return math.inf
        if not (self._terminal_responds and self._pending_requests):
            return self._tokens
        unacknowledged_count = self._sent_count - self._acknowledged_count
        return min(self._tokens, MAX_UNACKNOWLEDGED_BYTES * self._scale - unacknowledged_count)

    def record_output(self, byte_count: int) -> bool:
        """Count bytes that are about to be sent. Return True if a STATUS_REQUEST must follow them."""
        if not self._is_limited:
            return False
        self._tokens -= byte_count
        self._sent_count += byte_count
        is_ignored = self._pending_requests and not self._terminal_responds and not self.is_response_expected
        if is_ignored or self._sent_count - self._requested_count < BYTES_PER_STATUS_REQUEST:
            return False
        if not self._pending_requests:
            self._response_deadline = time.monotonic() + RESPONSE_TIMEOUT_SECONDS
        self._requested_count = self._sent_count
        self._pending_requests.append(self._sent_count)
        return True

    def record_response(self) -> None:
        if self._pending_requests:
            self._acknowledged_count = self._pending_requests.popleft()
            self._terminal_responds = True
            self._response_deadline = time.monotonic() + RESPONSE_TIMEOUT_SECONDS

    def record_input(self) -> None:
        """Input gets through, so overdue responses were lost, as happens while dtach is detached."""
        if self._terminal_responds and self._pending_requests and not self.is_response_expected:
            self._acknowledged_count = self._pending_requests[-1]
            self._pending_requests.clear()

    @property
    def _is_limited(self) -> bool:
        return self._is_remote and time.monotonic() < self._limited_until
