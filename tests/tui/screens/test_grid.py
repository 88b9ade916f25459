import numpy as np
import pytest

from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from tests.tui.driver import run_app
from tests.tui.screens.training import train_model


async def test_keys_change_no_sample_until_the_grid_is_added():
    async with run_app("lines") as driver:
        await driver.press("]", "3", "6", "9", "up", "space", "space")
        assert not driver.session.can_undo
        await driver.press("a")
        assert driver.dataset.x[-1].tolist() == [1, 0, 1] * 3
        assert driver.dataset.labels[-1].tolist() == [1, 0, 1]


async def test_an_edited_grid_is_relabelled_by_the_true_rule():
    async with run_app("lines") as driver:
        await driver.press("enter", "1")
        driver.assert_text_visible("Editing row 1", "enter done")
        assert driver.dataset.labels[0].tolist() == [0, 0, 0]


async def test_the_verdict_follows_the_cells_and_the_model():
    async with run_app("lines") as driver:
        await driver.press("1", "4", "7")
        driver.assert_text_visible("Untrained: t, then space, trains it", "true left")
        await train_model(driver)
        driver.assert_text_visible("predicted left ✓", "right on 93 of 512 possible inputs")
        await driver.press("f", "$", "d", "2", "5", "8")
        driver.assert_text_visible("predicted left+middle ✓", "right on all 512 possible inputs")
        await driver.press("a")
        driver.assert_text_visible("stale")


async def test_a_label_that_contradicts_the_true_rule_is_reported():
    async with run_app("lines") as driver:
        await driver.press("=", "space", "enter")
        driver.assert_text_visible("true none", "labelled left")


async def test_the_mouse_toggles_cells_and_selects_samples():
    async with run_app("lines") as driver:
        await driver.click("#editor")
        await driver.click(driver.find_text("a add"))
        assert driver.dataset.x[-1].tolist() == [0, 0, 0, 0, 1, 0, 0, 0, 0]
        await driver.click(driver.find_text("middle"))
        driver.assert_text_visible("Row 2", "true middle")


async def test_one_pasted_grid_becomes_the_input():
    async with run_app("lines") as driver:
        await driver.paste("001\n001\n001\n")
        driver.assert_text_visible("true right")
        assert len(driver.dataset) == 5


@pytest.mark.parametrize("lesson", ["lines", "digits"])
async def test_the_clear_key_is_in_the_80_column_footer(lesson):
    async with run_app(lesson) as driver:
        await driver.press("5")
        assert "z clear" in driver.text.splitlines()[-1]
        await driver.press("z", "a")
        assert not driver.dataset.x[-1].any()


async def test_a_digit_drawn_by_mouse_is_centred_as_mnist_is():
    async with run_app("digits") as driver:
        x, y = driver.query("#editor").content_region.offset
        await driver.drag((x + 2, y + 3), (x + 2, y + 7))
        await driver.press("a")
        rows, columns = np.nonzero(driver.dataset.x[-1].reshape(28, 28))
        assert np.allclose((rows.mean(), columns.mean()), 14, atol=0.6)
        assert 18 <= np.ptp(rows) + 1 <= 21


async def test_the_eraser_removes_a_stroke():
    async with run_app("digits") as driver:
        await driver.press("space", "L", "space", "j", "e", "H", "a")
        assert not driver.dataset.x[-1].any()


async def test_a_retouched_sample_is_not_normalised_again():
    async with run_app("digits") as driver:
        await driver.press("]", "5", "a")
        assert np.count_nonzero(driver.dataset.x[-1] != driver.dataset.x[0]) == 1


async def test_the_gallery_scrolls_to_the_selected_sample():
    async with run_app("digits") as driver:
        await driver.press("end")
        driver.assert_text_visible("Row 5,000")
        gallery = driver.query("#samples")
        assert gallery.scroll_y == gallery.max_scroll_y


async def test_a_line_detector_is_built_from_an_empty_dataset():
    async with run_app() as driver:
        await driver.press("n", "g", "4", "enter", "4", "enter", "f", "enter")
        await driver.type_text(" l l l a" + "zj a")
        await driver.press("t", "$", "f", "$", "d")
        await driver.type_text("zj h h h ")
        driver.assert_text_visible("predicted row 3 ✓")


async def test_a_grid_takes_classes_of_the_users_own():
    async with run_app() as driver:
        await driver.press("n", "g")
        await driver.submit("2", "4", "", "dot, blank")
        driver.assert_text_visible("No samples yet")
        await driver.press("a", "space", "=", "a")
        await train_model(driver)
        driver.assert_text_visible("2 samples", "predicted dot")


async def test_cells_and_cursor_show_without_colour_or_unicode():
    capabilities = TerminalCapabilities(color_depth=ColorDepth.NONE, ascii_only=True)
    async with run_app("lines", capabilities=capabilities) as driver:
        await driver.press("4", "right")
        driver.assert_text_visible("##4##", "[5]")
