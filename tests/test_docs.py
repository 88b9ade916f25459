"""The manual's commands and examples run, and print what it says."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from textual.binding import Binding

from perceptron_tui.core.enums import Course
from perceptron_tui.tui.keymap import format_key_label
from perceptron_tui.tui.screens.registry import iterate_screen_classes
from tests.cli.runner import run_cli_json
from tests.tui.driver import build_key_event

PROJECT_ROOT = Path(__file__).parent.parent
PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]


def parse_console_examples(page):
    """Return one list per `$` prompt in the page's console blocks: the command, then its expected lines."""
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    return [
        part.splitlines() for block in blocks for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if parse_console_examples(page)], ids=lambda page: page.name
)
def test_commands_print_the_documented_lines(page, tmp_path):
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, *expected_lines in parse_console_examples(page):
        process = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | {"PATH": search_path},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        for line in expected_lines:
            assert line in process.stdout.splitlines(), f"{command}\n{process.stdout}"


def test_python_examples_print_the_documented_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failure_count, example_count = doctest.testfile(
        str(PROJECT_ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8"
    )
    assert example_count > 0 and failure_count == 0


def test_each_course_has_its_documented_options_and_converges_on_the_points_lesson():
    section = (PROJECT_ROOT / "docs" / "rules.md").read_text().partition("## Matching a course")[2]
    rows = re.findall(r"^\| (`[a-z].*?) \| .* \| `(--.*?)` \|$", section.partition("\n#")[0], re.MULTILINE)
    options_by_course = {name: options for names, options in rows for name in re.findall("`(.+?)`", names)}
    assert set(options_by_course) == set(Course) - {Course.NONE}
    for course, options in options_by_course.items():
        expected = run_cli_json(f"train points --preset textbook {options}")
        actual = run_cli_json(f"train points --course {course}")
        assert actual["settings"] == expected["settings"] | {"course": course}
        assert actual["stop"] == "converged", course


def test_documented_keys_are_bound():
    bindings = [binding for screen in iterate_screen_classes() for binding in screen.BINDINGS]
    bound_keys = {binding.key for binding in Binding.make_bindings(bindings)}
    keys_by_label = {format_key_label(key): key for key in bound_keys}
    text = (PROJECT_ROOT / "docs" / "commands.md").read_text().partition("## Commands")[0]
    documented_keys = {
        keys_by_label.get(key) or build_key_event(key.removeprefix("\\")).key
        for line in re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
        for key in re.findall("`(.+?)`", line)
    }
    assert len(documented_keys) > 30 and documented_keys <= bound_keys


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_link_targets_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
