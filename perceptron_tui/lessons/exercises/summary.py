"""The score of a practice session, and the topics to revise."""

from collections import Counter
from dataclasses import dataclass, field

from perceptron_tui.core.text import format_count
from perceptron_tui.explain.mistakes import CAUSE_DESCRIPTIONS, MistakeCause

MAX_REVISION_TOPICS = 3


@dataclass
class PracticeSummary:
    """Counts over any number of problems. A question counts once it has had an answer."""

    question_count: int = 0
    first_attempt_correct_count: int = 0
    cause_counts: Counter[MistakeCause] = field(default_factory=Counter)

    def describe(self) -> list[str]:
        questions = format_count(self.question_count, "question")
        lines = [f"{self.first_attempt_correct_count} of {questions} right at the first attempt."]
        for cause, count in self.cause_counts.most_common(MAX_REVISION_TOPICS):
            lines.append(f"Revise: {CAUSE_DESCRIPTIONS[cause].topic} ({format_count(count, 'time')}).")
        return lines
