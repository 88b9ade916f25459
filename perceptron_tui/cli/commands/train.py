"""The `train` command."""

import math
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from perceptron_tui.cli import options
from perceptron_tui.cli.console import format_message, print_json, print_notes, print_result
from perceptron_tui.cli.figures import add_figure_options, parse_figure_options, write_figure
from perceptron_tui.cli.interrupts import DeferredSignals
from perceptron_tui.core.config.serialization import serialize_config
from perceptron_tui.core.errors import InputError, Parameter
lazy from perceptron_tui.cli.jobs import open_with_notes, score_result, train_with_progress
lazy from perceptron_tui.cli.output_files import OutputKind, resolve_output_paths, write_output_files
lazy from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
lazy from perceptron_tui.core.models.weights import WeightMatrix
lazy from perceptron_tui.core.training.dual import compute_alphas, compute_gram_matrix
lazy from perceptron_tui.core.training.result import TrainingResult
lazy from perceptron_tui.explain.findings import describe_findings
lazy from perceptron_tui.explain.report import UNSCORED_NOTE, build_diagnosis_notes, build_training_report
lazy from perceptron_tui.formats.writers.trace import write_trace

SUMMARY = "train without the app, and print the result"
USAGE = "%(prog)s SOURCE [options]"
STDOUT_NAME = "-"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_argument(parser)
    parser.add_argument(
        "--save", metavar="FILE", help="save the data, settings and model as a workspace (.perceptron)"
    )
    parser.add_argument(
        "--trace",
        metavar="FILE",
        help="write every step as a table: .csv, .md, .tex, or - for CSV on standard output",
    )
    parser.add_argument("--python", metavar="FILE", help="write the model as standalone Python")
    add_figure_options(parser)
    parser.add_argument(
        "--force", action="store_true", help="replace an output file even if it holds something else"
    )
    parser.add_argument(
        "--warm-start", metavar="WORKSPACE", help="continue this saved model on the rows of SOURCE"
    )
    options.add_json_option(parser)
    options.add_read_options(parser)
    options.add_config_options(parser)


def run_command(arguments: Namespace) -> None:
    request = replace(options.build_source_request(arguments), warm_start=arguments.warm_start)
    values = vars(arguments)
    file_names = {kind: values[kind] for kind in OutputKind if values.get(kind) is not None}
    prints_trace = arguments.trace == STDOUT_NAME
    if prints_trace:
        if arguments.json:
            raise InputError(
                t"{Parameter('trace', '-')} and {Parameter('json')} cannot share standard output"
            )
        del file_names[OutputKind.TRACE]
    figure_options = parse_figure_options(arguments)
    output_paths = resolve_output_paths(file_names, request, arguments.force)
    opened = open_with_notes(request)
    workspace = opened.workspace
    with DeferredSignals() as signals:
        result = train_with_progress(opened, signals)
        if result is None:
            print_notes("interrupted before training started; no file was written")
            return
        is_scored = score_result(result, signals)
        notes = describe_findings(result, result.evaluation) if is_scored else [UNSCORED_NOTE]
        try:
            write_output_files(output_paths, workspace, result, is_scored, signals)
            if figure_options:
                write_figure(
                    output_paths[OutputKind.FIGURE], workspace.title, result, figure_options, signals
                )
        finally:
            # The result of a long run is printed even if a file could not be written.
            if arguments.json:
                note_texts = [format_message(note) for note in (*opened.notes, *notes)]
                print_json(_serialize_result(result, is_scored) | {"notes": note_texts})
            else:
                with redirect_stdout(sys.stderr if prints_trace else sys.stdout):
                    print_result(build_training_report(workspace.title, result, is_scored, notes))
        if prints_trace:
            _print_trace(result, signals)
        # Flushing keeps the notes below the result when both streams go to the same file.
        sys.stdout.flush()
        if arguments.json or not is_scored:
            print_notes(*notes)
        diagnosis_notes = signals.run_interruptibly(
            lambda: list(build_diagnosis_notes(result)), timeout_seconds=0
        )
        print_notes(*diagnosis_notes or ())


def _print_trace(result: TrainingResult, signals: DeferredSignals) -> None:
    note = write_trace(sys.stdout, Path("trace.csv"), result.run, result.step, lambda: signals.is_received)
    if note:
        print_notes(note)


def _serialize_dual_form(result: TrainingResult) -> dict[str, object]:
    run, rows = result.run, result.run.data.train_rows
    if not run.resolved_config.dual:
        return {"alpha": None, "gram": None}
    alphas = compute_alphas(run, run.get_state(result.step), rows).astype(float).tolist()
    return {
        "alpha": alphas[0] if len(alphas) == 1 else alphas,
        "gram": compute_gram_matrix(run, rows, rows).astype(float).tolist(),
    }


def _serialize_result(result: TrainingResult, is_scored: bool) -> dict[str, object]:
    """Return the JSON fields that docs/commands.md lists."""
    model = result.model
    train_metrics = result.evaluation.train if is_scored else None
    test_metrics = result.evaluation.test if is_scored else None
    metrics = test_metrics or train_metrics
    update_counts, accuracies = result.run.get_history(result.epoch_count)
    *hidden_layers, units = map(_serialize_layer, model.layer_unit_names, model.layers, strict=True)
    squared_errors = result.run.get_squared_errors(result.epoch_count)
    verification = None
    if is_scored and result.verification:
        verification = {
            "checked": result.verification.input_count,
            "wrong": result.verification.error_count,
            "exhaustive": result.verification.is_exhaustive,
        }
    return {
        "stop": result.stop_reason,
        "epochs": result.epoch_count,
        "updates": update_counts.tolist(),
        "right": accuracies.tolist(),
        "squared_errors": None if squared_errors is None else squared_errors.tolist(),
        **_serialize_dual_form(result),
        "threshold": model.output_coding.threshold,
        "exact": model.weights.is_exact,
        "kept": result.run.get_weight_selection(result.step),
        "features": list(model.input_names),
        "classes": model.schema.classes,
        "units": units,
        "hidden_layers": hidden_layers,
        "stored_samples": model.support_vector_count,
        "train_samples": len(result.run.data.train_rows),
        "test_samples": len(test_metrics.rows if test_metrics else result.run.data.test_rows),
        "train_accuracy": train_metrics.accuracy if train_metrics else None,
        "test_accuracy": test_metrics.accuracy if test_metrics else None,
        "train_baseline": train_metrics.baseline if train_metrics else None,
        "test_baseline": test_metrics.baseline if test_metrics else None,
        "rounds": result.round_count,
        "true_rule": verification,
        "train_seconds": result.seconds,
        "settings": serialize_config(result.resolved_config),
        "label": model.schema.label_name,
        "folds": result.evaluation.fold_count if is_scored else None,
        "test_interval": test_metrics.accuracy_interval if test_metrics else None,
        "test_balanced_accuracy": test_metrics.balanced_accuracy if test_metrics else None,
        "test_auc": test_metrics.auc if test_metrics else None,
        "confusion": metrics.confusion.tolist() if metrics else None,
        "per_class": _serialize_class_metrics(metrics) if metrics else None,
    }


def _serialize_class_metrics(metrics: ClassificationMetrics) -> dict[str, dict[str, float | None]]:
    columns = {
        "precision": metrics.precision,
        "recall": metrics.recall,
        "f1": metrics.f1,
        "support": metrics.support,
    }
    return {
        name: {
            key: None if math.isnan(values[index]) else values[index].item()
            for key, values in columns.items()
        }
        for index, name in enumerate(metrics.class_names)
    }


def _serialize_layer(unit_names: tuple[str, ...], layer: WeightMatrix) -> list[dict[str, object]]:
    return [
        {"name": name, "weights": parameters[:-1], "bias": parameters[-1]}
        for name, parameters in zip(unit_names, layer.float_values.tolist(), strict=True)
    ]
