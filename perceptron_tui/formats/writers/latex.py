"""Writes tables and documents as LaTeX that needs no package and fits the page.

A table becomes a series of small `tabular`s, because TeX cannot break one across pages, and holds all of it
in memory. One that is wider than the line continues below, with its key columns repeated.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TextIO

from perceptron_tui.explain.trace_table import Cell
from perceptron_tui.formats.writers.document import Block, DocumentTable, Heading, format_table_number
from perceptron_tui.formats.writers.latex_text import (
    escape_text,
    format_math_number,
    replace_unsupported_characters,
)

# Widths are in points, at \footnotesize. A lone table fits the narrow text of a plain article.
_ARTICLE_LINE_WIDTH = 345
_DOCUMENT_LINE_WIDTH = 480
_COLUMN_PADDING = 6.5
_MIN_FORM_COLUMN_WIDTH = 30
_MAX_TABULAR_LINES = 24
_MAX_CELL_LINE_LENGTH = 16
_MAX_CELL_LENGTH = 100
# TeX cannot hyphenate a longer run of arbitrary characters.
_MAX_WORD_LENGTH = 20
_SUBSCRIPTED_SYMBOL = re.compile(r"([Δ]?[Ghxwα])([0-9]{1,8})")
_PREAMBLE = r"""\documentclass[a4paper]{article}
\setlength{\textwidth}{17cm}\setlength{\oddsidemargin}{-0.54cm}
\setlength{\textheight}{23.5cm}\setlength{\topmargin}{-1.8cm}
\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}
\begin{document}
\raggedright
"""
TABLE_PROLOGUE = r"""% Compile this file as it is, or \input it into a document.
\ifdefined\section \def\endtracefile{}\else
\documentclass{article}\begin{document}\def\endtracefile{\end{document}}\fi
"""
TABLE_EPILOGUE = "\\endtracefile\n"


class _TypesetCell(NamedTuple):
    source: str
    width: float
    line_count: int = 1


def _estimate_width(text: str) -> float:
    """Return an upper bound on the width of text in Computer Modern."""
    width = 0.0
    for character in text:
        if character in "mMW%" or not character.isascii():
            width += 8.8
        elif character.isupper() or character in "w-+=<>&@#":
            width += 6.7
        else:
            width += 4.75 if character.isalpha() else 4.3
    return width


@lru_cache(maxsize=4096, typed=True)
def _typeset_cell(cell: Cell) -> _TypesetCell:
    if not isinstance(cell, str):
        # A float is not exact anyway, and all its digits would triple the width of the table.
        text = f"{cell:.6g}" if isinstance(cell, float) else format_table_number(cell)
        return _TypesetCell(format_math_number(text), _estimate_width(text.replace("e", " x 10")))
    if symbol := _SUBSCRIPTED_SYMBOL.fullmatch(cell):
        letters = symbol[1].replace("Δ", r"\Delta ").replace("α", r"\alpha")
        return _TypesetCell(f"${letters}_{{{symbol[2]}}}$", _estimate_width(cell))
    text = replace_unsupported_characters(cell)
    if len(text) > _MAX_CELL_LENGTH:
        text = f"{text[: _MAX_CELL_LENGTH // 2]}…{text[-_MAX_CELL_LENGTH // 2 :]}"
    lines = textwrap.wrap(text, _MAX_CELL_LINE_LENGTH) or [""]
    source = r"\\".join(map(escape_text, lines))
    if len(lines) > 1:
        source = rf"\shortstack[r]{{{source}}}"
    return _TypesetCell(source, max(map(_estimate_width, lines)), len(lines))


def _iter_row_groups(table: DocumentTable) -> Iterator[list[list[_TypesetCell]]]:
    """Yield the rows in groups that are at most about half a page tall."""
    group: list[list[_TypesetCell]] = []
    line_count = 0
    for row in table.rows:
        if line_count >= _MAX_TABULAR_LINES:
            yield group
            group, line_count = [], 0
        group.append(list(map(_typeset_cell, row)))
        line_count += max(cell.line_count for cell in group[-1])
    yield group


def _group_columns(widths: list[float], key_column_count: int, line_width: float) -> list[list[int]]:
    key_columns = list(range(key_column_count))
    groups = [key_columns.copy()]
    for column in range(key_column_count, len(widths)):
        if sum(widths[index] for index in (*groups[-1], column)) > line_width:
            groups.append(key_columns.copy())
        groups[-1].append(column)
    return groups


def _write_tabulars(stream: TextIO, table: DocumentTable, line_width: float) -> None:
    header = list(map(_typeset_cell, table.header))
    if table.is_form:
        header[table.key_column_count :] = map(_widen_cell, header[table.key_column_count :])
    separator, row_end, stretch = ("|", r"\\ \hline", 1.8) if table.is_form else ("", r"\\", 1)
    stream.write(
        rf"{{\footnotesize\setlength{{\tabcolsep}}{{3pt}}\renewcommand{{\arraystretch}}{{{stretch}}}" "\n"
    )
    for rows in _iter_row_groups(table):
        widths = [
            max(cell.width for cell in column) + _COLUMN_PADDING for column in zip(header, *rows, strict=True)
        ]
        for columns in _group_columns(widths, table.key_column_count, line_width):
            title_line, *lines = (
                " & ".join(row[index].source for index in columns) for row in (header, *rows)
            )
            alignments = separator + f"r{separator}" * len(columns)
            stream.write(f"\\noindent\\begin{{tabular}}{{{alignments}}}\\hline\n{title_line} \\\\ \\hline\n")
            stream.writelines(f"{line} {row_end}\n" for line in lines)
            stream.write("\\end{tabular}\\par\\medskip\n")
    stream.write("}\n")


def _widen_cell(cell: _TypesetCell) -> _TypesetCell:
    if cell.width >= _MIN_FORM_COLUMN_WIDTH:
        return cell
    source = rf"\makebox[{_MIN_FORM_COLUMN_WIDTH}pt][r]{{{cell.source}}}"
    return cell._replace(source=source, width=_MIN_FORM_COLUMN_WIDTH)


def write_table(stream: TextIO, table: DocumentTable) -> None:
    stream.write(TABLE_PROLOGUE)
    _write_tabulars(stream, table, _ARTICLE_LINE_WIDTH)
    stream.write(TABLE_EPILOGUE)


def _format_paragraph(text: str) -> str:
    words = []
    for word in replace_unsupported_characters(text).split():
        words.append(r"\allowbreak{}".join(map(escape_text, textwrap.wrap(word, _MAX_WORD_LENGTH))))
    return " ".join(words)


def write_document(stream: TextIO, blocks: Iterable[Block]) -> None:
    stream.write(_PREAMBLE)
    for block in blocks:
        match block:
            case Heading(text, level):
                stream.write(f"\\{'sub' * (level - 1)}section*{{{_format_paragraph(text)}}}\n")
            case DocumentTable():
                _write_tabulars(stream, block, _DOCUMENT_LINE_WIDTH)
            case str():
                stream.write(f"{_format_paragraph(block)}\n\n")
    stream.write("\\end{document}\n")
