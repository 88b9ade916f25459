"""A model together with its metrics on a dataset."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.defaults import resolve_config
from perceptron_tui.core.errors import Message
from perceptron_tui.core.evaluation.importance import compute_input_deviations
from perceptron_tui.core.evaluation.metrics import Evaluation, evaluate_model
from perceptron_tui.core.evaluation.run_changes import RunFingerprint, create_fingerprint
from perceptron_tui.core.evaluation.split import split_rows
from perceptron_tui.core.evaluation.verification import VerificationResult, verify_model
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.result import TrainingResult
lazy from perceptron_tui.explain.findings import describe_findings

# Larger data is hashed only once its run has finished, so that the first metrics do not wait for it.
_MAX_EARLY_FINGERPRINT_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class ModelEvaluation:
    """`result` and `initial_model` are set if the model came from a run on `dataset` that is still open.

    While `is_cross_validating`, `evaluation` has no test metrics yet. `notes` are about the result.
    """

    model: Model
    dataset: Dataset
    evaluation: Evaluation
    verification: VerificationResult | None
    input_deviations: FloatArray
    result: TrainingResult | None = None
    initial_model: Model | None = None
    is_cross_validating: bool = False
    notes: tuple[Message, ...] = ()
    fingerprint: RunFingerprint | None = None


def evaluate_result(result: TrainingResult) -> ModelEvaluation:
    """Evaluate the result without its folds, which complete_evaluation adds."""
    run, fingerprint = result.run, None
    if run.dataset.x.size <= _MAX_EARLY_FINGERPRINT_VALUES:
        fingerprint = create_fingerprint(run.dataset, result.training_evaluation.test)
    return ModelEvaluation(
        result.model,
        run.dataset,
        result.training_evaluation,
        result.verification,
        compute_input_deviations(result.model, run.dataset),
        result,
        initial_model=run.build_current_model(run.get_state(0)),
        is_cross_validating=result.needs_cross_validation,
        fingerprint=fingerprint,
    )


def complete_evaluation(
    initial_evaluation: ModelEvaluation, result: TrainingResult, is_cancelled: Callable[[], bool]
) -> ModelEvaluation:
    """Add the folds and the notes of a finished run."""
    evaluation = result.evaluate(is_cancelled)
    notes = tuple(describe_findings(result, evaluation))
    fingerprint = create_fingerprint(initial_evaluation.dataset, evaluation.test)
    return replace(
        initial_evaluation,
        evaluation=evaluation,
        is_cross_validating=False,
        notes=notes,
        fingerprint=fingerprint,
    )


def evaluate_saved_model(
    model: Model, dataset: Dataset, training_config: TrainingConfig | None
) -> ModelEvaluation:
    """Without `training_config` the model may have been trained on any row, so no row is a test row."""
    if training_config:
        train_rows, test_rows = split_rows(dataset, resolve_config(training_config, dataset))
    else:
        train_rows, test_rows = np.flatnonzero(dataset.labelled_mask), np.arange(0)
    model = model.with_texts(dataset.schema)
    evaluation = evaluate_model(model, dataset, train_rows, test_rows)
    deviations = compute_input_deviations(model, dataset)
    return ModelEvaluation(model, dataset, evaluation, verify_model(model, dataset), deviations)


def adapt_model(model: Model, dataset: Dataset) -> Model | None:
    """Return the model for the dataset's rows, or None if the two are not compatible."""
    if not is_compatible(model, dataset):
        return None
    return _read_dataset_texts(model, dataset) if model.schema.text_indices else model


@lru_cache(maxsize=1)
def _read_dataset_texts(model: Model, dataset: Dataset) -> Model:
    """This is cached because views compare models by identity."""
    return model.with_texts(dataset.schema)


def is_compatible(model: Model, dataset: Dataset) -> bool:
    """Return whether the model can score the dataset's samples, and numbers its classes in the same way."""
    trained, current = model.schema, dataset.schema
    if len(trained.features) != len(current.features) or trained.is_multilabel != current.is_multilabel:
        return False
    if trained.label_name != current.label_name:
        return False
    # A class added after the model's last one keeps the indices valid. An added output does not.
    shared_classes = current.classes if trained.is_multilabel else current.classes[: len(trained.classes)]
    if trained.classes != shared_classes:
        return False
    if trained.features == current.features:
        return True
    # A feature may have been renamed, but neither moved nor left out.
    current_indices = {feature.name: -1 for feature in dataset.unused_features}
    current_indices |= {name: index for index, name in enumerate(current.feature_names)}
    return all(
        current_indices.get(feature.name, index) == index
        and _has_same_encoding(feature, current.features[index])
        for index, feature in enumerate(trained.features)
    )


def _has_same_encoding(trained: Feature, current: Feature) -> bool:
    """Return whether both are numeric, or `current` has the categories of `trained` and perhaps more."""
    if trained.is_text or current.is_text:
        return trained.is_text == current.is_text
    if not trained.categories:
        return not current.categories
    return trained.categories == current.categories[: len(trained.categories)]
