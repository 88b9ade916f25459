"""The arguments that select problems, which `practice` and `worksheet` share."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from perceptron_tui.cli import options
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.exact import parse_integer
from perceptron_tui.lessons.exercises.kinds import Difficulty, ProblemKind
lazy from perceptron_tui.cli.jobs import open_with_notes
lazy from perceptron_tui.lessons.exercises.generator import ProblemRequest
lazy from perceptron_tui.workspace.sources import OpenedSource, SourceRequest

MAX_UPDATES = 60


def add_problem_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", nargs="?", help=f"{options.SOURCE_HELP}; generated data if there is none"
    )
    parser.add_argument("--updates", metavar="N-M", help="how many updates a problem takes (default 3-6)")
    parser.add_argument(
        "--kind",
        choices=list(map(str, ProblemKind)),
        help="generated data: points (default), binary inputs, or three classes",
    )
    parser.add_argument(
        "--difficulty",
        choices=list(map(str, Difficulty)),
        help="generated data: easy starts from zero; hard adds a feature and a rate of 0.5 (default medium)",
    )


def build_problem_request(arguments: Namespace) -> tuple[ProblemRequest, OpenedSource | None]:
    source_request = options.build_source_request(arguments)
    changes, opened = source_request.config_changes, None
    update_counts = None if arguments.updates is None else _parse_update_counts(arguments.updates)
    if arguments.source is None:
        if source_request != SourceRequest(source_request.source, config_changes=changes):
            raise InputError("the options for reading a file need a SOURCE")
        request = ProblemRequest(update_config(TrainingConfig(), changes), changes)
        request = replace(
            request,
            kind=ProblemKind(arguments.kind or request.kind),
            difficulty=Difficulty(arguments.difficulty or request.difficulty),
        )
    else:
        for name in ("kind", "difficulty"):
            if getattr(arguments, name):
                raise InputError(t"{Parameter(name)} is for generated data; leave it or SOURCE out")
        opened = open_with_notes(source_request)
        request = ProblemRequest(opened.workspace.config, changes, opened.workspace.dataset)
    return replace(request, update_counts=update_counts), opened


def _parse_update_counts(text: str) -> range:
    """Parse `5` or `4-6`."""
    first, separator, last = text.replace("–", "-").partition("-")
    try:
        minimum = parse_integer(first, 1, MAX_UPDATES)
        return range(minimum, parse_integer(last if separator else first, minimum, MAX_UPDATES) + 1)
    except InputError as error:
        raise InputError(t"{Parameter('updates')}: {error}; give a number or a range such as 4-6") from None
