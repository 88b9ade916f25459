"""The Columns screen."""

import numpy as np

from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.workspace.screen_name import ScreenName
from tests.tui.driver import run_app

ROWS = "acid,cask,quality\n9.5,a,5\n2,b,5\n,a,5\n6,b,6\n7,a,7\n8,b,7\n"


async def test_columns_are_edited_after_other_edits_without_the_file(tmp_path):
    path = tmp_path / "wine.csv"
    path.write_text(ROWS)
    async with run_app(path) as driver:
        path.unlink()
        await driver.press("x", "C")
        driver.assert_text_visible(
            "acid feature number 1", "cask feature category", "quality label 3 classes"
        )

        await driver.press("m", "space", "down", "space", "enter")
        assert driver.dataset.schema.classes == ("5+6", "7")
        await driver.press("u", "end", "b")
        await driver.submit("9")
        driver.assert_text_visible("No row would be >=9")
        await driver.press("backspace")
        await driver.submit("6")
        await driver.press("home", "down")
        driver.assert_text_visible("quality unused number", "quality class label 2 classes")
        assert driver.query(Plot).chart.counts.tolist() == [[1, 1], [1, 2]]

        await driver.press("space", "t", "$", "d", "C")
        driver.assert_text_visible("cask unused", "acid feature number 1 100%")
        await driver.press("T", "c", "down", "L")
        assert driver.dataset.schema.classes == ("a", "b")
        await driver.press("u", "u", "u", "u", "escape")
        assert driver.app.screen_name is ScreenName.DATA
        np.testing.assert_array_equal(driver.dataset.x, [[2, 1], [np.nan, 0], [6, 1], [7, 0], [8, 1]])
