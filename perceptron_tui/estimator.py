"""A scikit-learn classifier on the same core. It needs the extra `sklearn`."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.class_weight import compute_sample_weight
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "PerceptronClassifier needs scikit-learn; in a clone, run: pip install '.[sklearn]'"
    ) from error

from perceptron_tui.api import expand_weights, log_compilation
from perceptron_tui.core.arrays import NUMERIC_KINDS, Array, FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.presets import PRESETS
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Algorithm, ClassWeight, Preset, WeightSelection
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.learning.backend import listen_for_compilation
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.models.output_coding import SingleClassError
from perceptron_tui.core.training.incremental import IncrementalState, RunningMoments, train_batch
from perceptron_tui.core.training.result import train_model
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.python_input import build_dataset, convert_samples
from perceptron_tui.workspace.storage import save_workspace
from perceptron_tui.workspace.workspace import Workspace, record_result

_VALIDATION_OPTIONS = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


def _supports_partial_fit(estimator: PerceptronClassifier) -> bool:
    is_linear = estimator.degree in (None, 1) and not estimator.hidden and not estimator.products
    return is_linear and estimator.keep not in (WeightSelection.POCKET, WeightSelection.VOTED)


def _has_probabilities(estimator: PerceptronClassifier) -> bool:
    return bool(estimator.algorithm == Algorithm.LOGISTIC)


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The practical preset at any number of rows, trained on all of them.

    The parameters are the options of `perceptron-tui train`, and None leaves one as the preset has it.
    class_weight is "auto", "balanced", None for equal weights, or a mapping from class to weight.
    """

    def __init__(
        self,
        *,
        algorithm: str = "perceptron",
        rate: float | str | None = None,
        epochs: int | None = None,
        rule: str | None = None,
        margin: float | None = None,
        keep: str | None = None,
        multiclass: str | None = None,
        order: str | None = None,
        scale: str | None = None,
        batch_size: int | str | None = None,
        l1: float | None = None,
        l2: float | None = None,
        products: bool = False,
        degree: int | None = None,
        gamma: float | None = None,
        hidden: int | tuple[int, ...] | None = None,
        activation: str | None = None,
        class_weight: str | Mapping[Any, float] | None = "auto",
        seed: int = 0,
        cutoff: float | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.rate = rate
        self.epochs = epochs
        self.rule = rule
        self.margin = margin
        self.keep = keep
        self.multiclass = multiclass
        self.order = order
        self.scale = scale
        self.batch_size = batch_size
        self.l1 = l1
        self.l2 = l2
        self.products = products
        self.degree = degree
        self.gamma = gamma
        self.hidden = hidden
        self.activation = activation
        self.class_weight = class_weight
        self.seed = seed
        self.cutoff = cutoff

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, **_VALIDATION_OPTIONS)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        dataset = self._build_dataset(X, y, sample_weight)
        try:
            with listen_for_compilation(log_compilation):
                result = train_model(dataset, self._build_config())
        except SingleClassError as error:
            raise InputError(f"fit needs at least two classes, but got 1 class: {error.class_name}") from None
        self._workspace = record_result(self._create_workspace(dataset), result, with_accuracy=False)
        self._incremental_state: IncrementalState | None = None
        self.model_ = result.model
        self.n_iter_ = result.epoch_count
        return self

    @available_if(_supports_partial_fit)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these samples, continuing from the last fit or partial_fit."""
        is_first_call = not hasattr(self, "model_")
        if is_first_call and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit")
        if (
            not is_first_call
            and classes is not None
            and not np.array_equal(np.unique(classes), self.classes_)
        ):
            raise InputError(
                f"classes={classes!r} differs from the classes of earlier calls, {self.classes_!r}"
            )
        if self.class_weight == ClassWeight.BALANCED:
            raise InputError(
                'class_weight="balanced" needs all the labels; give partial_fit a mapping instead'
            )
        X, y = validate_data(self, X, y, reset=is_first_call, **_VALIDATION_OPTIONS)
        check_classification_targets(y)
        if is_first_call:
            self.classes_ = np.unique(classes)
        state = IncrementalState() if is_first_call else self._incremental_state or self._resume_from_fit()
        batch = self._build_dataset(X, y, sample_weight)
        config = self._build_config()
        with listen_for_compilation(log_compilation):
            self._incremental_state, model = train_batch(state, batch, config)
        self.model_ = model.with_cutoff(config.cutoff)
        # The model is stale in the sense that this batch alone does not reproduce it.
        self._workspace = replace(self._create_workspace(batch), model=self.model_, is_stale=True)
        self.n_iter_ = 1
        return self

    def decision_function(self, X: Any) -> FloatArray:
        """Return (samples,) scores for two classes, positive for classes_[1], or else (samples, classes)."""
        scores = self._compute_scores(X)
        if len(self.classes_) > 2:
            return self._expand_to_classes(scores, -np.inf)
        if scores.shape[1] == 2:
            return np.asarray(scores[:, 1] - scores[:, 0])
        return np.asarray(scores[:, 0] - self.model_.output_coding.threshold)

    def predict(self, X: Any) -> Array:
        samples = self._convert_samples(X)
        labels: Array = self.classes_[self.model_.predict(samples)]
        return labels

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> FloatArray:
        scores = self._compute_scores(X)
        return self.model_.compute_probabilities(scores)

    @property
    def coef_(self) -> FloatArray:
        """(1, inputs) for two classes, or else (classes, inputs), in the units of X."""
        self._check_linear("coef_")
        return self._arrange_by_class(expand_weights(self.model_), 0)

    @property
    def intercept_(self) -> FloatArray:
        self._check_linear("intercept_")
        intercepts = self.model_.weights.intercept_ - self.model_.output_coding.threshold
        return self._arrange_by_class(intercepts[:, None], -np.inf)[:, 0]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a workspace that the app, `predict` and `api.load` open."""
        check_is_fitted(self)
        save_workspace(self._workspace, Path(path))

    def _build_config(self) -> TrainingConfig:
        options = {name: value for name, value in self.get_params().items() if value is not None}
        if not isinstance(self.class_weight, str):
            options["class_weight"] = "none"
        return update_config(PRESETS[Preset.PRACTICAL], options | {"test": 0})

    def _build_dataset(self, X: Any, y: Array, sample_weight: Any) -> Dataset:
        unknown_labels = np.setdiff1d(y, self.classes_)
        if len(unknown_labels):
            raise InputError(f"y holds {unknown_labels[0]!r}, which is not among classes")
        feature_names = list(getattr(self, "feature_names_in_", ()))
        dataset, _ = build_dataset(X, np.zeros(len(y), np.uint8), feature_names, ReadOptions())
        schema = replace(dataset.schema, classes=tuple(map(str, self.classes_.tolist())))
        labels = np.searchsorted(self.classes_, y).astype(np.int16)
        dataset = replace(dataset, schema=schema, labels=labels)
        weights = self._compute_sample_weights(y, sample_weight)
        return dataset if weights is None else dataset.with_sample_weights(weights)

    def _compute_sample_weights(self, y: Array, sample_weight: Any) -> FloatArray | None:
        weights = None
        if sample_weight is not None:
            weights = np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight
            weights = check_array(
                weights,
                ensure_2d=False,
                dtype=np.float64,
                ensure_non_negative=True,
                input_name="sample_weight",
            )
            if weights.shape != y.shape:
                raise InputError(f"sample_weight has the shape {weights.shape}, but {y.shape} is expected")
            if not weights.any():
                raise InputError("sample_weight must contain at least one non-zero weight")
        if isinstance(self.class_weight, Mapping):
            present_weights = {label: self.class_weight.get(label, 1) for label in np.unique(y).tolist()}
            weights = compute_sample_weight(present_weights, y) * (1 if weights is None else weights)
        return weights

    def _create_workspace(self, dataset: Dataset) -> Workspace:
        label_dtype = self.classes_.dtype.name if self.classes_.dtype.kind in NUMERIC_KINDS else None
        return Workspace("scikit-learn", dataset, self._build_config(), label_dtype=label_dtype)

    def _resume_from_fit(self) -> IncrementalState:
        weights = np.column_stack([expand_weights(self.model_), self.model_.weights.intercept_])
        dataset = self._workspace.dataset
        moments = (
            RunningMoments()
            if dataset.is_sparse
            else RunningMoments().add_rows(self.model_.pipeline.transform(dataset.x))
        )
        return IncrementalState(weights, weights, self._workspace.step, moments)

    def _convert_samples(self, X: Any) -> Matrix:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_VALIDATION_OPTIONS)
        return convert_samples(X, self.model_.schema)[1]

    def _compute_scores(self, X: Any) -> FloatArray:
        samples = self._convert_samples(X)
        return self.model_.decision_function(samples)

    def _check_linear(self, attribute_name: str) -> None:
        check_is_fitted(self)
        if self.degree not in (None, 1) or self.hidden or self.keep == WeightSelection.VOTED:
            raise AttributeError(f"{attribute_name} is available only for a single linear layer")

    def _expand_to_classes(self, values: FloatArray, absent_value: float) -> FloatArray:
        """Map (rows, units) to (rows, classes). A class whose samples all had zero weight has no unit."""
        coding = self.model_.output_coding
        expanded = np.full((len(values), len(self.classes_)), absent_value, np.float64)
        if coding.decision_list:
            expanded[:, list(coding.decision_list.classes)] = np.column_stack([values, np.zeros_like(values)])
        else:
            expanded[:, list(coding.classes)] = values
        return expanded

    def _arrange_by_class(self, unit_values: FloatArray, absent_value: float) -> FloatArray:
        if len(self.classes_) > 2:
            return self._expand_to_classes(unit_values.T, absent_value).T
        return np.diff(unit_values, axis=0) if len(unit_values) == 2 else unit_values
