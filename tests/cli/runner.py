"""Runs a command line in this process and captures its output."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from perceptron_tui.cli.main import main


@dataclass(frozen=True)
class CliResult:
    exit_status: int
    stdout: str
    stderr: str


def run_cli(command_line, *paths, check=True):
    """Each `{}` in command_line is replaced by one of paths. With check, the exit status must be 0."""
    argv = shlex.split(command_line.format(*(shlex.quote(str(path)) for path in paths)))
    stdout, stderr = io.StringIO(), io.StringIO()
    with redirect_stdout(stdout), redirect_stderr(stderr):
        exit_status = main(argv)
    if check:
        assert exit_status == 0, f"{command_line}: {stderr.getvalue()}"
    return CliResult(exit_status, stdout.getvalue(), stderr.getvalue())


def run_cli_json(command_line, *paths):
    """Return the object that the command prints with --json."""
    return json.loads(run_cli(f"{command_line} --json", *paths).stdout)


def get_parameters(result):
    """Return one list per unit of a `train --json` result: its weights, then its bias."""
    return [[*unit["weights"], unit["bias"]] for unit in result["units"]]
