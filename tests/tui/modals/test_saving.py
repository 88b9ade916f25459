import json
import shlex
from pathlib import Path

import pytest

from perceptron_tui.workspace.storage import load_workspace, save_workspace
from tests.cli.runner import run_cli
from tests.tui.driver import run_app


async def test_a_workspace_gets_its_suffix_and_is_saved_again_without_a_question():
    async with run_app("points") as driver:
        await driver.press("w")
        await driver.submit("mine")
        driver.assert_text_visible("Wrote mine.perceptron.")
        await driver.press("x", "w", "enter")
    assert len(load_workspace(Path("mine.perceptron")).dataset) == 5


async def test_saving_over_the_changes_of_another_copy_asks_first():
    path = Path("shared.perceptron")
    async with run_app("points") as driver:
        await driver.press("w")
        await driver.submit("shared")
        other = load_workspace(path)
        save_workspace(other.apply_changes(title="the other copy"), path)
        await driver.press("x", "w", "enter")
        driver.assert_text_visible("changed by another program")
        await driver.press("enter")
        assert load_workspace(path).title == "the other copy"
        await driver.press("w", "enter", "y")
        assert len(load_workspace(path).dataset) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".", "is a directory"),
        ("missing/a", 'no directory "missing"'),
        ("n" * 300, "too long"),
        (" ", "a name"),
    ],
    ids=["directory", "no parent", "too long", "blank"],
)
async def test_an_invalid_path_is_rejected_in_the_prompt(text, message):
    async with run_app("gates") as driver:
        await driver.press("w")
        await driver.paste(text)
        await driver.press("enter")
        assert message in str(driver.query("#error-value").content)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
async def test_a_full_disk_is_reported_and_the_work_stays():
    Path("full.perceptron").symlink_to("/dev/full")
    async with run_app("points") as driver:
        await driver.press("x", "w")
        await driver.submit("full")
        await driver.press("y")
        driver.assert_text_visible("the disk is full")
        assert len(driver.dataset) == 5


async def test_after_a_failed_autosave_quitting_asks_until_the_work_is_saved(home_directory):
    (home_directory / "state").write_text("a file where the directory should be")
    async with run_app("points") as driver:
        await driver.press("x", "q")
        driver.assert_text_visible("Not saved")
        await driver.press("n", "w")
        await driver.submit("kept")
        assert driver.session.flush_autosave()


@pytest.mark.parametrize(
    ("key", "name", "expected"),
    [("d", "a.csv", "x1,x2,"), ("p", "a.py", "def predict"), ("t", "a.md", "| epoch")],
)
async def test_an_export_replaces_a_file_only_once_confirmed(key, name, expected):
    path = Path(name)
    path.write_text("precious")
    async with run_app("gates") as driver:
        await driver.press("t", "$", "X", key)
        await driver.submit(name)
        driver.assert_text_visible(f"{name} already exists")
        await driver.press("enter")
        assert path.read_text() == "precious"
        await driver.press("X", key)
        await driver.submit(name)
        await driver.press("y")
        assert expected in path.read_text()


async def test_a_trace_needs_steps_and_a_known_suffix():
    async with run_app("gates") as driver:
        await driver.press("X", "t")
        driver.assert_text_visible("no steps to export yet")
        await driver.press("t", "n", "X", "t")
        await driver.submit("trace.txt")
        assert ".csv, .md or .tex" in str(driver.query("#error-value").content)


async def test_the_model_and_the_trace_go_to_the_clipboard():
    async with run_app("gates") as driver:
        await driver.press("t", "$", "X", "P")
        namespace = {}
        exec(driver.app.clipboard, namespace)
        assert [namespace["predict"](x) for x in ([0, 0], [0, 1])] == ["0", "1"]
        await driver.press("X", "T")
        # A header, a rule, the start, and 5 epochs of 4 samples.
        assert len(driver.app.clipboard.splitlines()) == 23


async def test_the_copied_command_reproduces_the_run():
    async with run_app("points") as driver:
        await driver.press("s")
        await driver.submit("1/3")
        await driver.press("t", "$", "X", "c")
        command, run = driver.app.clipboard, driver.session.build_workspace().runs[-1]
    report = json.loads(run_cli(shlex.join([*shlex.split(command)[1:], "--json"])).stdout)
    assert (report["settings"]["rate"], sum(report["updates"])) == ("1/3", run.update_count)


async def test_after_refining_the_command_is_correct_or_asks_for_a_file():
    async with run_app("lines") as driver:
        await driver.press("t", "$", "f", "$", "X", "c")
        command, sample_count = driver.app.clipboard, len(driver.dataset)
        await driver.press("s")
        await driver.submit("0.2")
        await driver.press("X", "c")
        driver.assert_text_visible("No file holds this data")
    report = json.loads(run_cli(shlex.join([*shlex.split(command)[1:], "--json"])).stdout)
    assert report["train_samples"] == sample_count
