"""Defers background work while the app prepares a frame, because both need the GIL and the same cores.

Like the GIL, the gate belongs to the process.
"""

import threading

# No thread waits longer than this, so a frame that never comes cannot block a job.
MAX_WAIT_SECONDS = 0.1

_is_open = threading.Event()
_is_open.set()


def close_gate() -> None:
    _is_open.clear()


def open_gate() -> None:
    _is_open.set()


def wait_for_gate() -> None:
    """A background thread calls this between units of work, while it holds no lock."""
    _is_open.wait(MAX_WAIT_SECONDS)
