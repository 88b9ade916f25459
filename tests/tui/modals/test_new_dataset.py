from fractions import Fraction

import numpy as np

from tests.tui.driver import build_key_event, run_app


async def test_an_exercise_is_entered_by_prompts_with_every_key_typed_ahead():
    texts = ["4", "2", *"000", *"010", *"100", *"111", "0.1", "", "0.3,-0.1", "", "-0.2"]
    keys = [
        "n",
        "s",
        *(key for text in texts for key in (*text, "enter")),
        "right",
        "enter",
        "enter",
        "enter",
    ]
    async with run_app() as driver:
        await driver.send(*map(build_key_event, keys))
        assert not driver.app.screen.is_modal
        assert driver.dataset.x.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
        assert driver.dataset.labels.tolist() == [0, 0, 0, 1]
        config = driver.session.config
        assert config.learning_rate == Fraction(1, 10)
        assert config.initial_weights == (Fraction(3, 10), Fraction(-1, 10))
        assert config.initial_biases == (Fraction(-1, 5),)
        assert config.update_condition == "ge"


async def test_classes_typed_as_plus_and_minus_one_select_that_notation():
    async with run_app() as driver:
        await driver.press("n", "s")
        await driver.submit("2", "1", "2", "-1", "5", "+1", "", "", "1", "t", "0.5", "", "", "")
        config = driver.session.config
        assert (config.target_notation, config.update_form) == ("bipolar", "sign")
        assert (config.bias_notation, config.initial_biases) == ("threshold", (Fraction(-1, 2),))


async def test_escape_keeps_the_samples_entered_so_far():
    async with run_app() as driver:
        await driver.press("n", "s")
        await driver.submit("3", "1", "x")
        driver.assert_text_visible("Sample 1 of 3", '"x" is not a number')
        await driver.press("backspace")
        await driver.submit("5", "cat")
        driver.assert_text_visible("Sample 2 of 3")
        await driver.press("escape")
        assert driver.dataset.x.tolist() == [[5]]


async def test_an_empty_table_takes_distinct_names():
    async with run_app() as driver:
        await driver.press("n", "t")
        await driver.submit("a, b, a")
        driver.assert_text_visible('"a" is listed twice')
        await driver.submit("ge", "dog, cat")
        assert driver.dataset.schema.feature_names == ("a", "b", "age")
        assert driver.dataset.schema.classes == ("cat", "dog")


async def test_a_grid_needs_two_classes_of_the_users_own():
    async with run_app() as driver:
        await driver.press("n", "g")
        await driver.submit("2", "4", "", "dot")
        driver.assert_text_visible("from 2 to")
        await driver.submit(", blank")
        assert driver.dataset.schema.shape == (2, 4)
        assert driver.dataset.schema.classes == ("blank", "dot")


async def test_a_line_detector_needs_no_names():
    async with run_app() as driver:
        await driver.press("n", "g")
        await driver.submit("3", "2", "f")
        assert driver.dataset.schema.classes == ("top", "middle", "bottom")
        assert driver.dataset.compute_true_labels(np.array([[0, 0, 1, 1, 1, 0]])).tolist() == [[0, 1, 0]]


async def test_bit_strings_are_classed_by_their_count_of_ones():
    async with run_app() as driver:
        await driver.press("n", "b", "enter")
        assert driver.dataset.x.shape == (200, 8)
        assert np.array_equal(driver.dataset.labels, driver.dataset.x.sum(axis=1) > 3)


async def test_points_are_generated_with_a_noise_of_at_most_one():
    async with run_app() as driver:
        await driver.press("n", "p", "b", "down", "9", "down")
        await driver.submit("2")
        driver.assert_text_visible("must be from 0 to 1")
        await driver.press("backspace", "0", "enter")
        assert driver.dataset.compute_class_counts().tolist() == [3, 3, 3]
