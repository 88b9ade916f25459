import pytest

from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from tests.tui.driver import run_app


def write_overlapping_classes(directory, header="p,q"):
    """Write 60 rows that no line separates, because every tenth has the other class's label."""
    labels = ["no" if (n % 2 == 0) == (n % 10 > 0) else "yes" for n in range(60)]
    rows = (f"{n % 7 + n % 2 * 6},{n % 9},{label}\n" for n, label in enumerate(labels))
    path = directory / "overlap.csv"
    path.write_text(f"{header},class\n" + "".join(rows))
    return path


def get_bars(driver):
    return {bar.name: bar.value for bar in driver.query("#weights").chart.bars}


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_snapshots(size):
    async with run_app("points", size=size) as driver:
        await driver.press("t", "e", "m")
        driver.assert_snapshot(f"train_{size[0]}x{size[1]}")


async def test_a_step_is_written_out_as_a_hand_calculation_and_the_charts_cycle():
    async with run_app("gates") as driver:
        await driver.press("t", "n", "n")
        driver.assert_text_visible("w = (−0.4, −0.8) + 1·(0, 1) = (−0.4, 0.2)", "b = −0.4 + 1 = 0.6")
        assert get_bars(driver) == {"x₁": -0.4, "x₂": 0.2, "bias": 0.6}
        await driver.press("$")
        driver.assert_text_visible("Converged in epoch 5, after 6 updates", "4 of 4 right")

        for title in ("Accuracy by epoch", "Weights by epoch", "Epochs", "Updates per epoch"):
            await driver.press("C")
            driver.assert_text_visible(title)
        await driver.press("v", "v")
        driver.assert_text_visible("The unit · final weights")
        await driver.press("v")
        driver.assert_text_visible("Boundary · final weights")


async def test_space_runs_and_pauses():
    async with run_app("gates") as driver:
        await driver.press("t", "-")
        await driver.press("space", wait=False)
        await driver.wait_until(lambda: "space pause" in driver.text and driver.session.result)
        driver.assert_text_visible("running", "pace 1/s")
        await driver.press("space")
        driver.assert_text_visible("paused", "space run")


async def test_stepping_back_shows_each_screen_again():
    async with run_app("points") as driver:
        await driver.press("t", "$", "E", "E")
        screens = []
        for _ in range(5):
            screens.append(driver.text)
            await driver.press("n")
        assert len(set(screens)) == 5
        for screen in reversed(screens):
            await driver.press("b")
            assert driver.text == screen


async def test_moves_by_update_by_epoch_and_to_any_epoch():
    async with run_app("gates") as driver:
        for keys, title, updates in [
            ("t m", "Epoch 1, sample 2", "1 update"),
            ("m", "Epoch 2, sample 1", "2 updates"),
            ("e", "Epoch 2, sample 4", "3 updates"),
            ("M", "Epoch 2, sample 2", "3 updates"),
            ("M", "Epoch 2, sample 1", "2 updates"),
            ("E", "Epoch 1, sample 4", "1 update"),
            ("G 4 enter", "Epoch 4, sample 4", "6 updates"),
            ("pageup", "Epoch 2, sample 2", "3 updates"),
            ("left", "Epoch 2, sample 1", "2 updates"),
            ("0", "Start", "0 updates"),
        ]:
            await driver.press(*keys.split())
            assert driver.query("#step").border_title.startswith(title)
            driver.assert_text_visible(updates)


async def test_the_arithmetic_follows_the_course_notation():
    async with run_app("gates", targets="bipolar", offset="threshold", rate="0.5") as driver:
        await driver.press("t", "n", "n")
        driver.assert_text_visible(
            "≤ θ = 0.4, so the output is −1", "the error is 2", "+ 0.5·2·(0, 1)", "θ = −0.6"
        )


async def test_ascii_keeps_the_meaning_of_a_relation():
    async with run_app("gates", capabilities=TerminalCapabilities(ascii_only=True), rule="ge") as driver:
        await driver.press("t", "m", "n", "v", "v")
        driver.assert_text_visible("which is >=0", "[>=0?]")
        await driver.press("$", "r")
        driver.assert_text_visible(">=0", "before -> after")


async def test_argmax_marks_the_unit_that_gains_and_the_one_that_loses():
    async with run_app("animals") as driver:
        await driver.press("Z", "t", "m", "m")
        driver.assert_text_visible("unit reptile gains 1·x and unit bird loses it")
        names = driver.query("#weights").chart.unit_names
        assert names == ("amphibian", "▼bird", "fish", "mammal", "▲reptile")
        assert driver.text.count("▲") == driver.text.count("▼") == 1


async def test_the_trace_lists_the_steps_and_a_click_goes_to_one():
    async with run_app("gates") as driver:
        await driver.press("t", "e", "T")
        driver.assert_text_visible(
            "epoch row x₁ x₂ target score output error w₁ w₂ b",
            "start −0.4 −0.8 −0.4",
            "1 2 0 1 1 −1.2 0 1 −0.4 0.2 0.6",
        )
        await driver.click(driver.query("#trace").get_cell_region(2, 0).offset)
        assert driver.session.training_snapshot.step == 2
        await driver.press("escape")
        assert not driver.query("#trace").display
        driver.assert_text_visible("Boundary")


async def test_the_trace_keeps_the_selected_units_weights_in_view():
    async with run_app("lines") as driver:
        await driver.press("t", "n", "T")
        driver.assert_text_visible("weights of left", "w(r3c2) w(r3c3) b │")
        assert "r1c1" not in driver.text
        await driver.press("]", "right", "right")
        driver.assert_text_visible("weights of middle", "w(r3c2) w(r3c3) b │")


async def test_each_panel_names_its_weights():
    async with run_app("gates", size=(140, 40)) as driver:
        await driver.press("t")
        assert driver.query("#weights").border_title == "Initial weights"
        await driver.press("m")
        assert driver.query("#weights").border_title == "Updated weights"
        assert driver.query("#unit").border_title == "The unit · before the update"
        driver.assert_text_visible("Boundary · updated weights", "×−0.8")
        await driver.press("$")
        assert driver.query("#unit").border_title == "The unit · final weights"
        driver.assert_text_visible("×1.2")


@pytest.mark.usefixtures("shorten_trials")
async def test_a_practical_run_shows_and_keeps_the_averaged_weights(tmp_path):
    async with run_app(write_overlapping_classes(tmp_path), preset="practical") as driver:
        await driver.press("t", "$")
        averaged = driver.session.model.weights.float_values[0].tolist()
        assert averaged != driver.session.training_snapshot.current_model.weights.float_values[0].tolist()
        assert driver.query("#weights").border_title == "Averaged weights"
        # A bar is as long as its standardized weight, and is labelled with the weight itself.
        standardized = [*(averaged[:-1] * driver.dataset.x.std(axis=0)), 0]
        assert list(get_bars(driver).values()) == pytest.approx(standardized)
        labels = [bar.text for bar in driver.query("#weights").chart.bars]
        shown = [float(label.lstrip("≈").replace("−", "-")) for label in labels]
        assert shown == pytest.approx(averaged, rel=0.01)
        driver.assert_text_visible("finished", "Finished")
        assert "Stopped" not in driver.text
        await driver.press("K")
        assert list(get_bars(driver).values()) == pytest.approx(standardized)
        assert [bar.text for bar in driver.query("#weights").chart.bars] == labels
        await driver.press("u", "$", "W", "enter")
        assert list(map(float, driver.session.config.initial_weights)) == pytest.approx(averaged[:-1])


async def test_a_feature_named_b_differs_from_the_bias(tmp_path):
    async with run_app(write_overlapping_classes(tmp_path, "a,b"), preset="textbook") as driver:
        await driver.press("t", "n")
        assert list(get_bars(driver)) == ["a", "b", "bias"]
        await driver.press("T")
        driver.assert_text_visible("w(a) w(b) bias")


async def test_a_weight_set_by_hand_starts_a_new_run():
    async with run_app("gates") as driver:
        await driver.press("t", "e", "W")
        await driver.submit("2")
        assert get_bars(driver) == {"x₁": 2, "x₂": 0.2, "bias": 0.6}
        driver.assert_text_visible("0 updates")
        await driver.press("$")
        driver.assert_text_visible("Converged")


async def test_each_random_start_differs():
    async with run_app("gates") as driver:
        starts = set()
        for key in "tzz":
            await driver.press(key)
            starts.add(tuple(get_bars(driver).values()))
        assert len(starts) == 3


async def test_a_cycle_is_explained_and_its_remedy_converges():
    async with run_app("gates:xor") as driver:
        await driver.press("t", "$")
        driver.assert_text_visible("Cycle", "No straight line separates the classes", "f add products")
        await driver.press("f", "$")
        driver.assert_text_visible("Converged", "x₁·x₂", "4 of 4 right")


async def test_digits_show_a_map_for_each_unit_and_a_table_of_epochs():
    async with run_app("digits") as driver:
        await driver.press("t", "$")
        assert len(driver.query("#picture-plot").chart.images) == 10
        driver.assert_text_visible("Averaged weights", "epoch 10/10", "updates right test")


async def test_data_that_cannot_be_trained_says_why():
    async with run_app("gates") as driver:
        await driver.press("x", "x", "x", "x", "t")
        driver.assert_text_visible("Cannot train", "There are no labelled samples to train on")


async def test_an_overflow_stops_the_run():
    async with run_app("points", rate="9e307") as driver:
        await driver.press("t", "space")
        driver.assert_text_visible("stopped", "overflow")


async def test_sonar_runs_to_the_end_and_steps_back(shared_data):
    path = shared_data / "sonar.all-data"
    async with run_app(path, preset="textbook", rule="margin", epochs=300_000) as driver:
        await driver.press("t", "space")
        driver.assert_text_visible("Converged in epoch 275,227, after 2,729,231 updates")
        await driver.press("b")
        driver.assert_text_visible("Epoch 275,227, sample 207 of 208")
        await driver.press("M", "M")
        driver.assert_text_visible("2,729,230 updates")
