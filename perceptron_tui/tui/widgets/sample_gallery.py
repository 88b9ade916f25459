"""Grid samples as thumbnails, each above its label and the model's verdict."""

import math
from dataclasses import dataclass

from textual import events
from textual.cache import LRUCache
from textual.geometry import Size, clamp
from textual.message import Message
from textual.scroll_view import ScrollView

from perceptron_tui.plots.images import build_sample_image
from perceptron_tui.plots.palette import Palette
from perceptron_tui.tui.sample_list import SampleList
from perceptron_tui.tui.text import WARNING
from perceptron_tui.tui.widgets.lines import (
    Line,
    Span,
    center_message,
    convert_strips,
    fit_text,
    measure_text,
    set_border_titles,
)
from perceptron_tui.tui.widgets.plot import ChartView, get_palette, render_strips
from perceptron_tui.tui.widgets.sample_table import format_prediction

MAX_MAGNIFIED_SIDE = 3
MAX_UNSCALED_SIDE = 8
SMALL_THUMBNAIL = Size(7, 4)
LARGE_THUMBNAIL = Size(14, 7)
# The content size from which thumbnails are drawn at their larger size.
MIN_LARGE_GALLERY_SIZE = Size(60, 14)
MAX_CAPTION_WIDTH = 12
MAX_CACHED_THUMBNAILS = 500


class SampleGallery(ScrollView, ChartView, can_focus=False, inherit_bindings=False):
    """With `height: auto`, it shows one row of thumbnails."""

    COMPONENT_CLASSES = {"sample-gallery--cursor"}
    DEFAULT_CSS = """
    SampleGallery {
        overflow-x: hidden;

        & > .sample-gallery--cursor {
            color: $block-cursor-foreground;
            background: $block-cursor-background;
            text-style: $block-cursor-text-style;
        }
    }
    """

    @dataclass
    class Selected(Message):
        position: int

    def __init__(
        self, samples: SampleList, max_value: float, *, id: str | None = None, classes: str | None = None
    ) -> None:
        """`max_value` is the value of a cell that is fully on."""
        super().__init__(id=id, classes=classes)
        self._samples, self._max_value = samples, max_value
        self._cursor_position = 0
        self._empty_text = ""
        self._thumbnails: LRUCache[tuple[bytes, Size, Palette], list[Line]] = LRUCache(MAX_CACHED_THUMBNAILS)

    @property
    def page_size(self) -> int:
        return self._column_count * max(1, self.size.height // self._tile_size.height)

    @property
    def _thumbnail_size(self) -> Size:
        return self._choose_thumbnail_size(self.size.region.contains_region(MIN_LARGE_GALLERY_SIZE.region))

    def _choose_thumbnail_size(self, is_large: bool) -> Size:
        shape = self._samples.dataset.schema.shape
        row_count, column_count = shape
        if max(shape) > MAX_UNSCALED_SIDE:
            return LARGE_THUMBNAIL if is_large else SMALL_THUMBNAIL
        if is_large and max(shape) <= MAX_MAGNIFIED_SIDE:
            return Size(4 * column_count, 2 * row_count)
        if is_large or max(shape) <= MAX_MAGNIFIED_SIDE:
            return Size(2 * column_count, row_count)
        return Size(column_count, math.ceil(row_count / 2))

    @property
    def _tile_size(self) -> Size:
        """The size of a thumbnail with its caption and the gap to its right."""
        class_names, (width, height) = self._samples.dataset.schema.classes, self._thumbnail_size
        caption_width = min(MAX_CAPTION_WIDTH, max(map(measure_text, class_names), default=0) + len(" ✓ "))
        gap = 2 if width > SMALL_THUMBNAIL.width else 1
        return Size(max(width + gap, caption_width + 1), height + 1)

    @property
    def _column_count(self) -> int:
        # The last tile's gap is where the scrollbar goes.
        return max(1, self.size.width // self._tile_size.width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._choose_thumbnail_size(is_large=False).height + 1

    def show(self, samples: SampleList, cursor_position: int, empty_text: str) -> None:
        if (samples, cursor_position, empty_text) == (self._samples, self._cursor_position, self._empty_text):
            return
        has_moved = cursor_position != self._cursor_position
        self._samples, self._cursor_position, self._empty_text = samples, cursor_position, empty_text
        set_border_titles(self, samples.title, " · ".join(samples.view_descriptions) or samples.note)
        self._update_virtual_size()
        if has_moved:
            self._scroll_to_cursor()
        self.update_lines()

    def _update_virtual_size(self) -> None:
        """Pad the height, so that the last page also starts at the top of a tile."""
        tile_height = self._tile_size.height
        tile_row_count = math.ceil(len(self._samples) / self._column_count)
        self.virtual_size = Size(0, tile_row_count * tile_height + self.size.height % tile_height)

    def _scroll_to_cursor(self) -> None:
        tile_height = self._tile_size.height
        cursor_row = self._cursor_position // self._column_count
        visible_row_count = self.page_size // self._column_count
        first_row = clamp(self.scroll_offset.y // tile_height, cursor_row - visible_row_count + 1, cursor_row)
        self.scroll_to(y=first_row * tile_height, animate=False, force=True)

    def on_resize(self) -> None:
        self._update_virtual_size()
        self._scroll_to_cursor()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.update_lines()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        tile_row = (self.scroll_offset.y + offset.y) // self._tile_size.height
        tile_column = offset.x // self._tile_size.width
        position = tile_row * self._column_count + tile_column
        if tile_column < self._column_count and position < len(self._samples):
            self.post_message(self.Selected(position))

    def build_lines(self, width: int, height: int) -> list[Line]:
        if not len(self._samples):
            return center_message(self._empty_text, width, height)
        (tile_width, tile_height), column_count = self._tile_size, self._column_count
        first_row, skipped_count = divmod(self.scroll_offset.y, tile_height)
        lines: list[Line] = []
        for start in range(first_row * column_count, len(self._samples), column_count):
            if lines and len(lines) + tile_height > skipped_count + height:
                break
            positions = range(start, min(start + column_count, len(self._samples)))
            tiles = [self._build_tile(position, tile_width - 1) for position in positions]
            lines += [[span for tile in tiles for span in (*tile[y], Span(" "))] for y in range(tile_height)]
        return lines[skipped_count:]

    def _build_tile(self, position: int, width: int) -> list[Line]:
        size = self._thumbnail_size
        padding = Span(" " * (width - size.width))
        thumbnail = self._render_thumbnail(self._samples.get_row(position), size)
        return [*([*line, padding] for line in thumbnail), self._build_caption(position, width)]

    def _render_thumbnail(self, row: int, size: Size) -> list[Line]:
        dataset, palette = self._samples.dataset, get_palette(self)
        key = dataset.x[row].tobytes(), size, palette
        if key not in self._thumbnails:
            chart = build_sample_image(dataset.x[row], dataset.schema.shape, self._max_value)
            lines = convert_strips(render_strips(chart, size.width, size.height, palette))
            if max(dataset.schema.shape) <= MAX_UNSCALED_SIDE and (palette.is_ascii or not palette.has_ramps):
                # Without shades, dots show where the empty cells are.
                lines = [[Span(text.replace(" ", "."), style) for text, style in line] for line in lines]
            self._thumbnails[key] = lines
        return self._thumbnails[key]

    def _build_caption(self, position: int, width: int) -> Line:
        samples, row = self._samples, self._samples.get_row(position)
        schema = samples.dataset.schema
        label = Span(schema.format_label(samples.dataset.labels[row]))
        if row in samples.conflict_rows:
            label = Span(f"!{label.text}", WARNING)
        if position == self._cursor_position:
            label = Span(label.text, self.get_component_rich_style("sample-gallery--cursor"))
        prediction = samples.get_prediction(position)
        verdict = format_prediction(prediction, schema, shows_predicted_class=True)
        if measure_text(f"{label.text} {verdict.text}") > width:
            verdict = format_prediction(prediction, schema, shows_predicted_class=False)
        label_width = min(measure_text(label.text), width - len(" ✓"))
        return [
            Span(fit_text(label.text, label_width), label.style),
            Span(fit_text(f" {verdict.text}", width - label_width), verdict.style),
        ]
