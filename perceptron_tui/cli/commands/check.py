"""The `check` command."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from perceptron_tui.cli import options
from perceptron_tui.cli.console import print_json, print_result
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.enums import Preset
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.options import parse_positive_number
lazy from perceptron_tui.cli.jobs import open_with_notes
lazy from perceptron_tui.cli.progress import ProgressLine
lazy from perceptron_tui.core.training.prepared_data import prepare_data
lazy from perceptron_tui.core.training.result import TrainingResult, train_model
lazy from perceptron_tui.core.training.separability import SeparabilityReport, check_data_separability
lazy from perceptron_tui.explain.report import build_separability_report

SUMMARY = "prove whether a perceptron can separate the data"
USAGE = "%(prog)s SOURCE [options]"

# Separable data is trained only to compare the update count with the mistake bound.
MAX_TRAINING_SECONDS = 5.0


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_argument(parser)
    parser.add_argument(
        "--seconds", metavar="N", default="30", help="say undecided after this long (default %(default)s)"
    )
    options.add_json_option(parser)
    options.add_read_options(parser)
    options.add_config_options(parser)


def run_command(arguments: Namespace) -> None:
    timeout_seconds = _parse_timeout(arguments.seconds)
    request = options.build_source_request(arguments)
    opened = open_with_notes(request)
    dataset = opened.workspace.dataset
    config = replace(opened.workspace.config, refine=False)
    if opened.report and "preset" not in request.config_changes:
        # A data file is checked as it is written: with every row, and unscaled.
        config = update_config(config, {"preset": Preset.TEXTBOOK, **request.config_changes})

    with ProgressLine() as progress_line:

        def should_cancel() -> bool:
            progress_line.update("deciding…")
            return False

        proof = check_data_separability(prepare_data(dataset, config), timeout_seconds, should_cancel)
        result = None
        if proof.result.separable:
            result = train_model(dataset, config, lambda run, _: run.seconds < MAX_TRAINING_SECONDS)

    if arguments.json:
        print_json(_serialize_proof(proof, result))
    else:
        print_result(build_separability_report(proof, config, result))


def _parse_timeout(text: str) -> float:
    try:
        return float(parse_positive_number(text))
    except InputError as error:
        raise InputError(t"{Parameter('seconds')}: {error}") from None


def _serialize_proof(proof: SeparabilityReport, result: TrainingResult | None) -> dict[str, object]:
    """Return the JSON fields that docs/commands.md lists."""
    # conflict_rows counts the labelled samples from 1, unlike the row numbers of messages.
    sample_numbers = proof.data.dataset.labelled_mask.cumsum()
    units = [
        {
            "name": unit.name,
            "separable": unit.separable,
            "margin": unit.margin,
            "mistake_bound": proof.compute_mistake_bound(unit),
            "conflict_rows": sample_numbers[list(unit.conflict_rows)].tolist(),
            "identical": unit.has_identical_rows,
        }
        for unit in proof.result.units
    ]
    run_summary = None
    if result:
        run_summary = {
            "stop": result.stop_reason,
            "epochs": result.epoch_count,
            "updates": result.update_count,
        }
    return {"separable": proof.result.separable, "units": units, "run": run_summary}
