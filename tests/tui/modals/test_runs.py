from tests.tui.driver import run_app


async def test_runs_are_listed_with_their_changes_and_an_earlier_ones_settings_are_restored():
    async with run_app("gates", size=(100, 24)) as driver:
        initial_config = driver.session.config
        await driver.press("R")
        driver.assert_text_visible("no runs yet")
        await driver.press("t", "$", "s")
        await driver.submit("0.5")
        await driver.press("$", "g", "x", "enter", "$", "R")
        driver.assert_text_visible("1 converged 5 6 100%", "rate 0.5", "gates: XOR", "cycle", "run 3")
        await driver.press("space")
        assert "run 3" not in driver.text
        await driver.press("up", "up")
        driver.assert_text_visible("Run 1: gates: OR")
        await driver.press("enter")
        assert driver.session.config == initial_config


async def test_an_old_runs_settings_leave_changed_data_trainable():
    async with run_app("gates") as driver:
        await driver.press("t", "$", "d", "C", "a", "enter", "t", "R", "enter")
        driver.assert_text_visible("start weights do not fit")
        await driver.press("$")
        assert driver.session.build_workspace().runs[-1].stop_reason == "converged"
