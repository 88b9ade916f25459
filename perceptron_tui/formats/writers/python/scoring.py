"""Generates the statements that map a model's inputs to its scores and its label."""

from functools import singledispatch

from perceptron_tui.core.enums import Activation
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.core.models.kernel import KernelModel
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.mlp import MlpModel
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.models.voted import VotedModel
from perceptron_tui.formats.writers.python.module_source import ModuleSource
from perceptron_tui.formats.writers.python.preprocessing import add_transformer

MAX_SUPPORT_VALUES = 1_000_000
_ACTIVATION_SOURCES = {
    Activation.TANH: "math.tanh(score)",
    Activation.SIGMOID: "0.5 + 0.5 * math.tanh(0.5 * score)",
    Activation.RELU: "max(score, 0.0)",
    Activation.STEP: "float(score > 0)",
}


@singledispatch
def add_terms(model: Model, module: ModuleSource) -> None:
    """Add the equivalent of `model.compute_terms`."""
    raise NotImplementedError(f"{type(model).__name__} has no Python form")


@add_terms.register
def _add_linear_terms(model: LinearModel, module: ModuleSource) -> None:
    """The terms are the inputs."""


@add_terms.register
def _add_kernel_terms(model: KernelModel, module: ModuleSource) -> None:
    if model.support_vectors.size > MAX_SUPPORT_VALUES:
        raise InputError("this kernel model stores too many samples to write as Python; save the workspace")
    if model.scaler:
        add_transformer(model.scaler, module)
    rows = model.support_vectors.tolist()
    module.add_constant("SUPPORT_VECTORS", [[module.to_literal(value) for value in row] for row in rows])
    gamma = f"Fraction({str(model.gamma)!r})" if module.is_exact else repr(float(model.gamma))
    dot_product = f"sum(v * {module.format_conversion('u')} for v, u in zip(x, z))"
    module.statements.append(
        f"x = [(1 + {gamma} * {dot_product}) ** {model.degree} for z in SUPPORT_VECTORS]"
    )


@add_terms.register
def _add_hidden_layers(model: MlpModel, module: ModuleSource) -> None:
    module.imports.append("import math")
    module.definitions.append(f"def activate(score):\n    return {_ACTIVATION_SOURCES[model.activation]}")
    module.constants.append("# Each layer has a row for each unit: its weights, then its bias.")
    module.add_constant("HIDDEN_LAYERS", [layer.values.tolist() for layer in model.hidden_layers])
    module.statements += [
        "for layer in HIDDEN_LAYERS:",
        "    x = [activate(math.fsum(w * v for w, v in zip(row, [*x, 1]))) for row in layer]",
    ]


@add_terms.register
def _add_votes(model: VotedModel, module: ModuleSource) -> None:
    if model.voters.size > MAX_SUPPORT_VALUES:
        raise InputError("this voted model stores too many weights to write as Python; save the workspace")
    coding = model.output_coding
    module.constants.append("# Each voter has a row for each unit: its weights, then its bias.")
    module.add_constant("VOTERS", [list(map(module.to_literal, row)) for row in model.voters.tolist()])
    module.statements.append("x = [sum(w * v for w, v in zip(row, [*x, 1])) for row in VOTERS]")
    if coding.kind is CodingKind.ARGMAX:
        count = coding.unit_count
        module.statements += [
            f"groups = [x[start : start + {count}] for start in range(0, len(x), {count})]",
            f"x = [int(unit == group.index(max(group))) for group in groups for unit in range({count})]",
        ]
    else:
        is_active = _format_activation_test(model.with_cutoff(None))
        module.statements.append(f"x = [1 if score {is_active} else -1 for score in x]")


def _format_activation_test(model: Model) -> str:
    coding, denominator = model.output_coding, model.weights.denominator
    threshold = repr(coding.threshold).removesuffix(".0")
    if coding.threshold and denominator:
        threshold = f"Fraction({format_exact_number(coding.exact_threshold)!r}) * {denominator}"
    return f"{'>=' if coding.fires_at_zero else '>'} {threshold}"


def add_scores(model: Model, module: ModuleSource) -> None:
    weights = model.weights
    if weights.is_exact and weights.denominator != 1:
        module.constants.append(
            f"# Weights and biases are multiplied by {weights.denominator}, which changes no prediction."
        )
    module.add_constant("WEIGHTS", weights.values[:, :-1].tolist())
    module.add_constant("BIASES", weights.values[:, -1].tolist())
    module.statements.append(
        "scores = [sum(w * v for w, v in zip(row, x)) + b for row, b in zip(WEIGHTS, BIASES)]"
    )


def add_decision(model: Model, module: ModuleSource) -> None:
    coding, classes = model.output_coding, model.schema.classes
    is_active = _format_activation_test(model)
    if coding.uses_argmax:
        module.add_constant("CLASSES", list(coding.unit_names))
        module.statements.append("return CLASSES[scores.index(max(scores))]")
    elif coding.decision_list:
        *unit_classes, default_class = (classes[label] for label in coding.decision_list.classes)
        module.add_constant(
            "CLASS_IF_FIRES", dict(zip(coding.decision_list.unit_order, unit_classes, strict=True))
        )
        module.statements += [
            f"fired = [name for unit, name in CLASS_IF_FIRES.items() if scores[unit] {is_active}]",
            f"return fired[0] if fired else {default_class!r}",
        ]
    else:
        module.add_constant("OUTPUTS", list(classes))
        module.statements.append(
            f'return "+".join(name for name, score in zip(OUTPUTS, scores) if score {is_active}) or "none"'
        )
