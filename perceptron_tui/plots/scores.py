"""Builds the chart of every unit's score for one input."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.core.decision import find_winners
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.model import Model
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.plots.bars import Bar, BarChart, compute_limit

SCORE_WIDTH = 6
MIN_ROUNDED_SCORE_COUNT = 4
MAX_ROUNDED_SCORE = 1e15
SIGNIFICANT_DIGITS = 3
_SUFFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))


def format_scores(scores: Sequence[Number], signed: bool = False) -> list[str]:
    """Return the scores in full if all are short, and otherwise all rounded alike, so that they compare."""
    texts = [format_number(score, SCORE_WIDTH, signed) for score in scores]
    max_score = max(abs(float(score)) for score in scores)
    are_short = all("≈" not in text and "e" not in text and len(text) <= SCORE_WIDTH for text in texts)
    if are_short or len(scores) < MIN_ROUNDED_SCORE_COUNT or not 1 <= max_score < MAX_ROUNDED_SCORE:
        return texts
    divisor, suffix = next((entry for entry in _SUFFIXES if max_score >= 10 * entry[0]), (1, ""))
    decimal_count = max(0, SIGNIFICANT_DIGITS - len(str(int(max_score / divisor))))
    format_spec = f"{'+' if signed else ''}.{decimal_count}f"
    return [f"{float(score) / divisor:{format_spec}}{suffix}".replace("-", "−") for score in scores]


def build_score_chart(model: Model, scores: Sequence[Number]) -> BarChart:
    """Return a bar for each unit, annotated with whether it fires or wins."""
    coding, exact_scores = model.output_coding, np.array(scores, dtype=object)
    values = exact_scores.astype(np.float64)
    # The units nearest to deciding the prediction have priority.
    if coding.uses_argmax:
        is_active = np.arange(len(scores)) == find_winners(exact_scores[None])[0]
        annotations, priorities = ("", "←"), values
    else:
        is_active = coding.compute_activations(exact_scores)
        annotations, priorities = ("silent", "fires"), -np.abs(values - coding.threshold)
    texts = format_scores(scores, signed=True)
    bars = tuple(
        Bar(
            name,
            values[unit],
            texts[unit],
            annotations[int(is_active[unit])],
            bool(is_active[unit]),
            priorities[unit],
        )
        for unit, name in enumerate(coding.unit_names)
    )
    return BarChart(
        title="Scores",
        bars=bars,
        limit=compute_limit(values),
        total_count=len(bars),
        annotation_width=max(map(len, annotations)),
    )
