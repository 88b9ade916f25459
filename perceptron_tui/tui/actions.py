"""Lists the actions available on a screen, for the footer, help and the command palette."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from textual.binding import ActiveBinding, Binding
from textual.dom import DOMNode
from textual.screen import Screen

from perceptron_tui.tui.bindings import get_action_name, get_group_index
from perceptron_tui.tui.keymap import UNBOUND_KEY, format_key_label

MAX_GROUP_LABEL_KEYS = 4


@dataclass(frozen=True)
class ActiveAction:
    """`binding` is the action's first binding, and `node` the screen or widget that runs it."""

    name: str
    binding: Binding
    node: DOMNode
    key_labels: tuple[str, ...]

    @property
    def is_group(self) -> bool:
        return get_group_index(self.binding) is not None


def list_active_actions(screen: Screen[Any]) -> list[ActiveAction]:
    """Return the enabled actions with their current keys, in the order of their declaration."""
    bindings_by_name: dict[str, list[ActiveBinding]] = defaultdict(list)
    for active in screen.active_bindings.values():
        is_listed = active.node is screen or active.binding.id or active.binding.tooltip
        if is_listed and active.enabled and active.binding.key != UNBOUND_KEY:
            bindings_by_name[_get_name(active.binding)].append(active)

    declared = list(Binding.make_bindings(screen.BINDINGS))
    declared_order = {(binding.key, binding.action): index for index, binding in enumerate(declared)}

    def get_sort_key(active: ActiveBinding) -> tuple[int, int]:
        binding = active.binding
        return get_group_index(binding) or 0, declared_order.get((binding.key, binding.action), 0)

    names = dict.fromkeys([*map(_get_name, declared), *bindings_by_name])
    return [
        _build_action(name, sorted(bindings_by_name[name], key=get_sort_key))
        for name in names
        if name in bindings_by_name
    ]


def _get_name(binding: Binding) -> str:
    return get_action_name(binding) or binding.action


def _build_action(name: str, bindings: list[ActiveBinding]) -> ActiveAction:
    first = bindings[0].binding
    labels = [format_key_label(active.binding.key) for active in bindings]
    if first.key_display:
        labels = [first.key_display]
    elif get_group_index(first) is not None:
        labels = ["/".join(labels[:MAX_GROUP_LABEL_KEYS])]
    return ActiveAction(name, first, bindings[0].node, tuple(labels))
