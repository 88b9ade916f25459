from tests.tui.driver import run_app


async def test_the_verdict_follows_the_typing_and_enter_marks_an_error():
    async with run_app("gates") as driver:
        await driver.press("i")
        driver.assert_text_visible("no model to try yet")
        await driver.press("t", "$", "i")
        await driver.type_text("1, 0")
        # The trained unit is 0.6·x₁ + 1.2·x₂ − 0.4.
        driver.assert_text_visible("predicted 1", "+0.2")
        await driver.submit(", 1")
        driver.assert_text_visible("3 values given, but 2 needed")
        assert driver.app.focused.id == "input"


async def test_after_enter_a_number_starts_another_input_and_other_keys_act_on_the_screen():
    async with run_app("gates") as driver:
        await driver.press("t", "$", "i")
        await driver.submit("1, 0", "0, 0")
        assert driver.query("#input").value == "0, 0"
        driver.assert_text_visible("predicted 0")
        await driver.press("d")
        assert driver.app.screen_name == "data"
        await driver.press("i")
        assert driver.query("#input").value == "0, 0"


async def test_an_unseen_category_is_noted(pets_path):
    async with run_app(pets_path) as driver:
        await driver.press("t", "$", "i")
        await driver.paste("15, pink, 4")
        driver.assert_text_visible("predicted dog", '"colour" is none of')
