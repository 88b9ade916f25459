"""Opens a bundled lesson or a lesson file as a workspace."""

from functools import partial
from pathlib import Path

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.lessons.catalog import is_lesson
from perceptron_tui.lessons.data_files import DataDirectory
from perceptron_tui.lessons.guide import Guide
from perceptron_tui.lessons.lesson import Lesson
from perceptron_tui.lessons.reader import load_lesson, parse_lesson, read_lesson_text
from perceptron_tui.lessons.validation import prefix_errors_with_key
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.formats.source import prefix_errors_with_path
lazy from perceptron_tui.formats.to_dataset import load_dataset
lazy from perceptron_tui.workspace.storage import is_workspace_file, load_workspace


def open_lesson(source: str, progress: ProgressCallback | None = None) -> Workspace:
    """`source` is the name of a bundled lesson, or the path of a lesson file."""
    if is_lesson(source):
        return _create_workspace(load_lesson(source), source)
    path = Path(source)
    directory = DataDirectory(path.parent, partial(_load_dataset, progress))
    with prefix_errors_with_path(source):
        return _create_workspace(parse_lesson(read_lesson_text(path), directory), source)


def _create_workspace(lesson: Lesson, source: str) -> Workspace:
    with prefix_errors_with_key("pretrained"):
        model = TrainingRun(lesson.dataset, lesson.config).build_model() if lesson.is_pretrained else None
    return Workspace(
        lesson.title,
        lesson.dataset,
        lesson.config,
        text=lesson.text,
        lesson=lesson.catalog_name,
        guide=Guide(lesson.steps),
        is_pretrained=lesson.is_pretrained,
        source_arguments=(source,),
        model=model and model.with_cutoff(lesson.config.cutoff),
    )


def _load_dataset(progress: ProgressCallback | None, path: Path, options: ReadOptions) -> Dataset:
    if not is_workspace_file(path):
        return load_dataset(str(path), options, progress).dataset
    reject_read_options(options)
    return load_workspace(path, allow_external_arrays=False).dataset


def reject_read_options(read_options: ReadOptions) -> None:
    for name, value in vars(read_options).items():
        if value:
            raise InputError(t"{Parameter(name)} applies only to data files")
