"""Reads Weka's ARFF, dense or sparse."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import should_stay_sparse
from perceptron_tui.core.text import format_count, quote_text
from perceptron_tui.formats.cells import is_number
from perceptron_tui.formats.inference.column_names import get_label_rank
from perceptron_tui.formats.inference.column_types import DATE_REASON
from perceptron_tui.formats.inference.rows import Row
from perceptron_tui.formats.readers.builder import BATCH_BYTES, BATCH_CELLS, TableBuilder
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.readers.sparse_builder import SparseBuilder
from perceptron_tui.formats.table import CategoryOrigin, FileFormat, Table, deduplicate_names

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT_SUFFIX = re.compile(r"\{\s*([0-9.eE+-]+)\s*\}$")
_ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>\S.*)", re.IGNORECASE)
_NOMINAL_VALUES = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*)\}}")
_COMMA_FIELD = re.compile(rf"(?:^|,)((?:\s*(?:[0-9]+\s+)?(?:{_QUOTED}))?[^,]*)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_FIELD = re.compile(r"([0-9]{1,9})\s+(.+)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_MISSING_TOKEN = "?"
_SNIFF_LINE_COUNT = 100


class _AttributeType(Enum):
    NUMERIC = auto()
    NOMINAL = auto()
    STRING = auto()
    DATE = auto()


_TYPES_BY_KEYWORD = {
    "numeric": _AttributeType.NUMERIC,
    "real": _AttributeType.NUMERIC,
    "integer": _AttributeType.NUMERIC,
    "string": _AttributeType.STRING,
    "date": _AttributeType.DATE,
}


@dataclass(frozen=True)
class _Attribute:
    """`values` holds the declared values of a nominal attribute. A sparse row omits `default`."""

    name: str
    type: _AttributeType
    values: frozenset[str] = frozenset()
    default: str = "0"
    is_weighted: bool = False

    @property
    def is_categorical(self) -> bool:
        # A binary attribute is more useful as one number than as two categories.
        return self.type is _AttributeType.NOMINAL and self.values != {"0", "1"}

    @property
    def is_zero_by_default(self) -> bool:
        """Whether it is a number that a sparse row omits only if it is 0."""
        is_binary = self.type is _AttributeType.NOMINAL and not self.is_categorical
        return self.type is _AttributeType.NUMERIC or (is_binary and self.default == "0")


def is_arff(head: list[str]) -> bool:
    stripped = (line.strip() for line in head)
    first_line = next((line for line in stripped if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)\s", first_line, re.IGNORECASE) is not None


def read_arff(lines: LineReader) -> Table:
    all_attributes = _read_attributes(lines)
    all_names = deduplicate_names(attribute.name for attribute in all_attributes)
    ordinary_indices = _select_ordinary_attributes(lines, all_attributes)
    attributes = [all_attributes[index] for index in ordinary_indices]
    categorical = [index for index, attribute in enumerate(attributes) if attribute.is_categorical]
    strings = [index for index, attribute in enumerate(attributes) if attribute.type is _AttributeType.STRING]
    names = tuple(all_names[index] for index in ordinary_indices)
    builder = TableBuilder(names, verbatim_columns=[*categorical, *strings])
    binary_indices = {index for index, attribute in enumerate(all_attributes) if attribute.values}
    sparse_builder = SparseBuilder(all_names, binary_indices)
    weighted_row_count = _read_data(lines, all_attributes, ordinary_indices, builder, sparse_builder)
    table = builder.build(FileFormat.ARFF, True, lines.progress)
    for index, attribute in enumerate(attributes):
        _check_values(table, index, attribute)
    if len(attributes) < len(all_attributes):
        table = replace(table, sparse_columns=sparse_builder.build())

    if weighted_row_count:
        rows = format_count(weighted_row_count, "row")
        table = table.append_notes(f"the instance weights of {rows} are not used: every row counts equally")
    if any(attribute.is_weighted for attribute in all_attributes):
        table = table.append_notes("the attribute weights are not used")
    dates = [index for index, attribute in enumerate(attributes) if attribute.type is _AttributeType.DATE]
    table = replace(table, exclusion_reasons=dict.fromkeys(dates, DATE_REASON))
    return table.mark_categorical(categorical, CategoryOrigin.DECLARED)


def _read_attributes(lines: LineReader) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for line in map(_strip_comment, lines):
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@attribute"):
            attribute = _parse_attribute(line)
            if attribute is None:
                expected = "a numeric, nominal, string or date attribute"
                raise InputError(f"row {lines.line_number}: {quote_text(line)} is not {expected}")
            attributes.append(attribute)
    raise InputError("an ARFF file needs @attribute lines and then a @data line")


def _parse_attribute(line: str) -> _Attribute | None:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        return None
    name = _unquote(match["name"])
    declaration, is_weighted = _strip_weight(match["type"])
    nominal = _NOMINAL_VALUES.match(declaration)
    if not nominal:
        keyword = next((word for word in _TYPES_BY_KEYWORD if declaration.lower().startswith(word)), None)
        return _Attribute(name, _TYPES_BY_KEYWORD[keyword], is_weighted=is_weighted) if keyword else None
    # Weka separates values by commas or whitespace, but other programs write unquoted spaces in values.
    fields, tokens = _split_at_commas(nominal[1]), _TOKEN.findall(nominal[1])
    first_value = fields[0] if len(fields) > 1 or not tokens else tokens[0]
    values = frozenset(map(_unquote, tokens if set(tokens) == {"0", "1"} else fields + tokens))
    return _Attribute(name, _AttributeType.NOMINAL, values, _unquote(first_value), is_weighted)


def _select_ordinary_attributes(lines: LineReader, attributes: list[_Attribute]) -> list[int]:
    """Return the indices of all attributes or, in large sparse data, those that are not plain features."""
    indices = list(range(len(attributes)))
    first_line = next(filter(None, map(_strip_comment, lines.peek_lines(_SNIFF_LINE_COUNT))), "")
    if not first_line.startswith("{"):
        return indices
    row_count = lines.count_remaining("{")
    stored_count = lines.count_remaining(",") + row_count
    if not should_stay_sparse(row_count, len(attributes), stored_count):
        return indices
    limits.check_sparse_size(0, len(attributes), stored_count)
    # Any of these may turn out to be the label or an identifier.
    return [
        index
        for index, attribute in enumerate(attributes)
        if index in (0, indices[-1])
        or not attribute.is_zero_by_default
        or get_label_rank(attribute.name) is not None
    ]


def _read_data(
    lines: LineReader,
    attributes: list[_Attribute],
    ordinary_indices: list[int],
    builder: TableBuilder,
    sparse_builder: SparseBuilder,
) -> int:
    """Add the instances to the builders, and return how many of them have a weight other than 1."""
    defaults = {index: attributes[index].default for index in ordinary_indices}
    weighted_row_count = 0
    for batch in lines.iter_batches(BATCH_BYTES):
        rows = []
        for number, line in batch.items():
            text, is_weighted = _strip_weight(_strip_comment(line))
            weighted_row_count += is_weighted
            if not text:
                continue
            if text.startswith("{"):
                cells = _parse_sparse_row(text, number, len(attributes))
            else:
                cells = dict(enumerate(_parse_dense_row(text, number, len(attributes))))
            rows.append(Row(number, list(map(cells.pop, defaults, defaults.values(), strict=True))))
            sparse_builder.add_row(number, cells)
            # A short sparse line expands to a cell for every ordinary attribute.
            if len(rows) * len(defaults) > BATCH_CELLS * 10:
                builder.add_rows(rows)
                rows = []
        builder.add_rows(rows)
    return weighted_row_count


def _strip_comment(line: str) -> str:
    match = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (match[0] if match else line).strip()


def _strip_weight(text: str) -> tuple[str, bool]:
    """Return text without a trailing `{weight}`, and whether there was a weight other than 1."""
    match = _WEIGHT_SUFFIX.search(text) if text.endswith("}") else None
    # Braces at the start enclose a sparse row, or the values of a nominal attribute.
    if not match or match.start() == 0:
        return text, False
    return text[: match.start()].rstrip().removesuffix(",").rstrip(), not re.fullmatch(r"1(\.0*)?", match[1])


def _split_at_commas(text: str) -> list[str]:
    fields = _COMMA_FIELD.findall(text) if "'" in text or '"' in text else text.split(",")
    return [field.strip() for field in fields]


def _unquote(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return token


def _parse_value(token: str) -> str:
    return "" if token == _MISSING_TOKEN else _unquote(token)


def _parse_dense_row(text: str, number: int, attribute_count: int) -> list[str]:
    tokens = _split_at_commas(text)
    if len(tokens) < attribute_count:
        tokens = max(tokens, _TOKEN.findall(text), key=len)
    if len(tokens) < attribute_count or any(tokens[attribute_count:]):
        value_count = format_count(len(tokens), "value")
        raise InputError(f"row {number} has {value_count} for {attribute_count:,} attributes")
    return [_parse_value(token) for token in tokens[:attribute_count]]


def _parse_sparse_row(text: str, number: int, attribute_count: int) -> dict[int, str]:
    if "}" not in text:
        raise InputError(f"row {number} opens with {{ and has no }}")
    cells = {}
    for field in filter(None, _split_at_commas(text[1 : text.rindex("}")])):
        match = _SPARSE_FIELD.fullmatch(field)
        if not match or int(match[1]) >= attribute_count:
            raise InputError(f"row {number}: {quote_text(field)} is not an attribute's index and a value")
        cells[int(match[1])] = _parse_value(match[2])
    return cells


def _check_values(table: Table, index: int, attribute: _Attribute) -> None:
    """Reject a value that the attribute's declaration does not allow."""
    column = table.get_column(index)
    for code, text in enumerate(column.texts[1:], 1):
        if attribute.type is _AttributeType.NUMERIC and not is_number(text):
            expected = "a number"
        elif attribute.type is _AttributeType.NOMINAL and text not in attribute.values:
            expected = "one of the declared values"
        else:
            continue
        location = table.format_cell_location(int(np.argmax(column.values == code)), index)
        raise InputError(f"{location}: {quote_text(text)} is not {expected}")
