"""The CSS classes by which screens adapt to the size of the terminal."""

from textual.geometry import Size

MIN_WIDTH = 60
MIN_HEIGHT = 20
# Each class applies from its size up to the next one.
HORIZONTAL_BREAKPOINTS = [(0, "-too-narrow"), (MIN_WIDTH, "-narrow"), (80, "-standard"), (120, "-wide")]
VERTICAL_BREAKPOINTS = [(0, "-too-short"), (MIN_HEIGHT, "-short"), (24, "-regular"), (34, "-tall")]


def get_size_classes(size: Size) -> tuple[str, str]:
    """Textual adds these only after a screen's first layout, and then styles and lays it out again."""
    return _get_class(size.width, HORIZONTAL_BREAKPOINTS), _get_class(size.height, VERTICAL_BREAKPOINTS)


def _get_class(length: int, breakpoints: list[tuple[int, str]]) -> str:
    return [name for min_length, name in breakpoints if min_length <= length][-1]
