"""The usual causes of a wrong answer in a hand calculation, and what to say about each."""

from enum import StrEnum
from typing import NamedTuple


class MistakeCause(StrEnum):
    """The values are the spellings in JSON."""

    WRONG_SIGN = "wrong sign"
    BIAS_FORGOTTEN = "bias forgotten"
    RATE_FORGOTTEN = "rate forgotten"
    TIE = "tie broken the other way"
    UPDATE_ON_CORRECT = "update on a correct sample"
    STALE_WEIGHTS = "stale weights"
    UPDATE_MISSED = "update missed"
    FIXED_BIAS_CHANGED = "fixed bias changed"
    NOTATION = "other notation"
    COMPARISON = "wrong comparison"
    ARITHMETIC = "arithmetic"
    NOT_A_NUMBER = "not a number"
    BLANK = "left blank"


class CauseDescription(NamedTuple):
    """`feedback` addresses the student who made the mistake, and `topic` says what to revise."""

    feedback: str
    topic: str


CAUSE_DESCRIPTIONS = {
    MistakeCause.WRONG_SIGN: CauseDescription(
        "It looks as if a sign is the wrong way round.", "which way an update moves the weights, and signs"
    ),
    MistakeCause.BIAS_FORGOTTEN: CauseDescription(
        "It looks as if the bias or threshold was forgotten.", "the bias is a weight whose input is always 1"
    ),
    MistakeCause.RATE_FORGOTTEN: CauseDescription(
        "It looks as if the learning rate was forgotten.", "every update is multiplied by the learning rate"
    ),
    MistakeCause.TIE: CauseDescription(
        "This is a tie, and this rule breaks it the other way.", "what this rule does on a tie"
    ),
    MistakeCause.UPDATE_ON_CORRECT: CauseDescription(
        "That is an update on a correct sample.", "a correct sample leaves the weights as they are"
    ),
    MistakeCause.STALE_WEIGHTS: CauseDescription(
        "It looks as if you used stale weights, from before the last update.",
        "each step starts from the weights of the step before",
    ),
    MistakeCause.UPDATE_MISSED: CauseDescription(
        "This sample needs an update.", "when this rule updates the weights"
    ),
    MistakeCause.FIXED_BIAS_CHANGED: CauseDescription(
        "The bias is fixed in this problem.", "a fixed bias keeps its start value"
    ),
    MistakeCause.NOTATION: CauseDescription(
        "That belongs to another notation; check whether this one uses 0 or −1.",
        "targets of 0 and 1 against −1 and +1",
    ),
    MistakeCause.COMPARISON: CauseDescription(
        "That does not follow from the score.", "how the output follows from the score"
    ),
    MistakeCause.ARITHMETIC: CauseDescription("Not quite; check the arithmetic.", "the arithmetic"),
    MistakeCause.NOT_A_NUMBER: CauseDescription("That is not a number.", "how to write an answer"),
    MistakeCause.BLANK: CauseDescription("There is no answer.", "the steps that were left out"),
}
