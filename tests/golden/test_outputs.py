"""The commands print what was recorded. snapshots.py says how to record again."""

import functools

import pytest

from tests.golden.cases import COMMANDS
from tests.golden.snapshots import load_snapshots, take_snapshot

load_cached_snapshots = functools.cache(load_snapshots)


def drop_new_fields(actual, expected):
    """Return `actual` without the object keys that `expected` lacks."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: drop_new_fields(actual[key], expected[key]) for key in actual if key in expected}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return [drop_new_fields(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


def assert_output_unchanged(group, command_line, data_directory=""):
    expected = load_cached_snapshots(group)[command_line]
    assert drop_new_fields(take_snapshot(command_line, data_directory), expected) == expected


@pytest.mark.parametrize("command_line", COMMANDS["lessons"])
def test_lesson_output_is_unchanged(command_line):
    assert_output_unchanged("lessons", command_line)


@pytest.mark.parametrize("command_line", COMMANDS["options"])
def test_output_with_options_is_unchanged(command_line):
    assert_output_unchanged("options", command_line)


@pytest.mark.parametrize("command_line", COMMANDS["data"])
def test_public_data_output_is_unchanged(command_line, shared_data):
    assert_output_unchanged("data", command_line, shared_data)
