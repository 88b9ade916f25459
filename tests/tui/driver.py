"""Drives the app through Textual's Pilot."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import patch

from textual import events
from textual.binding import Binding
from textual.css.stylesheet import Stylesheet
from textual.keys import key_to_character

from perceptron_tui.tui.app import PerceptronApp
from perceptron_tui.tui.modals.progress import ProgressModal
from perceptron_tui.workspace.playback import PLAYBACK_SPEEDS
from perceptron_tui.workspace.sources import SourceRequest, open_source

TIMEOUT_SECONDS = 60
# A screen settles within a few frames, unless background work keeps changing it.
MAX_FRAME_COUNT = 10
SNAPSHOT_DIRECTORY = Path(__file__).with_name("snapshots")


def build_key_event(key):
    """`key` is one character, or a name such as "enter"."""
    if len(key) > 1:
        return events.Key(key, key_to_character(key))
    name = {" ": "space", ",": "comma"}.get(key) or next(iter(Binding.make_bindings([(key, "")]))).key
    return events.Key(name, key)


class AppDriver:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def session(self):
        return self.app.session

    @property
    def dataset(self):
        return self.app.session.dataset

    @property
    def text(self):
        """The characters on the screen."""
        strips = self.app.screen._compositor.render_update(
            full=True, screen_stack=self.app._background_screens
        ).strips
        return "\n".join("".join(strip.text for strip in line) for line in strips)

    def query(self, selector, widget_class=None):
        screen = self.app.screen
        return screen.query_one(selector, widget_class) if widget_class else screen.query_one(selector)

    async def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"timed out on this screen:\n{self.text}"
            await asyncio.sleep(0.005)

    def _is_idle(self):
        app = self.app
        if not app.is_running:
            return True
        playback = app.session.playback if app.has_session else None
        if playback and playback.is_playing:
            # The wait lasts until the run ends, which takes a minute at the pace of a lesson.
            playback.change_speed(len(PLAYBACK_SPEEDS))
        has_workers = any(worker.group != "input" and not worker.is_finished for worker in app.workers)
        return not (app.is_busy or has_workers or isinstance(app.screen, ProgressModal))

    async def wait_until_idle(self):
        """Wait until no work is in progress, and the screen shows the result."""
        while True:
            await self._wait_for_screen()
            await self.wait_until(self._is_idle)
            await self._wait_for_screen()
            if self._is_idle():
                return

    async def _wait_for_screen(self):
        """Draw frames until drawing causes no more messages.

        Pilot.pause would send a message to every widget for each frame, which costs as much as most keys.
        """
        ready_callbacks = asyncio.get_running_loop()._ready
        for _ in range(MAX_FRAME_COUNT):
            while ready_callbacks:
                await asyncio.sleep(0)
            if self.app.is_running:
                self.app.screen._on_timer_update()
            if not ready_callbacks:
                return

    async def send(self, *input_events, wait=True):
        """With `wait=False`, wait only for the input to be handled, and not for the work that it starts."""
        for event in input_events:
            self.app.input_queue.append(event)
        if wait:
            await self.wait_until_idle()
        else:
            await self.wait_until(lambda: not (self.app.is_running and self.app.input_queue.is_busy))
            await self._wait_for_screen()

    async def press(self, *keys, wait=True):
        for key in keys:
            await self.send(build_key_event(key), wait=wait)

    async def type_text(self, text):
        await self.send(*map(build_key_event, text))

    async def submit(self, *texts):
        """Type each text, followed by Enter."""
        for text in texts:
            await self.type_text(text)
            await self.press("enter")

    async def paste(self, text):
        await self.send(events.Paste(text))

    async def click(self, target):
        """`target` is a selector, or a position (x, y) on the screen."""
        await self.drag(self.query(target).region.center if isinstance(target, str) else target)

    async def drag(self, *positions):
        """Press the left button at the first position, and release it at the last."""
        await self.send(
            build_mouse_event(events.MouseDown, *positions[0]),
            *(build_mouse_event(events.MouseMove, *position) for position in positions[1:]),
            build_mouse_event(events.MouseUp, *positions[-1]),
        )

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.wait_until(lambda: self.app.screen.size == (width, height))
        await self.wait_until_idle()

    def find_text(self, text):
        """Return the position (x, y) of the first occurrence of `text`."""
        for y, line in enumerate(self.text.splitlines()):
            if text in line:
                return line.index(text), y
        raise AssertionError(f"{text!r} is not on the screen:\n{self.text}")

    def assert_text_visible(self, *texts):
        """Runs of whitespace count as one space."""
        screen_text = self.text
        for text in texts:
            is_visible = " ".join(text.split()) in " ".join(screen_text.split())
            assert is_visible, f"{text!r} is not on the screen:\n{screen_text}"

    def assert_snapshot(self, name, selector=None):
        """Compare the screen, or one widget, with snapshots/NAME.txt, which UPDATE_SNAPSHOTS=1 rewrites."""
        path = SNAPSHOT_DIRECTORY / f"{name}.txt"
        lines = self.text.splitlines()
        if selector:
            region = self.query(selector).region
            lines = [line[region.x : region.right] for line in lines[region.y : region.bottom]]
        actual = "".join(f"{line.rstrip()}\n" for line in lines)
        if os.environ.get("UPDATE_SNAPSHOTS"):
            SNAPSHOT_DIRECTORY.mkdir(exist_ok=True)
            path.write_text(actual, "utf-8")
        assert actual == path.read_text("utf-8"), f"the screen differs from {path.name}:\n{actual}"


def build_mouse_event(event_class, x, y):
    x, y = int(x), int(y)
    return event_class(None, x, y, 0, 0, 1, False, False, False, x, y)


_parse_rules = Stylesheet._parse_rules
_rules_by_source = {}


def parse_rules_once(stylesheet, *arguments, **options):
    """Share parsed CSS between apps. Textual caches it only within one."""
    key = arguments, *options.items(), *stylesheet._variables.items()
    if key not in _rules_by_source:
        _rules_by_source[key] = _parse_rules(stylesheet, *arguments, **options)
    return _rules_by_source[key]


@asynccontextmanager
async def run_app(source=None, size=(80, 24), capabilities=None, **config_changes):
    opened = open_source(SourceRequest(str(source), config_changes=config_changes)) if source else None
    app = PerceptronApp(opened, capabilities)
    with patch.object(Stylesheet, "_parse_rules", parse_rules_once):
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = AppDriver(app, pilot)
            await driver.wait_until_idle()
            yield driver
