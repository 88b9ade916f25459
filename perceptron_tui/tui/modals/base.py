"""The base class of the modal screens."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from perceptron_tui.tui.breakpoints import get_size_classes
from perceptron_tui.tui.text import plain_text
from perceptron_tui.tui.widgets.footer import KeyFooter
from perceptron_tui.tui.widgets.size_warning import SizeWarning
lazy from perceptron_tui.tui.app import PerceptronApp

# A modal that lists these implements `action_scroll_lines`.
SCROLL_BINDINGS: list[Binding] = [
    Binding("down,j", "scroll_lines(1)", "scroll", key_display="↑↓"),
    Binding("up,k", "scroll_lines(-1)"),
    Binding("pagedown", "scroll_lines(15)"),
    Binding("pageup", "scroll_lines(-15)"),
]


class BaseModal[Result](ModalScreen[Result]):
    """A centred dialog with a title and its own footer. Escape dismisses it with None."""

    DEFAULT_CSS = """
    BaseModal {
        layers: default size-warning;
        align: center middle;
        background: $background 65%;
        &:ansi { background: transparent; }

        #dialog {
            width: 64;
            max-width: 100%;
            height: auto;
            max-height: 100%;
            padding: 0 1;
            background: $surface;
            border: round $primary;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
        }
        &.-regular #dialog, &.-tall #dialog { padding: 1 2; }
    }
    """
    BINDINGS = [Binding("escape", "cancel", "cancel")]

    app: PerceptronApp

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.add_class(*get_size_classes(self.app.size), update=False)
        self._styled_theme = self.app.theme

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as dialog:
            dialog.border_title = plain_text(self.title or "")
            yield from self.compose_body()
        yield KeyFooter(self.get_footer_label)
        yield SizeWarning()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def refresh_view(self) -> None:
        """Copy the current state into the widgets. The app calls this after anything may have changed."""

    def get_footer_label(self, binding: Binding) -> str:
        """Return the label of `binding` in the footer, or "" to leave it out."""
        return binding.description

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = self._styled_theme != self.app.theme
        self._styled_theme = self.app.theme
        self.app.request_refresh()

    def on_resize(self) -> None:
        self.app.request_refresh()

    def action_cancel(self) -> None:
        self.dismiss(None)
