"""Textual's POSIX driver, with its input and output routed through this package."""

import os
import select
import signal
import threading
from collections.abc import Iterator
from typing import Any, cast, override

from textual import events
from textual.drivers.linux_driver import LinuxDriver

from perceptron_tui.tui.terminal.input_decoder import InputDecoder
from perceptron_tui.tui.terminal.rate_limit import STATUS_RESPONSE
lazy from perceptron_tui.tui.app import PerceptronApp

READ_SIZE = 65_536
_REPLACED_SEQUENCES = {
    # Report only drags: every mouse movement would fill a slow link.
    "\x1b[?1003h": "\x1b[?1002h",
    "\x1b[?1003l": "\x1b[?1002l",
    # Focus reports, kitty keys, synchronized output and in-band resizing are unused, and some terminals
    # print parts of these requests.
    "\x1b[?1004h": "",
    "\x1b[<u": "",
    "\x1b[?2026$p": "",
    "\x1b[?2048$p": "",
}
_POINTER_SHAPE_PREFIX = "\x1b]22;"


class _SelectableEvent(threading.Event):
    """An event whose `set` also makes `descriptor` readable."""

    def __init__(self) -> None:
        super().__init__()
        self.descriptor, self._write_descriptor = os.pipe()

    @override
    def set(self) -> None:
        super().set()
        os.write(self._write_descriptor, b"\0")


class _InputRelay:
    """Stands in for the driver in Textual's input loop, and feeds it `tokens` through a pipe.

    That loop is the only public way to Textual's parser. It checks `exit_event.is_set()` before each read,
    which is where the relay waits for the next token, so an idle app does not poll.
    """

    def __init__(self, driver: LinuxDriver, tokens: Iterator[str]) -> None:
        self.fileno, self._write_descriptor = os.pipe()
        self.exit_event = self
        self._driver = driver
        self._tokens = tokens

    def __getattr__(self, name: str) -> Any:
        return getattr(self._driver, name)

    def is_set(self) -> bool:
        token = next(self._tokens, "")
        os.write(self._write_descriptor, token.encode())
        return not token

    def run(self) -> None:
        try:
            LinuxDriver.run_input_thread(cast(LinuxDriver, self))
        finally:
            os.close(self.fileno)
            os.close(self._write_descriptor)


class TerminalDriver(LinuxDriver):
    def __init__(self, app: PerceptronApp, **options: Any) -> None:
        super().__init__(app, **options)
        self._output = app.terminal_output
        self._stop_event = self.exit_event = _SelectableEvent()
        self._is_in_application_mode = False

    @override
    def start_application_mode(self) -> None:
        self._output.open()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        # In a background job, Textual stops the process and returns without having entered the mode.
        self._is_in_application_mode = os.tcgetpgrp(self.fileno) == os.getpgrp()
        if self._is_in_application_mode:
            self._output.start_drawing()

    @override
    def stop_application_mode(self) -> None:
        self._output.stop_drawing()
        self.write("\x1b[0m")
        super().stop_application_mode()
        self._is_in_application_mode = False

    @override
    def resume_application_mode(self) -> None:
        """SIGCONT also follows a plain SIGSTOP, a hang-up, and a shell's `kill` of a suspended job."""
        if not self._is_in_application_mode and not self._output.is_disconnected:
            super().resume_application_mode()

    @override
    def disable_input(self) -> None:
        self._output.stop_drawing()
        super().disable_input()

    @override
    def close(self) -> None:
        self._output.close()
        super().close()

    @override
    def write(self, data: str) -> None:
        if not data.startswith(_POINTER_SHAPE_PREFIX):
            self._output.write(_REPLACED_SEQUENCES.get(data, data))

    @override
    def run_input_thread(self) -> None:
        _InputRelay(self, self._read_tokens()).run()

    def _read_tokens(self) -> Iterator[str]:
        decoder = InputDecoder()
        for data in self._read_packets(decoder):
            for token in decoder.feed(data):
                if token == STATUS_RESPONSE:
                    self._output.record_response()
                    continue
                self._output.record_input()
                if isinstance(token, events.Event):
                    self.process_message(token)
                else:
                    yield token

    def _read_packets(self, decoder: InputDecoder) -> Iterator[bytes]:
        """Yield the bytes that arrive, and b"" each time that the decoder's timeout expires."""
        stop_descriptor = self._stop_event.descriptor
        while not self._stop_event.is_set():
            readable, _, _ = select.select([self.fileno, stop_descriptor], [], [], decoder.timeout_seconds)
            if stop_descriptor in readable:
                os.read(stop_descriptor, READ_SIZE)
            elif not readable:
                yield b""
            elif data := self._read_terminal():
                yield data
            else:
                signal.raise_signal(signal.SIGHUP)
                return

    def _read_terminal(self) -> bytes:
        """Return b"" after a hang-up."""
        try:
            return os.read(self.fileno, READ_SIZE)
        except OSError:
            return b""
