"""Selects the next of several choices, for the keys that cycle through them."""

from collections.abc import Sequence


def get_next_item[Item](items: Sequence[Item], current: Item, step: int = 1) -> Item:
    """Return the item `step` positions after `current`, wrapping around at either end."""
    return items[(items.index(current) + step) % len(items)]
