"""The arithmetic of one step, written out as a student would write it."""

from typing import NamedTuple

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.enums import Algorithm, Scaling
from perceptron_tui.core.exact import Number, to_fraction
from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.formatting import format_number, format_vector
from perceptron_tui.explain.formula import format_signed_sum
from perceptron_tui.explain.notation import Notation
from perceptron_tui.explain.rule_steps import (
    describe_argmax_target,
    describe_target,
    format_operand,
    format_step_size,
    list_unit_names,
)
lazy from perceptron_tui.explain.mlp_step import UnitArithmetic

_MAX_EXPANDED_TERMS = 24
_MAX_LISTED_SCORES = 12
# The kinds whose update changes one weight for each input, and a bias.
_PRIMAL_KINDS = {ModelKind.LINEAR}


class StepLine(NamedTuple):
    heading: str
    text: str


def select_explained_unit(record: StepRecord, preferred_unit: int) -> int:
    """Return preferred_unit, unless the step updated only other units; then the first of those."""
    if record.model_before.kind is ModelKind.MLP:
        return preferred_unit
    if record.coefficients[preferred_unit] or not record.is_update:
        return preferred_unit
    return next(unit for unit, coefficient in enumerate(record.coefficients) if coefficient)


def describe_step(record: StepRecord, config: TrainingConfig, unit: int, width: int) -> list[StepLine]:
    """Return the score, target and update lines, each in its fullest form that fits in width characters.

    config is the run's resolved_config. For a network, unit indexes Model.unit_addresses.
    """
    if record.model_before.kind is ModelKind.MLP:
        arithmetic = UnitArithmetic(record, config, unit)
        return [
            StepLine("forward", _select_fitting(arithmetic.list_forward_forms(), width)),
            StepLine("δ", _select_fitting(arithmetic.list_delta_forms(), width)),
            StepLine("update", _select_fitting(arithmetic.list_update_forms(), width)),
        ]
    notation = Notation(config)
    if record.model_before.output_coding.kind is CodingKind.ARGMAX:
        return [
            StepLine("scores", _select_fitting(_list_argmax_score_forms(record), width)),
            StepLine("target", describe_argmax_target(record, notation)),
            StepLine("update", _select_fitting(_list_argmax_update_forms(record, notation), width)),
        ]
    return [
        StepLine("score", _select_fitting(_list_score_forms(record, notation, unit), width)),
        StepLine("target", describe_target(record, notation, unit)),
        StepLine("update", describe_unit_update(record, notation, unit, width)),
    ]


def _select_fitting(forms: list[str], width: int) -> str:
    return next((form for form in forms if len(form) <= width), forms[-1])


def _is_primal(record: StepRecord) -> bool:
    return record.model_before.kind in _PRIMAL_KINDS


def _get_expanded_inputs(record: StepRecord) -> list[Number]:
    """Return the inputs if the arithmetic is short enough to write term by term, and otherwise none."""
    if _is_primal(record) and len(record.inputs) <= _MAX_EXPANDED_TERMS:
        return [to_fraction(value) for value in record.inputs]
    return []


def describe_net_input(record: StepRecord, notation: Notation, unit: int) -> str:
    """Return the fullest form of a unit's sum, and its value."""
    net_input = format_number(notation.get_net_input(record, unit))
    return f"{_list_sum_forms(record, notation, unit)[0]} = {net_input}"


def describe_unit_update(record: StepRecord, notation: Notation, unit: int, width: int) -> str:
    return _select_fitting(_list_update_forms(record, notation, unit), width)


def _list_sum_forms(record: StepRecord, notation: Notation, unit: int) -> list[str]:
    model = record.model_before
    sums = []
    if inputs := _get_expanded_inputs(record):
        *weights, bias = model.weights.get_unit_values(unit)
        pairs = list(zip(weights, inputs, strict=True))
        bias_terms = [] if notation.uses_threshold else [(bias, "")]
        factored = [(w, f"·{format_operand(x)}") for w, x in pairs]
        multiplied = [(w * x, "") for w, x in pairs if x]
        sums = [
            format_signed_sum(terms) for terms in (factored + bias_terms, multiplied + bias_terms) if terms
        ]
    if _is_primal(record):
        sums.append("w·x" if notation.uses_threshold else "w·x + b")
    else:
        sums.append("Σ a·k(x, z)")
    return sums


def _list_score_forms(record: StepRecord, notation: Notation, unit: int) -> list[str]:
    sums = _list_sum_forms(record, notation, unit)
    comparison = _describe_comparison(record, notation, unit)
    net_input = format_number(notation.get_net_input(record, unit))
    output = format_number(notation.get_output(record, unit))
    conclusions = (
        f", which is {comparison}, so the output is {output}",
        f" {comparison}, output {output}",
    )
    return [f"{expression} = {net_input}{conclusion}" for expression in sums for conclusion in conclusions]


def _describe_comparison(record: StepRecord, notation: Notation, unit: int) -> str:
    """Return what decides the unit's output, such as `> 0` or `≤ θ = 0.5`."""
    coding, is_active = record.model_before.output_coding, record.outputs[unit]
    offset = format_number(notation.get_offset(record.model_before, unit))
    if notation.config.has_ternary_output:
        threshold_suffix = f" of θ = {offset}" if notation.uses_threshold else ""
        side = "within" if notation.is_in_dead_zone(record, unit) else "outside"
        return f"{side} ±{format_number(notation.config.margin)}{threshold_suffix}"
    relations = ("<", "≥") if coding.fires_at_zero else ("≤", ">")
    if not notation.uses_threshold:
        return f"{relations[is_active]} {coding.threshold:g}"
    if coding.threshold:
        return f"{relations[is_active]} θ + {coding.threshold:g} with θ = {offset}"
    return f"{relations[is_active]} θ = {offset}"


def _describe_batch_position(record: StepRecord) -> str:
    return f" (sample {record.batch_position} of {record.batch_length} in the batch)"


def _list_batch_update_forms(record: StepRecord, notation: Notation, unit: int) -> list[str]:
    """With a batch or a penalty, the change of the weights is not a multiple of this sample."""
    config, coefficient = notation.config, record.coefficients[unit]
    term = f"{'+' if coefficient > 0 else '−'}{format_step_size(record, notation, unit)}·x"
    if record.batch_position < record.batch_length:
        return [
            f"{f'{term} is added to the sum' if coefficient else 'none'}{_describe_batch_position(record)}"
        ]
    causes = [term] if coefficient else []
    if record.batch_length > 1:
        causes = ["the batch's sum"]
    if config.has_penalty:
        causes.append("the penalty")
    cause = " and ".join(causes) or "none"
    offset = f"{notation.offset_symbol} = {format_number(notation.get_offset(record.model_after, unit))}"
    forms = []
    if _get_expanded_inputs(record):
        old, new = (
            model.weights.get_unit_values(unit)[:-1] for model in (record.model_before, record.model_after)
        )
        change = format_vector(after - before for before, after in zip(old, new, strict=True))
        forms = [
            f"{cause}: w = {format_vector(old)} + {change} = {format_vector(new)}    {offset}",
            f"{cause}: w = {format_vector(new)}    {offset}",
        ]
    return [*forms, f"{cause}    {offset}"]


def _list_update_forms(record: StepRecord, notation: Notation, unit: int) -> list[str]:
    config, coefficient = notation.config, record.coefficients[unit]
    if config.batch_size != 1 or config.has_penalty:
        return _list_batch_update_forms(record, notation, unit)
    if not coefficient:
        return ["none: the weights stay as they are"]
    sign, opposite_sign = ("+", "−") if coefficient > 0 else ("−", "+")
    magnitude = format_step_size(record, notation, unit)
    if not _is_primal(record):
        return [f"this sample is stored, and its weight a changes by {sign}{magnitude}"]
    models, symbol = (record.model_before, record.model_after), notation.offset_symbol
    old_offset, new_offset = (format_number(notation.get_offset(model, unit)) for model in models)
    if config.scaling is Scaling.STANDARD:
        return [f"w {sign}= {magnitude}·x on the standardised inputs; {symbol} becomes {new_offset}"]
    offset_sign = opposite_sign if notation.uses_threshold else sign
    offset_forms = [
        f"{symbol} = {old_offset} {offset_sign} {magnitude} = {new_offset}",
        f"{symbol} = {new_offset}",
    ]
    if config.fixed_bias:
        offset_forms[0] = f"{symbol} stays {new_offset}"
    weight_forms = []
    if inputs := _get_expanded_inputs(record):
        old_weights, new_weights = (
            format_vector(model.weights.get_unit_values(unit)[:-1]) for model in models
        )
        change = f"{sign} {magnitude}·{format_vector(inputs)}"
        weight_forms = [
            f"w = {old_weights} {change} = {new_weights}",
            f"w {change} = {new_weights}",
            f"w {sign} {magnitude}·x = {new_weights}",
        ]
    weight_forms.append(f"w = w {sign} {magnitude}·x")
    return [f"{weights}    {offset}" for weights in weight_forms for offset in offset_forms]


def _list_argmax_score_forms(record: StepRecord) -> list[str]:
    names = list_unit_names(record)
    ranked_units = sorted(range(len(names)), key=lambda unit: -record.scores[unit])
    forms = []
    for count in range(min(len(names), _MAX_LISTED_SCORES), 0, -1):
        parts = [
            f"{names[unit]}: {format_number(record.scores[unit], 7)}" for unit in sorted(ranked_units[:count])
        ]
        forms.append("   ".join(parts if count == len(names) else [*parts, "…"]))
    return forms


def _list_argmax_update_forms(record: StepRecord, notation: Notation) -> list[str]:
    config, names, updated_pair = notation.config, list_unit_names(record), record.find_updated_pair()
    suffix = _describe_batch_position(record) if config.batch_size != 1 else ""
    if config.has_penalty and record.batch_position == record.batch_length:
        suffix += "; the penalty shrinks w"
    if updated_pair is None:
        return [f"none{suffix}"]
    true_unit, competitor = updated_pair
    gain = f"unit {names[true_unit]} gains {format_number(record.coefficients[true_unit])}·x"
    if config.algorithm is Algorithm.LOGISTIC:
        texts = [f"{gain}, and each other unit loses rate·probability·x", f"{gain}; the others lose it"]
    else:
        texts = [f"{gain} and unit {names[competitor]} loses it"]
    if _is_primal(record) and not config.fixed_bias and not suffix:
        suffix = (
            "; the biases move too" if config.algorithm is Algorithm.LOGISTIC else "; both biases move too"
        )
    return [text + suffix for text in texts]
