"""Serializes a whole workspace."""

from typing import Any

import msgspec
import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.serialization import serialize_config
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.run_changes import FINGERPRINT_WIDTH, RunChanges, RunFingerprint
from perceptron_tui.core.limits import MAX_ROWS
from perceptron_tui.workspace.serialization.dataset import deserialize_dataset, serialize_dataset
from perceptron_tui.workspace.serialization.documents import (
    DatasetDocument,
    RunChangesDocument,
    RunDocument,
    WorkspaceDocument,
    require_valid,
)
from perceptron_tui.workspace.serialization.model import deserialize_model, serialize_model
from perceptron_tui.workspace.workspace import RunRecord, Workspace

# Rows are looked up in an array that is indexed by id.
_MAX_ROW_ID = 100 * MAX_ROWS


def serialize_workspace(workspace: Workspace) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the JSON document of a workspace, and its arrays by name."""
    dataset_document, arrays = serialize_dataset(workspace.dataset)
    model_document, model_arrays = serialize_model(workspace.model) if workspace.model else (None, {})
    fields = {name: getattr(workspace, name) for name in WorkspaceDocument.__struct_fields__}
    fields |= {
        "config": serialize_config(workspace.config),
        "model": model_document,
        "runs": tuple(map(_serialize_run, workspace.runs)),
        "fingerprint": workspace.fingerprint and workspace.fingerprint.column_hash,
    }
    if workspace.fingerprint:
        arrays["run_rows"] = workspace.fingerprint.table
    document = msgspec.to_builtins(WorkspaceDocument(**fields)) | msgspec.to_builtins(dataset_document)
    return document, arrays | model_arrays


def deserialize_workspace(raw_document: dict[str, Any], arrays: dict[str, Array]) -> Workspace:
    """Raise `msgspec.ValidationError`, or `KeyError` for a missing array, if the input is invalid."""
    document = msgspec.convert(raw_document, WorkspaceDocument)
    fields: dict[str, Any] = msgspec.structs.asdict(document) | {
        "dataset": deserialize_dataset(msgspec.convert(raw_document, DatasetDocument), arrays),
        "config": _deserialize_config(document.config),
        "model": deserialize_model(document.model, arrays) if document.model else None,
        "runs": tuple(map(_deserialize_run, document.runs)),
        "fingerprint": _deserialize_fingerprint(document.fingerprint, arrays),
    }
    return Workspace(**fields)


def _serialize_run(record: RunRecord) -> RunDocument:
    fields: dict[str, Any] = vars(record) | {
        "config": serialize_config(record.config),
        "changes": msgspec.convert(record.changes, RunChangesDocument | None, from_attributes=True),
    }
    return RunDocument(**fields)


def _deserialize_run(document: RunDocument) -> RunRecord:
    fields: dict[str, Any] = msgspec.structs.asdict(document) | {
        "config": _deserialize_config(document.config),
        "changes": msgspec.convert(document.changes, RunChanges | None, from_attributes=True),
    }
    return RunRecord(**fields)


def _deserialize_fingerprint(column_hash: int | None, arrays: dict[str, Array]) -> RunFingerprint | None:
    if column_hash is None:
        return None
    table = arrays["run_rows"]
    has_layout = table.dtype == np.int64 and table.shape[1:] == (FINGERPRINT_WIDTH,) and len(table)
    require_valid(has_layout, f"`run_rows` must be (rows, {FINGERPRINT_WIDTH}) int64")
    require_valid(
        0 <= table[:, 0].min() <= table[:, 0].max() <= _MAX_ROW_ID, "`run_rows` has an invalid row id"
    )
    return RunFingerprint(column_hash, table)


def _deserialize_config(values: dict[str, Any]) -> TrainingConfig:
    try:
        return update_config(TrainingConfig(), values)
    except InputError as error:
        raise msgspec.ValidationError(f"`settings` is invalid: {error}") from None
