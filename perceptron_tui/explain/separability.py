"""Sentences about the result of a separability check."""

from perceptron_tui.core.separability.check import UnitSeparability
from perceptron_tui.core.separability.deadline import UndecidedReason
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.core.training.separability import SeparabilityReport
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.rows import describe_identical_rows, format_row_numbers

_MAX_EXPLAINED_ROWS = 6
_MAX_LISTED_COORDINATES = 4
_MAX_POSITIONAL_BOUND = 1e15
# Keeps a bound that is an integer in exact arithmetic from being truncated to the integer below.
_BOUND_ROUNDING_ERROR = 1e-9
_UNDECIDED_TEXTS = {
    UndecidedReason.TIMEOUT: "More time may settle it.",
    UndecidedReason.PRECISION: "Floating-point precision is not enough to decide it.",
    UndecidedReason.SIZE: "The problem is too large for the solver.",
    None: "Argmax units with different fixed biases cannot be checked.",
}


def describe_separability(report: SeparabilityReport) -> str:
    samples = "training samples" if len(report.data.test_rows) else "samples"
    if report.result.separable is None:
        return "Undecided: no answer could be proved."
    if report.result.separable:
        return f"Separable: there are weights that get all the {samples} right."
    if report.data.config.uses_kernel:
        return f"Not separable without the kernel: no plain weights get all the {samples} right."
    return f"Not separable: no weights get all the {samples} right."


def describe_separability_details(report: SeparabilityReport, update_count: int | None = None) -> list[str]:
    """Return a line for each unit, then Novikoff's bound beside the update_count of a run, if given."""
    units = report.result.units
    lines = [_describe_unit(report, unit) for unit in units]
    if len(units) > 1:
        lines = [
            f"{escape_control_characters(unit.name)}: {line}" for unit, line in zip(units, lines, strict=True)
        ]
    bounds = [bound for unit in units if (bound := report.compute_mistake_bound(unit)) is not None]
    if len(bounds) == len(units):
        lines.append(_describe_mistake_bound(sum(bounds), update_count))
    elif report.result.separable and not report.is_classic_perceptron:
        lines.append(
            "Novikoff's bound is for the perceptron rule without batches, penalties or class weights."
        )
    elif report.result.separable and not report.starts_from_zero:
        lines.append("Novikoff's bound needs a start from zero.")
    elif report.result.separable and report.data.config.uses_kernel:
        lines.append("Novikoff's bound here would not be the kernel's.")
    return lines


def _describe_mistake_bound(bound: float, update_count: int | None) -> str:
    bound_text = (
        f"{int(bound + _BOUND_ROUNDING_ERROR):,}" if bound < _MAX_POSITIONAL_BOUND else f"{bound:.3g}"
    )
    comparison = "" if update_count is None else f"; the run made {update_count:,}"
    return f"Novikoff's bound: at most {bound_text} updates{comparison}."


def _describe_unit(report: SeparabilityReport, unit: UnitSeparability) -> str:
    if unit.separable is None:
        return "Undecided." if len(report.result.units) > 1 else _UNDECIDED_TEXTS[unit.undecided_reason]
    if not unit.separable:
        return _describe_conflict(report, unit)
    if unit.margin is None:
        return "Separable; the widest margin was not found."
    space = " on the standardised inputs" if report.data.scaler else ""
    margin, radius_squared = format_number(unit.margin, 8), format_number(unit.radius_squared)
    return f"The widest margin{space} is γ = {margin}, with R² = {radius_squared}."


def _describe_conflict(report: SeparabilityReport, unit: UnitSeparability) -> str:
    dataset, rows = report.data.dataset, unit.conflict_rows
    if unit.has_identical_rows:
        return describe_identical_rows(dataset, rows)
    if len(rows) == 1:
        return f"Row {format_row_numbers(dataset, rows)} cannot be right."
    text = f"Rows {format_row_numbers(dataset, rows)} cannot all be right."
    intersection = report.find_hull_intersection(unit) if len(rows) <= _MAX_EXPLAINED_ROWS else None
    if intersection is None:
        return text
    point = intersection.point
    coordinates = ""
    if point is not None and len(point) <= _MAX_LISTED_COORDINATES:
        coordinates = f", ({', '.join(map(format_number, point))}),"
    return (
        f"{text} One point{coordinates} is {'a weighted' if point is None else 'the'} average of those that "
        f"should fire ({format_row_numbers(dataset, intersection.positive_rows)}) and of those that should "
        f"not ({format_row_numbers(dataset, intersection.negative_rows)}), so it would have to do both."
    )
