import pytest

from perceptron_tui.workspace.recent import find_autosaves
from tests.tui.driver import run_app


@pytest.mark.parametrize(("width", "height"), [(80, 24), (140, 40)])
async def test_home_and_help_match_their_snapshots(width, height):
    async with run_app(size=(width, height)) as driver:
        for name in ("home", "help_primer", "help_keys"):
            driver.assert_snapshot(f"{name}_{width}x{height}")
            await driver.press("?")


async def test_a_lesson_opens_by_arrows_number_or_click():
    async with run_app() as driver:
        await driver.press("down", "j", "k", "enter")
        assert driver.session.workspace.lesson == "points"
        await driver.press("escape", "3")
        assert driver.session.workspace.lesson == "lines"
        await driver.press("escape")
        await driver.click(driver.find_text("animals"))
        assert driver.session.workspace.lesson == "animals"


async def test_recent_work_is_listed_resumed_and_deleted():
    async with run_app("gates") as driver:
        await driver.press("y")
    async with run_app() as driver:
        driver.assert_text_visible("Recent work", "gates: OR 5 samples")
        await driver.press("up", "enter")
        assert len(driver.dataset) == 5
    async with run_app() as driver:
        await driver.press("up", "x", "y")
        assert "Recent work" not in driver.text
        assert not find_autosaves()
