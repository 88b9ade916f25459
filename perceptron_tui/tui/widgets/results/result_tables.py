"""The three tables of the Results screen, and which of them fit."""

from enum import StrEnum

from textual.app import ComposeResult
from textual.containers import Grid
from textual.reactive import var

from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.widgets.results.confusion_table import ConfusionTable
from perceptron_tui.tui.widgets.results.prediction_table import PredictionPanel
from perceptron_tui.tui.widgets.results.weight_table import WeightTable
from perceptron_tui.tui.widgets.virtual_table import VirtualTable
lazy from perceptron_tui.tui.app import PerceptronApp

MIN_TABLE_WIDTH = 36
MIN_TABLE_HEIGHT = 6
# This matches the style sheet.
MIN_CONFUSION_WIDTH = 40


class TableName(StrEnum):
    """In focus order. Each value is the id of the table's panel."""

    CLASSES = "classes"
    SAMPLES = "samples"
    WEIGHTS = "weights"


class Arrangement(StrEnum):
    """Where the confusion table is, or what is shown without it. Each value is a class of the style sheet."""

    CORNER = "-corner"
    ABOVE_PAIR = "-above-pair"
    ABOVE = "-above"
    BESIDE = "-beside"
    PAIR = "-pair"
    SINGLE = "-single"


class ResultTables(Grid):
    """The active table is always shown, and the others if they fit."""

    DEFAULT_CSS = """
    ResultTables {
        height: 1fr;
        grid-size: 1;
        & > .panel { width: 1fr; height: 1fr; }

        &.-beside { grid-size: 2 1; grid-columns: auto 1fr; }
        &.-pair { grid-size: 2 1; grid-columns: 6fr 5fr; }
        &.-above { grid-size: 1 2; grid-rows: auto 1fr; }
        &.-above-pair {
            grid-size: 2 2;
            grid-columns: 6fr 5fr;
            grid-rows: auto 1fr;
            #classes { column-span: 2; }
        }
        &.-corner {
            grid-size: 2 2;
            grid-columns: auto 1fr;
            grid-rows: auto 1fr;
            #samples { row-span: 2; }
        }
        &.-above > #classes, &.-above-pair > #classes, &.-corner > #classes { height: auto; }
        &.-beside > #classes, &.-corner > #classes { min-width: 40; }
    }
    """

    app: PerceptronApp
    arrangement = var(Arrangement.CORNER, init=False)

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes=Arrangement.CORNER)
        self.confusion = ConfusionTable(id=TableName.CLASSES)
        self.predictions = PredictionPanel(id=TableName.SAMPLES)
        self.weights = WeightTable(id=TableName.WEIGHTS)
        self._last_active_name = TableName.CLASSES
        self.hidden_names: list[TableName] = []

    def compose(self) -> ComposeResult:
        yield self.confusion
        yield self.predictions
        yield self.weights

    def watch_arrangement(self, arrangement: Arrangement) -> None:
        self.set_classes(arrangement)

    def get_table(self, name: TableName) -> VirtualTable:
        tables = (self.confusion, self.predictions.table, self.weights)
        return dict(zip(TableName, tables, strict=True))[name]

    @property
    def active_name(self) -> TableName:
        """The table that has the focus, or that had it last."""
        focused_names = (name for name in TableName if self.get_table(name) is self.screen.focused)
        return next(focused_names, self._last_active_name)

    def focus_next_table(self, step: int) -> None:
        """Unlike `Screen.focus_next`, this also reaches a table that is hidden because it does not fit."""
        name = get_next_item(list(TableName), self.active_name, step)
        self.screen.set_focus(self.get_table(name), scroll_visible=False)
        self.arrange_tables()

    def on_resize(self) -> None:
        self.arrange_tables()
        self.app.request_refresh()

    def arrange_tables(self) -> None:
        """Show the tables that fit, and focus the active one."""
        self._last_active_name = self.active_name
        self.arrangement, names = self._choose_arrangement()
        for name in TableName:
            self.get_child_by_id(name).display = name in names
        self.hidden_names = [name for name in TableName if name not in names]
        self.screen.set_focus(self.get_table(self.active_name), scroll_visible=False)

    def _choose_arrangement(self) -> tuple[Arrangement, list[TableName]]:
        """Return the arrangement, and the tables in it."""
        if not self.size:
            return Arrangement.CORNER, list(TableName)
        width, height = self.size
        confusion_width, confusion_height = self.confusion.full_size
        fits_beside = width - max(confusion_width, MIN_CONFUSION_WIDTH) >= MIN_TABLE_WIDTH
        fits_below = height - confusion_height >= MIN_TABLE_HEIGHT
        fits_pair = width >= 2 * MIN_TABLE_WIDTH
        if fits_below and (fits_beside or fits_pair):
            return Arrangement.CORNER if fits_beside else Arrangement.ABOVE_PAIR, list(TableName)
        is_weights_active = self.active_name is TableName.WEIGHTS
        if fits_below:
            second_name = TableName.WEIGHTS if is_weights_active else TableName.SAMPLES
            return Arrangement.ABOVE, [TableName.CLASSES, second_name]
        if fits_beside and not is_weights_active:
            return Arrangement.BESIDE, [TableName.CLASSES, TableName.SAMPLES]
        if fits_pair and self.active_name is not TableName.CLASSES:
            return Arrangement.PAIR, [TableName.SAMPLES, TableName.WEIGHTS]
        return Arrangement.SINGLE, [self.active_name]
