"""The terms that contribute most to one prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray, find_largest
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.model import Model, ModelKind, Sample
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.words import split_terms
from perceptron_tui.explain.formatting import format_feature_name

# The kinds whose terms are measurements, which have a typical value to be compared with.
_CENTRED_KINDS = {ModelKind.LINEAR}
_MAX_LISTED_WORDS = 40


@dataclass(frozen=True)
class Contributions:
    """`terms` holds (name, contribution) in descending order of size, and `title` says toward what.

    If the only feature is a short text, they are all its terms in order, with None for an unknown word.
    If `is_relative`, each is a weight times the difference from a typical training row. Otherwise each is a
    plain product, and the score is `weighted_sum` (w·x, over all terms) plus `bias`.
    """

    title: str
    terms: list[tuple[str, float | None]]
    is_relative: bool
    weighted_sum: float
    bias: float
    sum_symbol: str


def compute_feature_contributions(
    model: Model, sample: Sample, scores: Sequence[Number], max_count: int, relative: bool = True
) -> Contributions:
    """Explain the unit that decided a prediction. Pass relative=False for a textbook run."""
    coding, parameters = model.output_coding, model.weights.float_values
    # In a decision list the unit closest to its boundary decides; otherwise the highest score does.
    sort_keys = [
        abs(float(score) - coding.threshold) if coding.decision_list else -float(score) for score in scores
    ]
    units = np.argsort(sort_keys, kind="stable")
    title, deciding_parameters = f"for {coding.unit_names[units[0]]}", parameters[units[0]]
    if coding.uses_argmax:
        title += f" over {coding.unit_names[units[1]]}"
        deciding_parameters = deciding_parameters - parameters[units[1]]
    terms = model.compute_terms(model.compute_sample_inputs(sample)[None])[0].astype(np.float64)
    is_relative = relative and model.kind in _CENTRED_KINDS and not model.schema.shape
    if is_relative:
        typical_inputs = _compute_typical_inputs(model)
        terms -= typical_inputs
        # A typical row of words or sparse features is all zeros.
        is_relative = bool(typical_inputs.any() or model.schema.categorical_indices)
    amounts = terms * deciding_parameters[:-1]
    return Contributions(
        f"{title}, relative to a typical row" if is_relative else title,
        _list_words(model, sample, amounts) or _list_largest(model, amounts, max_count),
        is_relative,
        float(amounts.sum()),
        float(deciding_parameters[-1]),
        "w·h" if len(model.layers) > 1 else "w·x",
    )


def _list_largest(model: Model, amounts: FloatArray, max_count: int) -> list[tuple[str, float | None]]:
    indices = np.flatnonzero(amounts)
    count = max(max_count, _MAX_LISTED_WORDS) if model.schema.text_indices else max_count
    indices = indices[find_largest(np.abs(amounts[indices]), count)]
    names = model.term_names
    return [(format_feature_name(names[index]), float(amounts[index])) for index in indices.tolist()]


def _list_words(model: Model, sample: Sample, amounts: FloatArray) -> list[tuple[str, float | None]]:
    """Return nothing unless the model's terms are those of one text, and that is short."""
    if not model.schema.is_single_text or not model.is_linear_in_features:
        return []
    assert not isinstance(sample, SparseMatrix)
    text = sample[0]
    if not isinstance(text, str):
        text = model.schema.features[0].categories[int(text)] if text == text else ""
    vocabulary = model.pipeline.get_step(OneHotEncoder).vectorizers[0].vocabulary
    indices = {term: vocabulary.term_indices.get(term) for term in split_terms(text, vocabulary.ngrams)}
    # Most pairs of words are unknown, so those are not listed.
    terms = [
        (term, None if index is None else float(amounts[index]))
        for term, index in indices.items()
        if index is not None or " " not in term
    ]
    return terms if len(terms) <= _MAX_LISTED_WORDS else []


def _compute_typical_inputs(model: Model) -> FloatArray:
    """Return the inputs of the median row. An indicator counts from 0, so that its presence is what shows."""
    pipeline = model.pipeline.drop_step(ColumnSelector)
    typical = pipeline.transform(pipeline.get_step(Imputer).fill_values[None])[0]
    return np.where(typical == 1, 0, typical).astype(np.float64)
