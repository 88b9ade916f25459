"""The app with hidden layers."""

import numpy as np

from tests.tui.driver import run_app


async def test_xor_is_solved_by_the_offered_hidden_layer_and_every_screen_follows():
    async with run_app("gates:xor", size=(140, 40)) as driver:
        await driver.press("t", "$")
        driver.assert_text_visible("B hidden layer")
        await driver.press("B", "4", "$")
        driver.assert_text_visible("Converged", "4 of 4 right", "(h₄)", "As the hidden layer sees them")

        model, samples = driver.session.model, driver.query("#hidden-space").chart.samples
        assert (samples.points[:, 0] > 0).tolist() == [False, True, True, False]
        assert np.allclose(driver.query("#inputs").chart.unit_lines, model.hidden_layers[0].values)

        await driver.press("r")
        driver.assert_text_visible("h₁ = tanh(")
        await driver.press("d", "t", "B", "0", "$")
        driver.assert_text_visible("Cycle")


async def test_a_step_shows_each_unit_in_numbers_and_weights_can_be_set_by_hand():
    options = {
        "hidden": 2,
        "activation": "relu",
        "rate": "0.1",
        "init": "1,1; -1,2; 1,-1",
        "bias": "1,0.5,-0.5",
    }
    async with run_app("gates:xor", **options) as driver:
        await driver.press("t", "n")
        driver.assert_text_visible("σ(1·1 − 1·0.5 − 0.5) = σ(0) = 0.5", "0 − 0.5 = −0.5", "(0.95, −1.025)")
        await driver.press("]", "]")
        driver.assert_text_visible("h₂ = relu(−1·0 + 2·0 + 0.5)", "1·(−1·(−0.5)) = 0.5", "b = 0.55")
        await driver.press("v", "v")
        driver.assert_text_visible("Units · this step", "(−0.05, −0.025)")

        await driver.press("0", "W")
        driver.assert_text_visible("Set the weights of h₂")
        await driver.submit("7")
        assert driver.session.config.initial_weights == (1, 1, 7, 2, 1, -1)


async def test_each_hidden_unit_of_an_image_model_is_a_heat_map():
    async with run_app("lines", size=(140, 40), hidden=4) as driver:
        await driver.press("t", "e")
        images = driver.query("#inputs").chart.images
        weights = driver.session.training_snapshot.current_model.hidden_layers[0].coef_
        assert [image.name for image in images] == ["h₁", "h₂", "h₃", "h₄"]
        assert np.array_equal(np.sign([image.intensities.ravel() for image in images]), np.sign(weights))
