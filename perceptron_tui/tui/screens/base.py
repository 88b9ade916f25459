"""The base class of the full-size screens."""

from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import Screen

from perceptron_tui.tui.bindings import get_action_name
from perceptron_tui.tui.breakpoints import get_size_classes
from perceptron_tui.tui.widgets.footer import KeyFooter
from perceptron_tui.tui.widgets.size_warning import SizeWarning
lazy from perceptron_tui.tui.app import PerceptronApp
lazy from perceptron_tui.tui.modals.help import open_help
lazy from perceptron_tui.tui.modals.open_file import open_file_picker


class BaseScreen(Screen[None], inherit_bindings=False):
    """A header, a body and a footer.

    A binding's id is the action's name in keys.toml, its description is its label in the footer, and its
    tooltip is its text in help and in the command palette.
    """

    DEFAULT_CSS = """
    BaseScreen {
        layers: default size-warning;
        & > #body { min-width: 60; min-height: 18; }
    }
    """
    BINDINGS = [
        Binding("o", "open_file", id="open_file", tooltip="Open a data file or a saved workspace"),
        Binding(
            ":,ctrl+p", "app.command_palette", id="palette", tooltip="Command palette: search all actions"
        ),
        Binding("~", "app.next_theme", id="theme", tooltip="Theme: dark, light, or the terminal's colours"),
        Binding("?,f1", "help", "help", id="help", tooltip="Help: a primer, and every key"),
        Binding("q", "app.quit", "quit", id="quit", tooltip="Quit; the work is saved"),
        Binding("tab", "app.focus_next"),
        Binding("shift+tab", "app.focus_previous"),
    ]
    # Names of inherited actions that the footer keeps when it is short of width.
    FOOTER_PRIORITY: ClassVar[tuple[str, ...]] = ()

    app: PerceptronApp

    def __init_subclass__(cls, **options: Any) -> None:
        """Inherit bindings by id. Textual inherits by key, which would leave no binding to fall back on."""
        bindings = list(vars(cls).get("BINDINGS", []))
        for parent in (base for base in cls.__bases__ if issubclass(base, BaseScreen)):
            names = {get_action_name(binding) for binding in bindings if binding.id}
            bindings += [
                binding
                for binding in Binding.make_bindings(parent.BINDINGS)
                if get_action_name(binding) not in names and binding not in bindings
            ]
        cls.BINDINGS = bindings
        super().__init_subclass__(inherit_bindings=False, **options)

    def __init__(self) -> None:
        super().__init__()
        self.add_class(*get_size_classes(self.app.size), update=False)
        self._styled_theme = self.app.theme

    def compose(self) -> ComposeResult:
        yield from self.compose_header()
        with Vertical(id="body"):
            yield from self.compose_body()
        yield from self.compose_below_body()
        yield KeyFooter(self.get_footer_label, self.FOOTER_PRIORITY)
        yield SizeWarning()

    def compose_header(self) -> ComposeResult:
        yield from ()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def compose_below_body(self) -> ComposeResult:
        yield from ()

    def refresh_header(self) -> None:
        """Like `refresh_view`, for the widgets that a base class provides."""

    def refresh_view(self) -> None:
        """Copy the current state into the widgets. The app calls this after anything may have changed."""

    def get_footer_label(self, binding: Binding) -> str:
        """Return the label of `binding` in the footer, or "" to leave it out."""
        return binding.description

    def format_key(self, action_name: str, default_key: str = "") -> str:
        """Return an action's key between backticks, as `highlight_keys` expects."""
        return f"`{self.app.get_key_label(action_name, default_key)}`"

    def paste_text(self, text: str) -> None:
        self.app.notify("Pasting works on the data screen, and in any text field.")

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        with self.app.report_errors():
            self.paste_text(event.text)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Restyling takes longer than all else in a switch of screens, and only a new theme calls for it.
        event.refresh_styles = self._styled_theme != self.app.theme
        self._styled_theme = self.app.theme
        self.app.apply_keymap(self)
        self.app.refresh_screens()

    def on_resize(self) -> None:
        self.app.request_refresh()

    def action_open_file(self) -> None:
        open_file_picker(self.app)

    def action_help(self) -> None:
        open_help(self)
