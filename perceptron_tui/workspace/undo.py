"""Undo and redo."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

from perceptron_tui.core.matrices import Matrix
from perceptron_tui.workspace.splice import Splice, compute_splice
from perceptron_tui.workspace.workspace import Workspace


class _RowDifference:
    """Holds the row arrays of two revisions until `get_splices` reduces them to their difference."""

    def __init__(self, origin_arrays: Mapping[str, Matrix], target_arrays: Mapping[str, Matrix]) -> None:
        self._lock = threading.Lock()
        self._array_pairs = {
            name: (origin_arrays.get(name, array[:0]), array) for name, array in target_arrays.items()
        }
        self._splices: dict[str, Splice] = {}

    def get_splices(self) -> dict[str, Splice]:
        """Return the splice that turns each origin array into its target. Thread-safe."""
        with self._lock:
            self._splices |= {name: compute_splice(*pair) for name, pair in self._array_pairs.items()}
            self._array_pairs = {}
            return self._splices


@dataclass(frozen=True, eq=False)
class _UndoEntry:
    """A workspace without rows, and the difference that restores its rows from the adjacent revision."""

    description: str
    revision: int
    empty_workspace: Workspace
    difference: _RowDifference


class UndoStack:
    """`revision` identifies the current dataset and config. Undo and redo restore earlier revisions."""

    def __init__(self) -> None:
        self.revision = 0
        self._max_revision = 0
        self._undo_entries: list[_UndoEntry] = []
        self._redo_entries: list[_UndoEntry] = []
        self._latest_difference = _RowDifference({}, {})

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_entries)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_entries)

    def push(self, description: str, before: Workspace, after: Workspace) -> None:
        self._undo_entries.append(self._create_entry(description, before, after))
        self._redo_entries.clear()
        self._max_revision += 1
        self.revision = self._max_revision

    def undo(self, current: Workspace) -> tuple[str, Workspace] | None:
        """Return the description of the last edit and the workspace before it, or None if there is none."""
        return self._restore_entry(current, self._undo_entries, self._redo_entries)

    def redo(self, current: Workspace) -> tuple[str, Workspace] | None:
        """Return the description of the last undone edit and the workspace after it, or None."""
        return self._restore_entry(current, self._redo_entries, self._undo_entries)

    def compact(self) -> None:
        """Reduce the latest entry, the only one that may hold whole arrays, to splices. Thread-safe.

        Comparing large arrays takes longer than editing them, so an edit does not wait for it.
        """
        self._latest_difference.get_splices()

    def _create_entry(self, description: str, target: Workspace, origin: Workspace) -> _UndoEntry:
        """Return the entry that restores `target` when `origin` is the current workspace."""
        self.compact()
        target_arrays = target.dataset.get_row_arrays()
        self._latest_difference = _RowDifference(origin.dataset.get_row_arrays(), target_arrays)
        # A copy, unlike a view, does not keep the whole array in memory.
        empty_arrays = {name: array[:0].copy() for name, array in target_arrays.items()}
        empty_dataset = target.dataset.replace_row_arrays(empty_arrays)
        empty_workspace = replace(target, dataset=empty_dataset, model=None, runs=(), fingerprint=None)
        return _UndoEntry(description, self.revision, empty_workspace, self._latest_difference)

    def _restore_entry(
        self, current: Workspace, entries: list[_UndoEntry], inverse_entries: list[_UndoEntry]
    ) -> tuple[str, Workspace] | None:
        if not entries:
            return None
        entry = entries.pop()
        empty_dataset = entry.empty_workspace.dataset
        origin_arrays = empty_dataset.get_row_arrays() | current.dataset.get_row_arrays()
        splices = entry.difference.get_splices()
        arrays = {name: splice.apply(origin_arrays[name]) for name, splice in splices.items()}
        guide = entry.empty_workspace.guide
        # Training, navigation and progress through the steps are not edits, so they are not undone.
        restored = replace(
            entry.empty_workspace,
            dataset=empty_dataset.replace_row_arrays(arrays),
            model=current.model,
            step=current.step,
            is_rewound=current.is_rewound,
            runs=current.runs,
            fingerprint=current.fingerprint if current.data_id == entry.empty_workspace.data_id else None,
            screen=current.screen,
            is_edited=current.is_edited,
            guide=current.guide if current.guide.steps == guide.steps else guide,
        )
        inverse_entries.append(self._create_entry(entry.description, current, restored))
        self.revision = entry.revision
        return entry.description, restored
