import pytest

from tests.tui.driver import run_app

# The source, and the keys that open each modal.
MODALS = {
    "new_dataset": (None, "n"),
    "new_samples": (None, "n s"),
    "new_table": (None, "n t"),
    "new_grid": (None, "n g"),
    "new_bits": (None, "n b"),
    "generate_points": (None, "n p"),
    "file_picker": (None, "o"),
    "import_preview": (None, "o enter"),
    "delete_autosave": ("gates", "x escape up x"),
    "settings": ("gates", "s"),
    "gate": ("gates", "g"),
    "add_feature": ("gates", "C a"),
    "add_sample": ("animals", "a"),
    "generate_bits": ("bits", "g"),
    "save": ("gates", "w"),
    "export": ("gates", "X"),
    "weights": ("gates", "t W"),
    "runs": ("gates", "t $ g x enter $ R"),
    "try_input": ("gates", "t $ i 1 , 0"),
}


@pytest.mark.parametrize("name", MODALS)
async def test_a_modal_matches_its_snapshots_and_fits_the_smallest_terminal(name, pets_path):
    source, keys = MODALS[name]
    async with run_app(source) as driver:
        await driver.press(*keys.split())
        driver.assert_snapshot(f"modal_{name}_80x24", "#dialog")
        await driver.resize(140, 40)
        driver.assert_snapshot(f"modal_{name}_140x40", "#dialog")
        await driver.resize(60, 20)
        dialog = driver.query("#dialog")
        assert dialog.region.right <= 60
        assert dialog.region.bottom <= 19
        for widget in dialog.displayed_children:
            assert dialog.content_region.contains_region(widget.region), driver.text
