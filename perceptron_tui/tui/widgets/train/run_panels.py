"""The panels that picture a run, and which of them fit."""

from enum import StrEnum

from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical
from textual.geometry import Size
from textual.reactive import var

from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.plots.weights import has_weight_maps
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.widgets.train.history_panel import HistoryKind, HistoryPanel
from perceptron_tui.tui.widgets.train.picture_panel import PicturePanel
from perceptron_tui.tui.widgets.train.run_view import ModelPicture, Picture, RunView
from perceptron_tui.tui.widgets.train.trace_view import TraceView
from perceptron_tui.tui.widgets.train.unit_diagram import UnitDiagram
from perceptron_tui.tui.widgets.train.weights_panel import WeightsPanel

MIN_LARGE_WIDTH = 120
MIN_LARGE_HEIGHT = 22
MIN_WIDTH_FOR_MAPS_AND_TABLE = 76
MIN_CHART_HEIGHT = 6
MIN_PICTURE_HEIGHT = 10
# More or taller weight maps than this need the full height, and leave width only for a narrow table.
MAX_SMALL_MAP_COUNT = 4
MAX_SMALL_MAP_ROWS = 6
# These match the style sheet.
SIDE_WIDTH_FRACTION = 0.48
LARGE_SIDE_WIDTH_FRACTION = 0.4
LARGE_TOP_HEIGHT_FRACTION = 0.7
HISTORY_ROW_LENGTH = 3
RANKED_MODEL_KINDS = {ModelKind.LINEAR, ModelKind.VOTED}


class Arrangement(StrEnum):
    """Each value is a class of the style sheet."""

    STACKED = "-stacked"
    TALL_WEIGHTS = "-tall-weights"
    NO_HISTORY = "-no-history"
    NO_WEIGHTS = "-no-weights"
    MAPS = "-maps"
    ONLY_MAPS = "-only-maps"
    SMALL_MAPS = "-small-maps"
    LARGE = "-large"
    LARGE_MAPS = "-large-maps"


class RunPanels(Grid):
    DEFAULT_CSS = """
    RunPanels {
        height: 1fr;
        grid-size: 2 2;
        grid-columns: 52fr 48fr;

        #history-row { display: none; }
        #side.-shared > #weights { height: auto; }

        &.-stacked {
            grid-rows: auto 1fr;
            #picture { row-span: 2; }
            #side, #weights { height: auto; }
        }
        &.-tall-weights {
            grid-rows: 1fr 6;
            #side { row-span: 2; }
        }
        &.-no-history {
            grid-size: 2 1;
            #history { display: none; }
        }
        &.-no-weights, &.-maps {
            grid-size: 2 1;
            #side { display: none; }
        }
        &.-maps { grid-columns: 1fr 26; }
        &.-only-maps {
            grid-size: 1 1;
            grid-columns: 1fr;
            #side, #history { display: none; }
        }
        &.-small-maps {
            grid-size: 1 2;
            grid-columns: 1fr;
            #side { display: none; }
        }
        &.-large, &.-large-maps {
            grid-columns: 3fr 2fr;
            grid-rows: 7fr 3fr;
            #history { display: none; }
            #history-row { display: block; column-span: 2; }
        }
        &.-large-maps {
            #picture { column-span: 2; }
            #side { display: none; }
        }
    }
    """

    arrangement = var(Arrangement.STACKED, init=False)

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes=Arrangement.STACKED)
        self.selected_picture: Picture | None = None
        self.selected_history: HistoryKind | None = None
        self._view: RunView | None = None
        self._is_trace_open = False

    def compose(self) -> ComposeResult:
        yield PicturePanel(id="picture")
        with Vertical(id="side"):
            yield WeightsPanel(id="weights")
            yield UnitDiagram(id="unit")
            yield TraceView(id="recent-steps")
            yield HistoryPanel(id="side-history")
        yield HistoryPanel(id="history")
        with Horizontal(id="history-row"):
            for index in range(HISTORY_ROW_LENGTH):
                yield HistoryPanel(id=f"history-{index}")

    def watch_arrangement(self, arrangement: Arrangement) -> None:
        self.set_classes(arrangement)

    def get_picture(self, view: RunView) -> Picture:
        pictures = view.list_pictures()
        return self.selected_picture if self.selected_picture in pictures else pictures[0]

    def get_history_kind(self, view: RunView) -> HistoryKind:
        if self.selected_history:
            return self.selected_history
        has_many_maps = has_weight_maps(view.model) and view.unit_count > MAX_SMALL_MAP_COUNT
        return HistoryKind.EPOCH_TABLE if has_many_maps else HistoryKind.UPDATES

    def select_next_picture(self, view: RunView) -> Picture:
        pictures = view.list_pictures()
        self.selected_picture = get_next_item(pictures, self.get_picture(view))
        return self.selected_picture

    def select_next_history(self, view: RunView) -> None:
        self.selected_history = self.get_history_kind(view).get_next()

    def show_run(self, view: RunView, is_trace_open: bool) -> None:
        """`is_trace_open` says that the screen shows the trace elsewhere."""
        self._view, self._is_trace_open = view, is_trace_open
        self._update_panels()

    def on_resize(self) -> None:
        self._update_panels()

    def _update_panels(self) -> None:
        view = self._view
        if view is None or not self.size:
            return
        picture, history_kind = self.get_picture(view), self.get_history_kind(view)
        self.query_one(PicturePanel).show_run(view, picture)
        if self.size.width < MIN_LARGE_WIDTH or self.size.height < MIN_LARGE_HEIGHT:
            self.arrangement = self._arrange_small(view, picture)
            self.query_one("#history", HistoryPanel).show_run(view, history_kind)
            return
        for index in range(HISTORY_ROW_LENGTH):
            self.query_one(f"#history-{index}", HistoryPanel).show_run(view, history_kind.get_next(index))
        if picture is ModelPicture.ALL_WEIGHT_MAPS:
            self.arrangement = Arrangement.LARGE_MAPS
            return
        self.arrangement = Arrangement.LARGE
        width, height = self.size
        side_size = Size(int(width * LARGE_SIDE_WIDTH_FRACTION), int(height * LARGE_TOP_HEIGHT_FRACTION))
        weights_height = WeightsPanel.measure_height(view, side_size)
        self.query_one(WeightsPanel).show_run(view, side_size.with_height(weights_height))
        self._fill_side(view, picture, side_size.height - weights_height)

    def _arrange_small(self, view: RunView, picture: Picture) -> Arrangement:
        if picture is ModelPicture.ALL_WEIGHT_MAPS:
            is_small = (
                view.model.schema.shape[0] <= MAX_SMALL_MAP_ROWS and view.unit_count <= MAX_SMALL_MAP_COUNT
            )
            if is_small:
                return Arrangement.SMALL_MAPS
            has_history = self.selected_history or self.size.width >= MIN_WIDTH_FOR_MAPS_AND_TABLE
            return Arrangement.MAPS if has_history else Arrangement.ONLY_MAPS
        self._fill_side(view, picture, available_height=0)
        weights = self.query_one(WeightsPanel)
        side_size = Size(int(self.size.width * SIDE_WIDTH_FRACTION), self.size.height)
        weights_height = weights.measure_height(view, side_size)
        if view.input_deviations is not None and view.model.kind in RANKED_MODEL_KINDS:
            # Ranked weights can leave out the least important, so the boundary keeps its full height.
            weights_height = min(weights_height, side_size.height - MIN_CHART_HEIGHT)
        if weights_height + MIN_CHART_HEIGHT <= side_size.height:
            weights.show_run(view, side_size.with_height(weights_height))
            return Arrangement.STACKED
        weights.show_run(view, side_size)
        if side_size.height >= MIN_PICTURE_HEIGHT + MIN_CHART_HEIGHT:
            return Arrangement.TALL_WEIGHTS
        return Arrangement.NO_WEIGHTS if self.selected_history else Arrangement.NO_HISTORY

    def _fill_side(self, view: RunView, picture: Picture, available_height: int) -> None:
        """Show as many further panels under the weights as fit in `available_height` rows."""
        diagram, trace = self.query_one("#unit", UnitDiagram), self.query_one(TraceView)
        history = self.query_one("#side-history", HistoryPanel)
        fits_panel = available_height >= MIN_CHART_HEIGHT
        self.query_one("#side").set_class(fits_panel, "-shared")
        diagram.display = fits_panel and view.has_diagram and picture is not ModelPicture.UNIT_DIAGRAM
        if diagram.display:
            diagram.show_run(view)
            fits_panel = available_height - diagram.measure_height(view) >= MIN_CHART_HEIGHT
        trace.display = fits_panel and view.has_diagram and not self._is_trace_open
        if trace.display:
            trace.show_run(view)
        history.display = fits_panel and not trace.display
        if history.display:
            history.show_run(view, self.get_history_kind(view).get_next(HISTORY_ROW_LENGTH))
