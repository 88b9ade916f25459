from pathlib import Path

from tests.tui.driver import run_app


async def open_preview(driver, name):
    await driver.press("o")
    await driver.submit(name)


async def move_to_column(driver, name):
    await driver.press("home")
    while driver.query("#columns").cursor_row < get_listed_names(driver).index(name):
        await driver.press("down")


def get_listed_names(driver):
    region = driver.query("#columns").region
    lines = driver.text.splitlines()[region.y + 1 : region.bottom]
    return [line[region.x :].split()[0] for line in lines]


async def test_the_picker_enters_a_directory_and_the_preview_lists_likely_labels_first(pets_path):
    Path("data").mkdir()
    pets_path.move_into("data")
    async with run_app() as driver:
        await driver.press("o")
        await driver.submit("da", "pet")
        driver.assert_text_visible("40 rows, 3 features", "kind label", "name left out", "with the = key")
        assert get_listed_names(driver) == ["kind", "colour", "legs", "name", "weight"]


async def test_the_label_and_the_features_change_before_the_file_opens(pets_path):
    async with run_app() as driver:
        await open_preview(driver, "pets")
        await driver.press("down", "=", "down", "space")
        driver.assert_text_visible("colour label", "legs left out")
        await driver.press("enter")
        assert driver.dataset.schema.classes == ("blue", "grey", "red")
        assert driver.dataset.schema.feature_names == ("weight", "kind")
        assert "--exclude=legs" in driver.session.workspace.source_arguments


async def test_a_column_that_inference_left_out_can_be_used_and_left_out_again(pets_path):
    async with run_app() as driver:
        await open_preview(driver, "pets")
        await move_to_column(driver, "name")
        await driver.press("space")
        driver.assert_text_visible("name feature 40 categories")
        await driver.press("space", "home", "space")
        driver.assert_text_visible("The label cannot be a feature")
        await driver.press("enter")
        assert driver.dataset.schema.feature_names == ("weight", "colour", "legs")


async def test_a_column_is_made_categorical_and_a_token_missing(pets_path):
    async with run_app() as driver:
        await open_preview(driver, "pets")
        await move_to_column(driver, "legs")
        await driver.press("c", "m")
        await driver.submit("grey, -999")
        await driver.press("enter")
        categories = {feature.name: feature.categories for feature in driver.dataset.schema.features}
        assert categories == {"weight": (), "colour": ("blue", "red"), "legs": ("2", "4")}


async def test_a_column_is_read_as_text(pets_path):
    async with run_app() as driver:
        await open_preview(driver, "pets")
        await move_to_column(driver, "colour")
        await driver.press("t")
        driver.assert_text_visible("colour feature text")


async def test_a_file_without_a_label_opens_once_it_has_a_file_of_labels():
    Path("points.csv").write_text("a,b\n" + "".join(f"{n}.5,{n * n}.25\n" for n in range(40)))
    Path("answers.txt").write_text("yes\nno\n" * 20)
    async with run_app() as driver:
        await open_preview(driver, "points")
        await driver.press("enter")
        driver.assert_text_visible("No column looks like a class")
        await driver.press("L")
        await driver.submit("ans")
        await driver.press("enter")
        assert driver.dataset.schema.classes == ("no", "yes")


async def test_tab_completes_a_path_and_a_pasted_path_loses_its_quotes(pets_path):
    Path(".hidden.csv").touch()
    async with run_app() as driver:
        await driver.press("o")
        assert "hidden" not in driver.text
        await driver.press("p", "tab")
        assert driver.query("#path").value == "pets.csv"
        await driver.submit("/x")
        driver.assert_text_visible("Not a directory")
        await driver.press("ctrl+u")
        await driver.paste(f"'{pets_path}' ")
        await driver.press("enter")
        driver.assert_text_visible("40 rows")


async def test_names_with_control_characters_are_shown_as_text_and_still_open(pets_path):
    Path("[b]\x1b[2J").mkdir()
    pets_path.move_into("[b]\x1b[2J")
    async with run_app() as driver:
        await driver.press("o", "enter")
        driver.assert_text_visible(r"[b]\x1b[2J/")
        await driver.press("enter")
        driver.assert_text_visible("40 rows")


async def test_a_file_that_cannot_be_read_is_reported_and_the_work_stays():
    Path("empty.csv").touch()
    Path("old.perceptron").write_text("junk")
    async with run_app("gates") as driver:
        await open_preview(driver, "empty")
        driver.assert_text_visible("is empty")
        await open_preview(driver, "old")
        driver.assert_text_visible("is damaged", "gates: OR")


async def test_the_label_of_an_opened_file_is_changed_on_the_columns_screen(pets_path):
    async with run_app(pets_path) as driver:
        await driver.press("C", "G")
        await driver.submit("colour")
        await driver.press("L")
        assert driver.dataset.schema.label_name == "colour"
