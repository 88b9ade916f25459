"""A terminal for tests and benchmarks: a command in a real pty, with its screen kept by pyte."""

import os
import select
import signal
import sys
import termios
import time
from pathlib import Path

import pexpect
import pyte

APP_PATH = str(Path(sys.executable).with_name("perceptron-tui"))
TIMEOUT_SECONDS = 30.0


class _Screen(pyte.Screen):
    def __init__(self, size, respond):
        super().__init__(*size)
        self.respond = respond

    def report_device_status(self, mode, private=False):
        if mode == 5 and not private:
            self.respond("\x1b[0n")

    def select_graphic_rendition(self, *attributes, private=False):
        if not private:
            super().select_graphic_rendition(*attributes)


class Terminal:
    """Output is read only while a method waits, so between calls the link is stalled.

    `env` changes the environment, where None removes a name. `responds` says whether the terminal
    answers status requests. `output` is every byte received.
    """

    def __init__(self, *command, size=(80, 24), env=None, cwd=None, responds=True):
        environment = {name: value for name, value in (os.environ | (env or {})).items() if value is not None}
        self.output, self.is_closed = bytearray(), False
        self.screen = _Screen(size, self.send if responds else lambda response: None)
        self._stream = pyte.ByteStream(self.screen)
        self.process = pexpect.spawn(
            command[0], [str(word) for word in command[1:]], dimensions=size[::-1], env=environment, cwd=cwd
        )
        self.process.ptyproc.delayafterclose = self.process.ptyproc.delayafterterminate = 0.02

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    @property
    def lines(self):
        rows, columns = self.screen.buffer, range(self.screen.columns)
        return ["".join(rows[y][x].data for x in columns) for y in range(self.screen.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def active_tab(self):
        """The name of the highlighted tab in the header, if there is one."""
        header, cells = self.lines[0], self.screen.buffer[0]
        for name in ("Data", "Train", "Results"):
            if "Data  Train  Results" in header and cells[header.rindex(name)].bold:
                return name
        return None

    @property
    def is_echo_enabled(self):
        """Whether the pty is in the mode that a shell leaves it in for a command."""
        return bool(termios.tcgetattr(self.process.child_fd)[3] & termios.ECHO)

    def send(self, keys):
        os.write(self.process.child_fd, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, width, height):
        self.screen.resize(height, width)
        self.process.setwinsize(height, width)

    def feed(self, data):
        self.output += data
        self._stream.feed(data)

    def read_bytes(self, seconds):
        """The bytes that the command writes next, if any arrive before the timeout."""
        if select.select([] if self.is_closed else [self.process.child_fd], [], [], seconds)[0]:
            try:
                data = os.read(self.process.child_fd, 65536)
            except OSError:
                data = b""
            self.is_closed = not data
            return data
        return b""

    def read(self, seconds):
        self.feed(self.read_bytes(seconds))

    def read_for(self, seconds):
        """Read for this duration, and return the number of bytes received."""
        before, deadline = len(self.output), time.monotonic() + seconds
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            self.read(remaining_seconds)
        return len(self.output) - before

    def wait_until(self, condition, description="the condition", timeout=TIMEOUT_SECONDS):
        deadline = time.monotonic() + timeout
        while not (found := condition()):
            assert time.monotonic() < deadline, f"timed out waiting for {description}:\n{self.text}"
            self.read(0.02)
        return found

    def wait_for_text(self, text, timeout=TIMEOUT_SECONDS):
        self.wait_until(lambda: text in self.text, repr(text), timeout)

    def press(self, keys, expected_text):
        """Send keys, and wait for a text."""
        self.send(keys)
        self.wait_for_text(expected_text)

    def switch_tab(self, keys, expected_tab):
        self.send(keys)
        self.wait_until(lambda: self.active_tab == expected_tab, f"the {expected_tab} tab")

    def wait_until_quiet(self, quiet_seconds=0.2):
        """Wait until no output arrives for `quiet_seconds`."""
        self.wait_until(lambda: not self.read_for(quiet_seconds), "the output to stop")

    def assert_matches_full_redraw(self):
        """The idle screen is, cell for cell, what the app draws on a blank one."""
        self.wait_until_quiet(0.5)
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        expected = [self.screen.buffer[y][x] for y in rows for x in columns]
        self.screen.reset()
        os.killpg(os.tcgetpgrp(self.process.child_fd), signal.SIGWINCH)
        self.wait_until(
            lambda: [self.screen.buffer[y][x] for y in rows for x in columns] == expected,
            "the same screen",
            10,
        )

    def wait_for_exit(self):
        """The exit status, once all the output has been read."""
        self.wait_until(lambda: self.is_closed and not self.process.isalive(), "the command to end")
        return self.process.exitstatus

    def hang_up(self):
        """Close the terminal without waiting for the command to exit."""
        with Path(os.devnull).open() as null_file:
            os.dup2(null_file.fileno(), self.process.child_fd)

    def close(self):
        if self.process.isalive():
            self.process.kill(9)
            self.process.wait()
        self.process.close()
