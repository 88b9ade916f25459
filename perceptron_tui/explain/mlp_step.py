"""One step of backpropagation at one unit: its forward pass, its δ and its update, in numbers."""

from collections.abc import Iterable
from functools import cached_property

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.enums import Activation, Scaling
from perceptron_tui.core.exact import Number
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.core.training.mlp_steps import compute_network_pass
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.formatting import format_feature_name, format_number
from perceptron_tui.explain.formula import ACTIVATION_SYMBOLS, format_signed_sum

_MAX_EXPANDED_TERMS = 16
_DECIMAL_COUNT = 4


def round_for_display(value: Number) -> float:
    """Round to four decimals, as textbooks do, unless that would show a small value as 0."""
    return round(float(value), _DECIMAL_COUNT) or float(f"{float(value):.1e}")


def format_rounded(value: Number) -> str:
    return format_number(round_for_display(value))


def _format_factor(value: Number) -> str:
    return f"({format_rounded(value)})" if value < 0 else format_rounded(value)


def _format_vector(values: Iterable[Number]) -> str:
    return f"({', '.join(map(format_rounded, values))})"


def _format_products(weights: Iterable[float], values: Iterable[float], *constants: float) -> str:
    products = [
        (round_for_display(weight), f"·{_format_factor(value)}")
        for weight, value in zip(weights, values, strict=True)
    ]
    return format_signed_sum([*products, *((round_for_display(constant), "") for constant in constants)])


class UnitArithmetic:
    """Each list_* method returns the forms of one line, from the fullest to the shortest.

    `unit` indexes Model.unit_addresses. config is the run's resolved_config.
    """

    def __init__(self, record: StepRecord, config: TrainingConfig, unit: int) -> None:
        self._record, self._config = record, config
        model = record.model_before
        self._layer_index, self._unit = model.unit_addresses[unit]
        self._is_output = self._layer_index == len(model.layers) - 1
        self._network_pass = compute_network_pass(record, config)
        self._pass = self._network_pass.layers[self._layer_index]
        self._is_expanded = len(self._pass.inputs) <= _MAX_EXPANDED_TERMS
        self._parameters = model.layers[self._layer_index].float_values[self._unit]

    @cached_property
    def _output_name(self) -> str:
        names = self._record.model_before.layer_unit_names[self._layer_index]
        return (
            "output" if self._is_output else format_feature_name(escape_control_characters(names[self._unit]))
        )

    @property
    def _function_symbol(self) -> str:
        if self._is_output and self._config.activation is not Activation.STEP:
            return "softmax" if self._network_pass.backpropagation.uses_softmax else "σ"
        return ACTIVATION_SYMBOLS[self._config.activation]

    def list_forward_forms(self) -> list[str]:
        score, output = (
            format_rounded(values[self._unit]) for values in (self._pass.scores, self._pass.outputs)
        )
        sums = ["w·h + b" if self._layer_index else "w·x + b"]
        if self._is_expanded:
            weights, bias = self._parameters[:-1], self._parameters[-1]
            terms = [(round_for_display(term), "") for term in (*weights * self._pass.inputs, bias)]
            sums = [_format_products(weights, self._pass.inputs, bias), format_signed_sum(terms), *sums]
        name, function = self._output_name, self._function_symbol
        return [
            form
            for expression in sums
            for form in (
                f"{name} = {function}({expression}) = {function}({score}) = {output}",
                f"{name} = {function}({expression}) = {output}",
            )
        ]

    def list_delta_forms(self) -> list[str]:
        delta = format_rounded(self._pass.deltas[self._unit])
        if not self._is_output and self._config.activation is Activation.STEP:
            return ["0: a step has no slope, so this unit does not learn"]
        formula, numbers = self._format_output_delta() if self._is_output else self._format_hidden_delta()
        forms = [f"{formula} = {numbers} = {delta}", f"{numbers} = {delta}"] if numbers else []
        return [*forms, f"{formula} = {delta}"]

    def _format_output_delta(self) -> tuple[str, str]:
        output = format_rounded(self._pass.outputs[self._unit])
        error = f"{int(self._record.targets[self._unit])} − {output}"
        if self._network_pass.backpropagation.has_output_slope:
            return "(t − o)·o·(1 − o)", f"({error})·{output}·(1 − {output})"
        return "target − output", error

    def _format_hidden_delta(self) -> tuple[str, str]:
        output = self._pass.outputs[self._unit]
        slope_formula, slope = {
            Activation.TANH: ("(1 − h²)", f"(1 − {format_rounded(abs(output))}²)"),
            Activation.SIGMOID: ("h·(1 − h)", f"{format_rounded(output)}·(1 − {format_rounded(output)})"),
            Activation.RELU: ("(h > 0)", str(int(output > 0))),
        }[self._config.activation]
        next_index = self._layer_index + 1
        weights = self._record.model_before.layers[next_index].coef_[:, self._unit]
        numbers = ""
        if len(weights) <= _MAX_EXPANDED_TERMS:
            numbers = f"{slope}·({_format_products(weights, self._network_pass.layers[next_index].deltas)})"
        return f"{slope_formula}·Σ w·δ", numbers

    def list_update_forms(self) -> list[str]:
        record, config = self._record, self._config
        delta = self._pass.deltas[self._unit]
        if not record.is_update:
            if config.activation is Activation.STEP:
                return ["none: the output is right"]
            subject = "none" if config.batch_size == 1 else "none from this sample"
            return [f"{subject}: every output is within {format_number(config.tolerance)} of its target"]
        step = f"{format_rounded(record.learning_rate)}·{_format_factor(delta)}"
        if record.sample_weight != 1:
            step = f"(class weight {format_rounded(record.sample_weight)})·{step}"
        symbol = "h" if self._layer_index else "x"
        is_scaled = config.scaling is Scaling.STANDARD or record.model_before.schema.shape
        if self._layer_index == 0 and is_scaled:
            symbol = "(scaled x)"
        operands = [symbol]
        if self._is_expanded and symbol in ("h", "x"):
            operands.insert(0, _format_vector(self._pass.inputs))
        if config.batch_size != 1:
            position = f"sample {record.batch_position} of {record.batch_length}"
            return [f"w += {step}·{operand} when the batch ends ({position})" for operand in operands]
        *new_weights, new_bias = record.model_after.layers[self._layer_index].float_values[self._unit]
        bias = f"b = {format_rounded(new_bias)}"
        penalty = " − penalty" if config.has_penalty else ""
        forms = []
        if self._is_expanded:
            old, new = _format_vector(self._parameters[:-1]), _format_vector(new_weights)
            forms += [f"w = {old} + {step}·{operands[0]}{penalty} = {new}    {bias}"]
            forms += [f"w + {step}·{operand}{penalty} = {new}    {bias}" for operand in operands]
        return [*forms, f"w = w + {step}·{symbol}{penalty}    {bias}"]
