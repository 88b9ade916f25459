"""How little is written, and when."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.terminal.remote import (
    SSH_ENVIRONMENT,
    SlowTerminal,
    build_nonconverging_arguments,
    measure_byte_rate,
    start_training,
)
from tests.terminal.terminal import APP_PATH


def get_context_switch_counts(terminal):
    """How often each thread has been given a processor."""
    counts = []
    for path in Path(f"/proc/{terminal.process.pid}/task").glob("*/status"):
        with suppress(OSError):  # The thread has just ended.
            counts += re.findall(r"ctxt_switches:\s*(\d+)", path.read_text())
    return counts


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="threads are watched through /proc")
def test_an_idle_app_writes_nothing_and_has_no_wakeups(start_app):
    terminal = start_app(env=SSH_ENVIRONMENT)

    def is_idle():
        before = get_context_switch_counts(terminal)
        return before and not terminal.read_for(0.4) and get_context_switch_counts(terminal) == before

    steps = [
        ("", "Lessons"),
        ("2", "samples"),
        ("t$", "converged"),
        ("r", "Result, with"),
        ("s", "esc cancel"),
    ]
    for keys, text in [*steps, ("\x1bU", "nothing to redo"), (":", "Search for commands")]:
        terminal.press(keys, text)
        terminal.wait_until(is_idle, "the app to sleep", 10)


def test_only_what_changed_is_redrawn(start_app):
    terminal = start_app("lines")
    terminal.wait_until_quiet()
    first_frame_size = len(terminal.output)
    for key, max_size in [("l", 2_000), ("a", first_frame_size / 4)]:
        before = len(terminal.output)
        terminal.send(key)
        terminal.wait_until(lambda before=before: len(terminal.output) > before)
        terminal.wait_until_quiet()
        assert len(terminal.output) - before < max_size
    assert "6 samples" in terminal.text


@pytest.mark.parametrize(
    ("lesson", "speed", "responds"),
    [("gates", 30, True), ("points", 1_000, True), ("bits", 10_000, True), ("digits", 300, False)],
)
def test_live_training_is_rate_limited_and_ends_on_a_complete_frame(start_app, lesson, speed, responds):
    terminal = start_app(*build_nonconverging_arguments(lesson), env=SSH_ENVIRONMENT, responds=responds)
    start_training(terminal, speed)
    assert 0 < measure_byte_rate(terminal, 1.3) <= 20_000
    terminal.press(" ", "paused")
    terminal.assert_matches_full_redraw()


def test_frames_are_dropped_while_the_terminal_is_behind(start_app):
    terminal = start_app(*build_nonconverging_arguments("points"), env=SSH_ENVIRONMENT)
    start_training(terminal, 1_000)
    # The network's buffers take all that is written, but none of it arrives to be answered.
    withheld_responses = []
    terminal.screen.respond = withheld_responses.append
    terminal.read_for(1.2)
    assert measure_byte_rate(terminal, 1) < 3_000
    terminal.screen.respond = terminal.send
    terminal.press("".join(withheld_responses) + " ", "paused")
    terminal.assert_matches_full_redraw()


@pytest.mark.parametrize("key", ["q", "\x1a"])
def test_no_status_response_is_typed_into_the_shell(key):
    script = 'set -m; "$0" "$@"; echo over; read typed; echo "[${#typed}]"; kill -9 %1'
    with SlowTerminal(
        "bash", "-c", script, APP_PATH, *build_nonconverging_arguments("points"), env=SSH_ENVIRONMENT
    ) as terminal:
        terminal.wait_for_text("q quit")
        start_training(terminal, 1_000)
        terminal.send(key)
        terminal.wait_until(lambda: b"over\r\n" in terminal.output, "the shell")
        terminal.press("abc\r", "[3]")
