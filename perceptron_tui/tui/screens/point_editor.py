"""The point editor: a cursor on the plot that drops, moves and deletes samples."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from textual import on
from textual.binding import Binding

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.plots.axis import Limits
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.regions import Point
from perceptron_tui.plots.scatter import ScatterOptions, View
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.point_lattice import Lattice
from perceptron_tui.tui.screens.table_and_plot import TableAndPlotScreen
from perceptron_tui.tui.widgets.plot import Plot, get_palette
from perceptron_tui.tui.widgets.point_plot import PointPlot
from perceptron_tui.tui.widgets.virtual_table import CursorType, VirtualTable
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.screen_name import ScreenName

LONG_STEPS = {"H": (-5, 0), "J": (0, 5), "K": (0, -5), "L": (5, 0)}


class DraggedSample(NamedTuple):
    """A sample that is being moved. Any edit or undo replaces `dataset`, which releases it."""

    dataset: Dataset
    row: int


class PointEditorScreen(TableAndPlotScreen):
    TITLE = "the plot"
    AUTO_FOCUS = "#plot"
    CURSOR_TYPE = CursorType.ROW
    DEFAULT_CSS = "PointEditorScreen #workbench #table-column { max-width: 46%; }"
    BINDINGS = [
        *bind_group(
            "move",
            ARROW_STEPS | LONG_STEPS,
            "Move the cursor; capitals move it further",
            key_display="arrows",
            description="move",
        ),
        Binding("a,space", "add", "drop", id="add", tooltip="Drop a point here"),
        Binding("=,tab", "next_class", "class", id="relabel", tooltip="Choose the class of the next points"),
        Binding(
            "enter,space",
            "toggle_drag",
            "pick up",
            id="carry",
            tooltip="Pick up the point here, or put it down",
        ),
        Binding("escape,p", "show_table", "table", id="back", tooltip="Back to the table"),
        Binding(
            "x,delete", "delete", "delete", id="delete", tooltip="Delete the point here, or the one picked up"
        ),
    ]

    _class_index = 0
    _dragged_sample: DraggedSample | None = None
    _cursor: Point | None = None
    _limits: tuple[Limits, Limits] | None = None
    _feature_pair: tuple[int, int] | None = None

    def on_mount(self) -> None:
        self.table.can_focus = False
        plot = self.query_one(PointPlot)
        plot.can_focus = True
        plot.focus()

    def refresh_view(self) -> None:
        self._update_axes()
        super().refresh_view()

    def _update_axes(self, lattice: Lattice | None = None) -> Point:
        """Fix the axis limits across edits. Return the cursor, which starts at their centre."""
        if self.view_state.feature_pair != self._feature_pair:
            self._feature_pair, self._limits, self._cursor = self.view_state.feature_pair, None, None
        chart = self.build_chart()
        self._limits = chart.x_axis.limits, chart.y_axis.limits
        if self._cursor is None:
            x, y = np.mean(self._limits, axis=1)
            self._cursor = (lattice or self.get_lattice()).snap_point((x, y))
        return self._cursor

    def get_scatter_options(self) -> ScatterOptions:
        return replace(
            super().get_scatter_options(),
            view=View.FEATURES,
            limits=self._limits,
            current_row=self._dragged_row,
            cursor=self._cursor,
            cursor_label=self._describe_cursor(self._cursor) if self._cursor else "",
        )

    def _describe_cursor(self, cursor: Point) -> str:
        coordinates = f"({', '.join(map(format_exact_number, cursor))})"
        class_names = self.dataset.schema.classes
        if self._dragged_row is not None:
            return f"move {self.describe_row(self._dragged_row)} to {coordinates}"
        if not class_names:
            return coordinates
        index = self._class_index % len(class_names)
        glyph = get_palette(self).get_class_glyph(index, class_names)
        return f"{glyph} {class_names[index]} at {coordinates}"

    @property
    def _dragged_row(self) -> int | None:
        dragged = self._dragged_sample
        return dragged.row if dragged and dragged.dataset is self.dataset else None

    def _find_row_under_cursor(self) -> int | None:
        cursor = self._update_axes()
        return self.get_lattice().find_row(self.build_chart(), cursor)

    def _require_row_under_cursor(self) -> int:
        row = self._find_row_under_cursor()
        if row is None:
            raise InputError("there is no point under the cursor")
        return row

    def click_point(self, point: Point, lattice: Lattice) -> None:
        """Drop the dragged sample at `point`, grab the one there, or add one."""
        self._update_axes(lattice)
        self._cursor = lattice.snap_point(point)
        row = lattice.find_row(self.build_chart(), point)
        with self.app.report_errors():
            if self._dragged_row is not None:
                self._drop_sample(self._dragged_row, self._cursor)
            elif row is None:
                self.action_add()
            else:
                self._grab_sample(row)

    def _grab_sample(self, row: int) -> None:
        self.reveal_row(row)
        self._dragged_sample = DraggedSample(self.dataset, row)

    def _drop_sample(self, row: int, point: Point) -> None:
        self._dragged_sample = None
        self.move_row(row, point)

    @on(Plot.Clicked)
    def _handle_plot_click(self, event: Plot.Clicked) -> None:
        self.click_point((event.x, event.y), self.get_lattice())

    @on(PointPlot.Dragged)
    def _follow_drag(self, event: PointPlot.Dragged) -> None:
        self._cursor = self.get_lattice().snap_point(event.end)
        self.app.request_refresh()

    @on(VirtualTable.CursorMoved)
    @on(VirtualTable.Selected)
    def action_show_table(self) -> None:
        self._dragged_sample = None
        self.app.show_screen(ScreenName.TABLE)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "add":
            return self._dragged_row is None
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if binding.id == "carry" and self._dragged_row is not None:
            return "put down"
        return super().get_footer_label(binding)

    def action_move(self, dx: int, dy: int) -> None:
        cursor = self._update_axes()
        self._cursor = self.get_lattice().snap_point(cursor, dx, dy)
        row = self._find_row_under_cursor()
        if row is not None and self._dragged_row is None:
            self.view_state.row_index = row

    def action_add(self) -> None:
        dataset, schema = self.dataset, self.dataset.schema
        if not schema.classes:
            raise InputError(f"name a class first, with {self.app.get_key_label('columns')}")
        index = self._class_index % len(schema.classes)
        label = np.arange(len(schema.classes)) == index if schema.is_multilabel else index
        values = self.move_to_point(get_plot_sample(dataset).typical_values, self._update_axes())
        self.append_samples("dropping a point", edits.add_row(dataset, values, label))

    def action_next_class(self) -> None:
        self._class_index += 1

    def action_toggle_drag(self) -> None:
        if self._dragged_row is None:
            self._grab_sample(self._require_row_under_cursor())
        else:
            self._drop_sample(self._dragged_row, self._update_axes())

    def action_delete(self) -> None:
        self.reveal_row(self._require_row_under_cursor() if self._dragged_row is None else self._dragged_row)
        super().action_delete()
