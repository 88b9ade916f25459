"""Saves the work and ends the process on a hang-up or a termination signal.

This runs on its own thread, because the app's thread may be busy or blocked.
"""

import os
import signal
import termios
import threading
from collections.abc import Callable
from contextlib import suppress

EXIT_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)
SAVE_TIMEOUT_SECONDS = 1.5
RESTORE_TIMEOUT_SECONDS = 0.2
# Cancel a partial sequence, reset the style, and turn off mouse and paste reports. Then restore line
# wrapping, the main screen and the cursor.
_RESTORE_SEQUENCE = b"\x18\x1b[0m\x1b[?1000;1002;1015;1006;2004l\x1b[?7h\x1b[?1049l\x1b[?25h"


def install_exit_handler(save: Callable[[], None], stop_output: Callable[[], None]) -> None:
    """Call this on the main thread, before the terminal's attributes are changed."""
    original_attributes = termios.tcgetattr(0)
    read_descriptor, write_descriptor = os.pipe()
    os.set_blocking(write_descriptor, False)
    signal.set_wakeup_fd(write_descriptor, warn_on_full_buffer=False)
    for signal_number in EXIT_SIGNALS:
        signal.signal(signal_number, lambda *_: stop_output())

    def restore_terminal() -> None:
        with suppress(OSError, termios.error):
            # A suspended job has already restored the terminal, and would be stopped for accessing it.
            if os.tcgetpgrp(0) == os.getpgrp():
                termios.tcsetattr(0, termios.TCSANOW, original_attributes)
                os.write(1, _RESTORE_SEQUENCE)

    def exit_on_signal() -> None:
        signal_number = None
        while signal_number not in EXIT_SIGNALS:
            signal_number = os.read(read_descriptor, 1)[0]
        stop_output()
        _run_with_timeout(save, SAVE_TIMEOUT_SECONDS)
        _run_with_timeout(restore_terminal, RESTORE_TIMEOUT_SECONDS)
        os._exit(128 + signal_number)

    threading.Thread(target=exit_on_signal, name="signals", daemon=True).start()


def _run_with_timeout(function: Callable[[], None], timeout_seconds: float) -> None:
    thread = threading.Thread(target=function, daemon=True)
    thread.start()
    thread.join(timeout_seconds)
