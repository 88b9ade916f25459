"""The app in a real pty at 80×24: first frame, key latency, training speed and output rate."""

import sys
import time

import numpy as np

from perceptron_tui.lessons.catalog import LESSONS
from tests.benchmarks.commands import time_command, train_mnist
from tests.benchmarks.common import (
    EXECUTABLE,
    SCRIPTS_DIRECTORY,
    BenchmarkResult,
    compare_durations,
    format_seconds,
    get_mnist_arguments,
)
from tests.benchmarks.link import TERMINAL_ENVIRONMENT, benchmark_link
from tests.terminal.terminal import Terminal

MAX_KEY_LATENCY_SECONDS = 0.03
MIN_FIRST_FRAME_SPEEDUP = 2.5
MIN_RELATIVE_TRAINING_SPEED = 0.8
TIMEOUT_SECONDS = 120
RESPONSE_TIMEOUT_SECONDS = 5
READ_WINDOW_SECONDS = 0.7
KEY_COUNT = 60
FIRST_FRAME_ROUND_COUNT = 7
IDLE_SECONDS = 3
BARE_APP = """
from textual.app import App
from textual.widgets import Label
class Bare(App):
    def compose(self): yield Label("bare app")
Bare().run()
"""
DOWN, UP, BACKSPACE, ESCAPE = "\x1b[B", "\x1b[A", "\x7f", "\x1b"
# For each screen: its source (None for MNIST), the keys that lead to it, and keys that each change it.
SCENARIOS = {
    "Home": ([], "", [DOWN, "?", ESCAPE]),
    "Samples": (["points"], "t$d", [DOWN, "y", "u", UP, UP, "s", ESCAPE]),
    "Grid": (["lines"], "t$d", ["1", "5", "a", "u"]),
    "Bits": (["bits"], "t$d", [" ", "l", "]", ESCAPE]),
    "Train": (["points"], "t", ["n", "n", "b", "T", "T", "v", "C", "0"]),
    "Results": (["animals"], "t$r", [DOWN, UP, "\t", "t", "r", "\t", "\t"]),
    "Point editor": (["points"], "t$dp", ["l", "j", "a", "u", "h", "k"]),
    "Columns": (["animals"], "C", [DOWN, DOWN, " ", " ", UP, UP]),
    "Cut-off": (["points"], "t$rC", ["l", "l", "h", "0"]),
    "Practice": (["practice"], "", ["9", "9", BACKSPACE, "\r", "\t"]),
    "Grid, drawing on MNIST": (None, "t$d ", ["l", "j", "h", "k"]),
    "Samples, editing MNIST": (None, "\t", [DOWN, "l", " ", "y", "u", "u"]),
    "Train, stepping back through MNIST": (None, "t$", ["b", "M", "E", "e"]),
}
# A screen's widgets are built when it is first opened: its key, and a text that only it shows.
FIRST_OPENINGS = {"Train": ("t", "ready"), "Settings": ("s", "Settings"), "Columns": ("C", "space use")}
# Each key, and a text that appears once it has taken effect.
KEYS_DURING_TRAINING = [
    ("d", "Scratch"),
    (" ", "pen down"),
    (" ", "pen up"),
    ("r", "try input"),
    ("t", "running"),
    ("?", "What a perceptron"),
    (ESCAPE, "running"),
    (" ", "paused"),
    (" ", "running"),
]


def wait_for_arrival(terminal, text):
    """Return the time at which the bytes that completed `text` arrived, before they were interpreted."""
    deadline = time.perf_counter() + TIMEOUT_SECONDS
    while time.perf_counter() < deadline:
        # A frame has several packets, and interpreting one takes longer than the app takes to send the rest.
        packets, window_end = [], time.perf_counter() + READ_WINDOW_SECONDS
        while (remaining_seconds := window_end - time.perf_counter()) > 0:
            if data := terminal.read_bytes(remaining_seconds):
                packets.append((time.perf_counter(), data))
        arrival_times = []
        for arrival_time, data in packets:
            terminal.feed(data)
            if not arrival_times and text in terminal.text:
                arrival_times.append(arrival_time)
        if arrival_times:
            return arrival_times[0]
    raise TimeoutError(terminal.text)


def read_packets(terminal, quiet_seconds):
    """Return (arrival time, bytes) until the output stops. Interpreting them would delay the reads."""
    packets, timeout = [], RESPONSE_TIMEOUT_SECONDS
    while data := terminal.read_bytes(timeout):
        packets.append((time.perf_counter(), data))
        timeout = quiet_seconds
    if not packets:
        raise TimeoutError(f"the key did not change this screen:\n{terminal.text}")
    return packets


def measure_first_frame(text, *command):
    start_time = time.perf_counter()
    with Terminal(*command, env=TERMINAL_ENVIRONMENT) as terminal:
        return wait_for_arrival(terminal, text) - start_time


def start_app(*arguments):
    terminal = Terminal(EXECUTABLE, *arguments, env=TERMINAL_ENVIRONMENT)
    terminal.wait_for_text("? help")
    terminal.wait_until_quiet(1)
    return terminal


def summarize_latencies(name, latencies):
    latency = float(np.quantile(latencies, 0.95))
    return BenchmarkResult(
        f"Key to screen, 95th percentile: {name}",
        f"{latency * 1000:.0f} ms",
        f"{MAX_KEY_LATENCY_SECONDS * 1000:.0f} ms",
        latency <= MAX_KEY_LATENCY_SECONDS,
    )


def benchmark_first_frame():
    """The programs take turns, so that a change in the machine's speed affects them alike."""
    sources = {source or "Home": source.split() for source in ("", *LESSONS)}
    commands = [
        ("Data Catalog", str(SCRIPTS_DIRECTORY / "harlequin"), ":memory:"),
        ("bare app", sys.executable, "-c", BARE_APP),
        *(("q quit", EXECUTABLE, *arguments) for arguments in sources.values()),
    ]
    rounds = [[measure_first_frame(*command) for command in commands] for _ in range(FIRST_FRAME_ROUND_COUNT)]
    harlequin, bare, *durations = np.min(rounds, axis=0).tolist()
    yield compare_durations("First frame of a bare Textual app, against Harlequin's", bare, harlequin)
    for name, duration in zip(sources, durations, strict=True):
        description = f"First frame of {name}, against Harlequin's"
        yield compare_durations(description, duration, harlequin, min_speedup=MIN_FIRST_FRAME_SPEEDUP)


def benchmark_keys():
    """A key's first change has the target. Its last one includes the charts."""
    idle_byte_count = 0
    for name, (source, setup_keys, keys) in SCENARIOS.items():
        quiet_seconds = 0.4 if source is None else 0.15
        with start_app(*get_mnist_arguments() if source is None else source) as terminal:
            for key in setup_keys:
                terminal.send(key)
                terminal.wait_until_quiet(2.5 if key == "$" else 0.5)
            first_latencies, last_latencies = [], []
            for key in keys * (KEY_COUNT // len(keys)):
                start_time = time.perf_counter()
                terminal.send(key)
                arrival_times, packets = zip(*read_packets(terminal, quiet_seconds), strict=True)
                first_latencies.append(arrival_times[0] - start_time)
                last_latencies.append(arrival_times[-1] - start_time)
                terminal.feed(b"".join(packets))
            terminal.wait_until_quiet(1)
            idle_byte_count += terminal.read_for(IDLE_SECONDS)
        result = summarize_latencies(name, first_latencies)
        last_change = format_seconds(np.quantile(last_latencies, 0.95))
        yield result._replace(measurement=f"{result.measurement}, complete in {last_change}")
    description = f"Output while idle for {IDLE_SECONDS} s on each of these screens"
    yield BenchmarkResult(description, f"{idle_byte_count} bytes", "0 bytes", idle_byte_count == 0)


def benchmark_first_openings():
    for name, (key, text) in FIRST_OPENINGS.items():
        with start_app("points") as terminal:
            start_time = time.perf_counter()
            terminal.send(key)
            seconds = wait_for_arrival(terminal, text) - start_time
        yield BenchmarkResult(f"Opening {name} for the first time", format_seconds(seconds))


def measure_keys_during_training(options):
    with start_app(*get_mnist_arguments(), "--epochs", "100000", *options) as terminal:
        terminal.press("t ", "/s")
        for key, text in KEYS_DURING_TRAINING * 4:
            terminal.read_for(0.2)
            start_time = time.perf_counter()
            terminal.send(key)
            yield wait_for_arrival(terminal, text) - start_time


def benchmark_keys_during_training():
    options_by_name = {"MNIST trains": (), "a kernel trains on MNIST": ("--degree", "4", "--margin", "500")}
    for name, options in options_by_name.items():
        # One run of the kernel converges before enough keys have been timed.
        latencies = [latency for _ in range(2) for latency in measure_keys_during_training(options)]
        yield summarize_latencies(f"each screen, while {name}", latencies)


def measure_training_in_app(arguments):
    """Return the seconds from the key that runs at full pace until the status line shows the run's end."""
    with start_app(*arguments) as terminal:
        terminal.press("tn", "paused")
        terminal.wait_until_quiet(1)
        start_time = time.perf_counter()
        terminal.send("$")
        for arrival_time, data in read_packets(terminal, 3):
            terminal.feed(data)
            if any(line.startswith((" finished ", " converged ")) for line in terminal.lines):
                return arrival_time - start_time
        raise TimeoutError(terminal.text)


def compare_training_speeds(name, arguments, command_seconds):
    app_seconds = min(measure_training_in_app(arguments) for _ in range(2))
    relative_speed = command_seconds / app_seconds
    return BenchmarkResult(
        f"{name} in the app, against the command",
        f"{relative_speed:.0%} of its speed ({format_seconds(app_seconds)})",
        f"{MIN_RELATIVE_TRAINING_SPEED:.0%}",
        relative_speed >= MIN_RELATIVE_TRAINING_SPEED,
    )


def benchmark_training_speed():
    options = ("--epochs", "300")
    command_seconds = min(train_mnist(*options)["train_seconds"] for _ in range(2))
    yield compare_training_speeds("Training MNIST", [*get_mnist_arguments(), *options], command_seconds)
    # Most of refinement is verification, which "train_seconds" leaves out, so start-up is subtracted instead.
    command_seconds = time_command(EXECUTABLE, "train", "bits", "--refine")
    command_seconds -= time_command(EXECUTABLE, "inspect", "bits")
    yield compare_training_speeds("Refining the bits lesson", ["bits", "--refine"], command_seconds)


def run_benchmarks():
    yield from benchmark_first_frame()
    yield from benchmark_keys()
    yield from benchmark_first_openings()
    yield from benchmark_keys_during_training()
    yield from benchmark_training_speed()
    yield from benchmark_link()
