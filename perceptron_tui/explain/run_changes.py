"""Describes how a run differs from the one before it."""

from perceptron_tui.core.evaluation.run_changes import PairedTest, RunChanges, Significance
from perceptron_tui.core.text import format_count

MIN_DISPLAYED_P_VALUE = 0.001
SIGNIFICANCE_LABELS = {
    Significance.WITHIN_NOISE: "noise",
    Significance.BETTER: "better",
    Significance.WORSE: "worse",
    Significance.CONFOUNDED: "unclear",
}
_CONCLUSIONS = {
    Significance.WITHIN_NOISE: "Within noise of",
    Significance.BETTER: "Beyond noise, better than",
    Significance.WORSE: "Beyond noise, worse than",
    Significance.CONFOUNDED: "Unclear against",
}


def list_data_changes(changes: RunChanges) -> list[str]:
    """Return phrases such as `3 relabelled`."""
    counts = {
        "relabelled": changes.relabelled_count,
        "edited": changes.edited_count,
        "deleted": changes.deleted_count,
        "added": changes.added_count,
    }
    flags = {
        "other columns": changes.has_other_columns,
        "other test rows": changes.has_other_test_rows,
        "reordered": changes.is_reordered,
    }
    phrases = [f"{count:,} {verb}" for verb, count in counts.items() if count]
    return phrases + [phrase for phrase, is_set in flags.items() if is_set]


def describe_paired_test(test: PairedTest, earlier_run_number: int) -> str:
    p_value = (
        f"p < {MIN_DISPLAYED_P_VALUE}" if test.p_value < MIN_DISPLAYED_P_VALUE else f"p = {test.p_value:.2g}"
    )
    has_dropped_rows = test.dropped_correct_count or test.dropped_incorrect_count
    rows = format_count(test.shared_count, "unchanged test row" if has_dropped_rows else "shared test row")
    text = (
        f"{_CONCLUSIONS[test.significance]} run {earlier_run_number}: {test.gain_count:,} gained and "
        f"{test.loss_count:,} lost of {rows} ({p_value})."
    )
    if test.significance is Significance.CONFOUNDED:
        text += " The choice of the rows that were changed could explain that."
    return text
