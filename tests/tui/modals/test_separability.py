from tests.tui.driver import run_app


async def test_a_zero_start_shows_the_bound_beside_the_updates():
    async with run_app("gates", init="zeros", bias="0") as driver:
        await driver.press("t", "$", "c")
        driver.assert_text_visible("Separable", "γ = 0.333", "at most 27 updates; the run made 4")
        assert "Deciding" not in driver.text


async def test_the_cursor_moves_to_the_first_conflicting_row():
    async with run_app("gates:xor") as driver:
        await driver.press("down", "down", "c")
        driver.assert_text_visible("Not separable", "Rows 1, 2, 3, 4 cannot all be")
        assert driver.app.view_state.row_index == 0
        assert not driver.app.screen.is_modal
