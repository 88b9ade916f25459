"""A unit of a model, written as a formula."""

from collections.abc import Iterable, Sequence
from functools import singledispatch

import numpy as np

from perceptron_tui.core.arrays import FloatArray, find_largest
from perceptron_tui.core.enums import Activation
from perceptron_tui.core.exact import Number, format_exact_number
from perceptron_tui.core.models.kernel import KernelModel
from perceptron_tui.core.models.mlp import MlpModel
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.core.models.voted import VotedModel
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.formatting import format_feature_name, format_number

ACTIVATION_SYMBOLS = {
    Activation.TANH: "tanh",
    Activation.SIGMOID: "σ",
    Activation.RELU: "relu",
    Activation.STEP: "step",
}
_MAX_LISTED_HIDDEN_UNITS = 8


def format_signed_sum(terms: Iterable[tuple[Number, str]]) -> str:
    """Format (coefficient, suffix) pairs as a sum such as `−0.3·a + 2·b − 1`."""
    (first_value, first_suffix), *other_terms = terms
    parts = [format_number(first_value) + first_suffix]
    parts += [
        f"{'−' if value < 0 else '+'} {format_number(-value if value < 0 else value)}{suffix}"
        for value, suffix in other_terms
    ]
    return " ".join(parts)


def format_unit_formula(
    model: Model, unit: int, max_terms: int = 8, input_deviations: FloatArray | None = None
) -> str:
    """Return the unit's score with the comparison that activates it.

    Beyond max_terms, only the largest terms are listed: by standardized weight, given input_deviations.
    """
    score = _format_score(model, unit, max_terms, input_deviations)
    if model.output_coding.uses_argmax:
        return score
    return f"{score} {format_activation_test(model.output_coding)}"


def format_activation_test(coding: OutputCoding) -> str:
    """Return text such as `> 0`."""
    threshold = format_exact_number(coding.exact_threshold).replace("-", "−")
    return f"{'≥' if coding.fires_at_zero else '>'} {threshold}"


@singledispatch
def _format_score(model: Model, unit: int, max_terms: int, input_deviations: FloatArray | None) -> str:
    return _format_weighted_sum(model.weights, model.term_names, unit, max_terms, input_deviations)


def _format_weighted_sum(
    weights: WeightMatrix,
    names: Sequence[str],
    unit: int,
    max_terms: int,
    input_deviations: FloatArray | None = None,
) -> str:
    magnitudes = np.abs(weights.coef_[unit]) * (1 if input_deviations is None else input_deviations)
    indices = sorted(find_largest(magnitudes, max_terms).tolist())
    suffixes = [f"·{format_feature_name(names[index])}" for index in indices]
    if weights.term_count > max_terms:
        suffixes[-1] += f" + … {weights.term_count - max_terms:,} more"
    values = [weights.get_value(unit, index) for index in (*indices, -1)]
    return format_signed_sum(zip(values, [*suffixes, ""], strict=True))


@_format_score.register
def _format_mlp_score(model: MlpModel, unit: int, max_terms: int, input_deviations: FloatArray | None) -> str:
    return _format_weighted_sum(model.weights, model.term_names, unit, max_terms)


@_format_score.register
def _format_kernel_score(
    model: KernelModel, unit: int, max_terms: int, input_deviations: FloatArray | None
) -> str:
    support = format_count(model.support_vector_count, "stored sample")
    return f"Σ a·(1 + {format_number(model.gamma)}·x·z)^{model.degree} over {support} z"


@singledispatch
def list_hidden_formulas(model: Model, max_terms: int = 8) -> list[str]:
    """Return text such as `h₁ = tanh(2·x₁ − 1)` for each hidden unit, or one line for a wide layer."""
    return []


@list_hidden_formulas.register
def _list_mlp_formulas(model: MlpModel, max_terms: int = 8) -> list[str]:
    function, input_names = ACTIVATION_SYMBOLS[model.activation], model.input_names
    formulas = []
    for layer, unit_names in zip(model.hidden_layers, model.layer_unit_names, strict=False):
        names = list(map(format_feature_name, unit_names))
        if len(names) > _MAX_LISTED_HIDDEN_UNITS:
            inputs = format_count(len(input_names), "input")
            formulas.append(f"{names[0]} … {names[-1]} = {function}(w·x + b), each with {inputs}")
        else:
            sums = (_format_weighted_sum(layer, input_names, unit, max_terms) for unit in range(len(names)))
            formulas += [f"{name} = {function}({score})" for name, score in zip(names, sums, strict=True)]
        input_names = unit_names
    return formulas


@_format_score.register
def _format_voted_score(
    model: VotedModel, unit: int, max_terms: int, input_deviations: FloatArray | None
) -> str:
    return f"Σ count·vote over {format_count(model.voter_count, 'voter')}"
