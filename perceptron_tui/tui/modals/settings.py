"""The settings form, derived from the declared options."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from perceptron_tui.core.config.fields import OPTIONS, THRESHOLD_OPTION, TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.defaults import resolve_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.options import Option, OptionGroup, format_option_value
from perceptron_tui.core.rule_config import check_rule_options
from perceptron_tui.core.training.initialization import validate_initial_weights
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.tui.modals.fields import BooleanField, ChoiceField, FormField, FormValues, TextField
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.tui.modals.menu import MenuItem
from perceptron_tui.tui.text import format_message
from perceptron_tui.workspace.session import Session
lazy from perceptron_tui.tui.app import PerceptronApp

# Preparing more cells than this to validate a config would delay the key. Train reports the error instead.
MAX_VALIDATED_CELLS = 200_000
# The width of a Select's text in a terminal of 80 columns.
MAX_CHOICE_WIDTH = 27


def _is_threshold_field(name: str, config: TrainingConfig) -> bool:
    return name == "bias" and config.uses_threshold


def _format_help(option: Option) -> str:
    """Return the help as a sentence. A leading choice keeps its spelling."""
    return f"{option.help if option.help.split()[0] in option.choices else format_message(option.help)}."


def _get_choice_titles(option: Option) -> dict[str, str]:
    """Return the titles of the choices, each with its value if the help refers to it by that alone."""
    help_words = re.findall(r"[\w-]+", option.help)
    titles = dict(option.choices)
    for value, title in option.choices.items():
        long_title = f"{title} ({value})"
        if value in help_words and value not in title.lower() and len(long_title) <= MAX_CHOICE_WIDTH:
            titles[value] = long_title
    return titles


def _create_field(name: str, config: TrainingConfig, is_grouped: bool) -> FormField:
    option, value = OPTIONS[name], config.get_option_value(name)
    if _is_threshold_field(name, config):
        option, value = THRESHOLD_OPTION, [-bias for bias in value]
    text = format_option_value(value)
    help_text = _format_help(option)
    group = option.group if is_grouped else ""
    if option.is_flag:
        return BooleanField(name, option.title, text, help_text, group=group)
    if option.choices:
        return ChoiceField(name, option.title, text, help_text, _get_choice_titles(option), group=group)
    return TextField(name, option.title, text, help_text, option.parse, group=group)


def _list_option_names(session: Session) -> list[str]:
    """Return the names of the options that apply to the session's dataset, ordered by group."""
    names = [name for name in OPTIONS if name != "refine" or session.dataset.ground_truth]
    return sorted(names, key=lambda name: list(OptionGroup).index(OPTIONS[name].group))


class SettingsModal(FormModal[None]):
    """Shows every option by group or, given option_names, asks for those one after another."""

    DEFAULT_CSS = """
    SettingsModal #dialog { width: 80; }
    SettingsModal.-wide #dialog { width: 96; }
    """

    def __init__(self, session: Session, option_names: Sequence[str] = (), focus: str = "") -> None:
        self._session = session
        self._base_config = session.config
        self._option_names = option_names or _list_option_names(session)
        self._is_grouped = not option_names
        super().__init__(
            "Settings", self._create_fields(), self._apply_values, stepwise=not self._is_grouped, focus=focus
        )

    async def reload(self, session: Session, focus: str) -> None:
        self._session = session
        self._base_config = session.config
        await self.reset_fields(self._create_fields(), focus)

    def _create_fields(self) -> list[FormField]:
        return [_create_field(name, self._base_config, self._is_grouped) for name in self._option_names]

    def _build_config(self, values: FormValues) -> TrainingConfig:
        changes = {}
        for field in self._create_fields():
            if values[field.name] != field.value:
                is_threshold = _is_threshold_field(field.name, self._base_config)
                changes[THRESHOLD_OPTION.name if is_threshold else field.name] = values[field.name]
        return update_config(self._base_config, changes)

    def handle_choice_change(self, name: str) -> None:
        """These choices rewrite other fields, or decide how the initial bias is written."""
        if name not in ("preset", "course", "algorithm", "offset"):
            return
        values = self.get_values()
        if name in ("preset", "course"):
            # Options outside the preset keep what was typed, and the others are reset.
            values |= {
                field.name: field.value
                for field in self._create_fields()
                if field.name != name and OPTIONS[field.name].in_preset
            }
        try:
            self._base_config = update_config(self._build_config(values), {name: values[name]})
        except InputError:
            # Enter reports the invalid field, and then applies this choice too.
            return
        self.update_fields(self._create_fields())

    def _apply_values(self, values: FormValues) -> None:
        config = self._build_config(values)
        check_rule_options(config)
        if config != self._session.config:
            self._validate_against_dataset(config)
            self._session.set_config(config)

    def _validate_against_dataset(self, config: TrainingConfig) -> None:
        dataset, previous = self._session.dataset, self._session.config
        resolve_config(config, dataset)
        if dataset.x.size > MAX_VALIDATED_CELLS or len(np.unique(dataset.labels[dataset.labelled_mask])) < 2:
            return
        if config.hidden_sizes or (config.initial_weights, config.initial_biases) != (
            previous.initial_weights,
            previous.initial_biases,
        ):
            validate_initial_weights(prepare_data(dataset, config))
        elif config.positive_class:
            prepare_data(dataset, config)


def open_settings(app: PerceptronApp, field_name: str | None = None) -> None:
    """field_name is the option to focus. The modal is installed and reused, as building it takes 150 ms."""
    focus = field_name or "rate"
    screen_name = " ".join(_list_option_names(app.session))
    if app.is_screen_installed(screen_name):
        modal = app.get_screen(screen_name, SettingsModal)
        modal.call_later(modal.reload, app.session, focus)
    else:
        app.install_screen(SettingsModal(app.session, focus=focus), screen_name)
    app.push_screen(screen_name)


def list_setting_items(app: PerceptronApp) -> list[MenuItem]:
    """Return one command palette entry for each option."""
    return [
        MenuItem(
            "", f"Setting: {OPTIONS[name].title}: {OPTIONS[name].help}", partial(open_settings, app, name)
        )
        for name in _list_option_names(app.session)
    ]
