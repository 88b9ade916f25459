"""Reads keys.toml, and turns it into Textual keymaps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
lazy import tomllib

import platformdirs
from textual.binding import Binding, BindingType
from textual.keys import Keys, format_key

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.tui.bindings import get_action_name, get_group_index

# Action name to its keys, as Textual names them.
type KeyOverrides = Mapping[str, tuple[str, ...]]

RESERVED_KEYS = ("ctrl+c", "ctrl+q", "ctrl+z")
# A keymap cannot remove a binding, so it moves the binding to a key that no terminal sends.
UNBOUND_KEY = "unbound"
_KEY_ALIASES = {" ": "space", "esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown"}
_KEY_LABELS = {"enter": "enter", "pageup": "PgUp", "pagedown": "PgDn", "backspace": "bksp", "tab": "tab"}


def get_keys_path() -> Path:
    return platformdirs.user_config_path("perceptron-tui") / "keys.toml"


def format_key_label(key: str) -> str:
    """Return a key as the user sees it: "?" for "question_mark"."""
    *modifiers, base_key = key.split("+")
    return "+".join([*modifiers, _KEY_LABELS.get(base_key) or format_key(base_key)])


def load_key_overrides(path: Path, bindings: Iterable[Binding]) -> KeyOverrides:
    """Parse lines such as `play = "p"` or `play = ["p", "space"]`. `bindings` are all that the app has."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None

    group_sizes: dict[str, int] = defaultdict(int)
    for binding in bindings:
        if name := get_action_name(binding):
            index = get_group_index(binding)
            group_sizes[name] = max(group_sizes[name], 0 if index is None else index + 1)

    overrides = {}
    for name, value in table.items():
        keys = value if isinstance(value, list) else [value]
        if name not in group_sizes:
            raise InputError(f"{path}: {quote_text(name)} is not an action; ? lists their names")
        if not keys or not all(isinstance(key, str) and key for key in keys):
            raise InputError(f'{path}: {name} needs a key in quotes, such as "p", or a list of them')
        if 0 < group_sizes[name] < len(keys):
            raise InputError(f"{path}: {name} takes at most {group_sizes[name]} keys")
        overrides[name] = tuple(_parse_key(key, path) for key in keys)
    return overrides


def _parse_key(text: str, path: Path) -> str:
    key = text if len(text) == 1 else text.lower()
    key = _KEY_ALIASES.get(key, key)
    if key in RESERVED_KEYS:
        raise InputError(f"{path}: {key} always quits or suspends, and cannot be remapped")
    if key == ",":
        return "comma"
    if len(key) == 1 and key.isprintable() and not key.isspace():
        return next(iter(Binding.make_bindings([(key, "")]))).key
    if key not in Keys:
        raise InputError(f'{path}: {quote_text(text)} is not a key such as "p", "ctrl+t", "f5" or "left"')
    return key


def build_keymap(bindings: Sequence[BindingType], overrides: KeyOverrides) -> dict[str, str]:
    """Return the keymap for a screen with these `bindings`. A reassigned key loses its default meaning."""
    default_keys: dict[str, list[str]] = defaultdict(list)
    new_keys: dict[str, Sequence[str]] = {}
    for binding in Binding.make_bindings(bindings):
        if not binding.id:
            continue
        default_keys[binding.id].append(binding.key)
        if keys := overrides.get(get_action_name(binding)):
            index = get_group_index(binding)
            new_keys[binding.id] = keys if index is None else keys[index : index + 1]

    # Textual drops every binding on a key that a keymap touches, so those are restated in the keymap.
    assigned_keys = {key for keys in new_keys.values() for key in keys}
    while True:
        touched_keys = assigned_keys.union(*(default_keys[binding_id] for binding_id in new_keys))
        restated = {
            binding_id: [key for key in keys if key not in assigned_keys]
            for binding_id, keys in default_keys.items()
            if binding_id not in new_keys and touched_keys.intersection(keys)
        }
        if not restated:
            return {binding_id: ",".join(keys) or UNBOUND_KEY for binding_id, keys in new_keys.items()}
        new_keys.update(restated)
