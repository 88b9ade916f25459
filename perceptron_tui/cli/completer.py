"""Answers a completion request from the script that the `completion` command prints."""

from argparse import Action, ArgumentParser
from typing import override

import argcomplete
from argcomplete.completers import BaseCompleter, FilesCompleter

from perceptron_tui.cli.commands import app
from perceptron_tui.cli.parser import COMMANDS, build_parser, configure_parser
from perceptron_tui.lessons.catalog import LESSONS


def complete_command_line(command_line: str) -> None:
    """Send the completions to the shell, and exit the process."""
    arguments = command_line.split()[1:]
    is_first_argument_complete = len(arguments) > 1 or command_line.endswith(" ")
    if arguments and arguments[0] in COMMANDS and is_first_argument_complete:
        # argcomplete follows the standard parsing method, which CommandParser replaces.
        parser = build_parser(ArgumentParser)
    else:
        parser = ArgumentParser()
        configure_parser(parser, app)
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=ValueCompleter())


class ValueCompleter(BaseCompleter):
    """Completes the value of any argument that has no fixed choices."""

    @override
    def __call__(self, *, prefix: str, action: Action, **_: object) -> dict[str, str]:
        """Return candidates with their descriptions. argcomplete filters them by prefix."""
        is_source = action.dest == "source"
        if not is_source and not str(action.metavar).endswith(("FILE", "DATA")):
            return {}
        candidates = dict.fromkeys(FilesCompleter()(prefix), "")
        if is_source:
            candidates |= _list_named_sources(prefix)
        # Only the app's SOURCE is optional, and a command name can take its position.
        if is_source and not action.required:
            candidates |= {name: command.SUMMARY for name, command in COMMANDS.items()}
        return candidates


def _list_named_sources(prefix: str) -> dict[str, str]:
    name, separator, _ = prefix.partition(":")
    if separator and name in LESSONS:
        return {f"{name}:{variant}": "" for variant in LESSONS[name].variants}
    return {name: entry.summary for name, entry in LESSONS.items()} | {"last": "Resume the latest autosave"}
