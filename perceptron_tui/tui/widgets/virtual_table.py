"""A table that requests only its visible cells. `DataTable` needs 12 seconds to take in 60,000 rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from rich.style import Style
from textual import events
from textual.geometry import Region, Size, clamp
from textual.message import Message
from textual.scroll_view import ScrollView

from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.widgets.column_layout import ColumnWindow, fit_columns
from perceptron_tui.tui.widgets.lines import (
    Align,
    Line,
    LineView,
    Span,
    center_message,
    fit_text,
    measure_text,
)

HEADER_HEIGHT = 1
MAX_EXTRA_PADDING = 2
# A title longer than this widens its column only into spare width.
MAX_COMPACT_TITLE_WIDTH = 8
JUMP_BINDINGS = bind_group(
    "jump",
    {key: key for key in ("pageup", "pagedown", "home", "end")},
    "A page up or down, or to the first or last row",
    key_display="PgUp PgDn",
)


def get_jump_distance(key: str, page_size: int, row_count: int) -> int:
    """Return the signed number of rows that a key of `JUMP_BINDINGS` moves by."""
    return {"pageup": -page_size, "pagedown": page_size, "home": -row_count, "end": row_count}[key]


class CursorType(Enum):
    CELL = auto()
    ROW = auto()
    NONE = auto()


@dataclass(frozen=True)
class Column:
    """A column of text may set `min_width`, to be cut to that rather than scrolled out of view."""

    title: str
    align: Align = Align.RIGHT
    max_width: int = 26
    style: str = ""
    min_width: int | None = None


@dataclass(frozen=True)
class TableData:
    """`get_cell` takes a row and a column index. Pinned columns never scroll out of view."""

    columns: Sequence[Column]
    row_count: int
    get_cell: Callable[[int, int], Span]
    pinned_left: int = 0
    pinned_right: int = 0
    empty_text: str = ""


class VirtualTable(ScrollView, LineView, inherit_bindings=False):
    """Rows scroll as in any `ScrollView`. Columns scroll one at a time, so that no number is cut in two."""

    DEFAULT_CSS = "VirtualTable { overflow-x: hidden; scrollbar-size-vertical: 1; }"
    BINDINGS = [
        *bind_group("move", ARROW_STEPS, "Move through the table", key_display="arrows"),
        *JUMP_BINDINGS,
    ]

    @dataclass
    class CursorEvent(Message):
        table: VirtualTable
        row: int
        column: int

        @property
        def control(self) -> VirtualTable:
            return self.table

    class CursorMoved(CursorEvent):
        """The user moved the cursor."""

    class Selected(CursorEvent):
        """The user clicked the cell that already had the cursor."""

    def __init__(
        self,
        cursor_type: CursorType = CursorType.ROW,
        first_cursor_column: int = 0,
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.cursor_type = cursor_type
        self.cursor_row = 0
        self.cursor_column = self._first_cursor_column = first_cursor_column
        self.last_cursor_column: int | None = None
        self._data = TableData((), 0, lambda row, column: Span(""))
        self._first_column = self._padding = 0
        # Widths only grow, so that columns hold still while rows scroll.
        self._content_widths: dict[int, int] = {}
        self._column_extents: dict[int, range] = {}

    @property
    def page_size(self) -> int:
        return max(1, self.size.height - HEADER_HEIGHT)

    @property
    def visible_rows(self) -> range:
        first_row = self.scroll_offset.y
        return range(first_row, min(first_row + self.page_size, self._data.row_count))

    def show(self, data: TableData, cursor_row: int | None = None) -> None:
        """Replace the contents. A view that was scrolled away from the cursor stays there unless it moves."""
        if data.columns is not self._data.columns and data.columns != self._data.columns:
            self._content_widths.clear()
        self._data = data
        self.virtual_size = Size(0, data.row_count + HEADER_HEIGHT)
        previous_row = self.cursor_row
        self._set_cursor(cursor_row, None)
        if self.cursor_row != previous_row:
            self._update_lines_at_cursor()
        else:
            self.update_lines()

    def move_cursor(self, row: int | None = None, column: int | None = None) -> None:
        """Move the cursor to the nearest valid cell and scroll to it, without posting a message."""
        self._set_cursor(row, column)
        self._update_lines_at_cursor()

    def scroll_to_column(self, index: int) -> None:
        """Make `index` the first scrolling column, or as near to first as leaves no spare width."""
        self._first_column = index
        self.update_lines()

    def get_cell_region(self, row: int, column: int) -> Region:
        """Return the screen region of a visible cell."""
        extent = self._column_extents.get(column, range(self.size.width))
        region = Region(extent.start, HEADER_HEIGHT + row - self.scroll_offset.y, len(extent), 1)
        return region.translate(self.content_region.offset)

    def _set_cursor(self, row: int | None, column: int | None) -> None:
        row = self.cursor_row if row is None else row
        column = self.cursor_column if column is None else column
        last_column = len(self._data.columns) - 1
        if self.last_cursor_column is not None:
            last_column = self.last_cursor_column
        self.cursor_row = max(0, min(row, self._data.row_count - 1))
        self.cursor_column = max(self._first_cursor_column, min(column, last_column))

    def _scroll_to_cursor(self) -> None:
        if self.size and self.cursor_type is not CursorType.NONE:
            first_row = clamp(self.scroll_offset.y, self.cursor_row - self.page_size + 1, self.cursor_row)
            self.scroll_to(y=first_row, animate=False, force=True)

    def _update_lines_at_cursor(self) -> None:
        previous_scroll_y = self.scroll_y
        self._scroll_to_cursor()
        # Scrolling has updated them already.
        if self.scroll_y == previous_scroll_y:
            self.update_lines()

    def _move_cursor_and_post(self, row: int, column: int) -> None:
        previous_cell = self.cursor_row, self.cursor_column
        self.move_cursor(row, column)
        if (self.cursor_row, self.cursor_column) != previous_cell:
            self.post_message(self.CursorMoved(self, self.cursor_row, self.cursor_column))

    def action_move(self, dx: int, dy: int) -> None:
        if self.cursor_type is not CursorType.CELL:
            self._first_column += dx
            dx = 0
        if self.cursor_type is CursorType.NONE:
            self.scroll_to(y=self.scroll_offset.y + dy, animate=False, force=True)
            self.update_lines()
        else:
            self._move_cursor_and_post(self.cursor_row + dy, self.cursor_column + dx)

    def action_jump(self, key: str) -> None:
        self.action_move(0, get_jump_distance(key, self.page_size, self._data.row_count))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or self.cursor_type is CursorType.NONE:
            return
        row = self.scroll_offset.y + offset.y - HEADER_HEIGHT
        if row not in self.visible_rows:
            return
        column = self.cursor_column
        if self.cursor_type is CursorType.CELL:
            column = max(index for index, extent in self._column_extents.items() if extent.start <= offset.x)
        if (row, column) == (self.cursor_row, self.cursor_column):
            self.post_message(self.Selected(self, row, column))
        else:
            self._move_cursor_and_post(row, column)

    def on_resize(self) -> None:
        self._content_widths.clear()
        self.update_lines()
        self._scroll_to_cursor()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.update_lines()

    def watch_show_vertical_scrollbar(self, is_shown: bool) -> None:
        # Textual moves the scrollbar only while it is shown.
        if is_shown:
            self.vertical_scrollbar.position = self.scroll_y

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.update_lines()

    def build_lines(self, width: int, height: int) -> list[Line]:
        data = self._data
        cells = _CellCache(data, self.visible_rows)
        window = self._lay_out_columns(cells, width)
        lines = [self._build_header(window, width)]
        lines += [self._build_row(row, cells, width) for row in self.visible_rows]
        if not data.row_count:
            lines += center_message(data.empty_text, width, height - HEADER_HEIGHT)
        return lines

    def _lay_out_columns(self, cells: _CellCache, width: int) -> ColumnWindow:
        """Choose the visible columns, and set `_column_extents` to the x range of each."""
        data, column_count = self._data, len(self._data.columns)

        def get_width(index: int, is_compact: bool = True) -> int:
            column = data.columns[index]
            content_width = max(self._content_widths.get(index, 1), cells.measure_column(index))
            self._content_widths[index] = content_width
            max_title_width = (column.min_width or MAX_COMPACT_TITLE_WIDTH) if is_compact else width
            title_width = min(measure_text(column.title), max_title_width)
            max_width = column.min_width if is_compact and column.min_width else column.max_width
            return min(max(content_width, title_width), max_width) + 1

        window = fit_columns(
            left=range(min(data.pinned_left, column_count)),
            right=range(max(data.pinned_left, column_count - data.pinned_right), column_count),
            first_index=self._first_column,
            cursor_index=self.cursor_column if self.cursor_type is CursorType.CELL else None,
            available_width=width - 1,
            get_width=get_width,
        )
        self._first_column = window.middle.start
        widths = {index: get_width(index) for index in window.indices}
        spare_width = width - 1 - sum(widths.values())
        if spare_width < 0 and window.middle:
            widths[window.middle.start] = max(2, widths[window.middle.start] + spare_width)
        for index in window.indices:
            extra_width = clamp(get_width(index, is_compact=False) - widths[index], 0, max(0, spare_width))
            widths[index] += extra_width
            spare_width -= extra_width
        self._padding = clamp(spare_width // max(1, len(widths)), 0, MAX_EXTRA_PADDING)
        self._column_extents, x = {}, 0
        for index, column_width in widths.items():
            self._column_extents[index] = range(x, x + column_width + self._padding)
            x += column_width + self._padding
        return window

    def _format_cell(self, text: str, column: int) -> str:
        """Return the text without the one-cell gap that precedes every column."""
        width = len(self._column_extents[column]) - 1 - self._padding
        fitted = fit_text(text, width, self._data.columns[column].align)
        return fit_text(fitted, width + self._padding, Align.CENTER)

    def _build_header(self, window: ColumnWindow, width: int) -> Line:
        header_style = self.resolve_style("bold on $panel")
        gaps = {}
        if window.has_hidden_right:
            gaps[window.right.start] = "›"
        if window.has_hidden_left:
            gaps[window.middle.start] = "‹"
        line = []
        for index in window.indices:
            column = self._data.columns[index]
            title_style = header_style
            if column.style:
                title_style = self.resolve_style(column.style) + header_style.background_style
            line.append(Span(gaps.pop(index, " "), header_style))
            line.append(Span(self._format_cell(column.title, index), title_style))
        remaining_width = width - sum(len(extent) for extent in self._column_extents.values())
        return [*line, Span(fit_text("".join(gaps.values()), remaining_width, Align.RIGHT), header_style)]

    def _resolve_cursor_style(self, variable_prefix: str) -> Style:
        """Read the theme's variables. Component classes would double the time to mount or focus a table."""
        colors = self.resolve_style(f"${variable_prefix}-foreground on ${variable_prefix}-background")
        return colors + Style.parse(self.app.theme_variables[f"{variable_prefix}-text-style"])

    def _build_row(self, row: int, cells: _CellCache, width: int) -> Line:
        line = []
        for index in self._column_extents:
            cell = cells.get_cell(row, index)
            line.append(Span(" " + self._format_cell(cell.text, index), cell.style))
        if row != self.cursor_row or self.cursor_type is CursorType.NONE:
            return line
        row_style = self._resolve_cursor_style("block-cursor-blurred")
        cursor_style = self._resolve_cursor_style("block-cursor")
        highlighted = []
        for column, span in zip([*self._column_extents, None], [*line, Span(" " * width)], strict=True):
            if self.has_focus and (self.cursor_type is CursorType.ROW or column == self.cursor_column):
                style = cursor_style
            elif span.style:
                style = row_style + Style(color=self.resolve_style(span.style).color)
            else:
                style = row_style
            highlighted.append(Span(span.text, style))
        return highlighted


class _CellCache:
    """The cells of the visible rows, requested a column at a time and at most once."""

    def __init__(self, data: TableData, rows: range) -> None:
        self._data, self._rows = data, rows
        self._columns: dict[int, list[Span]] = {}
        self._widths: dict[int, int] = {}

    def measure_column(self, column: int) -> int:
        if column not in self._columns:
            self._columns[column] = [self._data.get_cell(row, column) for row in self._rows]
            self._widths[column] = max((measure_text(cell.text) for cell in self._columns[column]), default=0)
        return self._widths[column]

    def get_cell(self, row: int, column: int) -> Span:
        return self._columns[column][row - self._rows.start]
