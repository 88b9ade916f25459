"""A model's prediction for one input, with every unit's score and the features that contributed most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from textual.geometry import Size

from perceptron_tui.core.arrays import Array, downcast_array
from perceptron_tui.core.enums import Preset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.model import Model, Sample
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.explain.contributions import Contributions, compute_feature_contributions
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.metrics import list_probabilities
from perceptron_tui.plots.palette import create_style
from perceptron_tui.plots.scores import build_score_chart, format_scores
from perceptron_tui.plots.weights import BIAS_NAME, format_input_name
from perceptron_tui.tui.text import KEY, MUTED, WARNING, format_error
from perceptron_tui.tui.widgets.lines import (
    Line,
    Span,
    center_message,
    fit_line_count,
    split_words,
    wrap_groups,
)
from perceptron_tui.tui.widgets.plot import ThreadedChartView, get_palette
from perceptron_tui.tui.widgets.sample_table import format_correctness_mark

MAX_CONTRIBUTION_COUNT = 8
# Without the height for this many bars and a line of explanation, the scores are written as text.
MIN_BAR_COUNT = 3
AXIS_HEIGHT = 2
MAX_AMOUNT_WIDTH = 7


@dataclass(frozen=True)
class _Verdict:
    """Each `Line` of a list is a phrase that wrapping keeps together."""

    summary: list[Line]
    scores: list[Line]
    explanation: list[Line]
    terms: list[Line]


class VerdictPanel(ThreadedChartView):
    DEFAULT_CSS = "VerdictPanel { width: 1fr; height: 1fr; padding: 0 1; }"

    _inputs: tuple[object, ...] = ()
    _verdict: _Verdict | None = None
    _message = ""
    _captions: Sequence[Line] = ()
    _chart_height = 0

    def show_message(self, text: str, captions: Sequence[Line] = ()) -> None:
        """Show `text`, in which backticks mark keys, instead of a verdict."""
        if self._verdict or (text, captions) != (self._message, self._captions):
            self._inputs, self._verdict, self._message, self._captions = (), None, text, captions
            self.update_lines()

    def show_verdict(
        self,
        model: Model,
        sample: Sample,
        note: str = "",
        *,
        preset: Preset,
        expected_label: Array | None = None,
        captions: Sequence[Line] = (),
    ) -> None:
        """`preset` decides how the score is explained, and a `note` replaces that explanation.

        `captions` are phrases that follow the prediction.
        """
        expected_key = None if expected_label is None else expected_label.tolist()
        inputs = model, _get_sample_key(sample), note, preset, expected_key, captions, get_palette(self)
        if inputs == self._inputs:
            return
        try:
            scores, label = model.predict_one(
                downcast_array(sample) if isinstance(sample, np.ndarray) else sample
            )
        except InputError as error:
            self.show_message(format_error(error), captions)
            return
        prediction = [Span("predicted ", MUTED), Span(model.schema.format_label(label), KEY)]
        if expected_label is not None:
            prediction += [Span(" "), format_correctness_mark(np.array_equal(label, expected_label))]
        if model.output_coding.has_probabilities:
            captions = [*([Span(text)] for text in list_probabilities(model, scores)), *captions]
        explanation, terms = split_words(note, WARNING), []
        if not note:
            is_relative = preset is not Preset.TEXTBOOK
            contributions = compute_feature_contributions(
                model, sample, scores, MAX_CONTRIBUTION_COUNT, is_relative
            )
            explanation, terms = _describe_sum(contributions), self._describe_terms(contributions)
        self._inputs = inputs
        self._verdict = _Verdict(
            [prediction, *captions],
            _describe_scores(model, scores),
            explanation,
            terms,
        )
        self.update_lines()
        self.set_chart_source(partial(build_score_chart, model, scores))

    def _describe_terms(self, contributions: Contributions) -> list[Line]:
        palette, phrases = get_palette(self), []
        for name, amount in contributions.terms:
            if amount is None:
                phrases.append([Span(f"{name} ?", MUTED)])
                continue
            amount_text = format_number(amount, MAX_AMOUNT_WIDTH, signed=True)
            amount_style = create_style(palette.get_sign_color(amount))
            phrases.append([Span(f"{format_input_name(name)} "), Span(amount_text, amount_style)])
        return phrases

    def get_chart_size(self) -> Size:
        return self.size.with_height(self._chart_height)

    def build_lines(self, width: int, height: int) -> list[Line]:
        verdict, self._chart_height = self._verdict, 0
        if verdict is None:
            lines = wrap_groups(self._captions, width, gap=2)
            return lines + center_message(self._message, width, height - len(lines))
        summary = wrap_groups(verdict.summary, width, gap=2)
        explanation = wrap_groups(verdict.explanation, width) + wrap_groups(verdict.terms, width, gap=2)
        unit_count, free_height = len(verdict.scores), height - len(summary)
        if free_height <= min(unit_count, MIN_BAR_COUNT):
            summary = wrap_groups(verdict.summary + verdict.scores, width, gap=2)
            if unit_count > MIN_BAR_COUNT:
                summary = summary[: max(1, height - 1)]
            padded_terms = [[*term, Span(" ")] for term in verdict.terms]
            return summary + wrap_groups(verdict.explanation + padded_terms, width)

        chart_height = min(unit_count, free_height)
        spare_height = free_height - chart_height - len(explanation)
        gap: list[Line] = [[]] if spare_height >= 2 else []
        if spare_height >= 2 + AXIS_HEIGHT:
            chart_height += AXIS_HEIGHT
        self._chart_height = chart_height
        bars = fit_line_count(self.get_chart_lines(), chart_height)
        return [*summary, *gap, *bars, *gap, *explanation]


def _get_sample_key(sample: Sample) -> object:
    if isinstance(sample, SparseMatrix):
        return sample.indices.tobytes(), sample.data.tobytes()
    return sample.tobytes() if isinstance(sample, np.ndarray) else tuple(sample)


def _describe_scores(model: Model, scores: Sequence[Number]) -> list[Line]:
    texts = format_scores(scores)
    if len(texts) == 1:
        return [[Span("score ", MUTED), Span(texts[0])]]
    named_texts = zip(model.output_coding.unit_names, texts, strict=True)
    return [[Span(f"{name}: ", MUTED), Span(text)] for name, text in named_texts]


def _describe_sum(contributions: Contributions) -> list[Line]:
    """Return phrases that say what the terms are, and for plain products how they add up to the score."""
    if contributions.is_relative and not contributions.terms:
        return []
    phrases = split_words(f"{contributions.title}:", MUTED)
    if not contributions.is_relative:
        phrases.append(
            [
                Span(f"{contributions.sum_symbol} = ", MUTED),
                Span(format_number(contributions.weighted_sum)),
                Span(",", MUTED),
            ]
        )
        phrases.append([Span(f"{BIAS_NAME} = ", MUTED), Span(format_number(contributions.bias)), Span(" ")])
    return phrases
