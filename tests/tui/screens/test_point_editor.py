import numpy as np

from tests.tui.driver import run_app


def locate_point(driver, point):
    """Return the screen position of a point in data coordinates."""
    plot = driver.query("#plot")
    return plot.content_region.offset + plot.viewport.to_cell(*point)


async def test_points_are_dropped_moved_and_deleted():
    async with run_app("points") as driver:
        await driver.press("p", "=", "a")
        dropped = driver.dataset.x[-1]
        assert driver.dataset.labels[-1] == 1
        await driver.press("enter")
        driver.assert_text_visible("put down")
        await driver.press("right", "up", "enter")
        assert len(driver.dataset) == 7
        assert (driver.dataset.x[-1] > dropped).all()
        await driver.press("x")
        assert len(driver.dataset) == 6
        await driver.press("x")
        driver.assert_text_visible("There is no point under the cursor")


async def test_dropped_points_have_round_coordinates():
    async with run_app("points") as driver:
        await driver.press("p", "right", "right", "right", "up", "a")
        assert all(len(repr(abs(value))) <= len("0.25") for value in driver.dataset.x[-1].tolist())


async def test_a_click_on_the_samples_plot_adds_a_point_there():
    async with run_app("points") as driver:
        await driver.click(locate_point(driver, (0.5, -0.5)))
        assert len(driver.dataset) == 7
        assert np.allclose(driver.dataset.x[-1], (0.5, -0.5), atol=0.3)
        driver.assert_text_visible("a drop")


async def test_one_click_grabs_a_point_and_the_next_drops_it():
    async with run_app("points") as driver:
        await driver.press("p")
        await driver.click(locate_point(driver, (1, 2)))
        await driver.click(locate_point(driver, (0.5, -0.5)))
        assert len(driver.dataset) == 6
        assert np.allclose(driver.dataset.x[3], (0.5, -0.5), atol=0.3)


async def test_undo_cancels_point_drag():
    async with run_app("points") as driver:
        await driver.press("p", "a", "right", "right", "right", "a", "enter", "u", "up", "up", "a")
        before = driver.dataset.x
        await driver.press("left", "left", "left", "space")
        assert np.array_equal(driver.dataset.x[:-1], before)


async def test_axis_limits_are_fixed_until_the_cursor_leaves_them():
    async with run_app("points") as driver:
        await driver.press("p")
        limits = driver.query("#plot").viewport.x_limits
        await driver.press("right", "a", "x")
        assert driver.query("#plot").viewport.x_limits == limits
        await driver.press(*"LLLLLL", "a")
        assert driver.query("#plot").viewport.x_limits[1] >= driver.dataset.x[-1, 0] > limits[1]


async def test_points_cannot_be_placed_along_a_category(tmp_path):
    path = tmp_path / "pets.csv"
    path.write_text("size,colour,kind\n1,red,cat\n9,red,dog\n2,blue,cat\n8,blue,dog\n")
    async with run_app(path) as driver:
        await driver.press("p", "a")
        driver.assert_text_visible("only along numeric features")
        assert len(driver.dataset) == 4


async def test_escape_returns_to_the_table():
    async with run_app("points") as driver:
        await driver.press("p", "escape", "7", "enter")
        assert driver.dataset.x[0, 0] == 7
