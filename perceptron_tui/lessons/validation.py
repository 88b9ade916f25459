"""Converts the tables of a lesson file to structs, with errors that name the key, as in `steps[2].goal`."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from typing import Any
lazy import difflib

import msgspec
import msgspec.inspect

from perceptron_tui.core.errors import InputError, Parameter, render_message
from perceptron_tui.core.text import escape_control_characters, format_list, quote_text

_MAX_KEY_LENGTH = 60
_MAX_LISTED_NAMES = 20
_TOML_TYPE_NAMES = {
    "str": "text",
    "int": "an integer",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def join_key(table_key: str, name: str) -> str:
    name = escape_control_characters(name[:_MAX_KEY_LENGTH])
    return f"{table_key}.{name}" if table_key else name


def suggest_name(name: str, names: Collection[str]) -> str:
    """Return a question that offers the closest of `names`, or "" if none is close."""
    matches = difflib.get_close_matches(name[:_MAX_KEY_LENGTH].lower(), names, n=1)
    return f"did you mean {matches[0]}" if matches else ""


def check_keys(table: Collection[str], names: Collection[str], table_key: str, noun: str = "key") -> None:
    for name in table:
        if name not in names:
            hint = suggest_name(name, names) or f"use {format_list(names, _MAX_LISTED_NAMES) or 'none'}"
            raise InputError(f"{join_key(table_key, name)}: unknown {noun}; {hint}")


@contextmanager
def prefix_errors_with_key(key: str) -> Iterator[None]:
    """Name `key` in any InputError. A parameter in its message becomes a key of the table `key`."""

    def format_parameter(parameter: Parameter) -> str:
        name = join_key(key, parameter.name)
        return f"{name} = {quote_text(parameter.value)}" if parameter.value else name

    try:
        yield
    except InputError as error:
        message = render_message(error, format_parameter)
        raise InputError(message if message.startswith(f"{key}.") else f"{key}: {message}") from None


def convert_table[Table: msgspec.Struct](
    table: dict[str, Any], table_type: type[Table], table_key: str, noun: str = "key"
) -> Table:
    """`table_key` is "" for the top level. `noun` is what an unknown key is called."""
    check_keys(table, table_type.__struct_encode_fields__, table_key, noun)
    try:
        return msgspec.convert(table, table_type)
    except msgspec.ValidationError as error:
        raise InputError(_describe_validation_error(str(error), table_type, table_key)) from None


def _describe_validation_error(message: str, table_type: type[msgspec.Struct], table_key: str) -> str:
    """Reword a message such as "Expected `str`, got `int` - at `$.rows[0]`", with positions from 1."""
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", message):
        return f"{join_key(table_key, missing[1])}: this key is required"
    problem, _, path = message.rpartition(" - at `$.")
    path = re.sub(r"\[(\d+)\]", lambda match: f"[{int(match[1]) + 1}]", path.removesuffix("`"))
    if problem.startswith("Invalid enum value"):
        problem = f"expected {_describe_choices(table_type, path)}"
    problem = re.sub(r"`(.+?)`", _describe_types, problem).replace("Expected", "expected")
    return f"{join_key(table_key, path)}: {problem}"


def _describe_types(match: re.Match[str]) -> str:
    names = [name for name in match[1].split(" | ") if name != "null"]
    return " or ".join(_TOML_TYPE_NAMES.get(name, f"a {name}") for name in names)


def _describe_choices(table_type: type[msgspec.Struct], field_name: str) -> str:
    """Return the values of a field that is an enum, or else a flag that can only be true."""
    field = next(field for field in msgspec.structs.fields(table_type) if field.name == field_name)
    field_type = msgspec.inspect.type_info(field.type)
    for option in getattr(field_type, "types", [field_type]):
        if isinstance(option, msgspec.inspect.EnumType):
            members: list[Enum] = list(option.cls)
            return f"one of {format_list(member.value for member in members)}"
    return "true"


def convert_named_table(
    table: dict[str, Any], table_types: Mapping[str, type[msgspec.Struct]], table_key: str
) -> msgspec.Struct:
    """Convert a table whose key `name` selects one of `table_types`."""
    parameters = dict(table)
    name = parameters.pop("name", None)
    if not isinstance(name, str) or name not in table_types:
        raise InputError(f"{table_key}.name: expected one of {format_list(table_types)}")
    return convert_table(parameters, table_types[name], table_key)
