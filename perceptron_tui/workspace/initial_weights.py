"""Initial weights: copied from a model, and kept consistent with edits of the dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import batched

import numpy as np

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.defaults import resolve_config
from perceptron_tui.core.enums import Initializer
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.evaluation.split import split_rows
from perceptron_tui.core.exact import to_fraction
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.preprocessing.pipeline import build_encoder
from perceptron_tui.core.training.initialization import validate_initial_weights
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.workspace.workspace import Workspace

# Initial weights are fractions in the config, which is compared and saved on every edit.
MAX_INITIAL_WEIGHTS = 200_000
SUPPORTED_MODEL_KINDS = {ModelKind.LINEAR, ModelKind.MLP}
_UNSUPPORTED_KIND_MESSAGES = {
    ModelKind.KERNEL: t"a kernel model has no weights to start from; set {Parameter('degree')} to 1",
    ModelKind.VOTED: t"a voted model has no single set of weights to start from; change {Parameter('keep')}",
}
# Each weight becomes a fraction in the config, which is saved with every run.
MAX_NETWORK_WEIGHTS = 10_000


def initialize_from_model(
    config: TrainingConfig, model: Model, overrides: Mapping[tuple[int, int], Fraction] = {}
) -> TrainingConfig:
    """Return `config` with the model's weights as its initial weights.

    `overrides` replaces single values by (index into Model.unit_addresses, input index), where the last input
    is the bias.
    """
    if model.kind not in SUPPORTED_MODEL_KINDS:
        raise InputError(_UNSUPPORTED_KIND_MESSAGES[model.kind])
    check_initial_weight_count(model, model.parameter_count)
    layers = model.layers
    addresses = model.unit_addresses
    rows_by_address = {
        (layer, unit): list(map(to_fraction, layers[layer].get_unit_values(unit)))
        for layer, unit in sorted(addresses)
    }
    for (unit, index), value in overrides.items():
        rows_by_address[addresses[unit]][index] = value
    rows = rows_by_address.values()
    weights = tuple(weight for row in rows for weight in row[:-1])
    return replace(config, initial_weights=weights, initial_biases=tuple(row[-1] for row in rows))


def check_initial_weight_count(model: Model, weight_count: int) -> None:
    if weight_count > MAX_INITIAL_WEIGHTS:
        raise InputError(f"a run cannot start from more than {MAX_INITIAL_WEIGHTS:,} given weights")
    if model.kind is ModelKind.MLP and weight_count > MAX_NETWORK_WEIGHTS:
        raise InputError(f"a network of more than {MAX_NETWORK_WEIGHTS:,} weights can start only from random")


def are_initial_weights_compatible(dataset: Dataset, config: TrainingConfig) -> bool:
    """Return whether the initial weights and biases of `config` match the dataset's inputs and units."""
    if isinstance(config.initial_weights, Initializer) and len(config.initial_biases) < 2:
        return True
    try:
        validate_initial_weights(prepare_data(dataset, config))
    except InputError:
        return False
    return True


def adapt_config_to_edit(before: Workspace, after: Workspace) -> TrainingConfig:
    """Return the config of `after`, with the values that refer to changed classes or inputs updated."""
    config, previous_config = after.config, before.config
    old_classes, new_classes = before.dataset.schema.classes, after.dataset.schema.classes
    has_sorted_classes = not (after.dataset.schema.is_multilabel or after.dataset.decision_list)
    has_other_label = before.dataset.schema.label_name != after.dataset.schema.label_name
    if config is previous_config and has_other_label:
        config = replace(config, positive_class="")
    elif config is previous_config and has_sorted_classes:
        config = previous_config = _adapt_to_renamed_class(config, old_classes, new_classes)
    if config.positive_class not in new_classes or len(new_classes) > max(2, len(old_classes)):
        config = replace(config, positive_class="") if config.positive_class else config
    is_cutoff_unchanged = config.cutoff is not None and config.cutoff == before.config.cutoff
    if is_cutoff_unchanged and (has_other_label or len(new_classes) != 2):
        config = replace(config, cutoff=None)
    if config.refine and before.dataset.ground_truth and not after.dataset.ground_truth:
        config = replace(config, refine=False)
    if (
        isinstance(config.initial_weights, Initializer)
        or config.initial_weights is not previous_config.initial_weights
    ):
        return config
    if config.hidden_sizes:
        if are_initial_weights_compatible(after.dataset, config):
            return config
        return replace(config, initial_weights=Initializer.RANDOM, initial_biases=())
    unit_count = max(1, len(config.initial_biases))
    if unit_count > 1 and len(new_classes) != len(old_classes):
        return replace(config, initial_weights=Initializer.ZEROS, initial_biases=())
    old_inputs, new_inputs = _get_input_names(before), _get_input_names(after)
    are_products_removed = previous_config.polynomial_features and not config.polynomial_features
    if len(old_inputs) == len(new_inputs) and not are_products_removed:
        return config
    return replace(
        config, initial_weights=remap_weights(config.initial_weights, unit_count, old_inputs, new_inputs)
    )


def _get_input_names(workspace: Workspace) -> Sequence[str]:
    dataset = workspace.dataset
    config = resolve_config(replace(workspace.config, cutoff=None), dataset)
    encoder = build_encoder(dataset, config, split_rows(dataset, config)[0])
    return encoder.get_feature_names_out(dataset.schema.feature_names)


def remap_weights(
    weights: tuple[Fraction, ...], unit_count: int, old_inputs: Sequence[str], new_inputs: Sequence[str]
) -> tuple[Fraction, ...]:
    """Return each unit's weights for `new_inputs`. A new input gets 0, and product weights are dropped."""
    is_shared_by_units = len(weights) == len(old_inputs)
    row_length = len(weights) if is_shared_by_units else len(weights) // unit_count
    remapped: list[Fraction] = []
    for row in batched(weights, max(1, row_length), strict=False):
        weight_by_input = dict(zip(old_inputs, row, strict=False))
        remapped.extend(weight_by_input.get(name, Fraction(0)) for name in new_inputs)
    return tuple(remapped)


def _adapt_to_renamed_class(
    config: TrainingConfig, old_classes: tuple[str, ...], new_classes: tuple[str, ...]
) -> TrainingConfig:
    """A renamed class may sort to another index. Keep its unit's initial weights, and the positive class."""
    removed, added = set(old_classes) - set(new_classes), set(new_classes) - set(old_classes)
    if len(removed) != 1 or len(added) != 1:
        return config
    (new_name,) = added
    renamed_classes = tuple(new_name if name in removed else name for name in old_classes)
    class_count = len(old_classes)
    if config.positive_class or (class_count == 2 and renamed_classes != new_classes):
        positive_index = (
            old_classes.index(config.positive_class) if config.positive_class in old_classes else 1
        )
        return replace(config, positive_class=renamed_classes[positive_index])
    if class_count == 2 or config.hidden_sizes or len(config.initial_biases) != class_count:
        return config
    old_indices = [renamed_classes.index(name) for name in new_classes]
    config = replace(config, initial_biases=tuple(config.initial_biases[index] for index in old_indices))
    if isinstance(config.initial_weights, Initializer) or len(config.initial_weights) % class_count:
        return config
    rows = np.array(config.initial_weights, dtype=object).reshape(
        class_count, len(config.initial_weights) // class_count
    )
    return replace(config, initial_weights=tuple(rows[old_indices].flat))
