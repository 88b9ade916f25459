"""Starts the app on the real terminal."""

import asyncio
import gc
import os
import sys

from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities, detect_capabilities
from perceptron_tui.tui.terminal.signals import install_exit_handler
lazy from perceptron_tui.lessons.exercises.series import PracticeSeries
lazy from perceptron_tui.tui.app import PerceptronApp
lazy from perceptron_tui.tui.terminal.driver import TerminalDriver
lazy from perceptron_tui.workspace.sources import OpenedSource

# How long a key waits each time that a busy thread holds the GIL. Python's default is 5 ms.
THREAD_SWITCH_INTERVAL_SECONDS = 0.001
# A collection delays keys in proportion to the objects that were allocated since the previous one.
GC_THRESHOLD = 20_000
_COLOR_SYSTEMS = {
    ColorDepth.NONE: "standard",
    ColorDepth.ANSI: "standard",
    ColorDepth.EIGHT_BIT: "256",
    ColorDepth.TRUECOLOR: "truecolor",
}


def launch_app(
    opened: OpenedSource | None, force_ascii: bool, practice_series: PracticeSeries | None = None
) -> int:
    """Run the app, and return its exit status. Worker threads may still be running afterwards."""
    # Nearly every object of the first frame survives. The app enables collection again after that frame.
    gc.disable()
    gc.set_threshold(GC_THRESHOLD)
    capabilities = detect_capabilities(force_ascii)
    _configure_textual(capabilities)
    sys.setswitchinterval(THREAD_SWITCH_INTERVAL_SECONDS)
    app = PerceptronApp(opened, capabilities, TerminalDriver, practice_series)
    install_exit_handler(app.close_session, app.terminal_output.disconnect)
    try:
        # Without a loop of its own, Textual would wait at exit for a worker that is blocked on a file.
        app.run(loop=asyncio.new_event_loop())
    finally:
        app.close_session()
    return app.return_code or 0


def _configure_textual(capabilities: TerminalCapabilities) -> None:
    """Set the environment variables that Textual reads when it is imported."""
    os.environ["TEXTUAL_COLOR_SYSTEM"] = _COLOR_SYSTEMS[capabilities.color_depth]
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    # A frame waits for the next tick of this clock, which adds to the latency of every key.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    if capabilities.color_depth is ColorDepth.NONE:
        os.environ["NO_COLOR"] = "1"
    else:
        # An empty NO_COLOR counts as unset, but not to Textual.
        os.environ.pop("NO_COLOR", None)
    # These would override the size of the terminal after a resize.
    os.environ.pop("COLUMNS", None)
    os.environ.pop("LINES", None)
