"""Progress on standard error: a transient line on a terminal, and occasional plain lines elsewhere."""

import math
import os
import sys
import threading
import time
from contextlib import ExitStack
from typing import Self

lazy from rich.console import Console
lazy from rich.constrain import Constrain
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Column, Table
lazy from rich.text import Text

from perceptron_tui.cli.console import print_notes
from perceptron_tui.core.learning.backend import listen_for_compilation
from perceptron_tui.explain.compilation import COMPILING_MESSAGE
from perceptron_tui.explain.formatting import format_percent

# Work that ends within this delay shows no progress, and so does not import Rich for it.
INITIAL_DELAY_SECONDS = 0.05
REFRESH_INTERVAL_SECONDS = 0.1
PLAIN_INITIAL_DELAY_SECONDS = 2.0
PLAIN_INTERVAL_SECONDS = 5.0
BAR_WIDTH = 20
# The terminal echoes `^C` after the line. If that wrapped, only the second line would be erased.
RIGHT_MARGIN = 3


class ProgressLine:
    """A context manager that erases its line on exit. Any thread may update it."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        delay_seconds = INITIAL_DELAY_SECONDS if self._is_terminal else PLAIN_INITIAL_DELAY_SECONDS
        self._next_refresh_time = time.perf_counter() + delay_seconds
        self._lock = threading.Lock()
        self._live: Live | None = None
        self._exit_stack = ExitStack()
        self._has_reported_compilation = False

    def __enter__(self) -> Self:
        self._exit_stack.enter_context(listen_for_compilation(self._report_compilation))
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()
        with self._lock:
            # A worker that was abandoned after a signal must not draw again.
            self._next_refresh_time = math.inf
        self.clear()

    @property
    def needs_refresh(self) -> bool:
        """Whether update would draw. Callers test this to avoid formatting text that is not shown."""
        return time.perf_counter() >= self._next_refresh_time

    def update(self, description: str, fraction: float | None = None, details: str = "") -> None:
        """Draw the line if a refresh is due. With a fraction, from 0 to 1, it includes a bar and details."""
        with self._lock:
            if not self.needs_refresh:
                return
            if self._is_terminal:
                self._draw_line(description, fraction, details)
            else:
                print_notes(f"{description}  {details}".strip())
            interval_seconds = REFRESH_INTERVAL_SECONDS if self._is_terminal else PLAIN_INTERVAL_SECONDS
            self._next_refresh_time = time.perf_counter() + interval_seconds

    def _draw_line(self, description: str, fraction: float | None, details: str) -> None:
        if self._live is None:
            print_notes()
            # Automatic refresh would start a thread that competes with training for the GIL.
            self._live = Live(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        line = _build_line(description, fraction, details)
        self._live.update(Constrain(line, self._live.console.width - RIGHT_MARGIN), refresh=True)

    def report_reading(self, fraction: float) -> None:
        """The progress callback for reading a file."""
        self.update("reading", fraction, format_percent(fraction))

    def _report_compilation(self) -> None:
        with self._lock:
            if not self._has_reported_compilation:
                self._has_reported_compilation = True
                self.clear()
                print_notes(COMPILING_MESSAGE)

    def clear(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None


def _build_line(description: str, fraction: float | None, details: str) -> Text | Table:
    if fraction is None:
        return Text(description)
    # On a narrow terminal, Rich shrinks the one column that lacks no_wrap.
    line = Table.grid(Column(no_wrap=True), Column(no_wrap=True, width=BAR_WIDTH), Column(), padding=(0, 2))
    line.add_row(
        Text(description),
        ProgressBar(total=1, completed=fraction, width=BAR_WIDTH),
        Text(details, no_wrap=True, overflow="ellipsis"),
    )
    return line
