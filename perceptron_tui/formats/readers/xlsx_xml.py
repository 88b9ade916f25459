"""Reads what python-calamine does not expose from the XML of a workbook."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.source import CHUNK_SIZE

# The library allocates 32 bytes for every cell in the bounding box of a sheet, whether or not it is empty.
MAX_SHEET_CELLS = 60_000_000
_NON_EMPTY_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]{1,12})["'][^>]*(?<!/)>""")
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >/]")
_CELL_REFERENCE = re.compile(r"([A-Za-z]+)([0-9]+)")
_MAX_TAG_SIZE = 200
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
# A percent sign that is quoted or escaped in a number format is a literal, and does not scale the value.
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_STYLES_PATH = "xl/styles.xml"


@dataclass(frozen=True)
class CellMetadata:
    """Cells are 0-based (row, column) pairs. `uncached_formula_counts` is keyed by column."""

    percent_cells: set[tuple[int, int]] = field(default_factory=set)
    uncached_formula_counts: Counter[int] = field(default_factory=Counter)


def check_sheet_sizes(archive: ZipFile, progress: ProgressTracker) -> None:
    """Reject a sheet whose bounding box is too large, before the library allocates it."""
    for path in archive.namelist():
        if not path.endswith(".xml") or "sheet" not in path.lower():
            continue
        row_count = column_count = 0
        for chunk in _iter_overlapping_chunks(archive, path, progress):
            references = _NON_EMPTY_CELL.findall(chunk)
            if references:
                letters, digits = zip(*references, strict=True)
                row_count = max(row_count, *map(int, set(digits)))
                column_count = max(column_count, *(_parse_column(text.decode()) + 1 for text in set(letters)))
            limits.check_size(row_count, column_count)
            if row_count * column_count > MAX_SHEET_CELLS:
                raise InputError(f"a sheet is past the limit of {MAX_SHEET_CELLS:,} cells; save it as CSV")


def read_cell_metadata(archive: ZipFile, sheet_name: str, progress: ProgressTracker) -> CellMetadata:
    """Find the cells that are formatted as percentages, and the formulas that have no cached value."""
    metadata = CellMetadata()
    try:
        path = _find_sheet_path(archive, sheet_name)
        percent_styles = _find_percent_styles(archive)
        # Parsing the sheet a second time doubles the cost of reading it, so it needs a reason.
        chunks = _iter_overlapping_chunks(archive, path, progress)
        if not percent_styles and not any(map(_FORMULA_TAG.search, chunks)):
            return metadata
        for row, column, cell in _iter_cells(archive, path, progress):
            if cell.get("s", "0") in percent_styles:
                metadata.percent_cells.add((row, column))
            # The cached value of a formula of type "str" may be the empty string.
            value = cell.findtext("{*}v")
            has_cached_value = bool(value) or (value is not None and cell.get("t") == "str")
            if not has_cached_value and cell.find("{*}f") is not None:
                metadata.uncached_formula_counts[column] += 1
    except ElementTree.ParseError as error:
        raise InputError("the workbook is damaged") from error
    return metadata


def _iter_overlapping_chunks(archive: ZipFile, path: str, progress: ProgressTracker) -> Iterator[bytes]:
    """Yield chunks that overlap by enough for each tag to be complete in one of them."""
    overlap = b""
    with archive.open(path) as member:
        while chunk := member.read(CHUNK_SIZE):
            yield overlap + chunk
            overlap = chunk[-_MAX_TAG_SIZE:]
            progress.report()


def _parse_column(letters: str) -> int:
    """Return 0 for `A` and 26 for `AA`."""
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _find_sheet_path(archive: ZipFile, sheet_name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[sheet_name]
    identifiers = {value for key, value in attributes.items() if key.endswith("}id")}
    for relationship in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if relationship.get("Id") in identifiers:
            return str(PurePosixPath("/xl", relationship.get("Target", ""))).removeprefix("/")
    raise InputError("the workbook is damaged")


def _find_percent_styles(archive: ZipFile) -> set[str]:
    """Return the values of a cell's `s` attribute that display its number as a percentage."""
    if _STYLES_PATH not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read(_STYLES_PATH))
    percent_formats = _BUILT_IN_PERCENT_FORMATS | {
        number_format.get("numFmtId", "")
        for number_format in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _FORMAT_LITERAL.sub("", number_format.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index) for index, style in cell_styles if style.get("numFmtId") in percent_formats}


def _iter_cells(
    archive: ZipFile, path: str, progress: ProgressTracker
) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Yield (row, column, element). A row or cell without a reference follows the previous one."""
    row = -1
    with archive.open(path) as member:
        for _, element in ElementTree.iterparse(member):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row = int(element.get("r", row + 2)) - 1
            column = -1
            for cell in element:
                reference = _CELL_REFERENCE.fullmatch(cell.get("r", ""))
                if reference:
                    row, column = int(reference[2]) - 1, _parse_column(reference[1])
                else:
                    column += 1
                yield row, column, cell
            element.clear()
            progress.report()
