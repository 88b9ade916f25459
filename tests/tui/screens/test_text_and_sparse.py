from perceptron_tui.formats.typed_input import format_sparse_sample
from tests.tui.driver import run_app


async def test_train_lists_the_strongest_words_and_a_sentence_is_explained_word_by_word():
    async with run_app("spam") as driver:
        driver.assert_text_visible("Win a free prize now")
        # The first message is spam and scores 0, so each of its words gains 1.
        await driver.press("t", "n")
        driver.assert_text_visible("Strongest words", "prize +1", "none yet")
        await driver.press("$", "r", "i", *"claim", "space", *"zorg")
        weight = driver.session.model.weights.coef_[0, driver.session.model.input_names.index("claim")]
        driver.assert_text_visible(f"claim +{weight:g}", "zorg ?")


async def test_a_row_of_ten_million_features_is_shown_edited_trained_and_tried_as_pairs(tmp_path):
    path = tmp_path / "wide.svm"
    path.write_text("1 5:1 10000000:1\n-1 9:1 30000:1\n1 5:1\n-1 9:1\n")
    async with run_app(str(path), size=(140, 40)) as driver:
        driver.assert_text_visible("5:1 10000000:1")
        await driver.press("down", "down", *"5:2", "enter")
        assert format_sparse_sample(driver.dataset.x[2:3], driver.dataset.schema) == "5:2"
        await driver.press("v", "t", "$", "v", "r", "i", *"9:3")
        driver.assert_text_visible("predicted -1", "x₉ −3")
