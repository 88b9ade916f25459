"""Textual's footer, limited to the keys that fit."""

from collections.abc import Callable, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Footer

from perceptron_tui.tui.actions import list_active_actions

# A space after the key, and two after the label.
_ITEM_SPACING = 3
_LEADING_ITEM_COUNT = 3
_PINNED_ACTION_NAMES = ("help", "quit", "cancel")


class FooterItem(NamedTuple):
    name: str
    binding: Binding
    key_label: str
    label: str


class KeyFooter(Footer):
    """When width is short, it keeps help and quit, the screen's first keys, and then `priority_names`."""

    DEFAULT_CSS = """
    KeyFooter {
        padding-left: 1;
        &.-compact FooterKey { margin-right: 2; }
    }
    """

    def __init__(self, get_label: Callable[[Binding], str], priority_names: Sequence[str] = ()) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._get_label = get_label
        self._priority_names = priority_names
        self._items: list[FooterItem] = []
        self._is_update_pending = False

    def compose(self) -> ComposeResult:
        yield from ()

    def bindings_changed(self, screen: Screen[Any]) -> None:
        """Textual calls `recompose` after the next frame, once for each call of this method."""
        self._is_update_pending = True
        super().bindings_changed(screen)

    async def recompose(self) -> None:
        """Relabel the existing keys, because replacing them takes longer than handling most key presses."""
        if not (self._is_update_pending and self.is_attached and self.screen.is_active):
            return
        self._is_update_pending = False
        items = self._select_items()
        if items == self._items:
            return
        previous_items, self._items = self._items, items
        # Textual does not export the class of these widgets.
        keys: list[Any] = list(self.children)
        new_keys = list(islice(super().compose(), max(0, len(items) - len(keys))))
        for key, item, previous_item in zip_longest(keys + new_keys, items, previous_items):
            key.display = item is not None
            if item and item != previous_item:
                key.key, key.action = item.binding.key, item.binding.action
                key.key_display, key.description = item.key_label, item.label
                key.tooltip = item.binding.tooltip or item.binding.description
                key.refresh(layout=True)
        for key in new_keys:
            # Textual would otherwise add this class after mounting, and style the key a second time.
            key.add_class("-compact", update=False)
        await self.mount_all(new_keys)

    def _select_items(self) -> list[FooterItem]:
        items = [
            FooterItem(action.name, action.binding, action.key_labels[0], label)
            for action in list_active_actions(self.screen)
            if action.binding.show and (label := self._get_label(action.binding))
        ]
        leading_names = [item.name for item in items[:_LEADING_ITEM_COUNT]]
        ranking = [
            *_PINNED_ACTION_NAMES,
            *leading_names,
            *self._priority_names,
            *(item.name for item in items),
        ]
        # The last item needs no spacing after it.
        available_width = self.app.size.width + 1
        selected = set()
        for item in sorted(items, key=lambda item: ranking.index(item.name)):
            width = cell_len(item.key_label + item.label) + _ITEM_SPACING
            if width <= available_width:
                selected.add(item)
                available_width -= width
        return [item for item in items if item in selected]
