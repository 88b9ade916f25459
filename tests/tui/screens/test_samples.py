import numpy as np
import pytest

from perceptron_tui.core.data.schema import UNLABELLED
from tests.tui.driver import run_app
from tests.tui.screens.training import train_model


def get_table_rows(driver):
    """Return the words of each visible row, without the header."""
    table = driver.query("#samples")
    return [words for y in range(1, table.size.height) if (words := table.render_line(y).text.split())]


@pytest.fixture
def pets_path(tmp_path):
    path = tmp_path / "pets.csv"
    path.write_text("size,colour,kind\n1,red,cat\n9,red,dog\n5,red,fox\n2,blue,cat\n8,blue,dog\n")
    return path


async def test_typing_a_number_edits_the_cell_under_the_cursor():
    async with run_app("points") as driver:
        await driver.press("down", "right")
        await driver.submit("-8.5")
        assert driver.dataset.x[1].tolist() == [-1.25, -8.5]
        assert get_table_rows(driver)[1][:3] == ["2", "-1.25", "-8.5"]


async def test_an_invalid_cell_is_rejected_and_stays_in_the_editor():
    async with run_app("points") as driver:
        for text in ("1.2.3", "inf", "NaN"):
            await driver.press("enter")
            await driver.submit(text)
            assert driver.query("#cell-input").value == text
            driver.assert_text_visible(f'"{text}" is not a')
            await driver.press("escape")
        assert not driver.query("#cell-editor").display
        assert driver.dataset.x[0, 0] == -2


async def test_an_unchanged_cell_is_not_an_edit_and_screen_keys_do_nothing_in_the_editor():
    async with run_app("points") as driver:
        await driver.press("enter", "enter")
        assert not driver.session.can_undo

        await driver.press("home")
        await driver.press("enter", "down", "pagedown", "7", "enter")
        assert driver.dataset.x[:2, 0].tolist() == [7, -1.25]


async def test_a_second_click_on_a_cell_edits_it_and_a_click_elsewhere_cancels():
    async with run_app("points") as driver:
        position = driver.find_text("-0.5")
        await driver.click(position)
        await driver.click(position)
        assert driver.query("#cell-input").value == "-0.5"
        await driver.type_text("4")
        await driver.click(driver.find_text("Guide:"))
        assert not driver.query("#cell-editor").display
        assert not driver.session.can_undo


async def test_space_cycles_a_category_and_a_class(pets_path):
    async with run_app(pets_path) as driver:
        await driver.press("right", "space", "right", "space")
        assert get_table_rows(driver)[0][1:] == ["1", "blue", "■", "dog"]


async def test_a_new_class_that_sorts_first_preserves_other_labels():
    async with run_app("points") as driver:
        await driver.press("=")
        await driver.submit("-1")
        driver.assert_text_visible('Create the class "-1"?')
        assert not driver.session.can_undo
        await driver.press("enter")
        assert driver.dataset.schema.format_labels(driver.dataset.labels) == ["-1", "1", "1", "0", "0", "0"]


async def test_rows_pasted_from_a_spreadsheet_are_added():
    async with run_app("points") as driver:
        await driver.paste("0.5\t-3\t1\r\n2\t2\tnew\r\n")
        driver.assert_text_visible("This paste creates 1 class: new.")
        await driver.press("y")
        driver.assert_text_visible("Added 2 samples.")
        assert driver.dataset.x[-2:].tolist() == [[0.5, -3], [2, 2]]
        assert driver.dataset.schema.format_labels(driver.dataset.labels[-3:]) == ["0", "1", "new"]


async def test_pasted_rows_without_a_label_stay_unlabelled_and_show_their_prediction():
    async with run_app("points") as driver:
        await train_model(driver)
        await driver.paste("-3\t0\n3\t0\n")
        driver.assert_text_visible("2 without a label")
        assert driver.dataset.labels[-2:].tolist() == [UNLABELLED, UNLABELLED]
        # The lesson's unit is -0.3 x0 + 0.025 x1 - 0.2 > 0.
        assert get_table_rows(driver)[-2:] == [
            ["7", "-3", "0", "?", "→", "1"],
            ["8", "3", "0", "?", "→", "0"],
        ]


async def test_each_row_is_marked_correct_or_incorrect_after_training():
    async with run_app("points") as driver:
        await train_model(driver)
        await driver.press("right", "right", "space")
        assert [words[-1] for words in get_table_rows(driver)] == list("✗✓✓✓✓✓")


async def test_rows_have_their_line_number_in_the_table_and_in_messages(pets_path):
    async with run_app(pets_path) as driver:
        assert [words[0] for words in get_table_rows(driver)] == ["2", "3", "4", "5", "6"]
        await driver.press("G")
        await driver.submit("4")
        await driver.press("x")
        driver.assert_text_visible("Deleted row 4.")
        assert driver.dataset.x[:, 0].tolist() == [1, 9, 2, 8]
        await driver.press("G")
        await driver.submit("4")
        driver.assert_text_visible("Row 4 is not among the samples")


async def test_a_wide_table_goes_to_any_row():
    async with run_app("digits") as driver:
        await driver.press("tab", "G")
        await driver.submit("4,998")
        driver.assert_text_visible("r1c1", "4998")
        await driver.press("=", "3", "enter")
        assert driver.dataset.labels[4997] == 3


async def test_the_table_of_a_bit_string_shows_every_bit_in_80_columns():
    async with run_app("bits") as driver:
        await driver.press("tab")
        assert get_table_rows(driver)[1][1:22] == [str(bit) for bit in driver.dataset.x[1]]


async def test_conflicting_rows_are_marked_after_the_check():
    async with run_app("gates:xor") as driver:
        await driver.press("c")
        assert [words[0] for words in get_table_rows(driver)] == ["!1", "!2", "!3", "!4"]


async def test_an_empty_table_says_how_to_add_samples():
    async with run_app("points") as driver:
        await driver.press(*"xxxxxx")
        driver.assert_text_visible("No samples yet. a adds one")
        await driver.press("enter")
        driver.assert_text_visible("There are no samples yet; add one with a.")


async def test_names_and_values_are_never_markup(tmp_path):
    path = tmp_path / "markup.csv"
    path.write_text("[b]x[/],[red]c\n" + "[@click=q]a,[/]\n[i]b,\x1b[2J\n" * 2)
    async with run_app(path, size=(140, 40)) as driver:
        driver.assert_text_visible("[b]x[/]", "[red]c", "[@click=q]a", "[/]", r"\x1b[2J")
        await driver.press("enter")
        driver.assert_text_visible("Row 2, [b]x[/]")


async def test_a_tall_terminal_explains_the_selected_row():
    async with run_app("points", size=(140, 40)) as driver:
        await train_model(driver)
        await driver.press("end")
        # w·x is -0.3 * 0.25 + 0.025 * 1.75.
        driver.assert_text_visible("Verdict on row 6", "predicted 0 ✓", "w·x = −0.03125, bias = −0.2")


async def test_a_textbook_score_is_plain_and_a_feature_named_b_is_not_the_bias(tmp_path):
    path = tmp_path / "letters.csv"
    path.write_text("a,b,y\n1,2,yes\n-1,-1,no\n")
    async with run_app(path, size=(140, 40)) as driver:
        await train_model(driver)
        # One update from zero weights gives w = (1, 2) and a bias of 1.
        driver.assert_text_visible("w·x = 5, bias = 1", "b +4")


async def test_practical_contributions_are_said_to_be_relative(pets_path):
    async with run_app(pets_path, size=(140, 40), preset="practical") as driver:
        await train_model(driver)
        driver.assert_text_visible("relative to a typical row")
        assert "w·x" not in driver.text


async def test_dragging_a_point_moves_only_that_sample():
    async with run_app("points") as driver:
        before = driver.dataset.x
        plot = driver.query("#plot")
        x, y = plot.content_region.offset + plot.viewport.to_cell(*before[2])
        await driver.drag((x, y), (x + 3, y - 1), (x + 6, y - 2))
        after = driver.dataset.x
        assert (after[2] > before[2]).all()
        assert np.array_equal(np.delete(after, 2, axis=0), np.delete(before, 2, axis=0))
        await driver.press("u")
        assert np.array_equal(driver.dataset.x, before)
