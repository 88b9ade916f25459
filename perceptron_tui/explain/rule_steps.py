"""How each update rule gets from a step's scores and targets to its coefficients, in words and numbers."""

from perceptron_tui.core.enums import Algorithm, UpdateForm
from perceptron_tui.core.exact import Number
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.notation import Notation


def format_operand(value: Number) -> str:
    """Format a number that follows an operator."""
    return f"({format_number(value)})" if value < 0 else format_number(value)


def list_unit_names(record: StepRecord) -> list[str]:
    return [escape_control_characters(name) for name in record.model_before.output_coding.unit_names]


def describe_target(record: StepRecord, notation: Notation, unit: int) -> str:
    """Return the target of an independent unit, and what the rule makes of it."""
    target = format_number(notation.get_target(record, unit))
    error = format_number(notation.get_error(record, unit))
    score, sign = record.scores[unit], 1 if record.targets[unit] else -1
    match notation.config.algorithm:
        case Algorithm.DELTA:
            return f"{target}, so the error is t − s = {target} − {format_operand(score)} = {error}"
        case Algorithm.HEBB:
            return f"{target}, so y is {error}; Hebb's rule updates whatever the output"
        case Algorithm.PASSIVE_AGGRESSIVE:
            return f"{target}, {_describe_hinge_step(record, notation, 'y·s', sign * score, 1)}"
        case Algorithm.LOGISTIC:
            probability = format_number(notation.get_probability(record, unit))
            return f"{target}, so the error is t − σ(s) = {target} − {probability} = {error}"
    if not record.coefficients[unit]:
        return f"{target}, so the output is right"
    if record.targets[unit] == record.outputs[unit] and not notation.is_in_dead_zone(record, unit):
        return f"{target}, but the score is not past the margin, so the error counts as {error}"
    factor_name = "sign of the step" if notation.config.update_form is UpdateForm.SIGN else "error"
    return f"{target}, so the {factor_name} is {error}"


def _describe_hinge_step(
    record: StepRecord, notation: Notation, name: str, margin: Number, unit_count: int
) -> str:
    """margin is the value that the rule raises to 1 by updating unit_count units, and name its symbol."""
    if margin >= 1:
        return f"and {name} = {format_number(margin)} is at least 1, so there is no loss"
    if not record.squared_norm:
        return "but x is 0, so no weights can change its score"
    loss, rate = 1 - margin, notation.config.learning_rate
    full_step = loss / (unit_count * record.squared_norm)
    step = rate if rate < full_step else full_step
    divisor = format_number(record.squared_norm)
    if unit_count > 1:
        divisor = f"({unit_count}·{divisor})"
    loss_text = format_number(loss)
    step_text = f"min({format_number(rate)}, {loss_text} / {divisor}) = {format_number(step)}"
    return f"loss 1 − {name} = {loss_text}, step {step_text}"


def describe_argmax_target(record: StepRecord, notation: Notation) -> str:
    schema, algorithm = record.model_before.schema, notation.config.algorithm
    label = escape_control_characters(schema.format_label(record.label))
    prediction = escape_control_characters(schema.format_label(record.predicted_label))
    true_unit = record.targets.index(True)
    if algorithm is Algorithm.LOGISTIC:
        probability = format_number(notation.get_probability(record, true_unit))
        return f"{label}, to which softmax gives the probability {probability}"
    if algorithm is Algorithm.PASSIVE_AGGRESSIVE:
        other_scores = (score for unit, score in enumerate(record.scores) if unit != true_unit)
        lead = record.scores[true_unit] - max(other_scores)
        return f"{label}, {_describe_hinge_step(record, notation, 'lead', lead, 2)}"
    updated_pair = record.find_updated_pair()
    if updated_pair is None:
        return f"{label} has the highest score, so the answer is right"
    _, competitor = updated_pair
    if record.predicted_label == record.label:
        return f"{label}, but its lead on {list_unit_names(record)[competitor]} is not past the margin"
    if record.scores[true_unit] == record.scores[competitor]:
        return f"{label}, but a tie goes to the first class, {prediction}"
    return f"{label}, but {prediction} has the highest score"


def format_step_size(record: StepRecord, notation: Notation, unit: int) -> str:
    """Return the absolute value of the unit's coefficient as a product, such as `0.1·0.7`."""
    error = notation.get_error(record, unit)
    factors = [max(error, -error), record.sample_weight]
    if notation.config.algorithm is Algorithm.PASSIVE_AGGRESSIVE:
        first_factor = factors.pop(0)
    else:
        first_factor = notation.config.learning_rate
    return "·".join(map(format_number, [first_factor, *(factor for factor in factors if factor != 1)]))
