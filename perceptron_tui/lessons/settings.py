"""The settings of a lesson file, which are named as the options of `train` are."""

from perceptron_tui.core.config.fields import OPTIONS, THRESHOLD_OPTION, TrainingConfig
from perceptron_tui.core.config.updates import parse_option, update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.defaults import resolve_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.initialization import validate_initial_weights
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.lessons.documents import Table
from perceptron_tui.lessons.validation import check_keys, join_key, prefix_errors_with_key

# Preparing more cells than this to check the start weights would delay opening. Training checks them anyway.
MAX_CHECKED_CELLS = 200_000


def convert_settings(table: Table, table_key: str) -> Table:
    """Return the settings with `_` for `-` in their names, after checking each one by itself."""
    settings = {name.replace("-", "_"): value for name, value in table.items()}
    check_keys(settings, [*OPTIONS, THRESHOLD_OPTION.name], table_key, "setting")
    for name, value in settings.items():
        if not _is_setting_value(value):
            raise InputError(f"{join_key(table_key, name)}: expected a number, text, true, false or a list")
        with prefix_errors_with_key(table_key):
            parse_option(name, value)
    return settings


def _is_setting_value(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_setting_value, value))
    return isinstance(value, str | int | float)


def check_config(config: TrainingConfig, dataset: Dataset) -> None:
    """Raise InputError if the config does not suit the dataset. Data that cannot be trained on yet passes."""
    resolve_config(config, dataset)
    if config.positive_class and config.positive_class not in dataset.schema.classes:
        prepare_data(dataset, config)
    has_start_values = isinstance(config.initial_weights, tuple) or config.initial_biases
    is_trainable = dataset.labelled_mask.any() and len(dataset.schema.classes) > 1
    if has_start_values and is_trainable and dataset.x.size <= MAX_CHECKED_CELLS:
        validate_initial_weights(prepare_data(dataset, config))


def has_settings(config: TrainingConfig, settings: Table) -> bool:
    """Return whether each of the settings has that value in `config`."""
    for name, value in settings.items():
        expected = update_config(TrainingConfig(), {name: value})
        option_name = "bias" if name == THRESHOLD_OPTION.name else name
        if config.get_option_value(option_name) != expected.get_option_value(option_name):
            return False
    return True
