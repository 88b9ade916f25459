"""Which options each update rule can be combined with, and what its automatic values become."""

from dataclasses import replace
from fractions import Fraction

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.enums import (
    Algorithm,
    TargetNotation,
    UpdateCondition,
    UpdateForm,
    WeightSelection,
)
from perceptron_tui.core.errors import InputError, Parameter

_BIPOLAR_LABELS = {("-1", "1"), ("-1", "+1"), ("-1.0", "1.0")}


def check_rule_options(config: TrainingConfig) -> None:
    """Raise InputError for options that cannot be combined."""
    penalties = {Parameter("l1"): bool(config.l1), Parameter("l2"): bool(config.l2)}
    voted = {Parameter("keep", WeightSelection.VOTED): config.weight_selection is WeightSelection.VOTED}
    if config.uses_kernel:
        batches = {Parameter("batch_size"): config.uses_batches}
        _reject_options(Parameter("degree"), penalties | batches | voted)
    if config.dual:
        _reject_options(Parameter("dual"), penalties)
    if config.hidden_sizes:
        single_layer_options = {
            Parameter("algorithm", config.algorithm): config.algorithm is not Algorithm.PERCEPTRON,
            Parameter("dual"): config.dual,
        }
        _reject_options(Parameter("hidden"), single_layer_options | voted)


def _reject_options(parameter: Parameter, is_set_by_option: dict[Parameter, bool]) -> None:
    for option, is_set in is_set_by_option.items():
        if is_set:
            raise InputError(t"{option} cannot be combined with {parameter}; leave one of them out")


def resolve_rule_options(config: TrainingConfig, schema: Schema) -> TrainingConfig:
    """Resolve the notation, and clear the options that the rule does not have."""
    if config.algorithm is not Algorithm.PERCEPTRON and config.update_condition is not UpdateCondition.GE:
        config = replace(config, update_condition=UpdateCondition.GT, margin=Fraction(0))
    if config.algorithm is Algorithm.HEBB and config.weight_selection is WeightSelection.AUTO:
        # Averaging would give the first samples more weight than the last.
        config = replace(config, weight_selection=WeightSelection.LAST)
    if config.algorithm is Algorithm.LOGISTIC:
        config = replace(config, target_notation=TargetNotation.BINARY)
    if config.target_notation is TargetNotation.AUTO:
        if schema.classes in _BIPOLAR_LABELS and config.positive_class != schema.classes[0]:
            config = replace(config, target_notation=TargetNotation.BIPOLAR, update_form=UpdateForm.SIGN)
        else:
            config = replace(config, target_notation=TargetNotation.BINARY)
    if (
        config.update_condition is not UpdateCondition.MARGIN
        or config.target_notation is TargetNotation.BINARY
    ):
        config = replace(config, has_ternary_output=False)
    return config
