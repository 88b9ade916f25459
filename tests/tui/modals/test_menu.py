from functools import partial

import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.tui.modals.menu import ConfirmModal, MenuItem, MenuModal
from tests.tui.driver import run_app


async def open_menu(driver, keys, **arguments):
    """Return the list that receives the titles of the selected items."""
    selected = []
    titles = ("red apple", "pear", "apple [b]")
    items = [
        MenuItem(key, title, partial(selected.append, title)) for key, title in zip(keys, titles, strict=True)
    ]
    driver.app.push_screen(MenuModal("Fruit", items, **arguments))
    await driver.wait_until_idle()
    return selected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("enter", ["red apple"]), ("down j enter", ["apple [b]"]), ("P", ["pear"]), ("q p escape", [])],
)
async def test_an_item_is_selected_by_its_key_or_with_the_cursor(keys, expected):
    async with run_app() as driver:
        selected = await open_menu(driver, "rPa")
        await driver.press(*keys.split())
        assert selected == expected
        assert not driver.app.screen.is_modal


async def test_a_search_puts_a_prefix_match_first_and_may_match_nothing():
    async with run_app() as driver:
        selected = await open_menu(driver, ["", "", ""], searchable=True)
        await driver.submit("appk")
        driver.assert_text_visible("Nothing matches")
        await driver.press("backspace", "enter")
        assert selected == ["apple [b]"]


@pytest.mark.parametrize(
    ("key", "is_confirmed"), [("enter", False), ("n", False), ("escape", False), ("y", True)]
)
async def test_only_yes_confirms_and_its_error_becomes_a_notification(key, is_confirmed):
    def fail():
        raise InputError("it cannot be deleted")

    async with run_app() as driver:
        driver.app.push_screen(ConfirmModal("Delete", "Delete it?", "delete it", fail))
        await driver.wait_until_idle()
        await driver.press(key)
        assert ("It cannot be deleted." in driver.text) == is_confirmed
