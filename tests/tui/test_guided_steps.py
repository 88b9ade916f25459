"""Guided steps in the app."""

from pathlib import Path

import pytest
from textual.binding import Binding

from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.lessons.placeholders import ACTION_NAMES, list_actions
from perceptron_tui.tui.bindings import get_action_name
from perceptron_tui.tui.keymap import get_keys_path
from perceptron_tui.tui.screens.registry import iterate_screen_classes
from tests.tui.driver import build_key_event, run_app

BINDINGS = [
    binding for screen in iterate_screen_classes() for binding in Binding.make_bindings(screen.BINDINGS)
]
# For a step that takes more than a press of each key that it names: the keys that its words ask for.
# They replace a placeholder that stands for a group of keys, and otherwise follow it. "=NAME" is a setting.
EXTRA_KEYS = {
    ("gates:or", 5): {"gate": ["a", "enter"]},
    ("gates:or", 6): {"gate": ["x", "enter"]},
    ("gates:nand", 2): {"settings": [*"0.1", "enter"]},
    ("gates:nor", 3): {"settings": ["=fixed_bias", "space", "enter"]},
    ("gates:xnor", 3): {"hidden": ["4"]},
    ("points:", 3): {"settings": ["=margin", "1", "enter"]},
    ("points:", 4): {"add": [*"-1.5,0.5,0", "enter"]},
    ("lines:", 2): {"toggle_numbered": ["1", "4"]},
    ("bits:extremes", 3): {"type_bits": [*"1" * 16, *"0" * 5]},
    ("bits:extremes", 4): {"type_bits": ["enter", *"1" * 15, *"0" * 6]},
    ("bits:fifteen", 2): {"type_bits": [*"1" * 15, *"0" * 6]},
    ("bits:fifteen", 3): {"type_bits": ["enter", *"0" * 5, *"1" * 16]},
    ("bits:ladder", 2): {"move": ["right", "space", "right"]},
    ("bits:single", 3): {"hidden": ["4"]},
    ("animals:", 4): {"try_input": [*"0,0,0,0,1,0,1,0,0,1", "enter", "escape"]},
    ("digits:", 4): {"move": ["down"] * 14},
    ("spam:", 3): {"try_input": [*"see you at lunch", "enter", "escape"]},
    ("spam:", 4): {"try_input": [*"claim your lunch", "enter", "escape"]},
}


def list_step_keys(source, number, text):
    keys, extra_keys = [], EXTRA_KEYS.get((source, number), {})
    assert extra_keys.keys() <= set(list_actions(text))
    for name in list_actions(text):
        keys += [binding.key for binding in BINDINGS if binding.id == name][:1] + extra_keys.get(name, [])
    return keys


async def send_keys(driver, keys):
    for key in keys:
        if key.startswith("="):
            while not driver.app.screen.query(f"#field-{key[1:]}"):
                await driver.press("pagedown")
            driver.query(f"#field-{key[1:]}").focus()
        elif key in ("enter", "escape", "space", "s", "B"):
            await driver.press(key)
        else:
            driver.app.input_queue.append(build_key_event(key))
    await driver.wait_until_idle()


@pytest.mark.parametrize("name", LESSONS)
async def test_each_step_is_completed_by_its_own_action_and_by_no_earlier_one(name):
    async with run_app() as driver:
        for source in [f"{name}:{variant}" for variant in LESSONS[name].variants or [""]]:
            driver.app.open_source(source)
            await driver.wait_until_idle()
            steps = driver.session.workspace.guide.steps
            assert 3 <= len(steps) <= 6
            for index, step in enumerate(steps):
                assert driver.session.workspace.guide.index == index, driver.text
                assert step.goal and step.note
                driver.assert_text_visible(f"{index + 1}/{len(steps)} ")
                await send_keys(driver, list_step_keys(source, index + 1, step.text))
                assert driver.session.workspace.guide.completed == set(range(index + 1)), driver.text
                bar = driver.query("GuideBar")
                assert bar.size.height == 2
                assert max(map(len, bar.render().plain.splitlines())) <= bar.size.width, driver.text
            driver.assert_text_visible(f"Done: {len(steps)} of {len(steps)} steps.")


def test_placeholders_cover_exactly_the_actions_of_the_app():
    assert {get_action_name(binding) for binding in BINDINGS if binding.id} == ACTION_NAMES


async def test_steps_follow_the_keymap_and_can_be_skipped_revisited_hidden_and_resumed():
    get_keys_path().parent.mkdir(parents=True, exist_ok=True)
    get_keys_path().write_text('step = "f5"')
    async with run_app("gates") as driver:
        await driver.press("t")
        driver.assert_text_visible("✓ The start weights are arbitrary", "2/6 f5 takes one sample")
        await driver.press(")", "r")
        driver.assert_text_visible("3/6 m goes to the next mistake")
        await driver.press("(", "(")
        driver.assert_text_visible("✓ 1/6 t opens Train")
        await driver.press(")", "F", "t", "f5", "u", "Z")
        assert "3/6" not in driver.text
        await driver.press("w")
        await driver.submit("progress")
        driver.app.open_source("progress.perceptron")
        await driver.wait_until_idle()
        assert "3/6" not in driver.text
        await driver.press("Z")
        driver.assert_text_visible("✓ (0, 0) was already right", "3/6")
        await driver.press("I")
        driver.assert_text_visible("OR is 1 if either input is")
        await driver.press("pagedown")
        driver.assert_text_visible("✓ 2. f5 takes one sample", "→ 3. m goes")
        # Another gate brings its own steps, unless a step asked for it.
        await driver.press("escape", "g", "x", "enter")
        driver.assert_text_visible("gates: XOR", "1/4")
        await driver.press("u")
        driver.assert_text_visible("3/6")


async def test_a_lesson_file_is_opened_as_inert_text_and_exported_again(monkeypatch):
    Path("own.toml").write_text(
        r"""
        title = "[red]Mine\u001b[2J"
        text = "[site](https://a.example) <https://a.example/%1b> &#13; \u001b]0;x\u0007 {{x}} {play}"
        data.rows = [[0, "no"], [1, "yes"]]
        [[steps]]
        text = "[@click=app.quit]Read[/]\u009b"
        [[steps]]
        text = "Two"
        goal = { max_samples = 1 }
        """
    )
    async with run_app() as driver:
        opened_urls = []
        monkeypatch.setattr(driver.app, "open_url", opened_urls.append)
        await driver.press("o")
        await driver.submit("own.toml")
        driver.assert_text_visible(r"1/2 [@click=app.quit]Read[/]\x9b")
        await driver.press("I")
        driver.assert_text_visible(
            r"[red]Mine\x1b[2J", "[site](https://a.example) <https://a.example/%1b> &#13;", "{x}"
        )
        await driver.click(driver.find_text("site"))
        assert not opened_urls and all(line.isprintable() for line in driver.text.split("\n"))
        await driver.press("escape", ")", "x")
        driver.assert_text_visible("Done: 2 of 2 steps")
        await driver.press("X", "l")
        await driver.submit("copy")
        driver.app.open_source("copy.toml")
        await driver.wait_until_idle()
        driver.assert_text_visible("1/2 [@click")
        assert len(driver.dataset) == 1
