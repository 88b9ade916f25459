"""Live training over SSH at 80×24: its output rate, and how soon a pause is visible on a slow link."""

import time

from tests.benchmarks.common import BenchmarkResult
from tests.terminal.remote import (
    SSH_ENVIRONMENT,
    SlowTerminal,
    build_nonconverging_arguments,
    measure_byte_rate,
    start_training,
)
from tests.terminal.terminal import APP_PATH, Terminal

TERMINAL_ENVIRONMENT = {
    "TERM": "xterm-256color",
    "COLORTERM": "truecolor",
    "LC_ALL": "C.UTF-8",
    "NO_COLOR": None,
}
STEPS_PER_SECOND = {"gates": 30, "points": 30, "bits": 1_000, "digits": 10_000}
MAX_BYTES_PER_SECOND = 20_000
MAX_PAUSE_SECONDS = 0.5
PAUSE_COUNT = 4


def measure_max_pause_latency(terminal):
    latencies = []
    for index in range(PAUSE_COUNT):
        # Each pause comes at a different point between two frames.
        terminal.read_for(1 + 0.035 * index)
        start_time = time.monotonic()
        terminal.press(" ", "paused")
        latencies.append(time.monotonic() - start_time)
        terminal.press(" ", "running")
    return max(latencies)


def benchmark_link():
    environment = TERMINAL_ENVIRONMENT | SSH_ENVIRONMENT
    pause_latencies = []
    for lesson, speed in STEPS_PER_SECOND.items():
        with Terminal(APP_PATH, *build_nonconverging_arguments(lesson), env=environment) as terminal:
            terminal.wait_for_text("q quit")
            start_training(terminal, speed)
            byte_rate = measure_byte_rate(terminal, 4)
        yield BenchmarkResult(
            f"Live training over SSH: {lesson}",
            f"{byte_rate / 1000:.1f} kB/s",
            f"{MAX_BYTES_PER_SECOND / 1000:g} kB/s",
            byte_rate <= MAX_BYTES_PER_SECOND,
        )
        with SlowTerminal(APP_PATH, *build_nonconverging_arguments(lesson), env=environment) as terminal:
            terminal.wait_for_text("q quit")
            start_training(terminal, speed)
            pause_latencies.append(measure_max_pause_latency(terminal))
    yield BenchmarkResult(
        "A pause showing at 256 kbit/s with a 200 ms round trip, worst case",
        f"{max(pause_latencies):.2f} s",
        f"{MAX_PAUSE_SECONDS} s",
        max(pause_latencies) <= MAX_PAUSE_SECONDS,
    )
