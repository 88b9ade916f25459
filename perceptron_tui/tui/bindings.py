"""Declares actions whose keys differ in meaning, such as the arrows."""

from collections.abc import Mapping

from textual.binding import Binding

# Key to (dx, dy). The order is that in which keys.toml lists the keys of a `move` action.
ARROW_STEPS = {
    "left": (-1, 0),
    "down": (0, 1),
    "up": (0, -1),
    "right": (1, 0),
    "h": (-1, 0),
    "j": (0, 1),
    "k": (0, -1),
    "l": (1, 0),
}
_INDEX_SEPARATOR = "."


def bind_group(
    name: str,
    arguments_by_key: Mapping[str, object],
    tooltip: str,
    key_display: str,
    description: str = "",
    action: str = "",
) -> list[Binding]:
    """Return one binding for each key, which calls `action` (default: `name`) with that key's arguments.

    A tuple holds several arguments. The ids are "name.0", "name.1" and so on, so that keys.toml can
    replace the keys by position. `key_display` stands for the whole group in the footer and in help.
    """
    bindings = []
    for index, (key, value) in enumerate(arguments_by_key.items()):
        arguments = value if isinstance(value, tuple) else (value,)
        bindings.append(
            Binding(
                key,
                f"{action or name}({', '.join(map(repr, arguments))})",
                description,
                show=index == 0,
                key_display=key_display,
                tooltip=tooltip,
                id=f"{name}{_INDEX_SEPARATOR}{index}",
            )
        )
    return bindings


def get_action_name(binding: Binding) -> str:
    """Return the name under which keys.toml and help list `binding`, or "" if it has no id."""
    return (binding.id or "").partition(_INDEX_SEPARATOR)[0]


def get_group_index(binding: Binding) -> int | None:
    """Return the position of `binding` in its group, or None if it is not part of one."""
    index = (binding.id or "").partition(_INDEX_SEPARATOR)[2]
    return int(index) if index else None
