"""Delivers input one event at a time, so that typed-ahead keys reach the screen that earlier keys opened.

Textual routes each key as soon as it arrives, while earlier keys are still bubbling up to their bindings.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from textual import events
from textual.app import App
from textual.command import CommandPalette
from textual.message_pump import MessagePump

# An event can post a message, such as Input.Submitted, that follows it up through the same widgets.
_STABLE_PASS_COUNT = 2


class InputQueue:
    """`deliver` routes one event. `on_processed` is called when all the effects of an event are complete."""

    def __init__(
        self,
        app: App[Any],
        deliver: Callable[[events.Event], Awaitable[None]],
        on_processed: Callable[[], None],
    ) -> None:
        self._app = app
        self._deliver = deliver
        self._on_processed = on_processed
        self._events: deque[events.Event] = deque()
        self._callbacks: deque[Callable[[], object]] = deque()
        self._has_work = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        return self._has_work.is_set() or bool(self._callbacks)

    def append(self, event: events.Event) -> None:
        self._events.append(event)
        self._has_work.set()

    def prepend(self, input_events: Sequence[events.Event]) -> None:
        self._events.extendleft(reversed(input_events))
        self._has_work.set()

    def call_between_events(self, callback: Callable[[], object]) -> None:
        """Run `callback`, which may change the screen, while no event is being delivered. Thread-safe."""
        self._callbacks.append(callback)
        self._app.call_later(self._has_work.set)

    async def run(self) -> None:
        while True:
            await self._wait_until_stable()
            await self._has_work.wait()
            while self._callbacks or self._events:
                if self._callbacks:
                    self._app.call_later(self._callbacks.popleft())
                else:
                    await self._wait_for_search()
                    self._app.call_later(partial(self._deliver, self._events.popleft()))
                await self._wait_until_stable()
                # Only the last position of a drag has to be drawn.
                if not (self._events and isinstance(self._events[0], events.MouseMove)):
                    self._app.call_later(self._on_processed)
                    await _wait_for_messages(self._app)
            self._has_work.clear()

    async def _wait_for_search(self) -> None:
        """Let the command palette finish its search before Enter selects the first hit."""
        event, screen = self._events[0], self._app.screen
        if isinstance(event, events.Key) and event.key == "enter" and isinstance(screen, CommandPalette):
            searches = [worker.wait() for worker in self._app.workers if worker.node is screen]
            await asyncio.gather(*searches, return_exceptions=True)

    async def _wait_until_stable(self) -> None:
        """Wait until the focus chain has processed its messages, and neither screen nor focus changes."""
        app = self._app
        stable_pass_count = 0
        while stable_pass_count < _STABLE_PASS_COUNT:
            screen, focused = app.screen, app.focused
            await _wait_for_messages(app)
            for node in (focused or screen).ancestors_with_self:
                await _wait_for_messages(node)
            is_stable = app.screen is screen and app.focused is focused
            stable_pass_count = stable_pass_count + 1 if is_stable else 0


async def _wait_for_messages(node: MessagePump) -> None:
    """Wait until `node` has processed the messages that it has now, or has been removed."""
    processed = asyncio.get_running_loop().create_future()

    # Textual inspects the signature of each callback, which takes ten times as long for a built-in method.
    def mark_processed() -> None:
        processed.set_result(None)

    if node.call_later(mark_processed):
        awaited = [processed] if isinstance(node, App) else [processed, node.task]
        await asyncio.wait(awaited, return_when=asyncio.FIRST_COMPLETED)
