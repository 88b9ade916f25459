"""Recognizes the three-row header of Orange: column names, then types, then roles."""

from dataclasses import dataclass, replace

from perceptron_tui.formats.cells import is_word
from perceptron_tui.formats.inference.column_types import DATE_REASON
from perceptron_tui.formats.inference.rows import Row
from perceptron_tui.formats.table import CategoryOrigin, Table

_TYPES = ("continuous", "discrete", "string", "text", "time")
_ROLES = ("class", "meta", "ignore", "weight")
# Orange also accepts the initial of each keyword.
_TYPES_BY_KEYWORD = {keyword: name for name in _TYPES for keyword in (name, name[0])}
_ROLES_BY_KEYWORD = {keyword: name for name in _ROLES for keyword in (name, name[0])}


@dataclass(frozen=True)
class OrangeHeader:
    """`types` and `roles` hold a keyword or "" per column. A blank row of roles is not in `row_count`."""

    types: list[str]
    roles: list[str]
    row_count: int

    def annotate_table(self, table: Table) -> Table:
        reasons = {index: DATE_REASON for index, name in enumerate(self.types) if name == "time"}
        for index, role in enumerate(self.roles):
            if role and role != "class":
                reasons[index] = f"the header gives it the role {role}"
        label_indices = tuple(index for index, role in enumerate(self.roles) if role == "class")
        table = replace(table, exclusion_reasons=reasons, declared_label_indices=label_indices)
        discrete = [index for index, name in enumerate(self.types) if name == "discrete"]
        return table.mark_categorical(discrete, CategoryOrigin.REQUESTED)


def parse_orange_header(rows: list[Row], width: int) -> OrangeHeader | None:
    if len(rows) < 3 or len(rows[0].cells) != width or len(rows[1].cells) != width:
        return None
    if not any(map(is_word, rows[0].cells)):
        return None
    type_cells = rows[1].cells
    # A discrete type can also be written as its values, separated by spaces.
    types = [_TYPES_BY_KEYWORD.get(cell, "discrete" if " " in cell else cell) for cell in type_cells]
    if not set(types) <= {*_TYPES, ""} or not any(cell in _TYPES_BY_KEYWORD for cell in type_cells):
        return None
    # Initials could be data, so an unabbreviated keyword must confirm the header.
    has_full_type = "continuous" in type_cells or "discrete" in type_cells
    if rows[2].number > rows[1].number + 1:
        return OrangeHeader(types, [], 2) if has_full_type else None
    # The other words of a role cell are `key=value` attributes.
    keywords = [" ".join(word for word in cell.split() if "=" not in word) for cell in rows[2].cells]
    if len(keywords) > width or not set(keywords) <= {*_ROLES_BY_KEYWORD, ""}:
        return None
    if not has_full_type and set(keywords).isdisjoint(_ROLES):
        return None
    return OrangeHeader(types, [_ROLES_BY_KEYWORD.get(keyword, "") for keyword in keywords], 3)
