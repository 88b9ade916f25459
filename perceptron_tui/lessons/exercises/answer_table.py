"""Reads a student's table, and matches its rows and columns with those of the problem."""

import re
import unicodedata
from calendar import month_abbr
from contextlib import suppress
from fractions import Fraction

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_number, to_fraction
from perceptron_tui.core.text import quote_text
from perceptron_tui.explain.trace_table import Cell, TraceRole
from perceptron_tui.formats.cells import get_category_key, get_name_key, normalize_cell
from perceptron_tui.formats.inference.rows import Row, is_blank
from perceptron_tui.formats.raw_rows import read_raw_sheets
from perceptron_tui.lessons.exercises.problem import MAX_STEPS, Problem

_MAX_ROW_COUNT = 4 * MAX_STEPS
# Students write these for "as above" or "nothing".
_BLANK_MARKS = {"-", "–", "—", "−", '"', "''", "〃", "same", "none", "unchanged"}
# A spreadsheet turns 1/3 into a date, which it saves in one of these forms.
_DATE_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"\d{4}-(\d\d)-(\d\d)(?: 00:00:00)?",
        r"(\d\d?)[/.](\d\d?)[/.]\d{4}",
        r"(\d\d?)[-. ]+([A-Za-z]{3})\.?",
        r"([A-Za-z]{3})[-. ]+(\d\d?)",
    )
]
# A spreadsheet may format -0.5 as (0.5) or 0.5-, and a student may write (-0.5).
_ACCOUNTING_NEGATIVE = re.compile(r"\([-−]?([\d.,/]+)\)|([\d.,/]+)-")
_MONTH_NUMBERS = {name.lower(): number for number, name in enumerate(month_abbr) if name}


def parse_answer(text: str, expected: Cell) -> Fraction | str:
    """Return a number if one is expected and text is one. Of several readings, return the nearest."""
    if isinstance(expected, str):
        return text
    return min(_list_readings(text), key=lambda value: abs(value - to_fraction(expected)), default=text)


def is_matching(actual: Fraction | str, expected: Cell, tolerance: Fraction) -> bool:
    if isinstance(expected, str):
        return isinstance(actual, str) and _get_text_key(actual) == _get_text_key(expected)
    return not isinstance(actual, str) and abs(actual - to_fraction(expected)) < tolerance


def _get_text_key(text: str) -> str:
    return get_category_key(text.replace("−", "-"))


def _list_readings(text: str) -> list[Fraction]:
    # NFKC writes ½ as 1⁄2, with a fraction slash.
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("–", "-").lstrip("'=≈~ ")
    if match := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = "-" + (match[1] or match[2])
    with suppress(InputError):
        return [parse_number(re.sub(r"^([-+−]) +", r"\1", text).replace(",", "."))]
    for pattern in _DATE_PATTERNS:
        if match := pattern.fullmatch(text):
            parts = [
                int(part) if part.isdigit() else _MONTH_NUMBERS.get(part.lower(), 0)
                for part in match.groups()
            ]
            return [Fraction(*parts), Fraction(*parts[::-1])] if all(parts) else []
    return []


def read_answer_table(path: str, problem: Problem) -> list[list[str]]:
    """Return one row for each step of the problem, with "" for each cell that has no answer."""
    for rows in read_raw_sheets(path, _MAX_ROW_COUNT):
        for position, row in enumerate(rows):
            names = [get_name_key(normalize_cell(cell)) for cell in row.cells]
            if "epoch" in names and "row" in names:
                return _align_rows(rows[position + 1 :], names, problem)
    raise InputError('there is no header with "epoch" and "row"; fill in the table of the worksheet')


def _find_columns(names: list[str], header: list[str]) -> list[int]:
    """Return the index in names of each title in header. Equal titles are matched in order."""
    unused_names: list[str | None] = list(names)
    indices: dict[int, int] = {}
    for position, title in enumerate(header):
        # Saving in a Windows code page replaces θ, Δ and α with question marks.
        for spelling in (title, title.encode("cp1252", "replace").decode("cp1252")):
            if get_name_key(spelling) in unused_names:
                indices[position] = unused_names.index(get_name_key(spelling))
                unused_names[indices[position]] = None
                break
    for position, title in enumerate(header):
        # A column with another title counts if it is where the problem has it.
        index = indices.setdefault(position, indices[0] + position)
        is_taken = list(indices.values()).count(index) > 1
        if is_taken or index >= len(names) or not names[index]:
            raise InputError(f"there is no column {quote_text(title)}; is this the table of another problem?")
    return [indices[position] for position in range(len(header))]


def _align_rows(rows: list[Row], names: list[str], problem: Problem) -> list[list[str]]:
    indices = _find_columns(names, problem.table.header)
    cells_by_key: dict[tuple[str, ...], list[str]] = {}
    for row in rows:
        surplus_cells = [cell for cell in row.cells[len(names) :] if cell.strip()]
        if surplus_cells and _list_readings(surplus_cells[0]):
            raise InputError(
                f"line {row.number} has more cells than the header; a decimal comma needs quotation marks"
            )
        padded_cells = row.cells + [""] * len(names)
        cells = [normalize_cell(padded_cells[index]) for index in indices]
        cells_by_key.setdefault(_get_row_key(cells), cells)
    blank_row = [""] * len(indices)
    aligned_rows = [cells_by_key.get(_get_row_key(key_row), blank_row) for key_row in problem.key_rows]
    _check_given_cells(aligned_rows, problem)
    return [
        [
            "" if cell.lower() in _BLANK_MARKS and cell != expected else cell
            for cell, expected in zip(cells, key_row, strict=True)
        ]
        for cells, key_row in zip(aligned_rows[1:], problem.key_rows[1:], strict=True)
    ]


def _get_row_key(cells: list[str] | list[Cell]) -> tuple[str, ...]:
    """Return the epoch and the row, however a spreadsheet formatted them."""
    return tuple(_get_text_key(str(cell).replace(",", ".")) for cell in cells[:2])


def _is_other_value(text: str, expected: Cell, tolerance: Fraction) -> bool:
    """A cell that is blank, or has text such as #VALUE! for a number, is no evidence of another problem."""
    if not text or expected == "":
        return False
    actual = parse_answer(text, expected)
    is_unreadable = isinstance(actual, str) and not isinstance(expected, str)
    return not is_unreadable and not is_matching(actual, expected, tolerance)


def _check_given_cells(rows: list[list[str]], problem: Problem) -> None:
    """Reject the table of another variant. One overwritten sample is more likely an accident."""
    is_given = [column.role is TraceRole.GIVEN for column in problem.table.columns]
    has_difference = [
        any(
            _is_other_value(text, expected, problem.tolerance)
            for index, (text, expected) in enumerate(zip(cells, key_row, strict=True))
            if index > 1 and (is_given[index] or key_row is problem.key_rows[0])
        )
        for cells, key_row in zip(rows, problem.key_rows, strict=True)
    ]
    if has_difference[0] or sum(has_difference) > 1:
        raise InputError("its samples or start weights differ; this is the table of another problem")
    if all(map(is_blank, rows[1:])):
        raise InputError("no row has the epoch and row numbers of a step")
