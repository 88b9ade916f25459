"""Where the columns of a dataset were in its file."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, Self


class ColumnRole(Enum):
    FEATURE = auto()
    UNUSED = auto()
    LABEL = auto()


class ColumnReference(NamedTuple):
    """A column of `Dataset.x`, `Dataset.unused_x` or `Dataset.labels`, depending on `role`."""

    role: ColumnRole
    column_index: int


@dataclass(frozen=True)
class ColumnLayout:
    """The position in the file of each feature, each unused column and each label column.

    The bits of a bit string share one position. A feature or output that was added later has none.
    `is_label_inferred` is False if the label column had to be named to read the file.
    After an edit of the columns, the features have `shape` whenever they are those at `shape_positions`.
    """

    feature_positions: tuple[int, ...] = ()
    unused_positions: tuple[int, ...] = ()
    label_positions: tuple[int, ...] = ()
    is_label_inferred: bool = False
    shape: tuple[int, ...] = ()
    shape_positions: tuple[int, ...] = ()

    @property
    def next_position(self) -> int:
        return max((*self.feature_positions, *self.unused_positions, *self.label_positions), default=-1) + 1

    def get_positions(self, role: ColumnRole) -> tuple[int, ...]:
        return {
            ColumnRole.FEATURE: self.feature_positions,
            ColumnRole.UNUSED: self.unused_positions,
            ColumnRole.LABEL: self.label_positions,
        }[role]

    def sort_columns(self, feature_count: int, label_count: int) -> list[ColumnReference]:
        """Return every column in file order. One without a position follows the others of its role."""
        last_position = max((*self.feature_positions, *self.unused_positions), default=0)
        positions_by_role = {
            ColumnRole.FEATURE: _pad_positions(self.feature_positions, feature_count, last_position),
            ColumnRole.UNUSED: self.unused_positions,
            ColumnRole.LABEL: _pad_positions(self.label_positions, label_count, last_position),
        }
        positions = {
            ColumnReference(role, index): position
            for role, role_positions in positions_by_role.items()
            for index, position in enumerate(role_positions)
        }
        return sorted(positions, key=positions.__getitem__)

    def remove_feature(self, index: int) -> Self:
        positions = self.feature_positions
        positions = positions[:index] + positions[index + 1 :]
        return replace(self, feature_positions=positions, shape=(), shape_positions=())


def _pad_positions(positions: tuple[int, ...], count: int, default: int) -> tuple[int, ...]:
    return positions + (max(positions, default=default),) * (count - len(positions))
