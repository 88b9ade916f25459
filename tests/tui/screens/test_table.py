"""The table as a spreadsheet: finding, views, selection, and the way back from Results."""

import re

import pytest

from tests.tui.driver import run_app

PETS = """id,name,size,colour,kind
101,Tom,1,red,cat
102,Rex,9,red,dog
103,Kit,?,blue,cat
104,Max,8,blue,dog
105,Tim,2,red,cat
"""


@pytest.fixture
def pets_path(tmp_path):
    path = tmp_path / "pets.csv"
    path.write_text(PETS)
    return path


def get_listed_rows(driver):
    return driver.app.screen.samples.rows.tolist()


def get_label_names(driver):
    return driver.dataset.schema.format_labels(driver.dataset.labels)


async def test_enter_moves_down_tab_moves_right_and_a_block_is_pasted_over_cells():
    async with run_app("points") as driver:
        assert not {"find", "sort", "filter", "retrain"} & set(driver.text.splitlines()[-1].split())
        await driver.submit("8.1", "8.2")
        await driver.press("3", "tab", "4", "tab", "0", "tab", "5", "enter")
        assert driver.dataset.x[:4].tolist() == [[8.1, 1.75], [8.2, 0.25], [3, 4], [5, 2]]
        assert get_label_names(driver) == list("110000")
        await driver.press("right", "enter")
        await driver.paste("6\t1\r\n7\t1\r\n")
        assert driver.dataset.x[4:, 1].tolist() == [6, 7]
        assert get_label_names(driver) == list("110011")
        await driver.press("enter")
        await driver.paste("1\n2\n3\n")
        driver.assert_text_visible("The paste has 3 rows, and the table has 2")
        await driver.press("a")
        await driver.submit("1,2", "0")
        await driver.press("a")
        await driver.submit("3, 4, 1")
        assert driver.dataset.x[6:].tolist() == [[1, 2], [3, 4]]
        assert get_label_names(driver)[6:] == ["0", "1"]


async def test_selected_rows_of_a_view_are_edited_in_one_step(pets_path):
    async with run_app(pets_path) as driver:
        original = driver.dataset
        await driver.press("/")
        await driver.submit("DOG")
        assert driver.app.view_state.row_index == 1
        await driver.press("n", "n", "N")
        assert driver.app.view_state.row_index == 3
        await driver.press("left", "left", "S", "S")
        assert get_listed_rows(driver) == [1, 3, 4, 0, 2]
        await driver.press("|")
        await driver.submit("colour = red")
        driver.assert_text_visible("3 of 5 samples", "colour = red · sorted by size ↓")
        assert driver.dataset is original
        await driver.press("J", "Y")
        assert driver.app.clipboard == "102,Rex,9,red,dog\n105,Tim,2,red,cat\n".replace(",", "\t")
        driver.assert_text_visible("= label", "H test")
        await driver.press("=", "d", "tab")
        assert get_label_names(driver) == ["cat", "dog", "cat", "dog", "dog"]
        await driver.press("u", "V", "H")
        assert driver.dataset.test_mask.tolist() == [False, False, False, False, True]
        driver.assert_text_visible("test 6")
        await driver.press("O")
        assert driver.dataset.row_ids.tolist() == [1, 4, 2, 3, 0]
        await driver.press("*", "x")
        driver.assert_text_visible("Deleted 3 rows", "No rows are left")
        await driver.press("u", "escape")
        assert get_listed_rows(driver) == [0, 1, 2, 3, 4]


async def test_the_counted_mistakes_open_and_stay_out_of_fold_while_they_are_fixed(tmp_path):
    # Each row has a word of its own, which only a model that was trained on that row can use.
    rows = (f"this is the review w{n} of a film,{'ab'[n * n % 7 % 2]}\n" for n in range(40))
    path = tmp_path / "reviews.csv"
    path.write_text("text,class\n" + "".join(rows))
    async with run_app(path) as driver:
        await driver.press("T", "r")
        count = int(re.search(r"m (\d+) mistakes", driver.text)[1])
        test = driver.session.model_evaluation.evaluation.test
        assert count == len(test.rows) - test.correct_count > 3
        await driver.press("m")
        expected_rows = test.rows[test.y_true != test.y_pred].tolist()
        assert get_listed_rows(driver) == expected_rows
        await driver.press("right", "space", "down", "x")
        samples = driver.app.screen.samples
        assert samples.dataset.row_ids[samples.rows].tolist() == [expected_rows[0], *expected_rows[2:]]
        verdicts = [samples.get_prediction(position).is_correct for position in range(len(samples))]
        assert verdicts == [True] + [False] * (count - 2)
        await driver.press("T", "R")
        driver.assert_text_visible("Changed: 1 relabelled, 1 deleted", "38 unchanged test rows")


async def test_a_confusion_cell_of_grid_data_opens_in_the_table_too():
    async with run_app("lines") as driver:
        await driver.press("T", "1", "2", "3", "a", "r", "right", "right", "enter", "tab")
        assert get_listed_rows(driver) == [5]
        driver.assert_text_visible("1 of 6 samples", "left: false positives")
