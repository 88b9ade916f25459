"""A slow link to the app, and runs that keep it busy."""

import time
from collections import deque

from perceptron_tui.workspace.playback import PLAYBACK_SPEEDS
from tests.terminal.terminal import Terminal

SSH_ENVIRONMENT = {"SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22", "COLORTERM": "truecolor"}
_BYTES_PER_SECOND = 256_000 / 8
_LATENCY_SECONDS = 0.1


def build_nonconverging_arguments(lesson):
    """Return the arguments of a run that does not converge: digits as it is, others with a large margin."""
    margin = () if lesson == "digits" else ("--margin", "1000000")
    return lesson, "--epochs", "100000", "--order", "shuffle", *margin


def start_training(terminal, speed):
    """Run at this many samples a second."""
    terminal.press("t" + "-" * len(PLAYBACK_SPEEDS) + "+" * PLAYBACK_SPEEDS.index(speed) + " ", "running")
    observations = set()

    def is_advancing():
        """The status line does not change while the rule is compiled."""
        observations.update(line for line in terminal.lines if line.startswith(" running"))
        return len(observations) > 4

    terminal.wait_until(is_advancing, "training to get going")


def measure_byte_rate(terminal, seconds):
    started = time.monotonic()
    return terminal.read_for(seconds) / (time.monotonic() - started)


class SlowTerminal(Terminal):
    """At the far end of a link whose buffers take whatever is written, as those of TCP do."""

    def __init__(self, *command, **options):
        self._downstream, self._upstream, self._idle_time = deque(), deque(), 0.0
        super().__init__(*command, **options)

    def send(self, keys):
        self._upstream.append((time.monotonic() + _LATENCY_SECONDS, keys))

    def read(self, seconds):
        data, now = self.read_bytes(min(seconds, 0.005)), time.monotonic()
        for offset in range(0, len(data), 500):
            packet = data[offset : offset + 500]
            self._idle_time = max(now, self._idle_time) + len(packet) / _BYTES_PER_SECOND
            self._downstream.append((self._idle_time + _LATENCY_SECONDS, packet))
        for queue, deliver in ((self._upstream, super().send), (self._downstream, self.feed)):
            while queue and queue[0][0] <= now:
                deliver(queue.popleft()[1])
