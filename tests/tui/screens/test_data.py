"""What Samples, Grid and Bits have in common."""

import pytest
from rich.cells import cell_len

from perceptron_tui.lessons.catalog import LESSONS
from tests.tui.driver import run_app
from tests.tui.screens.training import train_model


def get_contents(dataset):
    return dataset.schema, dataset.x.tobytes(), dataset.labels.tolist()


@pytest.mark.parametrize(
    ("lesson", "keys"),
    [
        ("points", "7 enter"),
        ("points", "x"),
        ("points", "y"),
        ("points", "right right space"),
        ("points", "p a"),
        ("lines", "5 a"),
        ("lines", "enter 2"),
        ("lines", "g"),
        ("lines", "] = space enter"),
        ("bits", "space a"),
        ("bits", "enter space"),
        ("bits", "g 5 0 enter"),
        ("digits", "] ] x"),
    ],
)
async def test_each_edit_can_be_undone_and_redone(lesson, keys):
    async with run_app(lesson) as driver:
        before = get_contents(driver.dataset)
        await driver.press(*keys.split())
        after = get_contents(driver.dataset)
        assert after != before
        await driver.press("u")
        assert get_contents(driver.dataset) == before
        await driver.press("U")
        assert get_contents(driver.dataset) == after


@pytest.mark.parametrize("lesson", LESSONS)
async def test_panels_fill_the_terminal_at_every_size(lesson):
    async with run_app(lesson) as driver:
        for width, height in ((60, 20), (80, 24), (100, 36), (160, 48)):
            await driver.resize(width, height)
            lines = driver.text.splitlines()
            assert [cell_len(line) for line in lines] == [width] * height
            assert lines[-1].rstrip().endswith("? help  q quit")
            panel_lines = lines[1 : -1 - driver.query("GuideBar").region.height]
            assert len(panel_lines) >= height - 4, driver.text
            assert all(line[0] in "╭│╰" and line[-1] in "╮│╯" for line in panel_lines), driver.text


@pytest.mark.parametrize(
    ("name", "lesson", "keys"),
    [
        ("samples", "points", "down"),
        ("cell_editor", "points", "down enter"),
        ("point_editor", "points", "p right up"),
        ("grid", "lines", "1 4 7"),
        ("drawing", "digits", "space L L L 1 j 1 j 1 j 1 j j 1 j"),
        ("bits", "bits", "space"),
    ],
)
async def test_snapshots(name, lesson, keys):
    async with run_app(lesson) as driver:
        await train_model(driver)
        if name == "drawing":
            driver.assert_text_visible("Draw a digit")
        await driver.press(*keys.split())
        driver.assert_snapshot(f"{name}_80x24")
        await driver.resize(140, 40)
        driver.assert_snapshot(f"{name}_140x40")
