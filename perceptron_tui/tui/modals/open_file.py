"""Opens a workspace or a lesson file, or previews a data file."""

from pathlib import Path

from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.lessons.catalog import is_lesson_file
from perceptron_tui.tui.modals.file_picker import FilePickerModal
lazy from perceptron_tui.formats.registry import read_table
lazy from perceptron_tui.tui.app import PerceptronApp
lazy from perceptron_tui.tui.modals.import_choices import ImportChoices
lazy from perceptron_tui.tui.modals.import_preview import ImportPreviewModal
lazy from perceptron_tui.workspace.storage import is_workspace_file


def open_file_picker(app: PerceptronApp) -> None:
    app.push_screen(FilePickerModal("Open a data file or a workspace", lambda path: open_path(app, path)))


def open_path(app: PerceptronApp, path: Path) -> None:
    def read_file(report_progress: ProgressCallback) -> ImportChoices:
        return ImportChoices.apply(read_table(str(path), report_progress), ReadOptions())

    def show_preview(choices: ImportChoices) -> None:
        app.open_modal(ImportPreviewModal(path, choices), app.open_workspace)

    if is_lesson_file(path.name) or is_workspace_file(path):
        app.open_source(str(path.absolute()))
    else:
        app.run_job(f"Reading {path.name}", read_file, show_preview, cancellable=True)
