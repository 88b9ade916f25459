"""The argument parser: one subparser per command, with the app as the default command."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, Protocol, override

from perceptron_tui.cli.commands import (
    app,
    check,
    completion,
    grade,
    inspect,
    practice,
    predict,
    train,
    worksheet,
)
from perceptron_tui.cli.console import PROGRAM_NAME
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.lessons.catalog import LESSONS


class Command(Protocol):
    """The members of each module in commands/."""

    SUMMARY: str
    USAGE: str

    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def run_command(self, arguments: Namespace) -> None: ...


COMMANDS: dict[str, Command] = {
    "train": train,
    "predict": predict,
    "inspect": inspect,
    "check": check,
    "practice": practice,
    "worksheet": worksheet,
    "grade": grade,
    "completion": completion,
}
# Users do not type this name: parse_arguments inserts it.
DEFAULT_COMMAND = "app"


class CommandParser(ArgumentParser):
    """A subparser that accepts options between its positional arguments, and raises InputError."""

    @override
    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        # The root parser calls this method. argparse rejects intermixed parsing on a parser that has
        # subparsers, but allows it on the subparsers themselves.
        return self.parse_intermixed_args(args, namespace), []

    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def configure_parser(parser: ArgumentParser, command: Command) -> None:
    parser.usage = command.USAGE
    parser.allow_abbrev = False
    parser.set_defaults(run_command=command.run_command)
    command.add_arguments(parser)


def build_parser(parser_class: type[ArgumentParser] = CommandParser) -> ArgumentParser:
    parser = ArgumentParser(prog=PROGRAM_NAME, add_help=False)
    subparsers = parser.add_subparsers(prog=PROGRAM_NAME, parser_class=parser_class, required=True)
    for name, command in COMMANDS.items():
        configure_parser(subparsers.add_parser(name, description=f"{command.SUMMARY.capitalize()}."), command)
    command_list = "\n".join(f"  {name:<12}{command.SUMMARY}" for name, command in COMMANDS.items())
    app_parser = subparsers.add_parser(
        DEFAULT_COMMAND,
        prog=PROGRAM_NAME,
        description=f"{app.SUMMARY}\n\ncommands, each with its own --help:\n{command_list}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    configure_parser(app_parser, app)
    return parser


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Return the parsed arguments. Their `run_command` attribute is the selected command's function."""
    if not argv or argv[0] not in COMMANDS:
        _reject_misspelled_command(argv)
        argv = [DEFAULT_COMMAND, *argv]
    return build_parser().parse_args(argv)


def _reject_misspelled_command(argv: Sequence[str]) -> None:
    """Raise InputError for two leading positional arguments, as in `trian gates`. The app takes only one."""
    match argv:
        case [first, second, *_] if first.isalpha() and first not in LESSONS and not second.startswith("-"):
            raise InputError(
                f"{quote_text(first)} is not a command; the commands are {format_list(COMMANDS)}"
            )
