"""The weights of a run: bars for one unit, or a matrix for several."""

from textual.geometry import Size

from perceptron_tui.plots.strongest import build_strongest_chart, has_strongest_chart
from perceptron_tui.plots.weights import build_weight_chart, build_weight_matrix, has_named_weights
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.train.run_view import RunView

BORDER_HEIGHT = 2
MIN_STRONGEST_HEIGHT = 14
MATRIX_COLUMN_WIDTH = 6
MATRIX_MARGIN_WIDTH = 7


class WeightsPanel(Plot):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._inputs: tuple[object, ...] = ()
        self._row_count = 0

    @staticmethod
    def measure_height(view: RunView, available: Size) -> int:
        """Return the height that writes out every weight or, if that does not fit, half of `available`."""
        if has_strongest_chart(view.model):
            return max(min(available.height, MIN_STRONGEST_HEIGHT), available.height // 2 + 1)
        height = _measure_full_height(view, available.width)
        is_written_out = has_named_weights(view.model) and height <= available.height
        return height if is_written_out else available.height // 2 + 1

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._row_count

    def show_run(self, view: RunView, size: Size) -> None:
        """`size` includes the border."""
        inputs = (view.snapshot, view.unit, view.curve, size)
        if inputs == self._inputs:
            return
        hold_limits = view.snapshot.is_playing and inputs[1:] == self._inputs[1:]
        self._inputs = inputs
        if self._row_count != size.height - BORDER_HEIGHT:
            self._row_count = size.height - BORDER_HEIGHT
            self.refresh(layout=True)

        if has_strongest_chart(view.model):
            note = view.weights_title.lower()
            self.show(build_strongest_chart(view.model, view.previous_model, note, view.input_deviations))
            return
        # Where the numbers do not fit, the matrix has a heat strip for each unit.
        needs_strips = view.unit_count > 1 and _measure_full_height(view, size.width) > size.height
        if has_named_weights(view.model) and (needs_strips or _fits_matrix(view, size.width)):
            matrix = build_weight_matrix(
                view.model,
                update_signs=view.update_signs,
                input_deviations=view.input_deviations,
                as_threshold=view.as_threshold,
                title=view.weights_title,
            )
            self.show(matrix)
        else:
            bars = build_weight_chart(
                view.model,
                view.unit,
                previous_model=view.previous_model,
                input_deviations=view.input_deviations,
                as_threshold=view.as_threshold,
                title=view.weights_title,
            )
            self.show(bars, hold_limits)


def _fits_matrix(view: RunView, width: int) -> bool:
    return view.unit_count > 1 and view.unit_count * MATRIX_COLUMN_WIDTH + MATRIX_MARGIN_WIDTH <= width


def _measure_full_height(view: RunView, width: int) -> int:
    header_height = 1 if _fits_matrix(view, width) else 0
    return header_height + view.model.weights.term_count + 1 + BORDER_HEIGHT
