"""Continues the training of a saved model on the rows of another file."""

from dataclasses import replace

import numpy as np

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_list
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.formats.align import AlignedRows, check_label_coding
from perceptron_tui.workspace.initial_weights import (
    SUPPORTED_MODEL_KINDS,
    check_initial_weight_count,
    initialize_from_model,
    remap_weights,
)
from perceptron_tui.workspace.workspace import Workspace

_PARAMETER = Parameter("warm_start")


def get_continuable_model(saved: Workspace) -> Model:
    model = saved.model
    if model is None:
        raise InputError(t"{_PARAMETER}: the workspace has no trained model")
    if model.kind not in SUPPORTED_MODEL_KINDS or model.schema.text_indices:
        raise InputError(
            t"{_PARAMETER}: a kernel, voted or text model depends on its own training rows; "
            t"add the new rows to its workspace and train that"
        )
    return model


def create_continued_workspace(saved: Workspace, rows: AlignedRows, title: str) -> Workspace:
    """Return a workspace of rows, which are aligned to the saved model, with the saved settings."""
    model = get_continuable_model(saved)
    if rows.labels is None or not rows.labelled_mask.any():
        raise InputError(t"{_PARAMETER}: the new rows have no labels")
    check_label_coding(rows, model.schema.classes)
    if new_classes := rows.schema.classes[len(model.schema.classes) :]:
        raise InputError(t"{_PARAMETER}: the saved model has no unit for {format_list(new_classes)}")
    labels = rows.labels
    dataset = Dataset(rows.schema, rows.x, labels, decision_list=saved.dataset.decision_list)
    if rows.table.row_numbers is not None:
        dataset = replace(dataset, line_numbers=rows.table.row_numbers.astype(np.int64))
    config = saved.config
    if config.test_size is SplitMethod.GIVEN:
        config = replace(config, test_size=SplitMethod.FOLDS)
    return Workspace(title, dataset, replace(config, refine=False), label_dtype=saved.label_dtype)


def start_from_model(config: TrainingConfig, model: Model, dataset: Dataset) -> TrainingConfig:
    """Return config with the model's weights as the initial weights for the inputs of dataset."""
    config = initialize_from_model(config, model)
    input_names = prepare_data(dataset, config, keep_all_columns=True).input_names
    unit_count = len(model.layers[0].intercept_)
    added_count = unit_count * (len(input_names) - len(model.input_names))
    check_initial_weight_count(model, model.parameter_count + added_count)
    saved_weights = config.initial_weights
    assert isinstance(saved_weights, tuple)
    first_layer_size = unit_count * len(model.input_names)
    weights = remap_weights(saved_weights[:first_layer_size], unit_count, model.input_names, input_names)
    return replace(config, initial_weights=weights + saved_weights[first_layer_size:])
