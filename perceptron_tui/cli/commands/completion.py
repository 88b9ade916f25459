"""The `completion` command. Its script calls back into the program, where completer.py answers."""

from argparse import ArgumentParser, Namespace

lazy import argcomplete

from perceptron_tui.cli.console import PROGRAM_NAME

SUMMARY = "print a completion script for a shell"
USAGE = "%(prog)s SHELL [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh"))


def run_command(arguments: Namespace) -> None:
    print(argcomplete.shellcode([PROGRAM_NAME], shell=arguments.shell))
