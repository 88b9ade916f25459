"""Helpers for the tests of sessions and saved workspaces."""

import time
from dataclasses import fields, is_dataclass

import numpy as np

from perceptron_tui.workspace import edits
from perceptron_tui.workspace.playback import PLAYBACK_SPEEDS

TIMEOUT_SECONDS = 60


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def wait_until_idle(session):
    """Do what the app does on each change, until no background job is left."""
    for _ in range(2):
        wait_until(lambda: not session.is_busy)
        session.sync()
    wait_until(lambda: not session.is_busy)


def play_at_full_speed(session):
    playback = session.start_playback()
    playback.change_speed(len(PLAYBACK_SPEEDS))
    playback.play()


def train_to_end(session):
    play_at_full_speed(session)
    wait_until_idle(session)


def seek(session, step):
    session.start_playback().seek(step)
    wait_until_idle(session)


def apply_random_edit(rng, dataset):
    row, column = rng.randrange(len(dataset)), rng.randrange(dataset.x.shape[1])
    candidates = [
        lambda: edits.set_cell(dataset, row, column, rng.choice(["0", "1", "0.5", "?", "300"])),
        lambda: edits.duplicate_row(dataset, row),
        lambda: edits.delete_row(dataset, row) if len(dataset) > 1 else dataset,
        lambda: edits.set_label(dataset, row, 0),
        lambda: edits.set_label(dataset, row, edits.parse_label(dataset, "?")[1]),
    ]
    if dataset.ground_truth is None:
        candidates += [
            lambda: edits.add_feature(dataset, f"f{rng.random()}"),
            lambda: edits.add_class(dataset, f"{rng.random()}"),
            lambda: edits.rename_feature(dataset, column, f"f{rng.random()}"),
        ]
    return rng.choice(candidates)()


def assert_same_fields(actual, expected):
    """Compare dataclasses field by field, and arrays by value and dtype."""
    if is_dataclass(expected):
        assert type(actual) is type(expected)
        for field in fields(expected):
            assert_same_fields(getattr(actual, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_same_fields(actual[key], expected[key])
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert actual == expected
