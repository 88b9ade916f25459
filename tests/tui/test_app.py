"""What all screens share: navigation, input order, notifications, the footer, help and the palette."""

import gc
import threading

import pytest
from rich.cells import cell_len
from textual.content import Content

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.learning import backend
from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui import frame_priority
from perceptron_tui.tui.actions import list_active_actions
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from perceptron_tui.tui.text import format_key_markup
from perceptron_tui.workspace import background_gate
from perceptron_tui.workspace.screen_name import ScreenName
from tests.tui.driver import TIMEOUT_SECONDS, build_key_event, run_app


@pytest.mark.parametrize("lesson", LESSONS)
async def test_train_and_results_fill_the_terminal_with_complete_panels(lesson):
    async with run_app(lesson, refine=False) as driver:
        sizes = [(60, 20), (160, 48), (80, 24)]
        for keys in ("tn", "$", "r"):
            await driver.press(*keys)
            # Reversing starts each round at the current size, which saves a resize.
            sizes.reverse()
            for width, height in sizes:
                if driver.app.size != (width, height):
                    await driver.resize(width, height)
                lines = driver.text.splitlines()
                assert [cell_len(line) for line in lines] == [width] * height
                assert lines[-1].rstrip().endswith("? help  q quit")
                panel_lines = [line for line in lines[1:-1] if line[0] != " "]
                assert len(panel_lines) >= height - 3 - driver.query("GuideBar").region.height, driver.text
                assert all(line[0] in "╭│╰" and line[-1] in "╮│╯" for line in panel_lines), driver.text


async def test_background_work_and_garbage_collection_resume_without_a_timeout(monkeypatch):
    for module in (background_gate, frame_priority):
        monkeypatch.setattr(module, "MAX_WAIT_SECONDS", 2 * TIMEOUT_SECONDS)
    expected_thresholds = gc.get_threshold()
    async with run_app("points") as driver:
        await driver.press(*"t$dyu")
        assert driver.session.result.is_finished and driver.session.model_evaluation
        assert gc.get_threshold() == expected_thresholds


async def test_a_small_terminal_gets_a_notice_and_keys_still_work():
    async with run_app("gates") as driver:
        await driver.resize(59, 20)
        driver.assert_text_visible("at least 60×20", "59×20")
        await driver.press("t", "n")
        await driver.resize(80, 24)
        assert "60×20" not in driver.text
        assert driver.session.training_snapshot.step == 1


async def test_typed_ahead_keys_reach_the_screens_that_earlier_keys_open():
    async with run_app() as driver:
        await driver.send(*map(build_key_event, ["1", "?", "escape", "t", "n", "n", ":", *"preset", "enter"]))
        assert driver.app.screen_name is ScreenName.TRAIN
        assert driver.session.config.preset == "practical"


async def test_escape_leads_to_home_and_no_further():
    async with run_app("gates") as driver:
        await driver.press("t", "escape")
        assert driver.app.screen_name is ScreenName.DATA
        await driver.press("escape", "escape")
        assert driver.app.screen_name is ScreenName.HOME
        await driver.press("d")
        driver.assert_text_visible("gates: OR")


async def test_the_mouse_switches_tabs_and_presses_footer_keys():
    async with run_app("gates") as driver:
        for _ in range(2):
            await driver.click("#tab-train")
            assert driver.app.screen_name is ScreenName.TRAIN
            await driver.click(driver.find_text("n step"))
            await driver.click("#tab-data")
            assert driver.query("#tab-data").has_class("-active")
        assert driver.session.training_snapshot.step == 2
        # The footer gains a key here, so the keys after it are relabelled.
        await driver.press("y")
        await driver.click(driver.find_text("u undo"))
        assert len(driver.dataset) == 4


async def test_help_opens_on_the_primer_and_then_lists_every_key():
    async with run_app("gates") as driver:
        await driver.press("t")
        actions = [action for action in list_active_actions(driver.app.screen) if action.binding.id]
        await driver.press("?")
        driver.assert_text_visible("What a perceptron is", "w = w + rate·x", "the highest score wins")
        pages = ""
        for key in ("?", "pagedown", "pagedown"):
            await driver.press(key)
            pages += driver.text
        assert len(actions) > 30
        for action in actions:
            assert action.binding.tooltip[:40] in pages
            assert f" {action.name} " in pages

        await driver.press("escape", "d", "?")
        driver.assert_text_visible("What a perceptron is", "every key")
        await driver.press("?")
        first_action = list_active_actions(driver.app.screen_stack[1])[0]
        driver.assert_text_visible("Keys on Samples", first_action.binding.tooltip[:40])
        assert "Run or pause" not in driver.text


@pytest.mark.parametrize(
    ("query", "expected"),
    [("lesson gates:xnor", "gates: XNOR"), ("setting epochs", "Settings"), ("runs so far", "no runs yet")],
)
async def test_the_palette_finds_and_runs_a_command(query, expected):
    async with run_app("gates") as driver:
        await driver.press(":")
        await driver.submit(query)
        await driver.wait_until(lambda: expected in driver.text)


async def test_a_notification_shows_literal_text_until_the_next_key():
    async with run_app() as driver:
        driver.app.notify("[/b] and \x1b[2J", title="[red]")
        await driver.wait_until(lambda: r"[/b] and \x1b[2J" in driver.text)
        driver.assert_text_visible("[red]")
        await driver.press("down")
        assert "[red]" not in driver.text


async def test_escape_only_dismisses_a_titled_notification():
    async with run_app("gates") as driver:
        await driver.press("t", "I", "escape")
        assert driver.app.screen_name is ScreenName.TRAIN


@pytest.mark.parametrize(
    "text", ["`[` and `]`", "[b]x[/b] [/]", "a\\`b\\`\\[c]", "[@click=app.quit]x", "$a [$b"]
)
def test_key_markup_keeps_the_text_literal(text):
    assert Content.from_markup(format_key_markup(text)).plain.replace("\u200b", "") == text.replace("`", "")


async def test_keys_typed_during_a_job_are_delivered_after_it():
    async with run_app() as driver:
        may_finish = threading.Event()
        driver.app.run_job("Waiting", lambda _: may_finish.wait(), lambda _: driver.app.open_source("gates"))
        await driver.press("t", "n", wait=False)
        may_finish.set()
        await driver.wait_until_idle()
        assert driver.session.training_snapshot.step == 1


async def test_a_failed_job_is_reported_and_drops_the_keys_typed_during_it():
    may_finish = threading.Event()

    def fail(report_progress):
        report_progress(0.5)
        may_finish.wait()
        raise InputError("the disk is full")

    async with run_app() as driver:
        driver.app.run_job("Writing", fail, pytest.fail)
        await driver.wait_until(lambda: "50%" in driver.text)
        await driver.press("1", wait=False)
        may_finish.set()
        await driver.wait_until_idle()
        driver.assert_text_visible("The disk is full.")
        assert not driver.app.has_session


async def test_escape_cancels_a_job():
    def report_until_cancelled(report_progress):
        while not threading.Event().wait(0.01):
            report_progress(0.1)

    async with run_app() as driver:
        driver.app.run_job("Reading", report_until_cancelled, pytest.fail, cancellable=True)
        await driver.wait_until(lambda: "Reading" in driver.text)
        await driver.press("escape")
        assert "Reading" not in driver.text


async def test_the_theme_cycles_and_is_remembered():
    async with run_app() as driver:
        await driver.press("~", "~")
    async with run_app() as driver:
        assert driver.app.theme == "terminal"
        await driver.press("~")
        assert driver.app.theme == "dark"


async def test_a_16_colour_terminal_keeps_its_own_colours():
    async with run_app(capabilities=TerminalCapabilities(True, ColorDepth.ANSI)) as driver:
        await driver.press("~")
        assert driver.app.theme == "terminal"
        assert driver.text.isascii()


async def test_reopened_settings_show_the_current_workspace_and_not_what_was_cancelled():
    async with run_app("gates", rate="0.25") as driver:
        await driver.press("s", "x", "enter", "pagedown", "escape", "s")
        assert driver.query("#field-rate").value == "0.25"
        await driver.submit("3")
        assert driver.session.config.learning_rate == 3
        await driver.press("escape", "2", "s")
        assert driver.query("#field-rate").value == "0.1"
        await driver.submit("2")
        assert (driver.session.workspace.lesson, driver.session.config.learning_rate) == ("points", 2)


async def test_hidden_screens_apply_a_new_theme_and_size():
    async with run_app("gates") as driver:
        await driver.press("s", "escape", "t", "~")
        await driver.resize(140, 40)
        await driver.press("d")
        assert driver.query("WorkbenchHeader").styles.background.hex == "#E4E4E4"
        assert driver.app.screen.has_class("-wide", "-tall")
        await driver.press("s")
        assert driver.query("#dialog").styles.background.hex == "#EEEEEE"
        assert driver.query("#dialog").outer_size.width == 96


async def test_page_keys_in_an_empty_palette_do_nothing():
    async with run_app() as driver:
        await driver.send(*map(build_key_event, [":", "pagedown", *"zzzz"]))
        await driver.press("pagedown", "pageup", "escape", "1")
        assert driver.app.has_session


async def test_a_job_says_when_it_is_compiling(monkeypatch):
    may_finish = threading.Event()

    def compile_slowly(function, arguments, on_compile):
        on_compile()
        may_finish.wait(TIMEOUT_SECONDS)
        return function

    def job(report_progress):
        report_progress(0.2)
        backend.Compiler().call_compiled(abs, None, -1)

    monkeypatch.setattr(backend, "compile_function", compile_slowly)
    monkeypatch.setattr(backend, "_compiled_functions", {})
    async with run_app() as driver:
        driver.app.run_job("Training", job, lambda _: None)
        await driver.wait_until(lambda: "compiling the learning rule" in driver.text)
        may_finish.set()
        await driver.wait_until_idle()
