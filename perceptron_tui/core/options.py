"""How a configuration field is spelled, described, parsed and formatted."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import format_exact_number, parse_number
from perceptron_tui.core.text import quote_text


class OptionGroup(StrEnum):
    """The sections of the settings form, in display order. Each value is the section's title."""

    TRAINING = "Training"
    RULE = "Update rule"
    INITIALIZATION = "Start weights"
    PREPROCESSING = "Data"
    EVALUATION = "Evaluation"
    NONLINEARITY = "Curved boundaries"
    HIDDEN_LAYERS = "Hidden layers"
    NOTATION = "Notation"


@dataclass(frozen=True)
class Option:
    """The user-facing side of one field of TrainingConfig.

    `name` is the released spelling, used by the commands, JSON, saved files and the Python interface.
    `choices` maps each value of a closed set to its title. Selecting a preset resets the options that are
    `in_preset`.
    """

    name: str
    title: str
    group: OptionGroup
    help: str
    parse: Callable[[str], Any]
    choices: Mapping[str, str] = field(default_factory=dict)
    in_preset: bool = True

    @property
    def is_flag(self) -> bool:
        return self.parse is parse_boolean


def create_choice_option[Choice: StrEnum](
    name: str,
    title: str,
    group: OptionGroup,
    help: str,
    choices: Mapping[Choice, str],
    in_preset: bool = True,
) -> Option:
    def parse_choice(text: str) -> Choice:
        for choice in choices:
            if choice == text.strip():
                return choice
        raise InputError(f"{quote_text(text)} is not one of {', '.join(choices)}")

    titles = {choice.value: choice_title for choice, choice_title in choices.items()}
    return Option(name, title, group, help, parse_choice, titles, in_preset)


def create_flag_option(
    name: str, title: str, group: OptionGroup, help: str, in_preset: bool = True
) -> Option:
    return Option(name, title, group, help, parse_boolean, {"no": "No", "yes": "Yes"}, in_preset)


def parse_boolean(text: str) -> bool:
    if text.lower() not in ("yes", "true", "no", "false"):
        raise InputError(f"{quote_text(text)} is not yes or no")
    return text.lower() in ("yes", "true")


def parse_positive_number(text: str) -> Fraction:
    value = parse_number(text)
    if value <= 0:
        raise InputError(f"{quote_text(text)} must be more than 0")
    return value


def parse_nonnegative_number(text: str) -> Fraction:
    value = parse_number(text)
    if value < 0:
        raise InputError(f"{quote_text(text)} must be 0 or more")
    return value


def parse_number_list(text: str) -> tuple[Fraction, ...]:
    """Parse numbers separated by commas, semicolons or spaces, optionally in brackets."""
    contents = text.strip().strip("()[]").strip()
    if not contents:
        return ()
    return tuple(parse_number(part) for part in re.split(r"\s*[,;]\s*|\s+", contents))


def format_option_value(value: object) -> str:
    """Format a value as the text that its option parses."""
    if value is None:
        return "auto"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction):
        return format_exact_number(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(format_option_value(item) for item in value)
    return str(value)
