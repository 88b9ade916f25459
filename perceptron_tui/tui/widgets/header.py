"""The top line of the workbench: the workspace's title, the tabs and the settings in brief."""

from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive, var
from textual.widget import Widget
from textual.widgets import Label, Tab, Tabs

from perceptron_tui.tui.text import MUTED, WARNING, plain_text
from perceptron_tui.workspace.screen_name import ScreenName

TAB_NAMES = (ScreenName.DATA, ScreenName.TRAIN, ScreenName.RESULTS)
_SEPARATOR = " · "


class ConfigSummary(Widget):
    """Shows as many leading parts of `summary` as fit. A click opens the settings."""

    summary = reactive("")
    is_stale = reactive(False)

    def render(self) -> Content:
        warning = "stale model  " if self.is_stale else ""
        parts = self.summary.split(_SEPARATOR)
        while parts and len(warning + _SEPARATOR.join(parts)) > self.size.width:
            parts.pop()
        return Content.assemble((warning, WARNING), (_SEPARATOR.join(parts), MUTED))

    async def on_click(self) -> None:
        await self.run_action("screen.open_settings")


class WorkbenchHeader(HorizontalGroup, can_focus_children=False):
    DEFAULT_CSS = """
    WorkbenchHeader {
        dock: top;
        height: 1;
        background: $panel;

        #workspace-title {
            max-width: 28%;
            margin: 0 1;
            text-style: bold;
            text-wrap: nowrap;
            text-overflow: ellipsis;
        }
        Tabs { width: 22; height: 1; }
        Underline { display: none; }
        Tab, Tab:ansi {
            color: $text-muted;
            text-style: none;
        }
        Tab.-active, Tab.-active:ansi {
            color: $block-cursor-foreground;
            background: $block-cursor-background;
            text-style: $block-cursor-text-style;
        }
        ConfigSummary {
            width: 1fr;
            margin: 0 1;
            text-align: right;
        }
    }
    """

    @dataclass
    class TabSelected(Message):
        name: ScreenName

    workspace_title = var("", init=False)

    def __init__(self, active_tab: ScreenName) -> None:
        super().__init__()
        self._active_tab = active_tab

    def compose(self) -> ComposeResult:
        yield Label(id="workspace-title")
        tabs = Tabs(*map(self._build_tab, TAB_NAMES), active=f"tab-{self._active_tab}")
        tabs.can_focus = False
        yield tabs
        yield ConfigSummary()

    @staticmethod
    def _build_tab(name: ScreenName) -> Tab:
        return Tab(Content(name.title()).stylize("underline", 0, 1), id=f"tab-{name}")

    def watch_workspace_title(self, title: str) -> None:
        self.query_one("#workspace-title", Label).update(plain_text(title))

    @on(Tabs.TabActivated)
    def _select_tab(self, event: Tabs.TabActivated) -> None:
        event.stop()
        name = ScreenName(str(event.tab.id).removeprefix("tab-"))
        if name is not self._active_tab:
            # Each screen has its own header, which has to show that screen's tab when it is resumed.
            event.tabs.active = f"tab-{self._active_tab}"
            self.post_message(self.TabSelected(name))
