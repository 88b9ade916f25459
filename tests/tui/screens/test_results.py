import pytest

from tests.tui.driver import run_app


def write_three_classes(directory):
    rows = (f"{n % 3 * 9 + n % 4},{n % 3 % 2 * 9 + n % 5},{n % 7},{'abc'[n % 3]}\n" for n in range(60))
    path = directory / "blobs.csv"
    path.write_text("p,q,r,class\n" + "".join(rows))
    return path


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_snapshots(size):
    async with run_app("points", size=size) as driver:
        await driver.press("t", "$", "r")
        driver.assert_snapshot(f"results_{size[0]}x{size[1]}")


async def test_it_says_how_to_train_a_model_and_a_wide_terminal_adds_the_boundary():
    async with run_app("gates") as driver:
        await driver.press("r")
        driver.assert_text_visible("t, then space, trains it")

        await driver.press("t", "$", "r")
        assert "Decision boundary" not in driver.text
        await driver.resize(140, 40)
        driver.assert_text_visible("Decision boundary")


async def test_it_shows_the_model_and_the_verdict_on_the_selected_sample_which_enter_opens():
    async with run_app("gates") as driver:
        await driver.press("Z", "t", "$", "r")
        driver.assert_text_visible(
            "0.6·x₁ + 1.2·x₂ − 0.4 > 0", "−0.8 → 1.2", "4 of 4 right, 100% (baseline 75.0%)"
        )
        assert driver.text.count("✓") == 5, "one for each sample, and one in the verdict"

        await driver.press("tab", "down")
        assert driver.query("#verdict").border_title == "Sample 2"
        driver.assert_text_visible("score 0.8")
        await driver.press("enter")
        assert driver.app.screen.samples.rows.tolist() == [1]


async def test_each_output_has_its_own_true_and_false_positives():
    async with run_app("lines") as driver:
        await driver.press("t", "$", "d", "1", "2", "3", "a", "r")
        driver.assert_text_visible("Stale", "TP FN FP TN", "left 1 . 1 4 100% 50.0%")
        await driver.press("right", "right")
        driver.assert_text_visible("left: false positives")
        await driver.press("enter")
        assert driver.app.screen.samples.rows.tolist() == [5]


async def test_a_confusion_cell_opens_its_images_and_escape_returns():
    async with run_app("digits") as driver:
        await driver.press("t", "$", "r", "down", "down", "right", "right", "enter")
        rows = driver.app.screen.samples.rows
        assert set(driver.dataset.labels[rows]) == {2}
        assert set(driver.session.model.predict(driver.dataset.x[rows])) == {2}
        driver.assert_text_visible("predicted 2 ✓")
        await driver.press("escape")
        assert driver.app.screen_name == "results"
        assert driver.query("#classes").selected_cell == (2, 2)


async def test_a_second_click_on_a_cell_opens_it():
    async with run_app("gates") as driver:
        await driver.press("t", "$", "r", "tab")
        position = driver.query("#classes").get_cell_region(1, 2).offset
        await driver.click(position)
        await driver.click(position)
        assert driver.app.screen.samples.rows.tolist() == [1, 2, 3]


async def test_mistakes_open_together():
    async with run_app("gates") as driver:
        await driver.press("t", "m", "r", "m")
        assert driver.app.screen.samples.rows.tolist() == [0]
        await driver.press("t", "$", "r", "m")
        driver.assert_text_visible("There are no such samples")


async def test_tab_reaches_every_table_on_the_smallest_terminal():
    async with run_app("animals", size=(60, 20)) as driver:
        await driver.press("t", "$", "r")
        for table_id, text in (
            ("sample-table", "label"),
            ("weights", "before → after"),
            ("classes", "recall"),
        ):
            await driver.press("tab")
            assert driver.app.focused.id == table_id
            driver.assert_text_visible(text)


async def test_test_rows_stay_held_out_after_a_reset_and_v_shows_the_training_rows(tmp_path):
    async with run_app(write_three_classes(tmp_path), preset="practical", test="0.2") as driver:
        await driver.press("t", "$", "0", "r")
        driver.assert_text_visible("of 48 right", "of 12 right", "Test rows")
        await driver.press("v")
        driver.assert_text_visible("Training rows")


def write_noisy_units(directory):
    """Write rows whose class follows `grams` except in every tenth; `noise` has far smaller values."""
    rows = [f"{n * 7 % 11 / 100_000},{1000 * n},{'ab'[(n >= 30) != (n % 10 == 5)]}\n" for n in range(60)]
    path = directory / "units.csv"
    path.write_text("noise,grams,class\n" + "".join(rows + rows[:10]))
    return path


@pytest.mark.usefixtures("shorten_trials")
async def test_a_practical_run_is_cross_validated_has_notes_and_ranks_standardized_weights(tmp_path):
    async with run_app(write_noisy_units(tmp_path), preset="practical") as driver:
        await driver.press("t", "$")
        driver.assert_text_visible("Cross-validation:", "results and 1 note")
        await driver.press("r")
        driver.assert_text_visible("5-fold CV", "of 70 right", "95% interval", "balanced accuracy", "AUC 0.")
        driver.assert_text_visible("Samples, predicted out of fold", "Note Duplicates", "N notes")
        await driver.press("N")
        driver.assert_text_visible("Notes", "of itself.")

        await driver.press("escape")
        await driver.resize(140, 40)
        noise_weight, grams_weight = abs(driver.session.model.weights.coef_[0])
        assert noise_weight > grams_weight
        assert [bar.name for bar in driver.query("#weight-chart").chart.bars] == ["grams", "noise"]
        x, y = driver.query("#weights").get_cell_region(0, 0).offset
        assert driver.text.splitlines()[y][x:].split()[0] == "grams"


async def test_refining_is_offered_until_the_model_matches_the_true_rule():
    async with run_app("lines") as driver:
        await driver.press("t", "$", "r")
        driver.assert_text_visible("right on 93 of 512 possible inputs", "f refine")
        await driver.press("f", "$", "r")
        driver.assert_text_visible("right on all 512 possible inputs")


async def test_a_pasted_input_is_predicted():
    async with run_app("points") as driver:
        await driver.press("t", "$", "r")
        await driver.paste("-2,0")
        driver.assert_text_visible("Try an input", "0.4")
