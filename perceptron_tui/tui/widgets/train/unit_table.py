"""Every unit of a network in numbers: its weights, and during a step its output, δ and update."""

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.explain.formatting import format_feature_name, format_number
from perceptron_tui.explain.mlp_step import format_rounded
from perceptron_tui.tui.widgets.lines import Span, set_border_titles
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

MAX_LISTED_WEIGHTS = 4
VECTOR_DECIMAL_COUNT = 3
STEP_TITLES = ("score", "output", "δ", "Δw", "Δb")


def _format_vector(values: FloatArray) -> str:
    """A long vector is summarized by its range."""
    if len(values) > MAX_LISTED_WEIGHTS:
        return f"{format_rounded(values.min())} to {format_rounded(values.max())}"
    return f"({', '.join(map(format_number, values.round(VECTOR_DECIMAL_COUNT).tolist()))})"


class UnitTable(VirtualTable, can_focus=False):
    """The rows run from the first hidden unit to the last output unit. The cursor is on the selected one."""

    DEFAULT_CSS = "UnitTable { height: 1fr; }"

    def __init__(self, id: str) -> None:
        super().__init__(CursorType.ROW, id=id, classes="panel")

    def show_run(self, view: RunView) -> None:
        model, record, network_pass = view.model, view.step_record, view.network_pass
        addresses = sorted(model.unit_addresses)
        unit_names = [*model.layer_unit_names[:-1], view.unit_names if view.unit_count > 1 else ("out",)]

        def list_cells(layer_index: int, unit: int) -> list[str]:
            name = format_feature_name(unit_names[layer_index][unit])
            parameters = model.layers[layer_index].float_values[unit]
            if record is None or network_pass is None:
                return [name, _format_vector(parameters[:-1]), format_rounded(parameters[-1])]
            layer_pass = network_pass.layers[layer_index]
            values = (layer_pass.scores[unit], layer_pass.outputs[unit], layer_pass.deltas[unit])
            change = parameters - record.model_before.layers[layer_index].float_values[unit]
            return [
                name,
                *map(format_rounded, values),
                _format_vector(change[:-1]),
                format_rounded(change[-1]),
            ]

        def get_cell(row: int, column: int) -> Span:
            return Span(list_cells(*addresses[row])[column])

        titles = ("unit", *(STEP_TITLES if record else ("weights", "bias")))
        note = ""
        if record and record.batch_length > 1:
            note = f"weights change once in {record.batch_length} samples"
        set_border_titles(self, f"Units · {'this step' if record else view.weights_title.lower()}", note)
        cursor_row = addresses.index(model.unit_addresses[view.selected_unit])
        self.show(TableData(list(map(Column, titles)), len(addresses), get_cell), cursor_row=cursor_row)
