"""Predicts a file, and exports the predictions or the mistakes of the open data."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.report import describe_file_predictions
from perceptron_tui.formats.align import load_with_schema
from perceptron_tui.formats.predictions import (
    ALL_COLUMNS,
    DatasetPredictions,
    FilePredictions,
    predict_dataset,
    predict_rows,
)
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.formats.writers.tables import Columns, export_columns
from perceptron_tui.tui.modals.file_picker import FilePickerModal
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.tui.modals.output_path import (
    prompt_for_output_path,
    suggest_file_stem,
    write_after_confirmation,
)
from perceptron_tui.tui.text import format_message
lazy from perceptron_tui.tui.app import PerceptronApp

NO_MODEL_MESSAGE = "there is no model to predict with yet; train first"
STALE_NOTE = "the model is stale: the data or settings changed after it was trained"
FORMAT_HELP = "The suffix selects the format: .csv or .parquet."
# More would push the choices of the dialog off a screen of 24 rows.
MAX_LISTED_NOTES = 4


def open_file_prediction(app: PerceptronApp) -> None:
    model = app.session.model
    if model is None:
        raise InputError(NO_MODEL_MESSAGE)
    app.push_screen(FilePickerModal("Predict a file", partial(_predict_file, app, model)))


def _predict_file(app: PerceptronApp, model: Model, path: Path) -> None:
    def predict(report_progress: ProgressCallback) -> FilePredictions:
        # Path drops the ./ that tells a file named - from standard input.
        source = "./-" if path == Path("-") else str(path)
        return predict_rows(model, load_with_schema(source, model.schema, progress=report_progress))

    app.run_job(f"Predicting {path.name}", predict, partial(_show_file_result, app, path), cancellable=True)


def _show_file_result(app: PerceptronApp, source_path: Path, predictions: FilePredictions) -> None:
    def reject_source_path(path: Path) -> None:
        if path.exists() and source_path.exists() and path.samefile(source_path):
            raise InputError("that is the file being predicted; choose another name")

    def prompt_for_path(column_names: Sequence[str]) -> None:
        file_name = f"{suggest_file_stem(source_path.name)}-predictions.csv"
        build_columns = partial(predictions.build_columns, column_names)
        _prompt_for_table(app, "Write the predictions", file_name, build_columns, "", reject_source_path)

    notes = [
        f"predicted {format_count(len(predictions.y_pred), 'row')}",
        *describe_file_predictions(predictions.correct_mask, predictions.filled_count),
        *([STALE_NOTE] if app.session.is_stale else []),
        *predictions.rows.notes[:MAX_LISTED_NOTES],
    ]
    if (hidden_count := len(predictions.rows.notes) - MAX_LISTED_NOTES) > 0:
        notes.append(f"and {format_count(hidden_count, 'more note')}")
    items = [MenuItem("w", "Write the predictions", partial(prompt_for_path, ()))]
    if not predictions.rows.table.sparse_columns:
        items.append(
            MenuItem("a", "Write them with all the file's columns", partial(prompt_for_path, [ALL_COLUMNS]))
        )
    app.push_screen(MenuModal(source_path.name, items, [f"{format_message(note)}." for note in notes]))


def open_prediction_export(app: PerceptronApp, only_mistakes: bool) -> None:
    session = app.session
    result, model, dataset = session.result, session.compatible_model, session.dataset
    if not session.has_model:
        raise InputError(NO_MODEL_MESSAGE)
    if model is None:
        raise InputError("the features or classes changed after the model was trained; train again")
    # Without a run, only an evaluation that has test rows knows what the model was trained on.
    model_evaluation = session.model_evaluation
    saved_evaluation = (
        model_evaluation.evaluation if model_evaluation and model_evaluation.evaluation.test else None
    )

    def predict(report_progress: ProgressCallback) -> DatasetPredictions:
        def check_cancellation() -> bool:
            """report_progress raises OperationCancelledError after a cancellation."""
            report_progress(0)
            return False

        if result is None:
            return predict_dataset(model, dataset, saved_evaluation)
        return predict_dataset(result.model, result.run.dataset, result.evaluate(check_cancellation))

    app.run_job("Predicting", predict, partial(_prompt_for_rows, app, only_mistakes), cancellable=True)


def _prompt_for_rows(app: PerceptronApp, only_mistakes: bool, predictions: DatasetPredictions) -> None:
    noun = "mistake" if only_mistakes else "prediction"
    rows = predictions.find_mistakes() if only_mistakes else np.arange(len(predictions.dataset))
    note = STALE_NOTE if app.session.is_stale else _describe_splits(predictions.evaluation)
    if not len(rows):
        app.notify(f"There are no {noun}s to export.")
        return
    file_name = f"{suggest_file_stem(app.session.workspace.title)}-{noun}s.csv"
    title = f"Export {format_count(len(rows), noun)}"
    _prompt_for_table(app, title, file_name, partial(predictions.build_columns, rows), note)


def _describe_splits(evaluation: Evaluation | None) -> str:
    if evaluation is None:
        return "the model may have been trained on these rows"
    if evaluation.test is None:
        return "the model was trained on these rows"
    if not evaluation.fold_count:
        return 'the column "split" tells test rows from training rows'
    if len(evaluation.test.rows) < len(evaluation.train.rows):
        return 'the column "split" marks the rows that are predicted out of fold'
    return "each labelled row is predicted out of fold, by a model that was not trained on it"


def _prompt_for_table(
    app: PerceptronApp,
    title: str,
    file_name: str,
    build_columns: Callable[[], Columns],
    note: str,
    validate: Callable[[Path], object] | None = None,
) -> None:
    def write_table(path: Path) -> str:
        export_columns(build_columns(), path)
        return note

    help_text = f"{format_message(note)}. {FORMAT_HELP}" if note else FORMAT_HELP
    on_path = partial(write_after_confirmation, app, write_table)
    prompt_for_output_path(app, title, file_name, on_path, help_text, validate)
