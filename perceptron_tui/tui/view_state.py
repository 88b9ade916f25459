"""What the user has selected. All the screens of one workspace share it."""

from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.core.data.column_layout import ColumnReference
lazy from perceptron_tui.core.data.dataset import Dataset
lazy from perceptron_tui.core.models.model import Model, Sample
lazy from perceptron_tui.plots.scatter import ScatterOptions, View, list_views
lazy from perceptron_tui.workspace.table.selection import Selection
lazy from perceptron_tui.workspace.table.view import RowView


class ViewState:
    def __init__(self) -> None:
        self.row_index = 0
        self.row_view: RowView | None = None
        self.selection: Selection | None = None
        self._data_identity: object = None
        self.trial_text = ""
        self.trial_input: Sample | None = None
        # The column that the Columns screen selects next, and the screen that it returns to.
        self.requested_column: ColumnReference | None = None
        self.data_screen_name = ScreenName.DATA
        # None stands for the default view, which depends on the model.
        self.view: View | None = None
        self.feature_pair = (0, 1)
        self._unit_index = 0

    def reset_rows_for_other_data(self, data_identity: object) -> None:
        """The view and the selection hold row ids, which mean nothing in data that replaced theirs."""
        if data_identity != self._data_identity:
            self._data_identity, self.row_view, self.selection = data_identity, None, None

    def get_unit_index(self, unit_count: int) -> int:
        return self._unit_index % max(1, unit_count)

    def select_next_unit(self, step: int) -> None:
        self._unit_index += step

    def get_scatter_options(self, unit_count: int) -> ScatterOptions:
        return ScatterOptions(self.view, self.feature_pair, self.get_unit_index(unit_count))

    def select_next_view(self, dataset: Dataset, model: Model | None) -> None:
        views = list_views(dataset, model)
        self.view = get_next_item(views, self.view if self.view in views else views[0])
