"""The `inspect` command."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

lazy import numpy as np

from perceptron_tui.cli import options
from perceptron_tui.cli.console import format_message, print_json, print_result
from perceptron_tui.core.text import format_count, format_list
lazy from perceptron_tui.cli.jobs import open_with_progress
lazy from perceptron_tui.core.data.dataset import Dataset
lazy from perceptron_tui.core.data.numbered import select_elements
lazy from perceptron_tui.core.matrices import get_values
lazy from perceptron_tui.core.sparse import SparseMatrix
lazy from perceptron_tui.formats.report import ReadReport
lazy from perceptron_tui.workspace.sources import OpenedSource

SUMMARY = "show how a file is read"
USAGE = "%(prog)s SOURCE [options]"

MAX_LISTED_NAMES = 30
# With more sparse features than this, only those that have a value are listed.
MAX_LISTED_UNUSED_FEATURES = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_argument(parser)
    options.add_json_option(parser)
    options.add_read_options(parser)


def run_command(arguments: Namespace) -> None:
    fields = _serialize_source(open_with_progress(options.build_source_request(arguments)))
    if arguments.json:
        print_json(fields | {"features": list(fields["features"])})
    else:
        print_result(f"{title:<10}{value}" for title, value in _format_fields(fields))


def _serialize_source(opened: OpenedSource) -> dict[str, Any]:
    """Return the JSON fields that docs/commands.md lists."""
    dataset = opened.workspace.dataset
    fields = _serialize_read_report(opened.report) if opened.report else _serialize_dataset(dataset)
    features = dataset.schema.features
    names, x = fields["features"], dataset.x
    fields |= {"feature_count": len(names), "stored_values": x.size if dataset.is_sparse else None}
    if isinstance(x, SparseMatrix) and len(names) > MAX_LISTED_UNUSED_FEATURES:
        names = select_elements(names, x.used_columns)
    return fields | {
        "features": names,
        "shape": dataset.schema.shape,
        "categories": {
            features[index].name: features[index].categories for index in dataset.schema.categorical_indices
        },
        "text": [features[index].name for index in dataset.schema.text_indices],
        "preset": opened.workspace.config.preset,
    }


def _serialize_read_report(report: ReadReport) -> dict[str, Any]:
    return {
        "rows": report.row_count,
        "features": report.feature_names,
        "label": report.label_name,
        "label_choices": report.label_choices,
        "classes": report.class_counts,
        "ignored": report.ignored_columns,
        "missing": report.missing_count,
        "notes": [format_message(note) for note in report.notes],
        "format": report.format_name,
    }


def _serialize_dataset(dataset: Dataset) -> dict[str, Any]:
    """Return the same fields for a lesson or a workspace, which has no read report."""
    schema = dataset.schema
    return {
        "rows": len(dataset),
        "features": schema.feature_names,
        "label": schema.label_name,
        "label_choices": None,
        "classes": dict(zip(schema.classes, dataset.compute_class_counts().tolist(), strict=True)),
        "ignored": {},
        "missing": int(np.count_nonzero(np.isnan(get_values(dataset.x)))),
        "notes": [],
        "format": None,
    }


def _format_fields(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the title and the value of each output line."""
    classes = [f"{name} ({count:,})" for name, count in fields["classes"].items()]
    yield "rows", f"{fields['rows']:,}"
    yield "label", fields["label"]
    yield "classes", format_list(classes, MAX_LISTED_NAMES)
    yield "features", f"{fields['feature_count']:,}: {format_list(fields['features'], MAX_LISTED_NAMES)}"
    if len(fields["shape"]) == 2:
        height, width = fields["shape"]
        yield "shown as", f"images of {height}×{width}"
    for name, categories in fields["categories"].items():
        yield "one-hot", f"{name}: {format_list(categories)}"
    if fields["text"]:
        yield "text", format_list(fields["text"], MAX_LISTED_NAMES)
    for name, reason in fields["ignored"].items():
        yield "left out", f"{name}: {reason}"
    yield "missing", format_count(fields["missing"], "cell")
    yield "preset", fields["preset"]
    for note in fields["notes"]:
        yield "note", note
