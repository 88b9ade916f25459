"""A model's weights, before and after training."""

import numpy as np

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.enums import Preset
from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.plots.weights import BIAS_INDEX, format_input_name, get_bias_name, get_parameter
from perceptron_tui.tui.widgets.lines import Align, Span
from perceptron_tui.tui.widgets.plot import get_palette
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
from perceptron_tui.workspace.model_evaluation import ModelEvaluation

NUMBER_WIDTH = 7
MAX_NAME_WIDTH = 20
# On the textbook preset, up to this many weights keep the order of the features.
MAX_UNRANKED_WEIGHTS = 64


def should_rank_features(evaluation: ModelEvaluation, config: TrainingConfig) -> bool:
    """Return whether features are listed by standardised weight, rather than in their own order."""
    model = evaluation.model
    is_long = model.weights.term_count > MAX_UNRANKED_WEIGHTS
    return model.kind is ModelKind.LINEAR and (is_long or config.preset is not Preset.TEXTBOOK)


class WeightTable(VirtualTable):
    def __init__(self, id: str) -> None:
        super().__init__(CursorType.ROW, id=id, classes="panel")
        self.title = "Weights"
        self._inputs: tuple[object, ...] = ()

    def show_evaluation(self, evaluation: ModelEvaluation, config: TrainingConfig) -> None:
        if (evaluation, config) == self._inputs:
            return
        self._inputs = (evaluation, config)
        model, names = evaluation.model, evaluation.model.term_names
        is_linear, is_ranked = model.kind is ModelKind.LINEAR, should_rank_features(evaluation, config)
        as_threshold = config.uses_threshold

        magnitudes = np.abs(model.weights.coef_).max(axis=0)
        if is_ranked:
            magnitudes = magnitudes * evaluation.input_deviations
        indices = np.arange(len(magnitudes))
        if is_ranked or len(indices) > MAX_UNRANKED_WEIGHTS:
            indices = np.argsort(-magnitudes, kind="stable")
        if is_linear:
            indices = np.append(indices, BIAS_INDEX)

        models = [model]
        initial_model = evaluation.initial_model
        if is_linear and initial_model and (not is_ranked or initial_model.weights.float_values.any()):
            models.insert(0, initial_model)

        arrow = " -> " if get_palette(self).is_ascii else " → "

        def get_cell(row: int, column: int) -> Span:
            index = int(indices[row])
            if column == 0:
                return Span(
                    get_bias_name(as_threshold) if index == BIAS_INDEX else format_input_name(names[index])
                )
            values = (get_parameter(source, column - 1, index, as_threshold) for source in models)
            # Averaged weights are fractions too long to be worth showing exactly.
            numbers = map(float, values) if is_ranked else values
            return Span(arrow.join(format_number(number, NUMBER_WIDTH) for number in numbers))

        self.title = "Weights"
        if len(models) > 1:
            self.title = f"Weights, before{arrow}after"
        elif is_ranked:
            self.title = "Weights, by standardised size"
        unit_names = model.output_coding.unit_names
        unit_columns = [Column(name if len(unit_names) > 1 else f"unit {name}") for name in unit_names]
        columns = [Column("", Align.LEFT, MAX_NAME_WIDTH), *unit_columns]
        self.show(TableData(columns, len(indices), get_cell, pinned_left=1))
