"""The panels that picture the run of a network, from its inputs on the left to its outputs on the right."""

from enum import Enum, StrEnum, auto

from textual.app import ComposeResult
from textual.containers import Grid
from textual.reactive import var

from perceptron_tui.core.models.mlp import MlpModel
from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.hidden_layers import build_hidden_space_chart, build_hidden_unit_maps
from perceptron_tui.plots.network import build_network_chart
from perceptron_tui.plots.scatter import ScatterOptions, View, build_scatter_chart, list_views
from perceptron_tui.plots.weights import has_weight_maps
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.train.history_panel import HistoryKind, HistoryPanel
from perceptron_tui.tui.widgets.train.run_panels import MIN_LARGE_HEIGHT, MIN_LARGE_WIDTH
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.train.unit_table import UnitTable

SMALL_MAP_PAGE_LENGTH = 8
LARGE_MAP_PAGE_LENGTH = 10


class NetworkPicture(Enum):
    """The pictures of a network other than the scatter views of its inputs."""

    HIDDEN_UNIT_MAPS = auto()
    HIDDEN_SPACE = auto()
    UNIT_TABLE = auto()


class Arrangement(StrEnum):
    """Each value is a class of the style sheet."""

    DIAGRAM = "-diagram"
    HISTORY = "-history"
    TABLE = "-table"
    MAPS = "-maps"
    LARGE = "-large"
    LARGE_MAPS = "-large-maps"


# The ids of the panels that each arrangement shows.
_VISIBLE_PANELS = {
    Arrangement.DIAGRAM: ("inputs", "diagram"),
    Arrangement.HISTORY: ("inputs", "network-history"),
    Arrangement.TABLE: ("units",),
    Arrangement.MAPS: ("inputs", "network-history"),
    Arrangement.LARGE: ("inputs", "diagram", "hidden-space", "units", "network-history"),
    Arrangement.LARGE_MAPS: ("inputs", "hidden-space", "units", "network-history"),
}
_WITH_OPTIONAL_HISTORY = (Arrangement.DIAGRAM, Arrangement.HISTORY)


class NetworkPanels(Grid):
    DEFAULT_CSS = """
    NetworkPanels {
        height: 1fr;
        grid-size: 2 1;
        grid-columns: 52fr 48fr;

        &.-table { grid-size: 1 1; }
        &.-maps { grid-columns: 1fr 26; }
        &.-large, &.-large-maps {
            grid-size: 3 2;
            grid-columns: 1fr;
            grid-rows: 2fr 1fr;
            #units { column-span: 2; }
        }
        &.-large-maps > #inputs { column-span: 2; }
    }
    """

    arrangement = var(Arrangement.DIAGRAM, init=False)

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes=Arrangement.DIAGRAM)
        self.selected_picture: NetworkPicture | View | None = None
        # None shows the diagram if only one of them fits.
        self._selected_history: HistoryKind | None = None
        self._view: RunView | None = None
        self._drawn_inputs: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        for panel_id in ("inputs", "diagram", "hidden-space"):
            yield Plot(id=panel_id, classes="panel")
        yield UnitTable(id="units")
        yield HistoryPanel(id="network-history")

    def on_mount(self) -> None:
        self._show_arranged_panels()

    def watch_arrangement(self, arrangement: Arrangement) -> None:
        self.set_classes(arrangement)
        self._show_arranged_panels()

    def _show_arranged_panels(self) -> None:
        for panel in self.children:
            panel.display = panel.id in _VISIBLE_PANELS[self.arrangement]

    @property
    def _is_large(self) -> bool:
        return self.size.width >= MIN_LARGE_WIDTH and self.size.height >= MIN_LARGE_HEIGHT

    def _list_pictures(self, view: RunView) -> list[NetworkPicture | View]:
        """Return the pictures for the first panel, the default first."""
        default_view, *other_views = list_views(view.snapshot.run.dataset, view.model)
        pictures: list[NetworkPicture | View] = [default_view]
        if not self._is_large:
            pictures += [NetworkPicture.HIDDEN_SPACE, NetworkPicture.UNIT_TABLE]
        if has_weight_maps(view.model):
            pictures = [NetworkPicture.HIDDEN_UNIT_MAPS, *pictures[1:], default_view]
        return [*pictures, *other_views]

    def _get_picture(self, view: RunView) -> NetworkPicture | View:
        pictures = self._list_pictures(view)
        return self.selected_picture if self.selected_picture in pictures else pictures[0]

    def select_next_picture(self, view: RunView) -> NetworkPicture | View:
        pictures = self._list_pictures(view)
        self.selected_picture = get_next_item(pictures, self._get_picture(view))
        return self.selected_picture

    def select_next_history(self, view: RunView) -> None:
        kinds = [*HistoryKind] if self.arrangement not in _WITH_OPTIONAL_HISTORY else [None, *HistoryKind]
        index = kinds.index(self._selected_history) if self._selected_history else 0
        self._selected_history = kinds[(index + 1) % len(kinds)]

    def show_run(self, view: RunView) -> None:
        self._view = view
        self._update_panels()

    def on_resize(self) -> None:
        self._update_panels()

    def _choose_arrangement(self, picture: NetworkPicture | View) -> Arrangement:
        if picture is NetworkPicture.HIDDEN_UNIT_MAPS:
            return Arrangement.LARGE_MAPS if self._is_large else Arrangement.MAPS
        if self._is_large:
            return Arrangement.LARGE
        if picture is NetworkPicture.UNIT_TABLE:
            return Arrangement.TABLE
        return Arrangement.HISTORY if self._selected_history else Arrangement.DIAGRAM

    def _update_panels(self) -> None:
        view = self._view
        if view is None or not self.size:
            return
        picture = self._get_picture(view)
        self.arrangement = self._choose_arrangement(picture)
        visible_panels = _VISIBLE_PANELS[self.arrangement]
        if "network-history" in visible_panels:
            self.query_one(HistoryPanel).show_run(view, self._selected_history or HistoryKind.UPDATES)

        inputs = (view.snapshot, view.selected_unit, view.feature_pair, picture, self.arrangement)
        if inputs == self._drawn_inputs:
            return
        hold_limits = view.snapshot.is_playing and inputs[1:] == self._drawn_inputs[1:]
        self._drawn_inputs = inputs
        if "inputs" in visible_panels:
            self.query_one("#inputs", Plot).show(self._build_picture(view, picture), hold_limits)
        if "hidden-space" in visible_panels:
            chart = self._build_picture(view, NetworkPicture.HIDDEN_SPACE)
            self.query_one("#hidden-space", Plot).show(chart, hold_limits)
        if "diagram" in visible_panels:
            self.query_one("#diagram", Plot).show(_build_diagram(view))
        if "units" in visible_panels:
            self.query_one(UnitTable).show_run(view)

    def _build_picture(self, view: RunView, picture: NetworkPicture | View) -> Chart:
        model, dataset = view.model, view.snapshot.run.dataset
        assert isinstance(model, MlpModel)
        current_row = view.step_record.row if view.step_record else None
        layer_index, unit_index = model.unit_addresses[view.selected_unit]
        first_layer_unit = unit_index if layer_index == 0 else None
        if picture is NetworkPicture.HIDDEN_UNIT_MAPS:
            page_length = LARGE_MAP_PAGE_LENGTH if self._is_large else SMALL_MAP_PAGE_LENGTH
            return build_hidden_unit_maps(model, first_layer_unit or 0, page_length)
        if not isinstance(picture, View):
            return build_hidden_space_chart(dataset, model, view.unit, current_row)
        options = ScatterOptions(
            view=picture,
            feature_pair=view.feature_pair,
            unit=view.unit,
            current_row=current_row,
            shows_unit_lines=True,
            selected_unit_line=first_layer_unit,
        )
        return build_scatter_chart(dataset, model, options, f"Boundary · {view.weights_title.lower()}")


def _build_diagram(view: RunView) -> Chart:
    """During a step, the diagram shows the network as it scored the sample, before any update."""
    record, network_pass = view.step_record, view.network_pass
    if record is None or network_pass is None:
        return build_network_chart(
            view.model, view.selected_unit, title=f"Network · {view.weights_title.lower()}"
        )
    values = [network_pass.layers[0].inputs, *(layer.outputs for layer in network_pass.layers)]
    return build_network_chart(record.model_before, view.selected_unit, values, "Network · forward pass")
