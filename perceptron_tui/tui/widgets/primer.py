"""The introduction to perceptrons on Home and in help."""

from textual.content import Content

from perceptron_tui.tui.text import highlight_keys

DIAGRAM = Content.styled(
    "  x₁ ──×w₁──╮\n  x₂ ──×w₂──┼──(Σ)── score ──[> 0?]──→ 1 or 0\n        b ──╯",
    "$primary",
)
PRIMER_TITLE = "What a perceptron is, and how it learns"
_SCORE = (
    "A perceptron answers yes or no about a sample. It multiplies each input x by a `weight` w, and adds a "
    "`bias` b. That sum is the `score`. If it is above 0, the unit `fires`."
)
_RULE = (
    "It learns only from mistakes. Shown one sample at a time:\n"
    "  right answer    nothing changes\n"
    "  wrongly silent  `w = w + rate·x   b = b + rate`\n"
    "  wrongly fired   `w = w − rate·x   b = b − rate`"
)
_CONVERGENCE = (
    "Each such change is an `update`, and one pass over all the samples is an `epoch`. An epoch with no "
    "mistake ends the run: it has `converged`. That always comes if a straight line, or a flat boundary, can "
    "split the classes, and never if none can."
)
_CLASSES = "With several classes each has a unit, and the highest score wins."


def build_primer() -> Content:
    score, *paragraphs = map(highlight_keys, (_SCORE, _RULE, _CONVERGENCE, _CLASSES))
    return Content("\n\n").join([score, DIAGRAM, *paragraphs])
