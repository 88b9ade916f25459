"""Runs the benchmarks and prints Markdown tables: `python -m tests.benchmarks [SUITE ...]`."""

import os
import sys
import tempfile
from importlib import import_module

# Each is a module of this package, whose run_benchmarks() yields BenchmarkResult objects.
SUITES = ("training", "sparse", "commands", "tables", "editing", "app", "accuracy")


def run_suites(suites):
    """Return the exit status: 1 if any target was missed."""
    exit_status = 0
    for suite in suites:
        print(f"\n## {suite.capitalize()}\n\n| work | result | target |\n|---|---|---|")
        for result in import_module(f"{__package__}.{suite}").run_benchmarks():
            target = result.target
            if result.is_target_met is not None and not result.is_target_met:
                target += ", **missed**"
                exit_status = 1
            print(f"| {result.description} | {result.measurement} | {target} |", flush=True)
    return exit_status


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SUITES):
        raise SystemExit(f"The suites are {', '.join(SUITES)}.")
    with tempfile.TemporaryDirectory() as directory:
        # Every program is timed with its bytecode cached, as it is for a user.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_STATE_HOME=directory, XDG_CONFIG_HOME=directory)
        raise SystemExit(run_suites(sys.argv[1:] or SUITES))
