"""Covers a screen while the terminal is too small for it."""

from textual.content import Content
from textual.widget import Widget

from perceptron_tui.tui.breakpoints import MIN_HEIGHT, MIN_WIDTH


class SizeWarning(Widget):
    DEFAULT_CSS = """
    SizeWarning {
        display: none;
        layer: size-warning;
        dock: top;
        width: 100vw;
        height: 100vh;
        background: $background;
        content-align: center middle;
        text-align: center;
    }
    .-too-narrow > SizeWarning, .-too-short > SizeWarning {
        display: block;
    }
    """
    SCOPED_CSS = False

    def render(self) -> Content:
        width, height = self.app.size
        return Content(
            f"Please enlarge the terminal to at least {MIN_WIDTH}×{MIN_HEIGHT}. "
            f"It is {width}×{height} now. Your work is safe."
        )
