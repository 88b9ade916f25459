"""What Samples and the point editor share: the table, beside a plot whose points can be dragged."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.data.column_layout import ColumnReference
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import get_row
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.regions import Point
from perceptron_tui.plots.scatter import ScatterChart, ScatterOptions, View, build_scatter_chart
from perceptron_tui.tui.point_lattice import Lattice
from perceptron_tui.tui.screens.data import DataScreen
from perceptron_tui.tui.screens.plotted import PlottedScreen
from perceptron_tui.tui.widgets.lesson import LessonPanel
from perceptron_tui.tui.widgets.lines import set_border_titles
from perceptron_tui.tui.widgets.point_plot import PointPlot
from perceptron_tui.tui.widgets.sample_table import SampleTable
from perceptron_tui.tui.widgets.verdict import VerdictPanel
from perceptron_tui.tui.widgets.virtual_table import CursorType, VirtualTable
from perceptron_tui.workspace import edits
lazy from perceptron_tui.tui.modals.generate import open_points_form

NO_POINTS_MESSAGE = "points cannot be placed in text, sparse data or hundreds of categories"


class TableAndPlotScreen(DataScreen, PlottedScreen):
    DEFAULT_CSS = """
    TableAndPlotScreen {
        #workbench { layout: horizontal; }
        #table-column { min-width: 30; max-width: 64%; }
        #verdict { display: none; height: 11; }
        &.-tall #verdict { display: block; }
        &.-wide #table-column { min-width: 52; max-width: 60%; }
        &.-short LessonPanel { display: none; }
    }
    """
    BINDINGS = [
        Binding(
            "g", "generate", id="generate", tooltip="Generate points: separable, blobs, XOR, circles, moons"
        ),
    ]
    CURSOR_TYPE = CursorType.CELL

    def __init__(self) -> None:
        super().__init__()
        self._drag_point: Point | None = None
        # One key may need the same chart for the axes, the lattice, the sample under the cursor and the plot.
        self._build_scatter_chart = lru_cache(maxsize=1)(build_scatter_chart)

    def compose_body(self) -> ComposeResult:
        with Container(id="workbench"):
            with Vertical(id="table-column"):
                yield SampleTable(self.CURSOR_TYPE, id="samples", classes="panel")
                yield VerdictPanel(id="verdict", classes="panel")
            yield PointPlot(id="plot", classes="panel")
        yield LessonPanel()

    @property
    def table(self) -> SampleTable:
        return self.query_one(SampleTable)

    def refresh_view(self) -> None:
        samples = self.samples
        empty_text = "No samples yet."
        if len(self.dataset):
            empty_text = "No rows are left in this view."
        else:
            add_key, place_key = map(self.format_key, ("add", "place_points"))
            empty_text += f" {add_key} adds one, {place_key} drops points on the plot, or paste rows."
        self.table.show_samples(samples, self.selected_position, empty_text)
        self.query_one("#table-column").styles.width = self.table.estimate_width(samples)
        self._refresh_verdict()
        plot = self.query_one(PointPlot)
        if plot.display:
            plot.show_cached(
                self._build_scatter_chart, samples.dataset, samples.model, self.get_scatter_options()
            )

    def _refresh_verdict(self) -> None:
        panel, samples = self.query_one(VerdictPanel), self.samples
        if not panel.display:
            return
        if not len(samples):
            set_border_titles(panel, "Verdict")
            panel.show_message("")
            return
        row = self.selected_row
        set_border_titles(panel, f"Verdict on {self.describe_row(row)}")
        if samples.model is None:
            panel.show_message(self.describe_missing_model())
        else:
            label, preset = samples.get_label(row), self.session.config.preset
            panel.show_verdict(
                samples.model, get_row(self.dataset.x, row), expected_label=label, preset=preset
            )

    def get_scatter_options(self) -> ScatterOptions:
        return replace(
            self.view_state.get_scatter_options(self.get_unit_count()),
            current_row=self.selected_row if len(self.samples) else None,
            conflict_rows=self.conflict_rows,
            cursor=self._drag_point,
        )

    def build_chart(self) -> ScatterChart:
        return self._build_scatter_chart(
            self.dataset, self.session.compatible_model, self.get_scatter_options()
        )

    def get_page_size(self) -> int:
        return self.table.page_size

    def get_selected_column(self) -> ColumnReference:
        # A column of the table with the index -1 stands for several of the dataset.
        role, index = self.table.cursor_data_column
        return ColumnReference(role, max(0, index))

    def get_lattice(self) -> Lattice:
        return Lattice.fit_plot(self.build_chart(), self.query_one(PointPlot).viewport)

    def can_edit_points(self) -> bool:
        """Only a plot of two features as they are maps back to a sample."""
        return self.build_chart().view is View.FEATURES and not get_plot_sample(self.dataset).is_reduced

    def move_to_point(self, values: Array, point: Point) -> FloatArray:
        """Return a sample's `values` with the two plotted features set to `point`."""
        sample = get_plot_sample(self.dataset)
        if sample.is_reduced:
            raise InputError(NO_POINTS_MESSAGE)
        x_index, y_index = (
            int(sample.encoder.source_columns[index % sample.input_count])
            for index in self.view_state.feature_pair
        )
        features = self.dataset.schema.features
        if features[x_index].categories or features[y_index].categories:
            raise InputError("points can be placed only along numeric features; < and > choose others")
        moved = values.astype(np.float64)
        # With a single feature the two indices are equal, and x must win.
        moved[y_index], moved[x_index] = point[1], point[0]
        return moved

    def move_row(self, row: int, point: Point) -> None:
        dataset = self.dataset
        values = self.move_to_point(dataset.x[row], point)
        if not np.array_equal(values, dataset.x[row], equal_nan=True):
            self.edit_row("moving", row, edits.replace_row(dataset, row, values, dataset.labels[row]))

    @on(VirtualTable.CursorMoved)
    def _select_clicked_row(self, event: VirtualTable.CursorMoved) -> None:
        self.select_position(event.row)

    @on(PointPlot.Dragged)
    def _drag_sample(self, event: PointPlot.Dragged) -> None:
        lattice = self.get_lattice()
        row = lattice.find_row(self.build_chart(), event.start) if self.can_edit_points() else None
        if row is None:
            return
        self.reveal_row(row)
        point = lattice.snap_point(event.end)
        self._drag_point = None if event.is_released else point
        if event.is_released:
            with self.app.report_errors():
                self.move_row(row, point)
        self.app.request_refresh()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "generate":
            return self.dataset.ground_truth is None and not self.session.workspace.is_gates_lesson
        return super().check_action(action, parameters)

    def action_generate(self) -> None:
        open_points_form(self.app)
