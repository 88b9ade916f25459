"""Exports a workspace as a lesson file."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.serialization import serialize_config
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.column_layout import ColumnLayout
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.options import format_option_value
from perceptron_tui.core.text import format_count
from perceptron_tui.formats.writers.atomic import write_text
from perceptron_tui.lessons.catalog import LESSON_SUFFIX, is_lesson_file
from perceptron_tui.lessons.documents import Table
from perceptron_tui.lessons.guide import Step
from perceptron_tui.lessons.inline_data import serialize_inline_dataset
from perceptron_tui.lessons.lesson import Lesson
from perceptron_tui.lessons.reader import MAX_FILE_BYTES, find_goal_error, parse_lesson
from perceptron_tui.lessons.settings import check_config
from perceptron_tui.lessons.writer import format_lesson
from perceptron_tui.workspace.command import diff_config
from perceptron_tui.workspace.recent import WORKSPACE_SUFFIX
from perceptron_tui.workspace.storage import save_workspace
from perceptron_tui.workspace.workspace import Workspace

MAX_INLINE_CELLS = 50_000


def check_lesson_path(path: Path) -> None:
    if not is_lesson_file(path.name):
        raise InputError(f"the name of a lesson file must end in {LESSON_SUFFIX}")


def export_lesson(workspace: Workspace, path: Path) -> str | None:
    """Write the lesson to `path`, and data that cannot be inline beside it. Return a note for the user."""
    original, config = workspace.dataset, workspace.config
    dataset = replace(original, unused_features=(), unused_x=None, excluded=None, layout=ColumnLayout())
    check_config(config, dataset)
    is_pretrained = workspace.is_pretrained and isinstance(config.initial_weights, tuple)
    steps = tuple(_remove_impossible_goal(step, dataset) for step in workspace.guide.steps)
    lesson = Lesson(workspace.title, workspace.text, dataset, config, steps, is_pretrained, workspace.lesson)
    settings = _serialize_settings(config, dataset)
    notes = []
    text = _format_with_inline_data(lesson, settings)
    if text is None:
        data_path = _find_unused_data_path(path)
        text = format_lesson(lesson, {"path": data_path.name}, settings)
        save_workspace(Workspace(workspace.title, dataset, config), data_path)
        notes.append(f"its data is in {data_path.name}, which must stay beside it")
    write_text(path, text)
    if steps != workspace.guide.steps:
        notes.append("left out the goals that this data can no longer meet")
    if original.unused_features:
        notes.append(f"left out {format_count(len(original.unused_features), 'unused column')}")
    return "; ".join(notes) or None


def _remove_impossible_goal(step: Step, dataset: Dataset) -> Step:
    """An edit may have renamed the class that a goal names, or removed the true rule."""
    return Step(step.text, note=step.note) if step.goal and find_goal_error(step.goal, dataset) else step


def _serialize_settings(config: TrainingConfig, dataset: Dataset) -> Table:
    """Return the preset, and the settings that differ from it."""
    values = serialize_config(config)
    settings = {name: values[name] for name in ["preset", *diff_config(config)]}
    if update_config(TrainingConfig(), settings) != config:
        settings = values
    if dataset.test_mask is not None:
        settings["test"] = values["test"]
    # TOML has no null, and the writer would give each number of a list its own line.
    return {
        name: format_option_value(value) if value is None or isinstance(value, list) else value
        for name, value in settings.items()
    }


def _format_with_inline_data(lesson: Lesson, settings: Table) -> str | None:
    """Return None if the data is too large, or has something that rows of TOML cannot hold."""
    dataset = lesson.dataset
    if dataset.is_sparse or dataset.x.size > MAX_INLINE_CELLS or dataset.sample_weights is not None:
        return None
    text = format_lesson(lesson, serialize_inline_dataset(dataset), settings)
    try:
        if len(text.encode()) > MAX_FILE_BYTES:
            return None
        parse_lesson(text)
    except InputError, UnicodeEncodeError:
        return None
    return text


def _find_unused_data_path(lesson_path: Path) -> Path:
    """An existing file is never replaced, because another lesson may name it."""
    stem = lesson_path.stem.replace("\\", "-").lstrip(".")
    for number in count(1):
        suffix = "" if number == 1 else f"-{number}"
        path = lesson_path.with_name(f"{stem}-data{suffix}{WORKSPACE_SUFFIX}")
        if not path.exists(follow_symlinks=False):
            break
    return path
