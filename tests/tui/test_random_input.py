"""Random keys, clicks, pastes and resizes on every lesson. PERCEPTRON_RANDOM_KEYS sets their total count."""

import os
import random
import threading
import time
from pathlib import Path

import pytest
from textual import events

from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.tui.terminal.capabilities import ColorDepth, TerminalCapabilities
from perceptron_tui.workspace.screen_name import ScreenName
from tests.tui.driver import TIMEOUT_SECONDS, build_key_event, build_mouse_event, run_app

SOURCES = [*LESSONS, "gates:xor", "bits:ladder", "mixed.csv", None]
EVENT_COUNT = int(os.environ.get("PERCEPTRON_RANDOM_KEYS", "275")) // len(SOURCES)
SEED = os.environ.get("PERCEPTRON_RANDOM_SEED", "0")
TEXT_KEYS = [*"0123456789" * 2, *"-.,?exyé名[_", "space", "backspace", "left", "right", "home", "tab"]
MODAL_KEYS = ["enter"] * 8 + ["escape"] * 3 + ["down"] * 6 + ["up", "right", "pagedown", *"acdgnpstxyTP="]
PASTES = [
    "",
    "1,2\n3,4",
    "1\t0\tnew",
    "10" * 10 + "1",
    "100100100",
    "[/b]\x1b[2J",
    "1e308",
    "-1e-300",
    "9" * 400,
]
SIZES = [(80, 24), (80, 24), (60, 20), (61, 33), (100, 21), (160, 48), (125, 31), (30, 8), (1, 1)]
CAPABILITIES = [
    TerminalCapabilities(),
    TerminalCapabilities(color_depth=ColorDepth.ANSI),
    TerminalCapabilities(ascii_only=True, color_depth=ColorDepth.NONE),
]


def choose_events(generator, app):
    screen = app.screen
    # The file picker must stay in the test's own directory.
    if "Picker" in type(screen).__name__:
        return list(map(build_key_event, generator.choice([["m", "enter"], ["escape"]])))
    draw = generator.random()
    if draw < 0.02:
        return [events.Paste(generator.choice(PASTES))]
    if draw < 0.07 and app.size.height > 1:
        # The footer has the key that quits.
        position = generator.randrange(app.size.width), generator.randrange(app.size.height - 1)
        return [
            build_mouse_event(kind, *position)
            for kind in (events.MouseDown, events.MouseMove, events.MouseUp)
        ]
    if screen.is_modal:
        keys = generator.choice([TEXT_KEYS, MODAL_KEYS, MODAL_KEYS])
    else:
        keys = [*screen.active_bindings, "t", "r", "d", "space", "$", "enter"]
    return [build_key_event(generator.choice(keys))]


@pytest.mark.parametrize("source", SOURCES)
async def test_random_input_never_crashes_or_hangs(source, monkeypatch):
    rows = (f"{n % 5 or ''},{'abc'[n % 3]},{n * 37 % 11 / 4},{'xyz'[n % 7 % 3]}\n" for n in range(45))
    Path("mixed.csv").write_text("size,colour,price,class\n" + "".join(rows))
    thread_failures = []
    monkeypatch.setattr(threading, "excepthook", thread_failures.append)
    generator = random.Random(f"{SEED} {source}")
    capabilities = CAPABILITIES[SOURCES.index(source) % len(CAPABILITIES)]
    async with run_app(source, capabilities=capabilities) as driver:
        app = driver.app
        # Quitting and suspending would end the test.
        monkeypatch.setattr(app, "action_quit", lambda: None)
        monkeypatch.setattr(app, "action_suspend_process", lambda: None)
        for _ in range(EVENT_COUNT):
            if generator.random() < 0.01:
                await driver.pilot.resize_terminal(*generator.choice(SIZES))
            await driver.send(*choose_events(generator, app), wait=False)
            if thread_failures:
                raise thread_failures[0].exc_value
        await driver.pilot.resize_terminal(80, 24)
        # Whatever is open or in progress, Escape leads back to Home.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while app.screen.is_modal or app.screen_name is not ScreenName.HOME:
            assert time.monotonic() < deadline, driver.text
            # Escape opens the summary of a practice, and would also close it again.
            await driver.press("b" if "Practice so far" in driver.text else "escape", wait=False)
        await driver.press("?", wait=False)
        driver.assert_text_visible("What a perceptron is")
