"""The base of the line-API widgets. They describe their lines as spans, and repaint only changed ones."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.tui.text import KEY, MUTED, plain_text

MAX_CACHED_STYLES = 4096
MAX_CACHED_TEXTS = 4096


class Span(NamedTuple):
    """Plain text, never markup, with a Rich style or a Textual style string such as `bold $error`."""

    text: str
    style: str | Style = ""


type Line = list[Span]


class Align(Enum):
    LEFT = auto()
    CENTER = auto()
    RIGHT = auto()


@lru_cache(MAX_CACHED_TEXTS)
def measure_text(text: str) -> int:
    """Return the number of terminal cells that `text` takes once its control characters are escaped."""
    return cell_len(escape_control_characters(text))


@lru_cache(MAX_CACHED_TEXTS)
def fit_text(text: str, width: int, align: Align = Align.LEFT) -> str:
    """Return `text` padded, or truncated with an ellipsis, to exactly `width` cells."""
    if width <= 0:
        return ""
    text = escape_control_characters(text)
    padding = width - cell_len(text)
    if padding < 0:
        return set_cell_size(text, width - 1) + "…"
    left_padding = {Align.LEFT: 0, Align.CENTER: padding // 2, Align.RIGHT: padding}[align]
    return " " * left_padding + text + " " * (padding - left_padding)


def measure_line(line: Line) -> int:
    return sum(measure_text(span.text) for span in line)


def split_words(text: str, style: str = "") -> list[Line]:
    """Return a group for each word of `text`, for `wrap_groups`. Backticks mark keys."""
    return [
        [Span(part, KEY if index % 2 else style) for index, part in enumerate(word.split("`"))]
        for word in text.split()
    ]


def wrap_groups(groups: Iterable[Line], width: int, gap: int = 1) -> list[Line]:
    """Join groups of spans with `gap` spaces, and break lines only between groups."""
    lines: list[Line] = []
    for group in groups:
        if lines and measure_line(lines[-1]) + gap + measure_line(group) <= width:
            lines[-1] += [Span(" " * gap), *group]
        else:
            lines.append(list(group))
    return lines


def center_message(text: str, width: int, height: int) -> list[Line]:
    """Return lines that show `text`, wrapped and muted, in the middle of an empty widget."""
    lines = wrap_groups(split_words(text, MUTED), width - 2)
    blank_lines: list[Line] = [[]] * ((height - len(lines)) // 2)
    return blank_lines + [[Span(" " * ((width - measure_line(line)) // 2)), *line] for line in lines]


def fit_line_count(lines: list[Line], line_count: int) -> list[Line]:
    """Return `lines` truncated, or padded with blank lines, to exactly `line_count`."""
    return lines[:line_count] + [[]] * (line_count - len(lines))


def convert_strips(strips: Iterable[Strip]) -> list[Line]:
    return [[Span(segment.text, segment.style or "") for segment in strip] for strip in strips]


def set_border_titles(widget: Widget, title: str | Content, subtitle: str | Content = "") -> None:
    """Set plain-text border titles. Each assignment repaints the whole widget, so equal ones are skipped."""
    title, subtitle = (plain_text(text) if isinstance(text, str) else text for text in (title, subtitle))
    if (widget.border_title or "") != title.markup:
        widget.border_title = title or None
    if (widget.border_subtitle or "") != subtitle.markup:
        widget.border_subtitle = subtitle or None


class LineView(Widget):
    """A subclass implements `build_lines`, and calls `update_lines` whenever its state changes."""

    ALLOW_SELECT = False

    _lines: list[Line] | None = None
    _lines_size = Size()

    def build_lines(self, width: int, height: int) -> list[Line]:
        """Return the visible lines, top first. Missing lines and cells are blank."""
        raise NotImplementedError

    def update_lines(self) -> None:
        """Rebuild the lines, and repaint those that changed."""
        previous_lines, size = self._lines, self.scrollable_content_region.size
        self._lines = None
        if previous_lines is None or size != self._lines_size:
            self.refresh()
            return
        line_pairs = enumerate(zip(previous_lines, self._get_lines(), strict=True))
        regions = [Region(0, y, size.width, 1) for y, (old, new) in line_pairs if old != new]
        if regions:
            self.refresh(*regions)

    def _get_lines(self) -> list[Line]:
        size = self.scrollable_content_region.size
        if self._lines is None or size != self._lines_size:
            lines = self.build_lines(size.width, size.height) if size else []
            self._lines = fit_line_count(lines, size.height)
            self._lines_size = size
        return self._lines

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines = None
        self._resolved_styles.clear()

    @cached_property
    def _resolved_styles(self) -> LRUCache[str | Style, Style]:
        return LRUCache(MAX_CACHED_STYLES)

    def resolve_style(self, style: str | Style) -> Style:
        """Return `style` applied over the widget's own colours."""
        resolved = self._resolved_styles.get(style)
        if resolved is None:
            if isinstance(style, str):
                resolved = (self.visual_style + self.app.stylesheet.parse_style(style)).rich_style
            else:
                resolved = self.visual_style.rich_style + style
            self._resolved_styles[style] = resolved
        return resolved

    def render_line(self, y: int) -> Strip:
        lines = self._get_lines()
        line = lines[y] if y < len(lines) else []
        segments = [
            Segment(
                escape_control_characters("".join(span.text for span in spans)), self.resolve_style(style)
            )
            for style, spans in groupby(line, attrgetter("style"))
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self.resolve_style(""))
