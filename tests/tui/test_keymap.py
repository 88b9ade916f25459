"""keys.toml, and the released action names."""

from collections import defaultdict

import pytest
from textual.binding import Binding

from perceptron_tui.tui.bindings import get_action_name
from perceptron_tui.tui.keymap import get_keys_path
from perceptron_tui.tui.screens.registry import iterate_screen_classes
from perceptron_tui.workspace.screen_name import ScreenName
from tests.tui.driver import build_key_event, run_app
from tests.tui.released_keys import RELEASED_KEYS


def write_keys(text):
    get_keys_path().parent.mkdir(parents=True)
    get_keys_path().write_text(text)


def get_keys_by_action(screen_class):
    keys = defaultdict(list)
    for binding in Binding.make_bindings(screen_class.BINDINGS):
        if binding.id:
            keys[get_action_name(binding)].append(binding.key)
    return keys


@pytest.mark.parametrize(("screen_name", "released_keys"), RELEASED_KEYS.items())
def test_released_actions_keep_their_names_and_keys(screen_name, released_keys):
    screen_class = next(item for item in iterate_screen_classes() if item.__name__ == screen_name)
    actual = get_keys_by_action(screen_class)
    expected = {
        name: [build_key_event(key).key for key in keys.split()] for name, keys in released_keys.items()
    }
    assert {name: actual[name][: len(keys)] for name, keys in expected.items()} == expected


def test_every_action_has_a_plain_key_and_the_global_keys_mean_the_same_everywhere():
    names = {
        "question_mark": "help",
        "q": "quit",
        "d": "show_data",
        "t": "show_train",
        "r": "show_results",
        "u": "undo",
    }
    for screen_class in iterate_screen_classes():
        for name, keys in get_keys_by_action(screen_class).items():
            assert "ctrl" not in keys[0], name
            assert all(names.get(key, name) == name for key in keys)


async def test_a_remapped_action_has_only_its_new_keys():
    write_keys('show_train = "ctrl+t"\nstep = ["N", ","]')
    async with run_app("gates") as driver:
        await driver.press("t")
        assert driver.app.screen_name is ScreenName.DATA
        await driver.press("ctrl+t", "n", "N", ",")
        assert driver.session.training_snapshot.step == 2
        driver.assert_text_visible("N step")


async def test_a_reassigned_key_loses_its_default_meaning():
    write_keys('step = "q"\nduplicate = "j"')
    async with run_app("gates") as driver:
        await driver.press("j", "t", "q")
        assert (len(driver.dataset), driver.session.training_snapshot.step) == (5, 1)
        assert "quit" not in driver.text


async def test_the_keys_of_a_group_are_replaced_in_order():
    write_keys('pace = ["]", "["]')
    async with run_app("gates") as driver:
        await driver.press("t")
        playback = driver.session.playback
        initial_speed = playback.steps_per_second
        await driver.press("]")
        assert playback.steps_per_second > initial_speed
        await driver.press("[", "+", "=")
        assert playback.steps_per_second == initial_speed


async def test_remapping_one_meaning_of_a_shared_key_keeps_the_other():
    write_keys('close_trace = "Z"')
    async with run_app("gates") as driver:
        await driver.press("t", "escape")
        assert driver.app.screen_name is ScreenName.DATA


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("step = N", "cannot be read"),
        ('stpe = "N"', '"stpe" is not an action'),
        ("step = 5", "needs a key in quotes"),
        ('step = "spacebar"', '"spacebar" is not a key'),
        ('step = "Ctrl+Z"', "cannot be remapped"),
        ('pace = ["a", "b", "c", "d", "e"]', "at most 4 keys"),
    ],
)
async def test_a_mistake_in_the_file_is_reported_and_the_default_keys_apply(line, expected):
    write_keys(f'lesson = "L"\n{line}')
    async with run_app() as driver:
        assert expected in str(driver.query("Toast").render())
        await driver.press("1")
        assert driver.app.has_session


async def test_remapped_move_keys_reach_the_focused_table():
    write_keys('move = ["A", "S", "W", "D"]')
    async with run_app("animals") as driver:
        await driver.press("t", "$", "r", "S", "j", "S")
        assert driver.app.focused.cursor_row == 2
