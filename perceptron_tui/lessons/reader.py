"""Reads a lesson file. Nothing in one is run, and each mistake is reported with its key."""

import tomllib
from dataclasses import replace
from pathlib import Path

from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.defaults import get_default_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import escape_control_characters, format_list, quote_text
from perceptron_tui.lessons.catalog import get_lesson_file_name
from perceptron_tui.lessons.data_files import DataDirectory
from perceptron_tui.lessons.documents import LessonDocument, StepDocument, Table
from perceptron_tui.lessons.guide import Goal, Step
from perceptron_tui.lessons.inline_data import build_inline_dataset
from perceptron_tui.lessons.lesson import Lesson
from perceptron_tui.lessons.placeholders import check_placeholders
from perceptron_tui.lessons.settings import check_config, convert_settings
from perceptron_tui.lessons.validation import convert_table, prefix_errors_with_key
lazy from perceptron_tui.formats.progress import ProgressTracker
lazy from perceptron_tui.formats.readers.lines import decode_text
lazy from perceptron_tui.formats.source import open_input

MAX_FILE_BYTES = 2_000_000
_BUNDLED_DIRECTORY = Path(__file__).with_name("files")
_MAX_NESTING_DEPTH = 8
_MAX_INTEGER = 2**63
# Word processors and web pages substitute these characters, and they are hard to see in an editor.
_LOOKALIKE_REMEDIES = {
    "\N{NO-BREAK SPACE}": "a no-break space; replace it with an ordinary space",
    "\N{MINUS SIGN}": "a typographic minus sign; replace it with -",
    **dict.fromkeys("“”„‘’", 'a curly quotation mark; replace it with "'),
}


def load_lesson(source: str) -> Lesson:
    """Load a bundled lesson by a name such as `gates`, or a name and a variant such as `gates:xor`."""
    text = (_BUNDLED_DIRECTORY / get_lesson_file_name(source)).read_text("utf-8")
    return replace(parse_lesson(text), catalog_name=source)


def read_lesson_text(path: Path) -> str:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError("a lesson must be a regular file, not a device or a pipe")
    with open_input(str(path), ProgressTracker(None)) as source:
        content = source.read_prefix(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"it is past the limit of {MAX_FILE_BYTES:,} bytes; move its rows to data.path")
    return decode_text(content).removeprefix("\ufeff")


def parse_lesson(text: str, directory: DataDirectory | None = None) -> Lesson:
    """Without `directory`, the data must be inline or generated."""
    document = convert_table(_parse_toml(text), LessonDocument, "")
    _check_text(document.text, "text")
    if document.based_on:
        with prefix_errors_with_key("based_on"):
            get_lesson_file_name(document.based_on)
    settings = convert_settings(document.settings, "settings")
    steps = tuple(_convert_step(table, f"steps[{number}]") for number, table in enumerate(document.steps, 1))
    if directory and "path" in document.data:
        dataset = directory.load_table(document.data)
    else:
        dataset = build_inline_dataset(document.data)
    for number, step in enumerate(steps, 1):
        if step.goal and (goal_error := find_goal_error(step.goal, dataset)):
            raise InputError(f"steps[{number}].goal.{goal_error}")
    if dataset.test_mask is not None and not settings.keys() & {"test", "folds"}:
        settings["test"] = "given"
    with prefix_errors_with_key("settings"):
        config = update_config(get_default_config(dataset), settings)
        check_config(config, dataset)
    title = escape_control_characters(document.title)
    return Lesson(
        title, document.text.strip(), dataset, config, steps, document.pretrained, document.based_on
    )


def _parse_toml(text: str) -> Table:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1].strip()
        location = f"line {error.lineno:,}, {quote_text(line)}" if line else f"line {error.lineno:,}"
        problem = escape_control_characters(error.msg[:1].lower() + error.msg[1:200])
        if remedy := _LOOKALIKE_REMEDIES.get(error.doc[error.pos : error.pos + 1]):
            problem = f"column {error.colno:,} has {remedy}"
        raise InputError(f"{location}: not valid TOML: {problem}") from None
    except RecursionError, ValueError:
        raise InputError("a value is nested too deeply, or a number has too many digits") from None
    for name, value in table.items():
        _check_value(value, name, depth=1)
    return table


def _check_value(value: object, key: str, depth: int) -> None:
    """Reject what tomllib accepts, but would overflow the stack or the conversion of an integer to text."""
    if depth > _MAX_NESTING_DEPTH:
        raise InputError(f"{quote_text(key)}: it is nested too deeply")
    if isinstance(value, int) and abs(value) > _MAX_INTEGER:
        raise InputError(f"{quote_text(key)}: an integer is too large; write it as text")
    if isinstance(value, dict):
        for name, item in value.items():
            _check_value(item, f"{key[:100]}.{name}", depth + 1)
    elif isinstance(value, list):
        for item in value:
            _check_value(item, key, depth + 1)


def _check_text(text: str, key: str) -> None:
    with prefix_errors_with_key(key):
        check_placeholders(text)


def _convert_step(table: Table, key: str) -> Step:
    document = convert_table(table, StepDocument, key)
    _check_text(document.text, f"{key}.text")
    _check_text(document.note, f"{key}.note")
    goal = None if document.goal is None else _convert_goal(document.goal, f"{key}.goal")
    return Step(" ".join(document.text.split()), goal, " ".join(document.note.split()))


def _convert_goal(value: str | Table, key: str) -> Goal:
    table: Table = {value: True} if isinstance(value, str) else value
    if isinstance(table.get("settings"), dict):
        table = table | {"settings": convert_settings(table["settings"], f"{key}.settings") or None}
    goal = convert_table(table, Goal, key, "goal")
    if goal == Goal():
        raise InputError(f"{key}: it has no condition; leave it out for a step that is only read")
    return goal


def find_goal_error(goal: Goal, dataset: Dataset) -> str | None:
    """Return the condition that this data rules out, and why."""
    schema = dataset.schema
    if goal.predicted is not None and goal.predicted not in schema.classes:
        is_output_list = schema.is_multilabel and set(goal.predicted.split("+")) <= {*schema.classes, "none"}
        if not is_output_list:
            return f"predicted: {quote_text(goal.predicted)} is not one of {format_list(schema.classes)}"
    if dataset.ground_truth is None and (goal.verified or goal.misclassified):
        return f"{'verified' if goal.verified else 'misclassified'}: it needs data.true_rule"
    return None
