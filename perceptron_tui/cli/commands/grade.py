"""The `grade` command."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from fractions import Fraction

from perceptron_tui.cli import options
from perceptron_tui.cli.console import format_message, print_json, print_notes, print_result
from perceptron_tui.core.errors import InputError, Message, Parameter
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.core.options import parse_positive_number
from perceptron_tui.core.text import format_count, quote_text
lazy from perceptron_tui.cli.jobs import open_with_notes
lazy from perceptron_tui.explain.formatting import format_number, format_percent
lazy from perceptron_tui.explain.report import ReportColumn, ReportTable
lazy from perceptron_tui.explain.trace_table import Cell
lazy from perceptron_tui.lessons.exercises.answer_table import read_answer_table
lazy from perceptron_tui.lessons.exercises.grader import Grade, Grader, Mistake
lazy from perceptron_tui.lessons.exercises.problem import MAX_STEPS, Problem
lazy from perceptron_tui.workspace.sources import SourceRequest

SUMMARY = "mark students' filled tables"
USAGE = "%(prog)s PROBLEM ANSWERS... [options]"

MAX_LISTED_CAUSES = 5
MAX_ANSWER_LENGTH = 20

# A file's name, and its grade or the reason that it has none.
type _Result = tuple[str, Grade | InputError]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="PROBLEM", help="a problem file that worksheet wrote")
    parser.add_argument("answers", metavar="ANSWERS", nargs="+", help="filled tables, as CSV or xlsx")
    parser.add_argument(
        "--tolerance",
        metavar="N",
        help="accept an answer that is off by less than this (default 0.01, or less with a small rate)",
    )
    options.add_json_option(parser)


def run_command(arguments: Namespace) -> None:
    workspace = open_with_notes(SourceRequest(arguments.source)).workspace
    problem = Problem(workspace.dataset, workspace.config)
    if not problem.run.stop_reason:
        raise InputError(f"this problem has more than {MAX_STEPS} steps; save it with an epoch limit")
    tolerance = problem.tolerance if arguments.tolerance is None else _parse_tolerance(arguments.tolerance)
    grader = Grader(problem, tolerance)
    results: list[_Result] = []
    for name in arguments.answers:
        try:
            results.append((name, grader.grade_rows(read_answer_table(name, problem))))
        except InputError as error:
            results.append((name, error))
            print_notes(t"{name}: {error}")
    if arguments.json:
        serialized = [_serialize_result(*result) for result in results]
        print_json({"tolerance": float(tolerance), "results": serialized, "causes": _count_causes(results)})
    else:
        print_result([_build_table(results), *_summarize_results(results, tolerance)])


def _parse_tolerance(text: str) -> Fraction:
    try:
        return parse_positive_number(text)
    except InputError as error:
        raise InputError(t"{Parameter('tolerance')}: {error}") from None


def _count_causes(results: list[_Result]) -> dict[str, int]:
    """Return how many files have each cause, most frequent first."""
    counts: Counter[str] = Counter()
    for _, grade in results:
        if isinstance(grade, Grade):
            counts.update(list(dict.fromkeys(mistake.cause for mistake in grade.mistakes)))
    return dict(counts.most_common())


def _serialize_result(name: str, grade: Grade | InputError) -> dict[str, object]:
    if isinstance(grade, InputError):
        return {"file": name, "score": 0, "first_error": None, "error": format_message(grade.message)}
    first_error = None
    if grade.mistakes:
        fields = vars(grade.mistakes[0]).items()
        first_error = {key: float(value) if isinstance(value, Fraction) else value for key, value in fields}
    return {
        "file": name,
        "score": grade.score,
        "first_error": first_error,
        "error": None,
        "marks": grade.mark_count,
        "steps": grade.step_count,
    }


def _format_cell(cell: Cell | None) -> str:
    if cell is None or cell == "":
        return "blank"
    return quote_text(cell, MAX_ANSWER_LENGTH) if isinstance(cell, str) else format_number(cell)


def _describe_mistake(mistake: Mistake) -> str:
    values = f"{_format_cell(mistake.actual)}, not {_format_cell(mistake.expected)}"
    return f"step {mistake.step}, {mistake.column} is {values}: {mistake.cause}"


def _build_table(results: list[_Result]) -> ReportTable:
    rows = []
    for name, grade in results:
        if isinstance(grade, InputError):
            rows.append([name, "–", "–", "unreadable"])
        else:
            first_error = _describe_mistake(grade.mistakes[0]) if grade.mistakes else ""
            rows.append(
                [name, f"{grade.mark_count}/{grade.step_count}", format_percent(grade.score), first_error]
            )
    columns = [
        ReportColumn("file", 0, is_numeric=False),
        ReportColumn("marks", 6),
        ReportColumn("score", 6),
        ReportColumn("first error", 0, is_numeric=False),
    ]
    return ReportTable(columns, rows)


def _summarize_results(results: list[_Result], tolerance: Fraction) -> list[Message]:
    scores = [grade.score for _, grade in results if isinstance(grade, Grade)]
    if not scores:
        return []
    lines: list[Message] = [
        f"Mean {format_percent(sum(scores) / len(scores))} over {format_count(len(scores), 'file')}. "
        f"Answers may be off by less than {format_exact_number(tolerance)}."
    ]
    if counts := list(_count_causes(results).items())[:MAX_LISTED_CAUSES]:
        causes = ", ".join(f"{cause} ({format_count(count, 'file')})" for cause, count in counts)
        lines.append(f"Commonest causes: {causes}.")
    return lines
