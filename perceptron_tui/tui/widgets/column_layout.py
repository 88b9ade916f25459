"""Which columns of a wide table fit in the viewport."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnWindow:
    """The pinned columns at either end, and the run of scrolling columns that is visible between them."""

    left: range
    middle: range
    right: range

    @property
    def indices(self) -> list[int]:
        return [*self.left, *self.middle, *self.right]

    @property
    def has_hidden_left(self) -> bool:
        return self.middle.start > self.left.stop

    @property
    def has_hidden_right(self) -> bool:
        return self.middle.stop < self.right.start


def fit_columns(
    left: range,
    right: range,
    first_index: int,
    cursor_index: int | None,
    available_width: int,
    get_width: Callable[[int], int],
) -> ColumnWindow:
    """Return the window that starts nearest to `first_index` and includes `cursor_index`.

    It has at least one scrolling column, if any exists. `get_width` is called only for columns near it.
    """
    scrolling = range(left.stop, right.start)
    if not scrolling:
        return ColumnWindow(left, scrolling, right)
    available_width -= sum(get_width(index) for index in (*left, *right))

    def find_start(last_index: int) -> int:
        """Return the start of the widest window that ends at `last_index`."""
        start, used_width = last_index, get_width(last_index)
        while start > scrolling.start and used_width + get_width(start - 1) <= available_width:
            start -= 1
            used_width += get_width(start)
        return start

    start = min(max(first_index, scrolling.start), scrolling[-1])
    if cursor_index is not None and cursor_index in scrolling:
        start = min(max(start, find_start(cursor_index)), cursor_index)
    stop, used_width = start + 1, get_width(start)
    while stop < scrolling.stop and used_width + get_width(stop) <= available_width:
        used_width += get_width(stop)
        stop += 1
    if stop == scrolling.stop:
        start = find_start(stop - 1)
    return ColumnWindow(left, range(start, stop), right)
