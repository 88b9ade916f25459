"""Writes tables and documents as Markdown, in which users' text is never markup."""

import re
from collections.abc import Iterable
from typing import TextIO

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.explain.trace_table import Cell
from perceptron_tui.formats.writers.document import Block, DocumentTable, Heading, format_table_number

_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|&~$!#]")


def escape_text(text: str) -> str:
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", escape_control_characters(text))


def _format_row(cells: Iterable[Cell]) -> str:
    texts = (escape_text(cell) if isinstance(cell, str) else format_table_number(cell) for cell in cells)
    return f"| {' | '.join(texts)} |\n"


def write_table(stream: TextIO, table: DocumentTable) -> None:
    stream.write(_format_row(table.header))
    stream.write(f"|{'---:|' * len(table.header)}\n")
    stream.writelines(map(_format_row, table.rows))


def write_document(stream: TextIO, blocks: Iterable[Block]) -> None:
    for index, block in enumerate(blocks):
        if index:
            stream.write("\n")
        match block:
            case Heading(text, level):
                stream.write(f"{'#' * level} {escape_text(text)}\n")
            case DocumentTable():
                write_table(stream, block)
            case str():
                stream.write(f"{escape_text(block)}\n")
