"""Goals of guided steps that depend on a typed input."""

from tests.tui.driver import run_app

LESSON = """
title = "Always off"
pretrained = true
settings = { bias = -1 }
steps = [{ text = "Find a mistake.", goal = "misclassified", note = "Found one." }]
data = { rows = [[0, 0], [1, 1]], outputs = ["on"], true_rule = { name = "masks", masks = [[1]] } }
"""


async def test_an_input_typed_as_pairs_is_checked_against_the_true_rule(tmp_path):
    path = tmp_path / "lesson.toml"
    path.write_text(LESSON)
    async with run_app(path) as driver:
        await driver.press("i")
        await driver.submit("2:1")
        assert "Found one." not in driver.text
        await driver.submit("1:1")
        await driver.press("escape")
        driver.assert_text_visible("Found one.")
