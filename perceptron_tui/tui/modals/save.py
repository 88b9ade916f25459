"""Saves the workspace to a file."""

from functools import partial
from pathlib import Path

from perceptron_tui.tui.modals.menu import ConfirmModal
from perceptron_tui.tui.modals.output_path import prompt_for_output_path, suggest_file_stem
from perceptron_tui.tui.text import format_error
from perceptron_tui.workspace.recent import WORKSPACE_SUFFIX
from perceptron_tui.workspace.storage import SaveConflictError
lazy from perceptron_tui.tui.app import PerceptronApp


def open_save(app: PerceptronApp) -> None:
    session = app.session
    suggestion = str(session.path or suggest_file_stem(session.workspace.title) + WORKSPACE_SUFFIX)
    help_text = "It holds the data, the settings and the model. Work is autosaved as well."
    prompt_for_output_path(app, "Save the workspace", suggestion, partial(_save_workspace, app), help_text)


def _save_workspace(app: PerceptronApp, path: Path, overwrite: bool = False) -> None:
    session = app.session

    def write_file(_: object) -> SaveConflictError | None:
        try:
            session.save(path, overwrite=overwrite)
        except SaveConflictError as conflict:
            return conflict
        return None

    def report_result(conflict: SaveConflictError | None) -> None:
        if conflict is None:
            app.notify(f"Wrote {path}.")
            return
        question = f"{format_error(conflict)} Replace it?"
        app.push_screen(
            ConfirmModal("Replace", question, "replace it", partial(_save_workspace, app, path, True))
        )

    app.run_job("Writing", write_file, report_result)
