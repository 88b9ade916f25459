"""How the labels of a dataset's file map to classes that were since cut, merged or renamed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class LabelRecoding:
    """`aliases` holds (former name, class) pairs.

    If there are `cut_points`, `interval_classes` has the class of each interval of the column `cut_column`.
    """

    aliases: tuple[tuple[str, str], ...] = ()
    cut_column: str = ""
    cut_points: tuple[float, ...] = ()
    interval_classes: tuple[str, ...] = ()

    def rename_classes(self, old_names: Sequence[str], new_names: Sequence[str]) -> Self:
        """Return the recoding after each of old_names became the one at its index in new_names."""
        renames = {old: new for old, new in zip(old_names, new_names, strict=False) if old != new}
        aliases = renames | {label: renames.get(name, name) for label, name in self.aliases}
        return replace(
            self,
            aliases=tuple(aliases.items()),
            interval_classes=tuple(renames.get(name, name) for name in self.interval_classes),
        )
