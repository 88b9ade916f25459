"""Menus and confirmations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.modals.controls import TextInput
from perceptron_tui.tui.text import plain_text


@dataclass(frozen=True)
class MenuItem:
    """key selects the item at once, and may be empty. callback runs after the menu has closed."""

    key: str
    title: str
    callback: Callable[[], object]


class ListModal(BaseModal[None]):
    """A modal whose keys operate its OptionList, even while an Input has the focus."""

    DEFAULT_CSS = """
    ListModal OptionList {
        max-height: 14;
        padding: 0;
        border: none !important;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        &:focus { background-tint: $foreground 0%; }
        & > .option-list--option-highlighted {
            color: $block-cursor-foreground;
            background: $block-cursor-background;
            text-style: $block-cursor-text-style;
        }
    }
    ListModal #intro, ListModal TextInput { margin-bottom: 1; }
    """
    BINDINGS = [
        Binding("enter", "select", "select", priority=True),
        Binding("down", "move('cursor_down')", "move", key_display="↑↓", priority=True),
        Binding("up", "move('cursor_up')", show=False, priority=True),
        Binding("pagedown", "move('page_down')", show=False, priority=True),
        Binding("pageup", "move('page_up')", show=False, priority=True),
        Binding("j", "move('cursor_down')", show=False),
        Binding("k", "move('cursor_up')", show=False),
    ]

    @property
    def option_list(self) -> OptionList:
        return self.query_one(OptionList)

    async def action_move(self, list_action: str) -> None:
        await self.option_list.run_action(list_action)

    def action_select(self) -> None:
        if self.option_list.highlighted is not None:
            self.select_option(self.option_list.highlighted)

    @on(OptionList.OptionSelected)
    def _select_clicked_option(self, event: OptionList.OptionSelected) -> None:
        self.select_option(event.option_index)

    def select_option(self, index: int) -> None:
        raise NotImplementedError

    def dismiss_and_call(self, callback: Callable[[], object]) -> None:
        """Dismiss the modal, then run callback, which may change screens or raise InputError."""
        self.dismiss()
        self.app.call_next(self.app.report_errors()(callback))


class MenuModal(ListModal):
    """If searchable is set, typing filters the items; otherwise an item's key selects it."""

    def __init__(
        self, title: str, items: Sequence[MenuItem], intro: str | Sequence[str] = "", searchable: bool = False
    ) -> None:
        super().__init__(title)
        self._items = items
        self._matches = list(items)
        self._intro_lines = list(filter(None, [intro] if isinstance(intro, str) else intro))
        self._searchable = searchable

    def compose_body(self) -> ComposeResult:
        if self._intro_lines:
            yield Static(Content("\n").join(map(plain_text, self._intro_lines)), id="intro")
        if self._searchable:
            yield TextInput(placeholder="Type to search", id="search")
        yield OptionList(*self._create_options(), id="menu")

    def _create_options(self) -> list[Option]:
        options = []
        for item in self._matches:
            key = Content.styled(f" {item.key} ", "bold") if item.key else Content()
            options.append(Option(Content.assemble(key, " ", plain_text(item.title), " ")))
        return options

    @on(Input.Changed)
    def _filter_items(self, event: Input.Changed) -> None:
        query = event.value.casefold()
        self._matches = [
            item for item in self._items if all(word in item.title.casefold() for word in query.split())
        ]
        self._matches.sort(key=lambda item: not item.title.casefold().startswith(query))
        options = self._create_options() or [Option(" Nothing matches.", disabled=True)]
        self.option_list.set_options(options)
        self.option_list.action_first()

    def select_option(self, index: int) -> None:
        self.dismiss_and_call(self._matches[index].callback)

    def on_key(self, event: events.Key) -> None:
        for item in self._items:
            if item.key and item.key == event.character:
                event.stop()
                self.dismiss_and_call(item.callback)


class ConfirmModal(MenuModal):
    """Calls on_confirm if the user answers "Yes, <action_text>". Enter alone answers no."""

    def __init__(self, title: str, question: str, action_text: str, on_confirm: Callable[[], object]) -> None:
        items = [MenuItem("n", "No", lambda: None), MenuItem("y", f"Yes, {action_text}", on_confirm)]
        super().__init__(title, items, intro=question)
