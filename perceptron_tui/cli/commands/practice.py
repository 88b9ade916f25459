"""The `practice` command."""

from argparse import ArgumentParser, Namespace

from perceptron_tui.cli import options
from perceptron_tui.cli.commands.app import add_ascii_option, require_terminal, run_app
from perceptron_tui.cli.problems import add_problem_arguments, build_problem_request
lazy from perceptron_tui.lessons.exercises.series import PracticeSeries

SUMMARY = "work a run by hand in the app, which checks each step"
USAGE = "%(prog)s [SOURCE] [options]"


def add_arguments(parser: ArgumentParser) -> None:
    add_problem_arguments(parser)
    add_ascii_option(parser)
    options.add_read_options(parser)
    options.add_config_options(parser)


def run_command(arguments: Namespace) -> None:
    request, opened = build_problem_request(arguments)
    title = opened.workspace.title if opened else f"{request.kind}, {request.difficulty}"
    series = PracticeSeries(request, title, None if arguments.seed is None else request.config.seed)
    require_terminal(arguments.source)
    run_app(arguments, practice_series=series)
