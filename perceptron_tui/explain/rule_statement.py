"""A run's rule as an exercise states it, in the notation of its course."""

from perceptron_tui.core.enums import Algorithm, BatchSize, TargetNotation, UpdateCondition, UpdateForm
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.notation import Notation


def describe_score(notation: Notation) -> str:
    config = notation.config
    if config.uses_kernel:
        kernel = f"(1 + {format_number(config.kernel_gamma or 1)}·x·z)^{config.kernel_degree}"
        return f"score = Σ α·y·{kernel}, over the samples z, where y is +1 or −1 for the class of z."
    return "net = w·x." if notation.uses_threshold else "score = w·x + b."


def describe_output(notation: Notation, coding: OutputCoding) -> str:
    config, score = notation.config, _get_score_expression(notation)
    if coding.kind is CodingKind.ARGMAX:
        return f"The output is the class with the highest {score}; a tie goes to the first."
    if config.has_ternary_output:
        margin = format_number(config.margin)
        lower = format_number(-config.margin)
        return f"output = 1 if {score} > {margin}, −1 if {score} < {lower}, and otherwise 0."
    condition = f"{notation.score_title} {'≥' if coding.fires_at_zero else '>'} "
    if not notation.uses_threshold:
        condition += f"{coding.threshold:g}"
    else:
        condition += f"θ + {coding.threshold:g}" if coding.threshold else "θ"
    return f"output = 1 if {condition}, and otherwise {_get_negative_target(notation)}."


def describe_update_condition(notation: Notation, coding: OutputCoding) -> str:
    """Return when the rule updates and, for independent units, the value in its error column."""
    config, score = notation.config, _get_score_expression(notation)
    margin = format_number(config.margin)
    if coding.kind is CodingKind.ARGMAX:
        lead = f"the target's {score} minus the highest other"
        if config.algorithm is Algorithm.PASSIVE_AGGRESSIVE:
            step = f"min(rate, (1 − lead) / (2·{_get_norm(notation)}))"
            return f"The lead is {lead}. If it is below 1, step = {step}."
        if config.update_condition is UpdateCondition.MARGIN:
            return f"Update if {lead} is at most {margin}."
        return "Update if the output is not the target."
    sign = "y is +1 for a target of 1, and otherwise −1"
    match config.algorithm:
        case Algorithm.DELTA:
            return f"error = target − {score}, on every sample."
        case Algorithm.HEBB:
            return f"{sign}. Every sample updates, whatever its output."
        case Algorithm.PASSIVE_AGGRESSIVE:
            step = f"y·min(rate, (1 − y·{score}) / {_get_norm(notation)})"
            return f"{sign}. If y·{score} < 1, step = {step}; otherwise it is 0."
    error = "2·y" if config.effective_learning_rate != config.learning_rate else "y"
    if config.update_condition is UpdateCondition.MARGIN:
        return f"{sign}. If y·{score} ≤ {margin}, error = {error}; otherwise it is 0."
    if config.update_form is UpdateForm.SIGN and config.target_notation is TargetNotation.BIPOLAR:
        return "If the output is wrong, error = target; otherwise it is 0."
    return "error = target − output."


def describe_update(notation: Notation, coding: OutputCoding) -> str:
    config, symbol = notation.config, notation.offset_symbol
    has_variable_step = config.algorithm is Algorithm.PASSIVE_AGGRESSIVE
    step = "step" if has_variable_step else f"rate·{notation.error_title}"
    if coding.kind is CodingKind.ARGMAX:
        step = step if has_variable_step else format_number(config.effective_learning_rate)
        sentences = [f"The target's unit gains: c = {step}. The highest other unit loses: c = −{step}."]
        step = "c"
    else:
        sentences = []
    if not config.uses_kernel:
        offset_update = f"{symbol} ← {symbol} {'−' if notation.uses_threshold else '+'} {step}"
        sentences.append(
            f"w ← w + {step}·x, and {f'{symbol} is fixed' if config.fixed_bias else offset_update}."
        )
    if config.dual or config.uses_kernel:
        sentences.append(f"The sample's α changes by y·{step}, with y = ±1 for its target.")
    if config.batch_size != 1:
        batch = (
            "epoch" if config.batch_size is BatchSize.ALL else f"{config.batch_size} samples, and each epoch"
        )
        sentences.append(f"Updates are summed, and applied only after each {batch}.")
    if config.l2:
        sentences.append(f"Before that, w shrinks by the fraction {_format_penalty(notation, 'l2')}.")
    if config.l1:
        sentences.append(f"Then each weight moves toward 0 by up to {_format_penalty(notation, 'l1')}.")
    return " ".join(sentences)


def list_rule_statements(notation: Notation, coding: OutputCoding) -> list[str]:
    return [
        describe_score(notation),
        describe_output(notation, coding),
        describe_update_condition(notation, coding),
        describe_update(notation, coding),
    ]


def _get_score_expression(notation: Notation) -> str:
    return "(net − θ)" if notation.uses_threshold else "score"


def _get_negative_target(notation: Notation) -> str:
    return "−1" if notation.config.target_notation is TargetNotation.BIPOLAR else "0"


def _get_norm(notation: Notation) -> str:
    return "x·x" if notation.config.fixed_bias else "(x·x + 1)"


def _format_penalty(notation: Notation, option_name: str) -> str:
    config = notation.config
    size = format_number(config.effective_learning_rate * config.get_option_value(option_name))
    return size if config.batch_size == 1 else f"{size} for each sample of the batch"
