"""Declarations of form fields. Every value is text, as a user would type it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

from perceptron_tui.core.exact import parse_integer

type FormValues = dict[str, str]

YES, NO = "yes", "no"


@dataclass(frozen=True)
class FormField:
    """name must be valid in a widget id. Fields with a group are shown on a page of that name."""

    name: str
    title: str
    value: str = ""
    help: str = ""
    _: KW_ONLY
    group: str = ""
    disabled: bool = False


@dataclass(frozen=True)
class TextField(FormField):
    """parse raises InputError for invalid text. The start of one of completions is completed."""

    parse: Callable[[str], Any] = str
    placeholder: str = ""
    completions: Sequence[str] = ()

    def read(self, values: FormValues) -> Any:
        """Return the parsed value of this field."""
        return self.parse(values[self.name])


@dataclass(frozen=True)
class ChoiceField(FormField):
    """choices maps each value to its title."""

    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BooleanField(FormField):
    """value is YES or NO."""

    value: str = NO


def create_integer_field(
    name: str, title: str, value: int, help: str, minimum: int, maximum: int
) -> TextField:
    return TextField(name, title, str(value), help, partial(parse_integer, minimum=minimum, maximum=maximum))
