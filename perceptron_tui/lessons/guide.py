"""Guided steps, their goals, and a student's progress. Lesson files and workspaces use these field names."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct, structs

from perceptron_tui.lessons.gates import Gate

type Count = Annotated[int, Meta(ge=0)]
type Accuracy = Annotated[float, Meta(ge=0, le=1)]
type Flag = Literal[True] | None


class GoalScreen(StrEnum):
    DATA = "data"
    COLUMNS = "columns"
    TRAIN = "train"
    RESULTS = "results"


class Goal(Struct, frozen=True, omit_defaults=True):
    """It is met when every condition that is set holds at once. docs/teaching.md defines them."""

    screen: GoalScreen | None = None
    settings: dict[str, Any] | None = None
    gate: Gate | None = None
    min_samples: Count | None = None
    max_samples: Count | None = None
    min_steps: Count | None = None
    min_epochs: Count | None = None
    min_updates: Count | None = None
    max_updates: Count | None = None
    finished: Flag = None
    converged: Flag = None
    cycled: Flag = None
    min_accuracy: Accuracy | None = None
    min_test_accuracy: Accuracy | None = None
    verified: Flag = None
    checked: Flag = None
    separable: bool | None = None
    predicted: str | None = None
    misclassified: Flag = None


class Step(Struct, frozen=True, omit_defaults=True):
    """`text` says what to do, and `note` what to notice afterwards. A step without a goal is only read."""

    text: str
    goal: Goal | None = None
    note: str = ""


class Guide(Struct, frozen=True):
    """`index` is that of the current step, or `len(steps)` after the last one."""

    steps: tuple[Step, ...] = ()
    index: Count = 0
    completed: frozenset[Count] = frozenset()
    hidden: bool = False

    def __post_init__(self) -> None:
        if self.index > len(self.steps) or max(self.completed, default=-1) >= len(self.steps):
            raise ValueError("`index` and `completed` must refer to `steps`")

    @property
    def is_visible(self) -> bool:
        return bool(self.steps) and not self.hidden

    @property
    def current_step(self) -> Step | None:
        return self.steps[self.index] if self.index < len(self.steps) else None

    @property
    def pending_goal(self) -> Goal | None:
        """The goal of the current step, unless that step was completed before."""
        step = self.current_step
        return step.goal if step and self.index not in self.completed else None

    def complete_step(self) -> Self:
        return structs.replace(self, index=self.index + 1, completed=self.completed | {self.index})

    def skip_step(self) -> Self:
        """Go to the next step. This completes a step that has no goal."""
        step = self.current_step
        if step is None:
            return self
        return structs.replace(self, index=self.index + 1) if step.goal else self.complete_step()

    def return_to_previous_step(self) -> Self:
        return structs.replace(self, index=max(0, self.index - 1))

    def with_hidden(self, hidden: bool) -> Self:
        return structs.replace(self, hidden=hidden)
