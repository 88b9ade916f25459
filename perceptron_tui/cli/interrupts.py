"""SIGINT and SIGTERM during a command that has work to save before it exits."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self
lazy from concurrent.futures import Future, wait

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_POLL_INTERVAL_SECONDS = 0.02
_WORKER_THREAD_NAME = "interruptible"


class SignalInterrupt(BaseException):
    """Ends a command with the exit status of a signal. Like KeyboardInterrupt, it is not an Exception."""

    def __init__(self, signal_number: int) -> None:
        self.exit_status = 128 + signal_number


class DeferredSignals:
    """A context manager that records the first signal, and raises SignalInterrupt for it on exit.

    A second signal raises SignalInterrupt at once.
    """

    def __init__(self) -> None:
        self._signal_number: int | None = None
        self._signal_time = 0.0

    def __enter__(self) -> Self:
        self._previous_handlers = {number: signal.signal(number, self._handle_signal) for number in _SIGNALS}
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)
        if self._signal_number is not None and error_type is None:
            raise SignalInterrupt(self._signal_number)

    def _handle_signal(self, signal_number: int, _frame: object) -> None:
        if self._signal_number is not None:
            raise SignalInterrupt(signal_number)
        self._signal_time = time.monotonic()
        self._signal_number = signal_number

    @property
    def is_received(self) -> bool:
        return self._signal_number is not None

    def has_timed_out(self, timeout_seconds: float) -> bool:
        """Return whether a signal was received at least timeout_seconds ago."""
        return self.is_received and time.monotonic() - self._signal_time >= timeout_seconds

    def run_interruptibly[T](self, function: Callable[[], T], timeout_seconds: float) -> T | None:
        """Return function(), or None if it is still running timeout_seconds after a signal.

        It runs on another thread, because a signal handler cannot run during a call to LLVM or BLAS.
        """
        if self.has_timed_out(timeout_seconds):
            return None
        thread, future = start_worker(function)
        while not wait([future], _POLL_INTERVAL_SECONDS).done:
            if self.has_timed_out(timeout_seconds):
                return None
        thread.join()
        return future.result()


def start_worker[T](function: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    """Call function on a thread that does not delay the exit of the process."""
    future: Future[T] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run_function, name=_WORKER_THREAD_NAME, daemon=True)
    thread.start()
    return thread, future


def exit_if_worker_is_running(exit_status: int) -> None:
    """Exit without interpreter shutdown, which would unload LLVM or BLAS under a thread that is using it."""
    if any(thread.name == _WORKER_THREAD_NAME for thread in threading.enumerate()):
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(exit_status)
