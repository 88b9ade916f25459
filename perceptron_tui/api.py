"""The Python interface: train on arrays, classify, and load saved workspaces. It does not import Textual."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.core.arrays import NUMERIC_KINDS, Array, FloatArray
from perceptron_tui.core.config.updates import changes_training, parse_option, update_config
from perceptron_tui.core.defaults import get_default_config
from perceptron_tui.core.errors import InputError, render_message
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.learning.backend import listen_for_compilation
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.training.result import TrainingResult, train_model, train_with_fallback
from perceptron_tui.explain.compilation import COMPILING_MESSAGE
from perceptron_tui.formats.options import ReadOptions, parse_shape, split_names
from perceptron_tui.formats.python_input import build_dataset, convert_samples, restore_classes
from perceptron_tui.workspace.sources import SourceRequest, open_source
from perceptron_tui.workspace.workspace import Workspace, record_result
lazy from perceptron_tui.explain.findings import describe_findings
lazy from perceptron_tui.workspace.storage import load_workspace, save_workspace

__all__ = ["InputError", "Perceptron", "load", "train", "train_source"]

# An array-like, a pandas or Polars data frame, or a SciPy sparse matrix.
type Samples = Any

_READ_OPTION_NAMES = [option.name for option in fields(ReadOptions)]


class TrainingSummary:
    """How training went, under the names of `train --json`."""

    def __init__(self, result: TrainingResult, workspace: Workspace) -> None:
        self.stop: str = result.stop_reason.value
        self.epochs = result.epoch_count
        self.seconds = result.seconds
        self.updates: list[int] = result.run.get_history().update_counts.tolist()
        self._result = result
        self._workspace = workspace

    def __repr__(self) -> str:
        return f"TrainingSummary(stop={self.stop!r}, epochs={self.epochs}, seconds={self.seconds:.3g})"

    def __getstate__(self) -> dict[str, Any]:
        """Replace the run, which holds checkpoints and compiled code, by what is computed from it."""
        state = vars(self) | {
            "evaluation": self.evaluation,
            "notes": self.notes,
            "trained_workspace": self.trained_workspace,
        }
        return state | {"_result": None}

    @cached_property
    def evaluation(self) -> Evaluation:
        self._result.release_large_inputs()
        return self._result.evaluation

    @cached_property
    def notes(self) -> list[str]:
        return [render_message(note) for note in describe_findings(self._result, self.evaluation)]

    @cached_property
    def trained_workspace(self) -> Workspace:
        return record_result(self._workspace, self._result)


@dataclass(frozen=True, eq=False)
class Perceptron:
    """A trained model. `classes` holds the labels that `predict` returns. `result` is None after `load`."""

    model: Model = field(repr=False)
    classes: Array
    _workspace: Workspace = field(repr=False)
    result: TrainingSummary | None = None

    @property
    def weights(self) -> FloatArray:
        """(units, inputs), in the data's own units."""
        return expand_weights(self.model)

    @property
    def biases(self) -> FloatArray:
        return self.model.weights.intercept_

    @property
    def cutoff(self) -> float | None:
        """The score above which the positive class is predicted, or None unless there are two classes."""
        coding = self.model.output_coding
        return coding.threshold if coding.is_binary else None

    @property
    def hidden_layers(self) -> list[tuple[FloatArray, FloatArray]]:
        """The weights and biases of each hidden layer. `weights` then applies to the outputs of the last."""
        return [(layer.coef_, layer.intercept_) for layer in self.model.layers[:-1]]

    @property
    def updates(self) -> list[int]:
        """The number of updates in each epoch."""
        return self.result.updates if self.result else []

    def scores(self, x: Samples) -> FloatArray:
        """Return (samples, units) scores for (samples, features) inputs."""
        schema, samples = convert_samples(x, self.model.schema)
        return self.model.with_texts(schema).decision_function(samples)

    def predict(self, x: Samples, *, cutoff: float | str | None = None) -> Array:
        """Return a label for each sample, or (samples, outputs) of 0 and 1 for a multilabel model.

        cutoff overrides the model's cut-off for this call, and "auto" ignores it.
        """
        model = self.model if cutoff is None else self.model.with_cutoff(parse_option("cutoff", cutoff))
        schema, samples = convert_samples(x, model.schema)
        labels = model.with_texts(schema).predict(samples)
        return labels if self.model.schema.is_multilabel else self.classes.take(labels)

    def predict_proba(self, x: Samples) -> FloatArray:
        """Return (samples, classes) probabilities, in the order of `classes`, from a logistic model."""
        return self.model.compute_probabilities(self.scores(x))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a workspace that the app, `predict` and `load` can open."""
        workspace = self.result.trained_workspace if self.result else self._workspace
        save_workspace(workspace, Path(path))


def train(x: Samples, y: ArrayLike | str, *, features: Sequence[str] = (), **settings: object) -> Perceptron:
    """Train on x, (samples, features), and y: a label for each sample, or (samples, outputs) of 0 and 1.

    x is an array, a SciPy sparse matrix, or a pandas or Polars data frame. With a frame, y may be the name of
    one of its columns. Settings are named as the options of `perceptron-tui train` are, with `_` for `-`.
    """
    dataset, classes = build_dataset(x, y, features, _pop_read_options(settings))
    label_dtype = classes.dtype.name if classes.dtype.kind in NUMERIC_KINDS else None
    workspace = Workspace("arrays", dataset, get_default_config(dataset), label_dtype=label_dtype)
    result = _train_workspace(workspace, settings, has_default_config=True)
    return Perceptron(result.model, classes, workspace, TrainingSummary(result, workspace))


def train_source(source: str | PathLike[str], **settings: object) -> Perceptron:
    """Train on a lesson, a data file or a saved workspace.

    The options that say how to read a file, such as `label` or `missing`, each take one value or a list.
    """
    opened = open_source(SourceRequest(fspath(source), _pop_read_options(settings)))
    workspace = opened.workspace
    result = _train_workspace(workspace, settings, opened.has_default_config)
    classes = restore_classes(result.model.schema.classes, workspace.label_dtype)
    return Perceptron(result.model, classes, workspace, TrainingSummary(result, workspace))


def load(path: str | PathLike[str]) -> Perceptron:
    """Return the model of a saved workspace."""
    workspace = load_workspace(Path(path))
    if workspace.model is None:
        raise InputError(f"{Path(path).name} has no trained model")
    classes = restore_classes(workspace.model.schema.classes, workspace.label_dtype)
    return Perceptron(workspace.model, classes, workspace)


def expand_weights(model: Model) -> FloatArray:
    """Return the weights, with zeros for the columns of sparse data that training never saw."""
    weights, selector = model.weights.coef_, model.pipeline.find_step(ColumnSelector)
    if selector is None or not model.is_linear_in_features:
        return weights
    return selector.expand_columns(weights, len(model.schema.features))


def log_compilation() -> None:
    # Unless the program configures logging, only warnings are shown.
    logging.getLogger("perceptron_tui").warning(COMPILING_MESSAGE)


def _pop_read_options(settings: dict[str, Any]) -> ReadOptions:
    values: dict[str, Any] = {}
    for name in _READ_OPTION_NAMES:
        value = settings.pop(name, None)
        if value is None:
            continue
        if name == "labels":
            values[name] = fspath(value)
        elif name == "shape":
            values[name] = parse_shape(
                value if isinstance(value, str) else "x".join(map(str, np.ravel(value)))
            )
        elif isinstance(value, str):
            values[name] = split_names([value])
        else:
            values[name] = tuple(map(str, value if isinstance(value, Iterable) else [value]))
    return ReadOptions(**values)


def _train_workspace(
    workspace: Workspace, settings: Mapping[str, object], has_default_config: bool
) -> TrainingResult:
    config = update_config(workspace.config, settings)
    with listen_for_compilation(log_compilation):
        if has_default_config and not changes_training(settings):
            return train_with_fallback(workspace.dataset, config)
        return train_model(workspace.dataset, config)
