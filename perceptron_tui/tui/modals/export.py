"""Exports the trace, the model, the command, the data and results, to a file or to the clipboard."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.tui.modals.output_path import (
    prompt_for_output_path,
    suggest_file_stem,
    write_after_confirmation,
)
lazy from perceptron_tui.formats.writers.atomic import write_text
lazy from perceptron_tui.formats.writers.python import generate_python_source
lazy from perceptron_tui.formats.writers.tables import export_dataset
lazy from perceptron_tui.formats.writers.trace import export_trace, get_trace_writer, write_trace
lazy from perceptron_tui.tui.app import PerceptronApp
lazy from perceptron_tui.tui.modals.figure import open_figure_menu
lazy from perceptron_tui.tui.modals.predictions import open_file_prediction, open_prediction_export
lazy from perceptron_tui.workspace.command import build_train_command
lazy from perceptron_tui.workspace.lesson_export import check_lesson_path, export_lesson

# Terminals silently drop longer clipboard requests.
MAX_CLIPBOARD_BYTES = 70_000
# A step of a Markdown trace takes at least 20 bytes, so a longer trace is certain to be rejected.
MAX_CLIPBOARD_STEPS = MAX_CLIPBOARD_BYTES // 20


def _get_run(app: PerceptronApp) -> TrainingRun:
    if app.session.result is None:
        raise InputError("there are no steps to export yet; train first")
    return app.session.result.run


def _get_model(app: PerceptronApp) -> Model:
    if app.session.model is None:
        raise InputError("there is no model to export yet; train first")
    return app.session.model


def _get_file_stem(app: PerceptronApp) -> str:
    return suggest_file_stem(app.session.workspace.title)


def _copy_text(app: PerceptronApp, description: str, build_text: Callable[[], str]) -> None:
    def copy(text: str) -> None:
        if len(text.encode(errors="replace")) > MAX_CLIPBOARD_BYTES:
            raise InputError(f"{description} is too long for a terminal's clipboard; export it to a file")
        app.copy_to_clipboard(text)
        message = f"Sent {description} to the clipboard."
        app.notify(message if "\n" in text else f"{message}\n{text}")

    app.run_job("Copying", lambda _: build_text(), copy)


def _export_trace(app: PerceptronApp) -> None:
    run = _get_run(app)
    prompt_for_output_path(
        app,
        "Export the trace",
        f"{_get_file_stem(app)}-trace.csv",
        partial(write_after_confirmation, app, lambda path: export_trace(path, run, run.step_count)),
        "The suffix selects the format: .csv, .md or .tex.",
        validate=get_trace_writer,
    )


def _copy_trace(app: PerceptronApp) -> None:
    run = _get_run(app)

    def build_markdown() -> str:
        stream = io.StringIO()
        write_trace(stream, Path("trace.md"), run, min(run.step_count, MAX_CLIPBOARD_STEPS))
        return stream.getvalue()

    _copy_text(app, "the trace", build_markdown)


def _export_model(app: PerceptronApp) -> None:
    model = _get_model(app)
    prompt_for_output_path(
        app,
        "Export the model",
        f"{_get_file_stem(app).replace('-', '_')}_model.py",
        partial(write_after_confirmation, app, lambda path: write_text(path, generate_python_source(model))),
        "A predict function that needs only the standard library.",
    )


def _copy_model(app: PerceptronApp) -> None:
    _copy_text(app, "the model", partial(generate_python_source, _get_model(app)))


def _copy_command(app: PerceptronApp) -> None:
    _copy_text(app, "the command", partial(build_train_command, app.session.workspace, app.session.path))


def _export_data(app: PerceptronApp) -> None:
    write_dataset = partial(export_dataset, app.session.dataset)
    prompt_for_output_path(
        app,
        "Export the data, as .csv, .parquet or .svm",
        f"{_get_file_stem(app)}-data.{'svm' if app.session.dataset.is_sparse else 'csv'}",
        partial(write_after_confirmation, app, write_dataset),
    )


def _export_lesson(app: PerceptronApp) -> None:
    prompt_for_output_path(
        app,
        "Export a lesson",
        f"{_get_file_stem(app)}.toml",
        partial(write_after_confirmation, app, partial(export_lesson, app.session.workspace)),
        "The data, settings, text and steps, as a file to edit and share.",
        validate=check_lesson_path,
    )


def open_export_menu(app: PerceptronApp) -> None:
    items = [
        MenuItem("t", "The trace, to a CSV, Markdown or LaTeX file", partial(_export_trace, app)),
        MenuItem("T", "The trace as Markdown, to the clipboard", partial(_copy_trace, app)),
        MenuItem("p", "The model as standalone Python, to a file", partial(_export_model, app)),
        MenuItem("P", "The model as standalone Python, to the clipboard", partial(_copy_model, app)),
        MenuItem("c", "The command for this run, to the clipboard", partial(_copy_command, app)),
        MenuItem("d", "The data, to a file", partial(_export_data, app)),
        MenuItem("l", "A lesson, to a TOML file", partial(_export_lesson, app)),
        MenuItem(
            "r",
            "The predictions for the data, to a file",
            lambda: open_prediction_export(app, only_mistakes=False),
        ),
        MenuItem(
            "m", "Only the mistakes, to a file", lambda: open_prediction_export(app, only_mistakes=True)
        ),
        MenuItem("o", "The predictions for another file", lambda: open_file_prediction(app)),
        MenuItem("f", "A figure, to an SVG, PDF or PNG file", lambda: open_figure_menu(app)),
    ]
    app.push_screen(MenuModal("Export", items))
