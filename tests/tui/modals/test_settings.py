from fractions import Fraction

import pytest

from perceptron_tui.core.config.fields import OPTIONS
from perceptron_tui.core.options import OptionGroup
from perceptron_tui.tui.modals.settings import open_settings
from tests.tui.driver import run_app


async def open_on_field(driver, name):
    open_settings(driver.app, name)
    await driver.wait_until_idle()


async def test_the_form_opens_on_the_learning_rate_and_the_change_can_be_undone():
    async with run_app("points") as driver:
        initial_config = driver.session.config
        await driver.press("s")
        await driver.submit("1/3")
        assert driver.session.config.learning_rate == Fraction(1, 3)
        await driver.press("u", "s", "enter")
        assert driver.session.config == initial_config
        assert not driver.session.can_undo


async def test_every_option_has_a_field_with_its_title_at_the_smallest_size():
    async with run_app("lines", size=(60, 20)) as driver:
        await driver.press("s")
        names = set()
        for _ in OptionGroup:
            page_names = [row.id.removeprefix("row-") for row in driver.app.screen.query("FieldRow")]
            driver.assert_text_visible(*(OPTIONS[name].title for name in page_names))
            names.update(page_names)
            await driver.press("pagedown")
        assert names == set(OPTIONS)


async def test_a_choice_is_shown_by_its_title_and_groups_are_reached_by_key_or_click():
    async with run_app("gates") as driver:
        await driver.press("s", "pagedown")
        driver.assert_text_visible("Fires above 0")
        await driver.click("#row-rule .field-title")
        await driver.press("right")
        await driver.click(driver.find_text("Notation"))
        await driver.press("t", "enter")
        assert driver.session.config.update_condition == "ge"
        assert driver.session.config.bias_notation == "threshold"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rate", "0", "must be more than 0"),
        ("rate", "nan", "not a finite number"),
        ("rate", "1,5", "not a number"),
        ("init", "1,2,3", "3 weights given, but 2 needed"),
        ("positive", "maybe", '"maybe"'),
    ],
)
async def test_an_invalid_setting_is_rejected_and_stays_in_its_field(name, text, message):
    async with run_app("gates") as driver:
        await open_on_field(driver, name)
        await driver.submit(text)
        assert driver.query(f"#field-{name}").value == text
        assert message in str(driver.query(f"#error-{name}").content)
        assert not driver.session.can_undo


async def test_an_error_is_shown_beside_the_field_that_caused_it():
    async with run_app("gates") as driver:
        await open_on_field(driver, "init")
        await driver.type_text("1,2,3")
        await driver.press("pagedown", "enter")
        assert driver.app.focused.id == "field-init"


async def test_a_preset_rewrites_its_own_fields_and_keeps_the_others():
    async with run_app("points") as driver:
        await open_on_field(driver, "seed")
        await driver.type_text("7")
        await driver.click("#row-preset .field-title")
        await driver.press("right")
        assert driver.query("#field-order").value == "shuffle"
        await driver.press("enter")
        config = driver.session.config
        assert (config.preset, config.sample_order, config.seed) == ("practical", "shuffle", 7)


async def test_the_start_bias_is_written_as_a_threshold_in_that_notation():
    async with run_app("gates") as driver:
        await open_on_field(driver, "offset")
        await driver.press("right")
        await driver.click(driver.find_text("Start weights"))
        await driver.press("down")
        driver.assert_text_visible("Start threshold 0.4")
        await driver.submit("2")
        assert driver.session.config.initial_biases == (-2,)


async def test_the_palette_opens_the_form_on_one_setting():
    async with run_app("gates") as driver:
        await driver.press(":")
        await driver.submit("setting kernel degree", "3")
        assert driver.session.config.kernel_degree == 3
