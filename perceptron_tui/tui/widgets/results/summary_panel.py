"""How a run ended, how accurate its model is, and the model's formula."""

import textwrap

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from perceptron_tui.explain.ending import describe_ending
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.explain.formula import format_unit_formula, list_hidden_formulas
from perceptron_tui.explain.metrics import describe_accuracy, describe_test_statistics, describe_verification
from perceptron_tui.explain.summary import WEIGHT_SELECTION_TITLES
from perceptron_tui.tui.text import KEY, MUTED, SUCCESS, WARNING, format_message, plain_text
from perceptron_tui.tui.widgets.lines import fit_text, measure_text, set_border_titles
from perceptron_tui.workspace.model_evaluation import ModelEvaluation

HEADING_WIDTH = 10
MAX_NAME_WIDTH = 20
MAX_FORMULA_COUNT = 3
MAX_FORMULA_TERMS = 12
MAX_HIDDEN_FORMULA_COUNT = 4
MAX_HIDDEN_FORMULA_TERMS = 3
MAX_VERIFIED_CLASSES = 5


class SummaryPanel(Widget):
    DEFAULT_CSS = """
    SummaryPanel {
        height: auto;
        padding: 0 1;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._evaluation: ModelEvaluation | None = None
        self._is_stale = False
        self._max_height = 0

    def show_evaluation(
        self, evaluation: ModelEvaluation, is_stale: bool, note: Content, max_height: int
    ) -> None:
        """Notes after the first line are cut to fit in `max_height` lines."""
        result = evaluation.result
        title = f"Result, with {WEIGHT_SELECTION_TITLES[result.weight_selection]}" if result else "Result"
        set_border_titles(self, title, note)
        if (evaluation, is_stale, max_height) != (self._evaluation, self._is_stale, self._max_height):
            self._evaluation, self._is_stale, self._max_height = evaluation, is_stale, max_height
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._build_lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._build_lines(self.size.width))

    def _build_lines(self, width: int) -> list[Content]:
        evaluation = self._evaluation
        if evaluation is None:
            return []
        lines = []
        if evaluation.result:
            lines.append(plain_text(describe_ending(evaluation.result), "bold"))
        elif self._is_stale:
            message = "this model was trained before the data or settings changed."
            lines.append(Content.assemble(("Stale: ", WARNING), message))
        lines += _build_accuracy_lines(evaluation, width)
        lines += _build_verification_lines(evaluation, width)
        lines += _build_formula_lines(evaluation, width)
        lines += _build_hidden_unit_lines(evaluation, self._max_height - len(lines) - len(evaluation.notes))
        return lines + _build_note_lines(evaluation, width, self._max_height - len(lines))


def _build_line(heading: str, text: str, style: str = "") -> Content:
    return plain_text(heading.ljust(HEADING_WIDTH), MUTED) + plain_text(text, style)


def _wrap_lines(heading: str, text: str, width: int, style: str = "") -> list[Content]:
    lines = textwrap.wrap(text, max(1, width - HEADING_WIDTH))
    return [_build_line(heading if index == 0 else "", line, style) for index, line in enumerate(lines)]


def _build_accuracy_lines(model_evaluation: ModelEvaluation, width: int) -> list[Content]:
    evaluation = model_evaluation.evaluation
    train_text = describe_accuracy(evaluation.train)
    if model_evaluation.is_cross_validating:
        return [_build_line("Training", train_text), _build_line("Test", "cross-validating…", MUTED)]
    test_heading = f"{evaluation.fold_count}-fold CV " if evaluation.is_cross_validated else "Test"
    if evaluation.test is None:
        return [_build_line("Training" if model_evaluation.result else "Samples", train_text, "bold")]
    return [
        _build_line("Training", train_text),
        _build_line(test_heading, describe_accuracy(evaluation.test), "bold"),
        *_wrap_lines("", describe_test_statistics(evaluation.test), width),
    ]


def _build_verification_lines(evaluation: ModelEvaluation, width: int) -> list[Content]:
    verification = evaluation.verification
    if verification is None:
        return []
    if verification.error_count == 0:
        return [_build_line("True rule", describe_verification(verification), SUCCESS)]
    line = _build_line("True rule", describe_verification(verification), WARNING)
    by_class = ", ".join(
        f"{name} {format_percent(correct_count / count)}"
        for name, correct_count, count in verification.class_counts
        if count
    )
    extended_line = line + plain_text(f"  {by_class}", MUTED)
    if extended_line.cell_length <= width:
        return [extended_line]
    if len(verification.class_counts) > MAX_VERIFIED_CLASSES:
        return [line]
    return [line, _build_line("", by_class, MUTED)]


def _build_note_lines(evaluation: ModelEvaluation, width: int, max_count: int) -> list[Content]:
    lines = [
        line
        for note in evaluation.notes
        for line in _wrap_lines("Note", format_message(note), width, "$warning")
    ]
    max_count = max(1, max_count)
    if len(lines) > max_count:
        lines[max_count - 1] += plain_text("…", "$warning")
    return lines[:max_count]


def _build_formula_lines(evaluation: ModelEvaluation, width: int) -> list[Content]:
    names = evaluation.model.output_coding.unit_names
    if len(names) > MAX_FORMULA_COUNT:
        return []
    name_width = min(MAX_NAME_WIDTH, max(map(measure_text, names)))
    if len(names) == 1:
        headings = [_build_line("Predicts", f"{fit_text(names[0], name_width)} if ")]
    else:
        headings = [_build_line(f"{fit_text(name, name_width)} ", "") for name in names]
    return [
        heading + plain_text(fit_formula(evaluation, unit, width - heading.cell_length), KEY)
        for unit, heading in enumerate(headings)
    ]


def _build_hidden_unit_lines(evaluation: ModelEvaluation, max_count: int) -> list[Content]:
    """Return the definition of every hidden unit, or of none if they do not all fit."""
    formulas = list_hidden_formulas(evaluation.model, MAX_HIDDEN_FORMULA_TERMS)
    if len(formulas) > min(max_count, MAX_HIDDEN_FORMULA_COUNT):
        return []
    return [_build_line("" if index else "Hidden", formula) for index, formula in enumerate(formulas)]


def fit_formula(evaluation: ModelEvaluation, unit: int, width: int) -> str:
    """Return the unit's formula with as many of its most important terms as fit in `width` cells."""
    model, deviations = evaluation.model, evaluation.input_deviations
    for term_count in range(min(MAX_FORMULA_TERMS, model.weights.term_count), 1, -1):
        text = format_unit_formula(model, unit, term_count, deviations)
        if measure_text(text) <= width:
            return text
    return format_unit_formula(model, unit, 1, deviations)
