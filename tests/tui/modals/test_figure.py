from pathlib import Path

from tests.cli.runner import run_cli
from tests.tui.driver import run_app


async def test_the_app_draws_the_current_step_as_the_command_does():
    async with run_app("points") as driver:
        await driver.press("t", "n", "n", "X", "f")
        driver.assert_text_visible("At step 2.")
        await driver.press("enter", "enter")
        driver.assert_text_visible("Wrote points-boundary.svg")
    run_cli("train points --figure expected.svg --figure-step 2")
    assert Path("points-boundary.svg").read_bytes() == Path("expected.svg").read_bytes()
