"""The trace of a network: each step's forward pass, its deltas, and the weights after it."""

from perceptron_tui.core.learning.learner import NO_LIMIT
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.training.mlp_steps import compute_network_pass
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.trace_table import Cell, TraceTable

# A larger network has no columns for its hidden units, or for its weights.
_MAX_HIDDEN_UNITS = 32
_MAX_PARAMETERS = 200


class MlpTraceTable:
    """It has the interface of TraceTable. The δ of a step that makes no update is 0."""

    def __init__(self, run: TrainingRun, max_inputs: int = NO_LIMIT, use_row_numbers: bool = False) -> None:
        self._initial_model = model = run.build_current_model(run.get_state(0))
        self._config = run.resolved_config
        self._use_row_numbers = use_row_numbers
        self._input_names = model.input_names[:max_inputs]
        *hidden_layers, output_names = model.layer_unit_names
        self._has_hidden_columns = sum(map(len, hidden_layers)) <= _MAX_HIDDEN_UNITS
        self._has_weight_columns = model.parameter_count <= _MAX_PARAMETERS
        hidden_names = [name for names in hidden_layers for name in names if self._has_hidden_columns]
        prefixes = [f"{name}: " for name in output_names] if len(output_names) > 1 else [""]
        output_titles = [
            prefix + title for prefix in prefixes for title in ("target", "score", "output", "δ")
        ]
        weight_titles = []
        if self._has_weight_columns:
            layer_prefixes = [*([f"{name}: " for name in names] for names in hidden_layers), prefixes]
            for unit_prefixes, inputs in zip(
                layer_prefixes, [model.input_names, *hidden_layers], strict=True
            ):
                symbols = [*(f"w({name})" for name in inputs), "b"]
                weight_titles += [prefix + symbol for prefix in unit_prefixes for symbol in symbols]
        self.weight_column_count = len(weight_titles)
        delta_titles = [f"{name}: δ" for name in hidden_names]
        step_titles = [*hidden_names, *output_titles, *delta_titles]
        self.header = ["epoch", "row", *self._input_names, *step_titles, *weight_titles]

    def build_initial_row(self) -> list[Cell]:
        padding = [""] * (len(self.header) - self.weight_column_count - 1)
        return ["start", *padding, *self._list_weights(self._initial_model)]

    def build_row(self, record: StepRecord) -> list[Cell]:
        *hidden_passes, output_pass = compute_network_pass(record, self._config).layers
        if not self._has_hidden_columns:
            hidden_passes = []
        row_number = record.row_number if self._use_row_numbers else record.row + 1
        cells: list[Cell] = [str(record.epoch), str(row_number)]
        cells += map(float, record.inputs[: len(self._input_names)])
        cells += [output for layer in hidden_passes for output in layer.outputs.tolist()]
        for unit, target in enumerate(record.targets):
            delta = output_pass.deltas[unit] if record.is_update else 0
            cells += map(float, (target, output_pass.scores[unit], output_pass.outputs[unit], delta))
        for layer in hidden_passes:
            cells += [delta if record.is_update else 0.0 for delta in layer.deltas.tolist()]
        return cells + self._list_weights(record.model_after)

    def _list_weights(self, model: Model) -> list[Cell]:
        if not self._has_weight_columns:
            return []
        return [value for layer in model.layers for value in layer.float_values.ravel().tolist()]


def create_trace_table(
    run: TrainingRun, max_inputs: int = NO_LIMIT, use_row_numbers: bool = False
) -> TraceTable | MlpTraceTable:
    """Return the table for the run's kind of model."""
    kind = run.build_current_model(run.get_state(0)).kind
    table_class = MlpTraceTable if kind is ModelKind.MLP else TraceTable
    return table_class(run, max_inputs, use_row_numbers)
