"""The `worksheet` command."""

import io
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

from perceptron_tui.cli import options
from perceptron_tui.cli.console import print_result
from perceptron_tui.cli.problems import add_problem_arguments, build_problem_request
from perceptron_tui.cli.progress import ProgressLine
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.exact import parse_integer
from perceptron_tui.core.text import format_count, quote_text
lazy from perceptron_tui.formats.source import expand_user
lazy from perceptron_tui.formats.writers import latex, markdown
lazy from perceptron_tui.formats.writers.atomic import write_text
lazy from perceptron_tui.formats.writers.document import DocumentTable
lazy from perceptron_tui.formats.writers.trace import write_csv_table
lazy from perceptron_tui.lessons.exercises.generator import ProblemGenerator, ProblemRequest
lazy from perceptron_tui.lessons.exercises.problem import Problem
lazy from perceptron_tui.lessons.exercises.worksheet import build_key, build_worksheet
lazy from perceptron_tui.workspace.storage import save_workspace
lazy from perceptron_tui.workspace.workspace import Workspace

SUMMARY = "write worksheets, answer keys and tables to fill in"
USAGE = "%(prog)s [SOURCE] --output DIRECTORY [options]"

MAX_VARIANTS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_problem_arguments(parser)
    parser.add_argument(
        "--variants", metavar="N", default="1", help="how many different problems (default 1)"
    )
    parser.add_argument("--output", metavar="DIRECTORY", required=True, help="where to write the files")
    parser.add_argument("--format", choices=["md", "tex"], default="md", help="Markdown (default) or LaTeX")
    parser.add_argument("--force", action="store_true", help="replace files that hold something else")
    options.add_read_options(parser)
    options.add_config_options(parser)


def run_command(arguments: Namespace) -> None:
    try:
        variant_count = parse_integer(arguments.variants, 1, MAX_VARIANTS)
    except InputError as error:
        raise InputError(t"{Parameter('variants')}: {error}") from None
    directory = Path(expand_user(arguments.output))
    if not arguments.output or (directory.exists() and not directory.is_dir()):
        raise InputError(t"{Parameter('output')}: {quote_text(arguments.output)} is not a directory")
    request, opened = build_problem_request(arguments)
    problems = _generate_problems(request, variant_count)
    digit_count = max(2, len(str(variant_count)))
    texts: dict[Path, str] = {}
    workspaces = {}
    for number, problem in enumerate(problems, 1):
        label = f"{number:0{digit_count}}"
        title = f"Worksheet {label}" + (f" ({opened.workspace.title})" if opened else "")
        variant_texts = {
            directory / name: text
            for name, text in _render_files(problem, title, label, arguments.format).items()
        }
        problem_path = directory / f"problem-{label}.perceptron"
        if not arguments.force:
            _check_unchanged(variant_texts, problem_path)
        texts |= variant_texts
        workspaces[problem_path] = Workspace(title, problem.dataset, problem.run.config)
    directory.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        write_text(path, text)
    for path, workspace in workspaces.items():
        save_workspace(workspace, path)
    print_result([f"wrote {format_count(variant_count, 'variant')} to {directory}"])


def _generate_problems(request: ProblemRequest, count: int) -> list[Problem]:
    problems = []
    with ProgressLine() as progress_line:
        for problem in islice(ProblemGenerator(request, request.config.seed), count):
            problems.append(problem)
            progress_line.update("generating", len(problems) / count, f"{len(problems):,} of {count:,}")
    return problems


def _render_files(problem: Problem, title: str, label: str, suffix: str) -> dict[str, str]:
    write_document = latex.write_document if suffix == "tex" else markdown.write_document
    worksheet, key, answers = (io.StringIO(newline="") for _ in range(3))
    write_document(worksheet, build_worksheet(problem, title))
    write_document(key, build_key(problem, title))
    write_csv_table(answers, DocumentTable(problem.table.header, problem.build_blank_rows()))
    return {
        f"worksheet-{label}.{suffix}": worksheet.getvalue(),
        f"key-{label}.{suffix}": key.getvalue(),
        f"answers-{label}.csv": answers.getvalue(),
    }


def _check_unchanged(texts: dict[Path, str], problem_path: Path) -> None:
    """Raise InputError if a file is a filled table, an edited worksheet or another problem."""
    existing_paths = [path for path in texts if path.exists()]
    conflicts = [path for path in existing_paths if path.read_text("utf-8", "replace") != texts[path]]
    if problem_path.exists() and not existing_paths:
        conflicts.append(problem_path)
    if conflicts:
        raise InputError(
            t"{quote_text(str(conflicts[0]), 200)} exists and holds something else; "
            t"choose another {Parameter('output')}, or replace it with {Parameter('force')}"
        )
