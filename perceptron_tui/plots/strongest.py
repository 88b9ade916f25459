"""Builds the chart of the words, or sparse features, that count most for each class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray, find_largest
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.explain.formatting import format_feature_name, format_number
from perceptron_tui.plots.charts import Chart

MAX_LISTED_INPUTS = 30
MAX_LISTED_CLASSES = 60
# A heat strip or a bar for each weight says little about a model with more inputs than this.
MAX_CHARTED_INPUTS = 1_000
WEIGHT_WIDTH = 5


class RankedInput(NamedTuple):
    name: str
    weight: float
    weight_text: str
    is_changed: bool


class ClassInputs(NamedTuple):
    """`class_index` selects the colour. `inputs` are in descending order of strength."""

    name: str
    class_index: int
    inputs: tuple[RankedInput, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class StrongestChart(Chart):
    classes: tuple[ClassInputs, ...]
    class_count: int


def has_strongest_chart(model: Model) -> bool:
    is_wide = model.weights.term_count > MAX_CHARTED_INPUTS and not model.schema.shape
    return model.kind is ModelKind.LINEAR and (is_wide or bool(model.schema.text_indices))


def build_strongest_chart(
    model: Model,
    previous_model: Model | None = None,
    note: str = "",
    input_deviations: FloatArray | None = None,
) -> StrongestChart:
    """The model must satisfy has_strongest_chart. Weights that differ in previous_model are marked.

    Words share a scale. Other inputs are ranked by standardized weight, given input_deviations.
    """
    word_columns = _find_word_columns(model)
    # With one text feature, the name of its column adds nothing to a word.
    vectorizers = model.pipeline.get_step(OneHotEncoder).vectorizers.values()
    words = next(iter(vectorizers)).vocabulary.terms if len(vectorizers) == 1 else None

    def rank_inputs(unit: int, sign: int) -> tuple[RankedInput, ...]:
        strengths = sign * model.weights.coef_[unit]
        if word_columns is not None:
            strengths = strengths[word_columns]
        elif input_deviations is not None:
            strengths = strengths * input_deviations
        ranked = []
        for index in find_largest(strengths, MAX_LISTED_INPUTS).tolist():
            column = index if word_columns is None else int(word_columns[index])
            weight = model.weights.get_value(unit, column)
            if strengths[index] > 0:
                name = format_feature_name(model.term_names[column]) if words is None else words[index]
                is_changed = weight != (previous_model or model).weights.get_value(unit, column)
                weight_text = format_number(weight, WEIGHT_WIDTH, signed=True)
                ranked.append(RankedInput(name, float(weight), weight_text, is_changed))
        return tuple(ranked)

    sides = _list_sides(model)
    return StrongestChart(
        title="Strongest features" if word_columns is None else "Strongest words",
        note=note,
        classes=tuple(
            ClassInputs(name, class_index, rank_inputs(unit, sign))
            for name, class_index, unit, sign in sides[:MAX_LISTED_CLASSES]
        ),
        class_count=len(sides),
    )


def _find_word_columns(model: Model) -> IntArray | None:
    encoder = model.pipeline.get_step(OneHotEncoder)
    if not encoder.vectorizers:
        return None
    return np.concatenate([np.r_[encoder.get_output_columns(index)] for index in encoder.vectorizers])


def _list_sides(model: Model) -> list[tuple[str, int, int, int]]:
    """Return each class's name and index, its unit, and the sign of the weights that favour it."""
    coding, names = model.output_coding, model.schema.classes
    if coding.decision_list and coding.unit_count == 1:
        positive, negative = coding.decision_list.classes
        return [(names[positive], positive, 0, 1), (names[negative], negative, 0, -1)]
    class_indices = coding.classes or range(coding.unit_count)
    return [(name, class_indices[unit], unit, 1) for unit, name in enumerate(coding.unit_names)]
