import pytest
from textual.app import App

from perceptron_tui.tui.widgets.lines import Span
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable


class TableApp(App):
    """Shows a table whose cells name their own row and column."""

    def __init__(self, row_count, column_count, cursor_type=CursorType.CELL, **options):
        super().__init__()
        self.table = VirtualTable(cursor_type)
        self.requested_cells, self.messages = [], []
        columns = [Column(f"c{index}") for index in range(column_count)]
        self.data = TableData(columns, row_count, self.get_cell, **options)

    def get_cell(self, row, column):
        self.requested_cells.append((row, column))
        return Span(f"{row}:{column}")

    def compose(self):
        yield self.table

    def on_mount(self):
        self.table.show(self.data)

    def on_virtual_table_cursor_moved(self, event):
        self.messages.append(("moved", event.row, event.column))

    def on_virtual_table_selected(self, event):
        self.messages.append(("selected", event.row, event.column))

    def get_cells(self, y):
        return self.table.render_line(y).text.split()


async def test_only_cells_near_the_viewport_are_requested():
    app = TableApp(1_000_000, 19_000)
    async with app.run_test(size=(40, 10)) as pilot:
        await pilot.press("end")
        assert app.get_cells(9)[0] == "999999:0"
    assert len(set(app.requested_cells)) < 300


async def test_pinned_columns_stay_while_the_others_scroll():
    app = TableApp(3, 30, pinned_left=1, pinned_right=1)
    async with app.run_test(size=(30, 10)) as pilot:
        await pilot.press(*["right"] * 12)
        cells = app.get_cells(1)
        assert (cells[0], *cells[-2:]) == ("0:0", "0:12", "0:29")
        assert "0:1" not in cells
        assert {"‹", "›"} <= set(app.table.render_line(0).text)


async def test_a_row_cursor_scrolls_sideways_as_far_as_the_last_column():
    app = TableApp(3, 12, CursorType.ROW)
    async with app.run_test(size=(30, 10)) as pilot:
        await pilot.press(*["right"] * 20)
        assert app.get_cells(1)[-3:] == ["0:9", "0:10", "0:11"]
        await pilot.press("left")
        assert "0:11" not in app.get_cells(1)


async def test_a_click_moves_the_cursor_and_a_second_one_selects():
    app = TableApp(100, 3)
    async with app.run_test(size=(40, 10)) as pilot:
        await pilot.press("pagedown", "pagedown")
        offset = app.table.get_cell_region(12, 2).offset
        await pilot.click(offset=offset)
        await pilot.click(offset=offset)
    assert app.messages[-2:] == [("moved", 12, 2), ("selected", 12, 2)]


async def test_a_cursor_move_repaints_two_lines(monkeypatch):
    app = TableApp(100, 3)
    async with app.run_test(size=(40, 10)) as pilot:
        await pilot.pause()
        rendered_lines, render_line = set(), app.table.render_line
        monkeypatch.setattr(app.table, "render_line", lambda y: rendered_lines.add(y) or render_line(y))
        await pilot.press("down")
        await pilot.pause()
    assert rendered_lines == {1, 2}


@pytest.mark.parametrize(
    ("text", "expected"), [("[bold]x[/]", "[bold]x[/]"), ("\x1b[2J", r"\x1b[2J"), ("猫犬", "猫犬")]
)
async def test_cell_text_stays_text(text, expected):
    app = TableApp(1, 1)
    app.data = TableData([Column("name")], 1, lambda row, column: Span(text))
    async with app.run_test(size=(40, 10)):
        assert app.get_cells(1)[0] == expected
        assert app.table.render_line(1).cell_length == 40
