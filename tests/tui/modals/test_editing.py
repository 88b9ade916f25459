from fractions import Fraction

import numpy as np
import pytest

from tests.tui.driver import run_app


def get_contents(dataset):
    return dataset.schema, dataset.x.tolist(), dataset.labels.tolist()


@pytest.mark.parametrize(
    ("keys", "feature_names", "classes"),
    [
        ("C a enter", ("x0", "x1", "x2"), ("0", "1")),
        ("C e a g e enter", ("age", "x1"), ("0", "1")),
        ("C x", ("x1",), ("0", "1")),
        ("C n z enter", ("x0", "x1"), ("0", "1", "z")),
        ("C N enter z enter", ("x0", "x1"), ("1", "z")),
        ("a 1 enter 2 enter n e w enter enter", ("x0", "x1"), ("0", "1", "new")),
        ("g enter", ("x1", "x2"), ("0", "1")),
    ],
)
async def test_an_edit_changes_the_schema_and_can_be_undone_and_redone(keys, feature_names, classes):
    async with run_app("points") as driver:
        before = get_contents(driver.dataset)
        await driver.press(*keys.split())
        after = get_contents(driver.dataset)
        assert after != before
        assert (driver.dataset.schema.feature_names, driver.dataset.schema.classes) == (
            feature_names,
            classes,
        )
        await driver.press("u")
        assert get_contents(driver.dataset) == before
        await driver.press("U")
        assert get_contents(driver.dataset) == after


async def test_a_feature_cannot_take_the_name_of_another():
    async with run_app("points") as driver:
        await driver.press("C", "e")
        await driver.submit("x1")
        assert '"x1"' in str(driver.query("#error-value").content)
        assert driver.dataset.schema.feature_names == ("x0", "x1")


async def test_the_name_suggested_for_a_feature_is_unused():
    async with run_app("gates") as driver:
        await driver.press("C", "x", "a", "enter")
        assert driver.dataset.schema.feature_names == ("x2", "x3")


async def test_a_wide_sample_needs_only_the_values_that_differ_from_zero():
    async with run_app("digits") as driver:
        await driver.press("tab", "a", "down", "1", "up", "up", "7", "enter")
        assert np.flatnonzero(driver.dataset.x[-1]).tolist() == [1]
        assert driver.dataset.labels[-1] == 7


async def test_another_gate_starts_from_the_trained_weights():
    async with run_app("gates") as driver:
        await driver.press("t", "$", "g", "a", "enter")
        assert driver.session.workspace.title == "gates: AND"
        assert driver.dataset.labels.tolist() == [0, 0, 0, 1]
        assert driver.session.config.initial_weights == (Fraction(3, 5), Fraction(6, 5))


async def test_a_gate_takes_more_inputs():
    async with run_app("gates:xor") as driver:
        await driver.press("g", "down", "3", "enter")
        assert driver.dataset.labels.tolist() == [0, 1, 1, 0, 1, 0, 0, 1]


async def test_bits_of_another_width_and_cutoff_are_generated():
    async with run_app("bits") as driver:
        await driver.press("g", "9", "0", "down", "down", "down", "8", "down", "3", "enter")
        assert driver.dataset.x.shape == (90, 8)
        assert np.array_equal(driver.dataset.labels, driver.dataset.x.sum(axis=1) > 3)


async def test_the_bits_form_resamples_or_opens_another_variant():
    async with run_app("bits") as driver:
        await driver.press("g", "5", "0", "enter")
        assert driver.dataset.x.shape == (50, 21)
        await driver.press("g", "up", "f", "enter")
        assert driver.dataset.schema.classes == ("exactly", "fewer", "more")


async def test_a_weight_set_by_hand_starts_a_new_run():
    async with run_app("gates") as driver:
        await driver.press("t", "e", "W")
        await driver.submit("2")
        assert driver.session.config.initial_weights == (2, Fraction(1, 5))
        assert driver.session.config.initial_biases == (Fraction(3, 5),)


async def test_weights_that_are_shown_rounded_keep_their_precision(pets_path):
    async with run_app(pets_path) as driver:
        await driver.press("t", "$", "W")
        weight = driver.session.model.weights.get_unit_values(0)[0]
        assert len(driver.query("#field-0").value) < len(repr(float(weight)))
        await driver.press("enter")
        assert float(driver.session.config.initial_weights[0]) == weight


async def test_a_threshold_set_by_hand_is_the_negated_bias():
    async with run_app("gates", offset="threshold") as driver:
        await driver.press("t", "W", "up")
        driver.assert_text_visible("threshold 0.4")
        await driver.submit("3")
        assert driver.session.config.initial_biases == (-3,)


async def test_one_of_many_weights_is_set_by_name():
    async with run_app("digits") as driver:
        await driver.press("t", "W")
        await driver.submit("r1c99")
        driver.assert_text_visible('"r1c99" is not one of')
        await driver.press("backspace", "down", "5", "enter")
        assert driver.session.config.initial_weights[:10] == (*[0] * 8, 5, 0)
