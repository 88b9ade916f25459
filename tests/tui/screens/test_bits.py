import numpy as np
import pytest

from tests.tui.driver import run_app
from tests.tui.screens.training import train_model


def get_rendered_bits(driver):
    return "".join(driver.query("#editor").render_line(0).text.split())


@pytest.mark.parametrize(
    ("lesson", "classes_by_count"),
    [
        ("bits", {5: "zeros", 6: "other", 15: "other", 16: "ones"}),
        ("bits:fifteen", {14: "fewer", 15: "exactly", 16: "more"}),
    ],
)
async def test_typed_inputs_are_classified(lesson, classes_by_count):
    async with run_app(lesson) as driver:
        await train_model(driver)
        for count, class_name in classes_by_count.items():
            await driver.submit("1" * count + " _" + "0" * (21 - count))
            driver.assert_text_visible(f"{count} ones", f"predicted {class_name} ✓", "right on all 2,097,152")


async def test_a_complete_input_is_classified_before_any_training_and_an_incomplete_one_is_not():
    async with run_app("bits:ladder") as driver:
        driver.assert_text_visible("predicted 0")
        await driver.type_text("1" * 19)
        driver.assert_text_visible("19 of 21 bits", "The verdict needs all 21 bits")
        assert "predicted" not in driver.text
        assert "true 0" not in driver.text
        await driver.type_text("00")
        driver.assert_text_visible("predicted 19 ✓")
        await driver.press("backspace")
        assert "predicted" not in driver.text
        await driver.press("escape")
        await driver.paste("1111111 0000000 0000000")
        driver.assert_text_visible("predicted 7 ✓")


async def test_invalid_bits_are_reported_and_stay_in_the_input():
    async with run_app("bits") as driver:
        await driver.type_text("10x1")
        assert get_rendered_bits(driver).startswith("10x1")
        driver.assert_text_visible('"x" at', "is not a 0 or a 1")
        await driver.press("backspace", "backspace", "enter")
        driver.assert_text_visible("2 bits given, but 21 needed")
        await driver.press("escape")
        assert get_rendered_bits(driver) == "0" * 21
        await driver.paste("1" * 22)
        driver.assert_text_visible("22 bits given, but 21 needed")
        assert len(driver.dataset) == 2000


async def test_typed_bits_can_be_corrected_in_the_middle():
    async with run_app("bits") as driver:
        await driver.press("1", "1", "1", "left", "0", "home", "delete")
        assert get_rendered_bits(driver) == "101".ljust(21, "·")


async def test_a_letter_is_a_command_once_all_bits_are_typed():
    async with run_app("bits") as driver:
        await driver.type_text("1" * 20 + "0a")
        assert driver.dataset.x[-1].tolist() == [1] * 20 + [0]


async def test_several_pasted_inputs_are_added_with_their_true_labels():
    async with run_app("bits") as driver:
        await driver.paste(f"{'1' * 21}\n{'0' * 21}\n")
        assert driver.dataset.schema.format_labels(driver.dataset.labels[2000:]) == ["ones", "zeros"]


async def test_bits_are_flipped_by_key_and_by_mouse():
    async with run_app("bits") as driver:
        await driver.press("left", "space")
        await driver.click(driver.query("#editor").content_region.offset)
        assert get_rendered_bits(driver) == "1" + "0" * 19 + "1"


@pytest.mark.parametrize("size", [(60, 20), (80, 24)])
async def test_the_sample_list_shows_every_bit(size):
    async with run_app("bits", size=size) as driver:
        await driver.press("down", "down")
        bits = "".join(map(str, driver.dataset.x[1]))
        driver.assert_text_visible("Row 2", bits)
        assert get_rendered_bits(driver) == bits


async def test_another_width_and_cut_off_are_generated():
    async with run_app("bits") as driver:
        await driver.press(*["g", "9", "0", "down", "down", "down", "8", "down", "3", "enter"])
        assert driver.dataset.x.shape == (90, 8)
        assert np.array_equal(driver.dataset.labels, driver.dataset.x.sum(axis=1) > 3)
        await train_model(driver)
        assert get_rendered_bits(driver) == "0" * 8
        driver.assert_text_visible("right on all 256 possible inputs")
