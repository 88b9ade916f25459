"""Sets one unit's weights by hand, as the start of a new run."""

from dataclasses import replace
from fractions import Fraction

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import Number, format_exact_number, parse_number
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.tui.modals.fields import FormValues, TextField
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.workspace.initial_weights import (
    MAX_INITIAL_WEIGHTS,
    SUPPORTED_MODEL_KINDS,
    initialize_from_model,
)
lazy from perceptron_tui.tui.app import PerceptronApp

# With more weights than this, the form asks for the name of one and its value.
MAX_LISTED_WEIGHTS = 60
HELP = "A new run starts from these weights."


def _format_weight(weight: Number) -> str:
    return format_exact_number(weight) if isinstance(weight, Fraction) else f"{weight:.6g}"


def open_weights_form(app: PerceptronApp, model: Model, unit_index: int) -> None:
    """Start a new run from model, with the user's changes to model.unit_addresses[unit_index]."""
    if model.kind not in SUPPORTED_MODEL_KINDS:
        raise InputError("weights can be set by hand only for a linear model or a network")
    session = app.session
    config = session.config
    if snapshot := session.training_snapshot:
        # The weights are relative to the scaling that the run resolved.
        config = replace(config, scaling=snapshot.run.resolved_config.scaling)
    layer_index, index_in_layer = model.unit_addresses[unit_index]
    input_names = (model.input_names, *model.layer_unit_names)[layer_index]
    bias_index = len(input_names)
    # A threshold is the bias with its sign reversed.
    bias_name, bias_sign = ("threshold", -1) if config.uses_threshold else ("bias", 1)
    if bias_name in input_names:
        bias_name = f"({bias_name})"
    if bias_index > MAX_INITIAL_WEIGHTS:
        raise InputError(f"weights can be set by hand for at most {MAX_INITIAL_WEIGHTS:,} inputs")
    names = [*input_names, bias_name]

    def get_sign(index: int) -> int:
        return bias_sign if index == bias_index else 1

    def set_weights(texts: dict[int, str]) -> None:
        overrides: dict[tuple[int, int], Fraction] = {
            (unit_index, index): get_sign(index) * parse_number(text) for index, text in texts.items()
        }
        session.apply_edit("setting weights by hand", config=initialize_from_model(config, model, overrides))

    def find_weight(text: str) -> int:
        if text.strip() not in names:
            raise InputError(f"{quote_text(text)} is not one of {format_list(names, 4)}")
        return names.index(text.strip())

    def set_named_weight(values: FormValues) -> None:
        set_weights({find_weight(values["which"]): values["value"]})

    def set_listed_weights(values: FormValues) -> None:
        # A weight that is shown rounded keeps its full precision unless it is changed.
        set_weights(
            {int(field.name): values[field.name] for field in fields if values[field.name] != field.value}
        )

    title = "Set the weights"
    if len(model.unit_addresses) > 1:
        title += f" of {format_feature_name(model.layer_unit_names[layer_index][index_in_layer])}"
    if len(names) > MAX_LISTED_WEIGHTS:
        fields = [
            TextField("which", "Weight of", bias_name, f"One of {format_list(names, 4)}.", find_weight),
            TextField("value", "Value", "0", HELP, parse_number),
        ]
        app.push_screen(FormModal(title, fields, set_named_weight))
        return
    fields = [
        TextField(
            str(index),
            format_feature_name(names[index]),
            _format_weight(get_sign(index) * weight),
            HELP,
            parse_number,
        )
        for index, weight in enumerate(model.layers[layer_index].get_unit_values(index_in_layer))
    ]
    app.push_screen(FormModal(title, fields, set_listed_weights))
