"""Columns: the role, type and distribution of each column, and the edits that change them."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.data.column_catalog import ColumnCatalog, count_missing_values
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.importance import IMPORTANCE_MODEL_KINDS, compute_feature_importances
from perceptron_tui.core.text import format_count, quote_text
from perceptron_tui.plots.charts import MessageChart
from perceptron_tui.plots.curves import PENDING_MESSAGE
from perceptron_tui.plots.histograms import build_histogram
from perceptron_tui.tui.background_values import BackgroundValues
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.workbench import WorkbenchScreen
from perceptron_tui.tui.text import highlight_keys
from perceptron_tui.tui.widgets.column_table import ColumnTable
from perceptron_tui.tui.widgets.lines import set_border_titles
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.virtual_table import JUMP_BINDINGS, VirtualTable, get_jump_distance
lazy from perceptron_tui.tui.modals import columns as dialogs
lazy from perceptron_tui.tui.modals.form import PromptModal

# Beyond these sizes a worker summarizes the data.
MAX_INLINE_ROWS = 200_000
MAX_INLINE_VALUES = 4_000_000
# The borders and the header.
TABLE_FRAME_HEIGHT = 3


class ColumnsScreen(WorkbenchScreen):
    TITLE = "Columns"
    AUTO_FOCUS = "#columns"
    FOOTER_PRIORITY = ("show_train", "undo")
    DEFAULT_CSS = """
    ColumnsScreen {
        #columns { max-height: 50%; }
        &.-wide #panels { layout: horizontal; }
        &.-wide #columns { width: 76; min-height: 100%; max-height: 100%; }
    }
    """
    BINDINGS = [
        Binding("space", "toggle_use", "use", id="use_column", tooltip="Use this column, or stop using it"),
        Binding("T,enter", "set_type", "type", id="column_type", tooltip="Type: number, category or text"),
        Binding("L", "set_label", "label", id="label_column", tooltip="Make this column the label"),
        Binding("b", "cut", "cut", id="cut_column", tooltip="Cut this column's numbers into classes"),
        Binding("m", "merge", "merge", id="merge_classes", tooltip="Merge classes"),
        Binding("a", "add_feature", "add", id="add_feature", tooltip="Add a feature"),
        Binding("e", "rename_feature", id="rename_feature", tooltip="Rename this feature"),
        Binding("x,delete", "delete_feature", id="delete_feature", tooltip="Delete this feature"),
        Binding("n", "add_class", id="add_class", tooltip="Add a class"),
        Binding("N", "rename_class", id="rename_class", tooltip="Rename a class"),
        Binding("G", "go_to", id="go_to", tooltip="Go to a column by its name"),
        *bind_group("move", ARROW_STEPS, "Select a column", key_display="arrows"),
        *JUMP_BINDINGS,
        Binding("escape", "back", "back", id="back", tooltip="Back to the data"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._catalog = ColumnCatalog(self.dataset)
        self._values = BackgroundValues(self, self.app.request_refresh)
        self._index = 0

    @property
    def catalog(self) -> ColumnCatalog:
        if self._catalog.dataset is not self.dataset:
            self._catalog = ColumnCatalog(self.dataset)
        return self._catalog

    @property
    def selected_column(self) -> ColumnReference:
        return self.catalog[min(self._index, len(self.catalog) - 1)]

    def compose_body(self) -> ComposeResult:
        with Container(id="panels"):
            yield ColumnTable(id="columns")
            yield Plot(id="histogram", classes="panel")

    def refresh_view(self) -> None:
        dataset, catalog, table = self.dataset, self.catalog, self.query_one(ColumnTable)
        if requested := self.view_state.requested_column:
            self._index, self.view_state.requested_column = catalog.get_index(requested), None
        self._index = min(self._index, len(catalog) - 1)

        has_many_values = dataset.x.size > MAX_INLINE_VALUES
        # Reading one column of a sparse matrix takes a pass over all its values.
        is_slow = len(dataset) > MAX_INLINE_ROWS or (dataset.is_sparse and has_many_values)
        chart = self._values.get_result(is_slow, build_histogram, dataset, self.selected_column)
        plot = self.query_one(Plot)
        if chart is None or chart is not plot.chart:
            plot.show(chart or MessageChart(title=self._get_selected_name(), message=PENDING_MESSAGE))

        missing_counts = self._values.get_result(has_many_values, count_missing_values, dataset)
        table.show_columns(catalog, missing_counts, self._get_importances(), self._index)
        table.styles.height = len(catalog) + TABLE_FRAME_HEIGHT
        title = f"Column {self._index + 1:,} of {len(catalog):,} · {format_count(len(dataset), 'row')}"
        set_border_titles(table, title, highlight_keys(self._describe_importance()))

    def _get_selected_name(self) -> str:
        return get_column_feature(self.dataset, self.selected_column).name

    def _get_importances(self) -> FloatArray | None:
        evaluation = self.session.model_evaluation
        if evaluation is None or evaluation.model.kind not in IMPORTANCE_MODEL_KINDS:
            return None
        return self._values.get_result(True, compute_feature_importances, evaluation.model, self.dataset)

    def _describe_importance(self) -> str:
        model = self.session.compatible_model
        if model is None:
            return f"{self.format_key('show_train', 't')} trains, to show each feature's importance"
        if model.kind not in IMPORTANCE_MODEL_KINDS:
            return "no importance: this model has no weight for each feature"
        return "importance: from before the last edit" if self.session.is_stale else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("rename_feature", "delete_feature"):
            return self.selected_column.role is ColumnRole.FEATURE
        return super().check_action(action, parameters)

    @on(VirtualTable.CursorMoved)
    def _select_row(self, event: VirtualTable.CursorMoved) -> None:
        self._index = event.row
        self.app.request_refresh()

    def action_move(self, dx: int, dy: int) -> None:
        self._index = max(0, self._index + dy)

    def action_jump(self, key: str) -> None:
        self.action_move(0, get_jump_distance(key, self.query_one(ColumnTable).page_size, len(self.catalog)))

    def action_go_to(self) -> None:
        def select_column(text: str) -> None:
            index = self.catalog.find_name(text.strip())
            if index is None:
                raise InputError(f"there is no column {quote_text(text.strip())}")
            self._index = index

        self.app.push_screen(PromptModal("Go to", "Column", select_column, self._get_selected_name()))

    def action_back(self) -> None:
        self.app.show_screen(self.view_state.data_screen_name)

    def action_toggle_use(self) -> None:
        dialogs.toggle_use(self.app, self.selected_column)

    def action_set_type(self) -> None:
        dialogs.open_type_menu(self.app, self.selected_column)

    def action_set_label(self) -> None:
        dialogs.set_label(self.app, self.selected_column)

    def action_cut(self) -> None:
        dialogs.open_cut_prompt(self.app, self.selected_column)

    def action_merge(self) -> None:
        dialogs.open_merge_form(self.app)

    def action_add_feature(self) -> None:
        dialogs.open_add_feature_prompt(self.app)

    def action_rename_feature(self) -> None:
        dialogs.open_rename_feature_prompt(self.app, self.selected_column.column_index)

    def action_delete_feature(self) -> None:
        dialogs.delete_feature(self.app, self.selected_column)

    def action_add_class(self) -> None:
        dialogs.open_add_class_prompt(self.app)

    def action_rename_class(self) -> None:
        dialogs.open_rename_class_menu(self.app)
