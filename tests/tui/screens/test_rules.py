"""What the app shows for the other rules, the courses and the dual form."""

from perceptron_tui.core.enums import Algorithm, Course
from perceptron_tui.tui.modals.comparison import ComparisonModal
from tests.tui.driver import run_app


async def test_each_rule_explains_its_first_step():
    expected_texts = {
        "delta": ("t − s = 0 − 0.5 = −0.5", "Squared error"),
        "hebb": ("so y is −1", "b = 0.5 − 0.1 = 0.4"),
        "passive-aggressive": ("loss 1 − y·s = 1.5, step min(0.1, 1.5 / 1) = 0.1",),
        "logistic": ("t − σ(s) = 0 − 0.62246 = −0.62246",),
    }
    async with run_app("gates:and", bias="0.5") as driver:
        await driver.press("t")
        for algorithm, texts in expected_texts.items():
            driver.session.update_config({"algorithm": algorithm, "rate": "0.1", "epochs": 3})
            await driver.press("0", "n")
            driver.assert_text_visible(*texts)
        await driver.press("$", "i")
        await driver.type_text("1,1")
        driver.assert_text_visible("P(1) = ")


async def test_the_dual_form_and_the_vote_are_shown():
    async with run_app("gates:or", dual=True, keep="voted", course=Course.LI_HANG) as driver:
        await driver.press("t", "0", "n", "n")
        rows = [line.split("│")[1].split() for line in driver.text.splitlines() if "│" in line]
        assert ["row", "α", "G1", "G2", "G3", "G4"] in rows
        assert ["2", "1", "0", "1", "0", "1"] in rows
        assert ["4", "0", "0", "1", "1", "2"] in rows
        await driver.press("T", "$", "T")
        driver.assert_text_visible("Votes", "voters")
        await driver.press("r")
        driver.assert_text_visible("voter 1")


async def test_rules_and_runs_are_compared_on_the_same_rows():
    async with run_app("points", epochs=20) as driver:
        await driver.press("A")
        driver.assert_text_visible(*Algorithm, "Mistakes per epoch")
        await driver.press("down", "enter")
        assert driver.session.config.algorithm is Algorithm.DELTA

        await driver.press("t", "$")
        driver.session.update_config({"algorithm": "hebb", "seed": 7})
        await driver.press("0", "$", "R", "f")
        assert isinstance(driver.app.screen, ComparisonModal)
        driver.assert_text_visible("run 1", "run 2", " Cross-validation")
        await driver.press("enter")
        assert (driver.session.config.algorithm, driver.session.config.seed) == (Algorithm.DELTA, 7)
