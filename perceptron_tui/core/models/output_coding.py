"""How labels are encoded as the targets of units, and how scores are decoded to labels."""

from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import Self

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, BoolArray, FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.decision import find_winners, is_active
from perceptron_tui.core.enums import (
    Activation,
    Algorithm,
    Loss,
    Multiclass,
    Preset,
    TargetNotation,
    UpdateCondition,
)
from perceptron_tui.core.errors import InputError, NotBinaryError, Parameter
from perceptron_tui.core.text import format_list, quote_text

# These rules give each unit a target of its own, so argmax units are trained one against the rest.
_INDEPENDENT_ALGORITHMS = {Algorithm.DELTA, Algorithm.HEBB}


class CodingKind(StrEnum):
    """The values are the spellings in saved files. Two classes are a DECISION_LIST of one unit."""

    DECISION_LIST = "chain"
    MULTILABEL = "outputs"
    ARGMAX = "argmax"
    ONE_VS_REST = "ovr"


@dataclass(frozen=True)
class OutputCoding:
    """If `uses_argmax`, the unit with the highest score wins, and unit k stands for class `classes[k]`.

    A unit is active above `threshold`. That is `cutoff` if the user chose one after training, and otherwise
    `trained_threshold`, which is 0.5 if the score was fitted to targets of 0 and 1.
    """

    kind: CodingKind
    unit_names: tuple[str, ...]
    fires_at_zero: bool = False
    decision_list: DecisionList | None = None
    classes: tuple[int, ...] = ()
    trained_threshold: float = 0.0
    has_probabilities: bool = False
    cutoff: Fraction | None = None

    @property
    def exact_threshold(self) -> Fraction:
        return Fraction(self.trained_threshold) if self.cutoff is None else self.cutoff

    @property
    def threshold(self) -> float:
        return float(self.exact_threshold)

    @property
    def is_binary(self) -> bool:
        """Whether one score decides between two classes."""
        return self.decision_list is not None and len(self.decision_list.classes) == 2

    @property
    def binary_classes(self) -> tuple[int, ...]:
        """The positive and the negative class of a coding that `is_binary`."""
        assert self.decision_list is not None
        return self.decision_list.classes

    def check_is_binary(self) -> None:
        if not self.is_binary:
            class_count = len(self.decision_list.classes) if self.decision_list else self.unit_count
            raise NotBinaryError(class_count, self.kind is CodingKind.MULTILABEL)

    def with_cutoff(self, cutoff: Fraction | None) -> Self:
        if cutoff is not None:
            self.check_is_binary()
        return replace(self, cutoff=cutoff)

    def orient_scores(self, scores: FloatArray) -> FloatArray:
        """Map the one unit's (samples,) scores to ones that increase toward the later class, or back."""
        positive_class, negative_class = self.binary_classes
        return scores if positive_class > negative_class else -scores

    def decode_oriented_scores(self, scores: FloatArray) -> Array:
        return self.decode(self.orient_scores(scores)[:, None])

    @property
    def unit_count(self) -> int:
        return len(self.unit_names)

    @property
    def uses_argmax(self) -> bool:
        return self.kind in (CodingKind.ARGMAX, CodingKind.ONE_VS_REST)

    def compute_activations(self, scores: Array, denominator: int = 1) -> BoolArray:
        # Rounding only after the product keeps a tie with a cut-off such as 0.3 exact.
        threshold = self.exact_threshold * denominator
        comparable = threshold if np.asarray(scores).dtype == object else float(threshold)
        return np.asarray(is_active(scores, self.fires_at_zero, comparable), dtype=bool)

    def decode(self, scores: Array, denominator: int = 1) -> Array:
        """Map (samples, units) scores, over denominator, to labels in the form of Dataset.labels."""
        if self.uses_argmax:
            return np.asarray(np.array(self.classes, dtype=np.int16).take(find_winners(scores)))
        activations = self.compute_activations(scores, denominator)
        return self.decision_list.decode(activations) if self.decision_list else activations.astype(np.uint8)

    def compute_margins(self, scores: Array) -> Array:
        """Map (samples, units) scores to (samples,): the distance from changing the winner or an output."""
        gaps = np.diff(np.sort(scores)[:, -2:]) if self.uses_argmax else np.abs(scores - self.threshold)
        return np.asarray(gaps.min(axis=1))

    def encode(self, labels: Array) -> Array:
        """Map labels to (samples, units) targets of 0 and 1, or for ARGMAX to (samples, 1) unit indices."""
        targets = labels
        if self.decision_list:
            targets = self.decision_list.encode(labels)
        elif self.uses_argmax:
            targets = np.searchsorted(self.classes, labels)[:, None]
            if self.kind is CodingKind.ONE_VS_REST:
                targets = targets == np.arange(self.unit_count)
        return np.ascontiguousarray(targets, dtype=np.int16)

    def expand_targets(self, targets: Array) -> BoolArray:
        """Map the result of encode to (samples, units): whether each unit should be active or win."""
        if self.kind is CodingKind.ARGMAX:
            return np.asarray(targets == np.arange(self.unit_count))
        return targets.astype(bool)


class SingleClassError(InputError):
    """All training rows have the same class, so there is no boundary to learn."""

    def __init__(self, class_name: str) -> None:
        super().__init__(
            t"every training sample has the class {quote_text(class_name)}; add a sample of another class, "
            t"or declare one with {Parameter('classes')} on the textbook preset"
        )
        self.class_name = class_name


def build_output_coding(dataset: Dataset, train_labels: Array, config: TrainingConfig) -> OutputCoding:
    """Return the coding for the classes in train_labels and, on the textbook preset, those with no rows."""
    coding = _assign_units(dataset, train_labels, config)
    if config.algorithm is Algorithm.DELTA and config.target_notation is TargetNotation.BINARY:
        return replace(coding, trained_threshold=0.5)
    if config.hidden_sizes:
        is_probabilistic = config.loss is Loss.CROSS_ENTROPY and config.activation is not Activation.STEP
        return replace(coding, has_probabilities=is_probabilistic)
    return replace(coding, has_probabilities=config.algorithm is Algorithm.LOGISTIC)


def _list_trained_classes(dataset: Dataset, train_labels: Array, config: TrainingConfig) -> tuple[int, ...]:
    is_trained = np.bincount(train_labels, minlength=len(dataset.schema.classes)) > 0
    if config.initial_biases and len(config.initial_biases) == (
        len(is_trained) if len(is_trained) > 2 else 1
    ):
        # The initial weights already describe every class, as when a saved model is continued.
        is_trained[:] = True
    if config.preset is Preset.TEXTBOOK and not is_trained.all():
        is_trained |= dataset.compute_class_counts() == 0
    return tuple(np.flatnonzero(is_trained).tolist())


def _assign_units(dataset: Dataset, train_labels: Array, config: TrainingConfig) -> OutputCoding:
    class_names, positive_class = dataset.schema.classes, config.positive_class
    fires_at_zero = config.update_condition is UpdateCondition.GE
    if positive_class and positive_class not in class_names:
        raise InputError(
            t"{Parameter('positive')}: {quote_text(positive_class)} is not one of {format_list(class_names)}"
        )
    if dataset.schema.is_multilabel:
        return OutputCoding(CodingKind.MULTILABEL, class_names, fires_at_zero)
    classes = _list_trained_classes(dataset, train_labels, config)
    if len(classes) < 2:
        raise SingleClassError(class_names[classes[0]])
    decision_list = dataset.decision_list
    if positive_class and (decision_list or len(classes) > 2):
        raise InputError(t"{Parameter('positive')}: this needs two classes, and there are {len(classes)}")
    if decision_list is None and len(classes) == 2 and config.multiclass is not Multiclass.ARGMAX:
        negative, positive = classes[::-1] if class_names[classes[0]] == positive_class else classes
        decision_list = DecisionList((class_names[positive],), (0,), (positive, negative))
    if decision_list:
        return OutputCoding(CodingKind.DECISION_LIST, decision_list.unit_names, fires_at_zero, decision_list)
    kind = CodingKind.ARGMAX
    if config.multiclass is Multiclass.ONE_VS_REST or config.algorithm in _INDEPENDENT_ALGORITHMS:
        limits.check_size(len(dataset), len(classes))
        kind = CodingKind.ONE_VS_REST
    return OutputCoding(kind, tuple(class_names[label] for label in classes), fires_at_zero, classes=classes)
