"""Notifications that show literal text until the next key, and input errors reported through them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import override

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from perceptron_tui.core.errors import InputError
from perceptron_tui.tui.text import escape_lines, format_error, format_key_markup


class NotifyingApp(App[None]):
    # A key or a click dismisses a notification, not a timer.
    NOTIFICATION_TIMEOUT = 7 * 24 * 3600

    _has_notification = False
    _escape_dismisses_notification = False

    @override
    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Show `message` as literal text until the next key. Thread-safe."""
        self._has_notification = True
        self._escape_dismisses_notification = bool(title) or severity != "information"
        message, title = escape_lines(message), escape_lines(title)
        super().notify(message, title=title, severity=severity, timeout=timeout, markup=markup)

    def notify_with_keys(self, message: str) -> None:
        """Like `notify`, with each part between backticks styled as a key."""
        self.notify(format_key_markup(message), markup=True)

    def notify_error(self, error: InputError) -> None:
        self.notify(format_error(error), severity="error")

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Show an InputError as a notification instead of propagating it."""
        try:
            yield
        except InputError as error:
            self.notify_error(error)

    @override
    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        with self.report_errors():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    def dismiss_notifications(self, event: events.Event) -> bool:
        """Clear the notifications if `event` is a key, paste or click. Return True if that consumes it."""
        if not (self._has_notification and isinstance(event, events.Key | events.Paste | events.MouseDown)):
            return False
        is_escape = isinstance(event, events.Key) and event.key == "escape"
        is_consumed = is_escape and self._escape_dismisses_notification and not self.screen.is_modal
        self._has_notification = self._escape_dismisses_notification = False
        self.clear_notifications()
        return is_consumed
