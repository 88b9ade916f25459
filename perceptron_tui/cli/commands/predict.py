"""The `predict` command."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

lazy import numpy as np

from perceptron_tui.cli import options
from perceptron_tui.cli.console import defer_notes, print_json, print_notes, print_result
from perceptron_tui.core.config.updates import parse_option
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import Number
from perceptron_tui.core.text import quote_text
lazy from perceptron_tui.cli.interrupts import DeferredSignals
lazy from perceptron_tui.cli.jobs import open_with_notes, train_with_progress
lazy from perceptron_tui.cli.output_files import MAX_DISPLAYED_PATH_LENGTH, OutputKind, resolve_output_paths
lazy from perceptron_tui.cli.progress import ProgressLine
lazy from perceptron_tui.core.models.model import Model
lazy from perceptron_tui.explain.report import (
    describe_file_predictions,
    describe_prediction,
)
lazy from perceptron_tui.formats.align import load_with_schema
lazy from perceptron_tui.formats.options import split_names
lazy from perceptron_tui.formats.predictions import predict_rows
lazy from perceptron_tui.formats.typed_input import describe_unseen_categories, parse_sample
lazy from perceptron_tui.formats.writers.tables import export_columns, write_csv_columns
lazy from perceptron_tui.workspace.sources import SourceRequest

SUMMARY = "classify inputs or a file with a saved model"
USAGE = "%(prog)s WORKSPACE (INPUT ... | --file DATA) [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="WORKSPACE",
        help="a saved workspace or last; a lesson or data file is trained first",
    )
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="values such as 1.5,2, a sentence, pairs such as '5:1 47:2', or a string of bits",
    )
    parser.add_argument(
        "--file",
        metavar="DATA",
        help="classify every row of this file, or - for standard input, and write CSV",
    )
    parser.add_argument(
        "--labels", metavar="FILE", help="the file's true labels, where they are a second file"
    )
    parser.add_argument(
        "--with-columns",
        metavar="A,B",
        action="append",
        help="copy these columns of the file, or all, to the output",
    )
    parser.add_argument("--output", metavar="FILE", help="with --file, write CSV or .parquet to this file")
    parser.add_argument("--force", action="store_true", help="replace the output file if it exists")
    parser.add_argument(
        "--cutoff", metavar="SCORE", help="of two classes, predict the positive one above this score, or auto"
    )
    options.add_json_option(parser)


def run_command(arguments: Namespace) -> None:
    if bool(arguments.inputs) == (arguments.file is not None):
        raise InputError("give either inputs such as 1.5,2 or --file DATA")
    if arguments.inputs and (arguments.labels or arguments.with_columns):
        raise InputError(f"{'--labels' if arguments.labels else '--with-columns'} needs --file DATA")
    output_path = None
    if arguments.output is not None:
        if arguments.inputs or arguments.json:
            raise InputError("--output needs --file DATA, and cannot go with --json")
        request = SourceRequest(arguments.source, test_file=arguments.file, test_labels=arguments.labels)
        paths = resolve_output_paths({OutputKind.PREDICTIONS: arguments.output}, request, arguments.force)
        output_path = paths[OutputKind.PREDICTIONS]
    model = _load_model(arguments.source)
    if arguments.cutoff is not None:
        model = model.with_cutoff(parse_option("cutoff", arguments.cutoff))
    if arguments.inputs:
        _predict_inputs(model, arguments.inputs, arguments.json)
    else:
        _predict_file(model, arguments, output_path)


def _load_model(source: str) -> Model:
    """Return the saved model of a workspace, or train a lesson or data file with its default config."""
    opened = open_with_notes(SourceRequest(source))
    workspace = opened.workspace
    if workspace.model:
        if workspace.is_stale:
            defer_notes("the model is stale: the data or settings changed after it was trained")
        return workspace.model
    if opened.path:
        name = quote_text(source, MAX_DISPLAYED_PATH_LENGTH)
        raise InputError(f"{name} has no trained model; make one with train --save")
    defer_notes(f"trained on {workspace.title} first, with its default settings")
    with DeferredSignals() as signals:
        result = train_with_progress(opened, signals)
    assert result is not None
    return result.model


def _predict_inputs(model: Model, inputs: list[str], as_json: bool) -> None:
    labels = []
    score_rows = []
    for text in inputs:
        try:
            sample = parse_sample(text, model.schema)
            scores, predicted = model.predict_one(sample)
        except InputError as error:
            reason = "for a file of inputs, use --file" if Path(text).is_file() else error
            raise InputError(t"input {quote_text(text)}: {reason}") from None
        defer_notes(*describe_unseen_categories(sample, model.schema))
        labels.append(model.schema.format_label(predicted))
        score_rows.append(scores)
    if as_json:
        print_json(_serialize_predictions(model, labels, score_rows))
    elif sys.stdout.isatty():
        print_result(
            describe_prediction(model, label, scores)
            for label, scores in zip(labels, score_rows, strict=True)
        )
    else:
        print_result(labels)


def _predict_file(model: Model, arguments: Namespace, output_path: Path | None) -> None:
    with ProgressLine() as progress_line:
        rows = load_with_schema(arguments.file, model.schema, arguments.labels, progress_line.report_reading)
    predictions = predict_rows(model, rows)
    column_names = split_names(arguments.with_columns)
    defer_notes(*rows.notes, *describe_file_predictions(predictions.correct_mask, predictions.filled_count))
    if arguments.json:
        labels = model.schema.format_labels(predictions.y_pred)
        source_columns = dict(predictions.list_source_columns(column_names))
        serialized = _serialize_predictions(model, labels, predictions.scores.tolist(), source_columns)
        is_correct = predictions.correct_mask
        print_json(serialized | {"accuracy": float(is_correct.mean()) if len(is_correct) else None})
        return
    columns = predictions.build_columns(column_names)
    print_notes()
    if output_path:
        export_columns(columns, output_path)
    else:
        write_csv_columns(columns, sys.stdout)


def _serialize_predictions(
    model: Model,
    labels: Sequence[str],
    score_rows: Sequence[Sequence[Number]],
    source_columns: Mapping[str, Sequence[str]] = {},
) -> dict[str, object]:
    """Return the JSON fields that docs/commands.md lists."""
    predictions: list[dict[str, object]] = [
        {"label": label, "scores": [float(score) for score in scores]}
        for label, scores in zip(labels, score_rows, strict=True)
    ]
    if source_columns:
        for index, prediction in enumerate(predictions):
            prediction["columns"] = {name: cells[index] for name, cells in source_columns.items()}
    if model.output_coding.has_probabilities:
        scores = np.array(score_rows).reshape(len(labels), model.output_coding.unit_count)
        for prediction, probabilities in zip(
            predictions, model.compute_probabilities(scores).tolist(), strict=True
        ):
            prediction["probabilities"] = probabilities
    return {
        "units": model.output_coding.unit_names,
        "classes": model.schema.classes,
        "predictions": predictions,
    }
