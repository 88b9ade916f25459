"""Verification of a model against a dataset's ground truth, on every possible input where feasible."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.synthetic import generate_random_bits
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.models.model import Model

MAX_EXHAUSTIVE_WIDTH = 24
MAX_COUNTEREXAMPLES = 1000
_MAX_TERM_EVALUATIONS = 20_000_000
# Exhaustive enumeration varies this many bits within each batch.
_BATCH_BIT_COUNT = 14
_RANDOM_BATCH_COUNT = 10
_MAX_RANDOM_BATCH_ROWS = 20_000
_MAX_COUNTEREXAMPLES_PER_BATCH = 500


@dataclass(frozen=True, eq=False)
class VerificationResult:
    """`counterexamples` is a random sample of the misclassified inputs.

    `class_counts` holds (name, correct count, input count) for each class or output.
    """

    input_count: int
    error_count: int
    is_exhaustive: bool
    counterexamples: Array
    class_counts: tuple[tuple[str, int, int], ...]


def verify_model(model: Model, dataset: Dataset, seed: int = 0) -> VerificationResult | None:
    """Compare model with dataset.ground_truth. Return None if the dataset has none."""
    if dataset.ground_truth is None:
        return None
    random_state, class_count = np.random.RandomState(seed), len(dataset.schema.classes)
    is_exhaustive = _can_verify_exhaustively(model)
    width = len(model.schema.features)
    batches = _iter_all_inputs(width) if is_exhaustive else _iter_random_inputs(model, random_state)
    input_count, error_count = 0, 0
    class_totals, class_errors = np.zeros(class_count, np.int64), np.zeros(class_count, np.int64)
    candidates, priorities = [], []
    for x in batches:
        y_true, y_pred = dataset.compute_true_labels(x), model.predict(x)
        error_rows = np.flatnonzero(~compute_correct_mask(y_pred, y_true))
        input_count += len(x)
        error_count += len(error_rows)
        if dataset.schema.is_multilabel:
            class_totals += len(x)
            class_errors += (y_pred != y_true).sum(axis=0)
        else:
            class_totals += np.bincount(y_true, minlength=class_count)
            class_errors += np.bincount(y_true[error_rows], minlength=class_count)
        # The errors with the lowest random priorities overall are a uniform sample of all errors.
        batch_priorities = random_state.rand(len(error_rows))
        selected = np.argsort(batch_priorities)[:_MAX_COUNTEREXAMPLES_PER_BATCH]
        candidates.append(x[error_rows[selected]])
        priorities.append(batch_priorities[selected])
    counterexamples = np.concatenate(candidates)[np.argsort(np.concatenate(priorities))[:MAX_COUNTEREXAMPLES]]
    class_counts = zip(
        dataset.schema.classes, (class_totals - class_errors).tolist(), class_totals.tolist(), strict=True
    )
    return VerificationResult(input_count, error_count, is_exhaustive, counterexamples, tuple(class_counts))


def _can_verify_exhaustively(model: Model) -> bool:
    width = len(model.schema.features)
    kernel_evaluations = 2**width * (model.support_vector_count or 0)
    return width <= MAX_EXHAUSTIVE_WIDTH and kernel_evaluations <= _MAX_TERM_EVALUATIONS


@lru_cache(maxsize=2)
def _enumerate_bit_strings(width: int) -> Array:
    return ((np.arange(2**width)[:, None] >> np.arange(width)[::-1]) & 1).astype(np.uint8)


def _iter_all_inputs(width: int) -> Iterator[Array]:
    """Yield every bit string of this width, in batches that share one buffer."""
    suffix_width = min(width, _BATCH_BIT_COUNT)
    prefix_width = width - suffix_width
    # In column-major order, filling a column and summing each row both vectorize.
    batch = np.empty((2**suffix_width, width), np.uint8, order="F")
    batch[:, prefix_width:] = _enumerate_bit_strings(suffix_width)
    for prefix in _enumerate_bit_strings(prefix_width):
        batch[:, :prefix_width] = prefix
        yield batch


def _iter_random_inputs(model: Model, random_state: np.random.RandomState) -> Iterator[Array]:
    width = len(model.schema.features)
    term_count = max(width, model.weights.term_count + 1)
    batch_rows = min(_MAX_RANDOM_BATCH_ROWS, _MAX_TERM_EVALUATIONS // _RANDOM_BATCH_COUNT // term_count)
    for _ in range(_RANDOM_BATCH_COUNT):
        yield generate_random_bits(max(1, batch_rows), width, random_state)
