import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_number
from perceptron_tui.tui.modals.fields import BooleanField, ChoiceField, TextField
from perceptron_tui.tui.modals.form import FormModal, PromptModal
from tests.tui.driver import build_key_event, run_app

FIELDS = [
    TextField("size", "Size", "1", "A number.", parse_number),
    ChoiceField("colour", "Colour", "r", "A hue.", {"r": "Crimson", "g": "Green", "b": "[b]lue"}),
    BooleanField("wet", "Wet"),
]


async def open_modal(driver, modal):
    """Return the list that receives the modal's result."""
    results = []
    driver.app.push_screen(modal, results.append)
    await driver.wait_until_idle()
    return results


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("2 5", {"size": "25"}),
        ("end 5", {"size": "15"}),
        ("down right", {"colour": "g"}),
        ("tab left", {"colour": "b"}),
        ("down g", {"colour": "g"}),
        ("down g c", {"colour": "r"}),
        ("down space down down enter", {"colour": "b"}),
        ("down space down escape", {}),
        ("down j space", {"wet": "yes"}),
        ("up y y", {"wet": "yes"}),
        ("up right n", {}),
    ],
)
async def test_keys_typed_ahead_change_the_fields(keys, expected):
    async with run_app() as driver:
        results = await open_modal(driver, FormModal("Form", FIELDS, dict))
        await driver.send(*map(build_key_event, [*keys.split(), "enter"]))
        assert results == [{"size": "1", "colour": "r", "wet": "no"} | expected]


async def test_an_invalid_value_is_reported_beside_its_field_and_stays_typed():
    async with run_app() as driver:
        results = await open_modal(driver, FormModal("Form", FIELDS, dict))
        await driver.press("2", "x", "down", "enter")
        assert driver.app.focused.id == "field-size"
        assert '"2x" is not a number' in str(driver.query("#error-size").content)
        await driver.press("backspace")
        assert "is not a number" not in driver.text
        await driver.press("enter")
        assert results[0]["size"] == "2"


async def test_an_error_from_submit_keeps_the_form_open_and_escape_cancels():
    def reject(text):
        raise InputError(f"{text} is taken")

    async with run_app() as driver:
        results = await open_modal(driver, PromptModal("Rename", "Name", reject))
        await driver.submit("x")
        driver.assert_text_visible("X is taken.")
        await driver.press("escape")
        assert results == [None]


async def test_a_long_form_keeps_its_values_across_pages():
    fields = [TextField(str(index), f"x{index}", "0", parse=parse_number) for index in range(800)]
    async with run_app(size=(60, 20)) as driver:
        results = await open_modal(driver, FormModal("Form", fields, dict))
        await driver.press("z", "up", "7", "enter")
        driver.assert_text_visible('"z" is not a number', "1 of 800")
        await driver.press("backspace", "3", "enter")
        assert {name: text for name, text in results[0].items() if text != "0"} == {"0": "3", "799": "7"}


async def test_markup_and_control_characters_stay_text():
    text = "[/b]\x1b[2J"
    async with run_app() as driver:
        results = await open_modal(driver, PromptModal(text, text, str, text, text))
        assert driver.text.count(r"[/b]\x1b[2J") == 4
        await driver.press("enter")
        assert results == [text]


async def test_pasted_lines_become_one():
    async with run_app() as driver:
        results = await open_modal(driver, PromptModal("Cell", "x", str, "old"))
        await driver.paste(" 1\t2\r\n3\n")
        await driver.press("enter")
        assert results == ["1 2 3"]


async def test_the_mouse_focuses_a_field_and_picks_a_choice():
    async with run_app() as driver:
        results = await open_modal(driver, FormModal("Form", FIELDS, dict))
        await driver.click(driver.find_text("Colour"))
        driver.assert_text_visible("A hue.")
        await driver.click("#field-colour")
        await driver.click(driver.find_text("[b]lue"))
        await driver.press("enter")
        assert results[0]["colour"] == "b"
