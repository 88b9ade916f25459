"""The main panel of the Train screen: the boundary, the weight maps or the unit."""

from textual.widgets import ContentSwitcher

from perceptron_tui.plots.charts import Chart
from perceptron_tui.plots.scatter import ScatterOptions, View, build_scatter_chart
from perceptron_tui.plots.weights import build_weight_maps
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.train.dual_view import DualView
from perceptron_tui.tui.widgets.train.run_view import ModelPicture, Picture, RunView
from perceptron_tui.tui.widgets.train.unit_diagram import UnitDiagram


class PicturePanel(ContentSwitcher):
    DEFAULT_CSS = "PicturePanel { height: 1fr; }"

    def __init__(self, id: str) -> None:
        self._plot = Plot(id="picture-plot", classes="panel")
        self._diagram = UnitDiagram(id="picture-unit")
        self._dual_view = DualView(id="picture-dual")
        super().__init__(self._plot, self._diagram, self._dual_view, id=id, initial=self._plot.id)
        self._inputs: tuple[object, ...] = ()

    def show_run(self, view: RunView, picture: Picture) -> None:
        inputs = (view.snapshot, view.unit, view.feature_pair, view.conflict_rows, picture)
        if inputs == self._inputs:
            return
        hold_limits = view.snapshot.is_playing and inputs[1:] == self._inputs[1:]
        self._inputs = inputs
        if picture is ModelPicture.UNIT_DIAGRAM:
            self.current = self._diagram.id
            self._diagram.show_run(view)
            return
        if picture is ModelPicture.DUAL_FORM:
            self.current = self._dual_view.id
            self._dual_view.show_run(view)
            return
        self.current = self._plot.id
        if isinstance(picture, View):
            self._plot.show(_build_boundary_chart(view, picture), hold_limits)
        else:
            self._plot.show_cached(_build_map_chart, view, picture)


def _build_boundary_chart(view: RunView, scatter_view: View) -> Chart:
    options = ScatterOptions(
        view=scatter_view,
        feature_pair=view.feature_pair,
        unit=view.unit,
        previous_model=view.previous_model,
        current_row=view.step_record.row if view.step_record else None,
        conflict_rows=view.conflict_rows,
    )
    title = f"Boundary · {view.weights_title.lower()}"
    return build_scatter_chart(view.snapshot.run.dataset, view.model, options, title)


def _build_map_chart(view: RunView, picture: ModelPicture) -> Chart:
    return build_weight_maps(
        view.model,
        [view.unit] if picture is ModelPicture.UNIT_WEIGHT_MAP else None,
        update_signs=view.update_signs,
        as_threshold=view.as_threshold,
        title=view.weights_title,
    )
