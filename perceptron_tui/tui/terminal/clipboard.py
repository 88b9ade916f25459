"""Passes a copy through tmux and GNU screen, which do not forward the plain OSC 52 request."""

import base64
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from itertools import batched

# GNU screen limits the length of one pass-through sequence.
MAX_SCREEN_CHUNK_LENGTH = 76
TMUX_TIMEOUT_SECONDS = 1


def copy_through_multiplexer(text: str, write: Callable[[str], None]) -> None:
    if "TMUX" in os.environ:
        with suppress(OSError, subprocess.SubprocessError):
            command = ["tmux", "load-buffer", "-w", "-"]
            subprocess.run(command, input=text.encode(), capture_output=True, timeout=TMUX_TIMEOUT_SECONDS)
    elif "STY" in os.environ:
        request = f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"
        chunks = batched(request, MAX_SCREEN_CHUNK_LENGTH, strict=False)
        write("".join(f"\x1bP{''.join(chunk)}\x1b\\" for chunk in chunks))
