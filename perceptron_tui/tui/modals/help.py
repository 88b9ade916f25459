"""Help: a one-page primer, and every key of the screen below."""

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.reactive import reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from perceptron_tui.tui.actions import ActiveAction, list_active_actions
from perceptron_tui.tui.modals.base import SCROLL_BINDINGS, BaseModal
from perceptron_tui.tui.text import KEY, MUTED, plain_text
from perceptron_tui.tui.widgets.primer import PRIMER_TITLE, build_primer

_SCREEN_NAME = "help"
_KEY_COLUMN_WIDTH = 12
MAX_KEYS_PER_ACTION = 2


class ActionList(Widget):
    """For each action: its keys, its description and, at the right, its name in keys.toml."""

    DEFAULT_CSS = "ActionList { height: auto; padding-right: 1; }"

    actions: reactive[list[ActiveAction]] = reactive(list, layout=True)

    def render(self) -> Content:
        return Content("\n").join(self._format_action(action) for action in self.actions)

    def _format_action(self, action: ActiveAction) -> Content:
        keys = " ".join(action.key_labels[:MAX_KEYS_PER_ACTION]).ljust(_KEY_COLUMN_WIDTH - 1)
        width = max(1, self.size.width - len(keys) - len(action.name) - 2)
        description = plain_text(action.binding.tooltip).truncate(width, ellipsis=True, pad=True)
        return Content.assemble((keys, KEY), " ", description, " ", (action.name, MUTED))


class HelpModal(BaseModal[None]):
    DEFAULT_CSS = """
    HelpModal {
        #dialog { width: 80; height: auto; }
        &.-wide #dialog { width: 100; }
        #keys, &.-showing-keys #primer { display: none; }
        &.-showing-keys #keys { display: block; }
        VerticalScroll { height: auto; max-height: 100%; scrollbar-background: $surface; }
    }
    """
    BINDINGS = [
        Binding("?,f1,tab,space,left,right", "switch_page", "every key"),
        *SCROLL_BINDINGS,
        Binding("escape,q,enter", "cancel", "close"),
    ]

    def __init__(self) -> None:
        super().__init__(PRIMER_TITLE)
        self._keys_title = ""
        self._action_list = ActionList()

    def reset(self, screen: Screen[None]) -> None:
        """List the keys of `screen`, and return to the top of the primer."""
        self._keys_title = f"Keys on {screen.title}"
        actions = list_active_actions(screen)
        self._action_list.actions = [action for action in actions if action.binding.tooltip]
        if self._is_showing_keys:
            self.action_switch_page()
        for page in self.walk_children(VerticalScroll):
            page.scroll_to(y=0, animate=False, force=True, immediate=True)

    @property
    def _is_showing_keys(self) -> bool:
        return self.has_class("-showing-keys")

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(build_primer()), id="primer", can_focus=False)
        yield VerticalScroll(self._action_list, id="keys", can_focus=False)

    def render(self) -> RenderableType:
        """Dimming the screen below takes most of a frame, so skip it if the dialog covers that screen."""
        dialog = self.query_one_optional("#dialog")
        above_footer, _ = self.region.split_horizontal(-1)
        return "" if dialog and dialog.region.contains_region(above_footer) else super().render()

    def get_footer_label(self, binding: Binding) -> str:
        return "primer" if binding.action == "switch_page" and self._is_showing_keys else binding.description

    def action_switch_page(self) -> None:
        self.toggle_class("-showing-keys")
        self.query_one("#dialog").border_title = self._keys_title if self._is_showing_keys else PRIMER_TITLE
        # The other page may uncover the screen below.
        self.refresh()

    def action_scroll_lines(self, line_count: int) -> None:
        page = self.query_one("#keys" if self._is_showing_keys else "#primer")
        page.scroll_relative(y=line_count, animate=False, immediate=True)


def open_help(screen: Screen[None]) -> None:
    """The modal is installed and reused, as building it takes 50 ms."""
    app = screen.app
    if not app.is_screen_installed(_SCREEN_NAME):
        app.install_screen(HelpModal(), _SCREEN_NAME)
    app.get_screen(_SCREEN_NAME, HelpModal).reset(screen)
    app.push_screen(_SCREEN_NAME)
