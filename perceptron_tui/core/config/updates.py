"""Applies options to a configuration, together with the changes that they imply."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from perceptron_tui.core.config.fields import FIELD_NAMES, OPTIONS, THRESHOLD_OPTION, TrainingConfig
from perceptron_tui.core.config.presets import apply_preset, get_preset_config
from perceptron_tui.core.courses import COURSES, DEFAULT_NOTATION
from perceptron_tui.core.enums import (
    Algorithm,
    BiasNotation,
    Course,
    Preset,
    SplitMethod,
    UpdateCondition,
)
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.options import (
    format_option_value,
)
from perceptron_tui.core.text import quote_text


def update_config(config: TrainingConfig, options: Mapping[str, object]) -> TrainingConfig:
    """Return config with options applied: values or text, by option name. A preset or course is first."""
    values = {name: parse_option(name, value) for name, value in options.items()}
    if "threshold" in values:
        if "bias" in values:
            raise InputError(t"give {Parameter('bias')} or {Parameter('threshold')}, not both")
        values["bias"] = tuple(-threshold for threshold in values.pop("threshold"))
        values["offset"] = BiasNotation.THRESHOLD
    has_course = values.get("course", Course.NONE) is not Course.NONE
    may_be_automatic = config.update_condition is UpdateCondition.AUTO or "preset" in values
    if values.get("margin"):
        values.setdefault("rule", UpdateCondition.MARGIN)
    elif "margin" in values and may_be_automatic and not has_course:
        values.setdefault("rule", UpdateCondition.GT)
    if values.get("rule", UpdateCondition.MARGIN) is not UpdateCondition.MARGIN:
        if values.get("margin"):
            raise InputError(t"{Parameter('margin')}: only the margin rule has one, not {values['rule']}")
        values["margin"] = Fraction(0)
    if values.get("folds") and values.setdefault("test", SplitMethod.FOLDS) is not SplitMethod.FOLDS:
        raise InputError(t"give {Parameter('folds')} or {Parameter('test')}, not both")
    if values.get("test", SplitMethod.FOLDS) is not SplitMethod.FOLDS:
        values["folds"] = None
    if values.get("hidden", config.hidden_sizes) != config.hidden_sizes:
        config = _change_hidden_sizes(config, values["hidden"])
    if values.get("algorithm", config.algorithm) is not config.algorithm:
        config = _change_algorithm(config, values["algorithm"])
    if has_course:
        course_options = COURSES[values["course"]].options
        preset = values.get("preset", Preset.TEXTBOOK)
        config = update_config(config, {"preset": preset, **DEFAULT_NOTATION, **course_options})
    elif "preset" in values:
        config = apply_preset(config, values["preset"])
    config = replace(config, **{FIELD_NAMES[name]: value for name, value in values.items()})
    if config.hidden_sizes and config.uses_kernel:
        raise InputError(t"{Parameter('hidden')} cannot be combined with a {Parameter('degree')} above 1")
    return config


def changes_training(options: Mapping[str, object]) -> bool:
    """Return whether any of these options, by name, is other than the cut-off."""
    return bool(options.keys() - {"cutoff"})


def _change_hidden_sizes(config: TrainingConfig, hidden_sizes: tuple[int, ...]) -> TrainingConfig:
    """Reset the values that suit only the previous architecture."""
    defaults = get_preset_config(config.preset, config.algorithm, bool(hidden_sizes))
    field_names = ["initial_weights", "initial_biases"]
    if bool(hidden_sizes) != bool(config.hidden_sizes):
        field_names += ["learning_rate", "max_epochs", "decays_rate"]
    changes = {name: getattr(defaults, name) for name in field_names}
    return replace(config, hidden_sizes=hidden_sizes, **changes)


def _change_algorithm(config: TrainingConfig, algorithm: Algorithm) -> TrainingConfig:
    """Reset the values that suit only the previous rule."""
    defaults = get_preset_config(config.preset, algorithm, bool(config.hidden_sizes))
    max_epochs = defaults.max_epochs if Algorithm.HEBB in (algorithm, config.algorithm) else config.max_epochs
    return replace(config, algorithm=algorithm, learning_rate=defaults.learning_rate, max_epochs=max_epochs)


def parse_option(name: str, value: object) -> Any:
    option = THRESHOLD_OPTION if name == THRESHOLD_OPTION.name else OPTIONS.get(name)
    if option is None:
        raise InputError(f"{quote_text(name)} is not a setting")
    try:
        return option.parse(format_option_value(value))
    except InputError as error:
        raise InputError(t"{Parameter(name)}: {error}") from None
