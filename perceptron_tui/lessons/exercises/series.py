"""The problems of one practice session, and the summary of all of them."""

import random
from collections.abc import Iterator
from itertools import count

from perceptron_tui.core.errors import InputError
from perceptron_tui.lessons.exercises.generator import (
    ProblemGenerator,
    ProblemRequest,
    select_exercise_config,
    select_exercise_rows,
)
from perceptron_tui.lessons.exercises.practice import Practice
from perceptron_tui.lessons.exercises.problem import MAX_ROWS, Problem
from perceptron_tui.lessons.exercises.summary import PracticeSummary


class PracticeSeries:
    """A dataset is practised as it is, from after step_count steps. Generated problems are unlimited."""

    def __init__(
        self, request: ProblemRequest, title: str, seed: int | None = None, step_count: int = 0
    ) -> None:
        self.title = title
        self.summary = PracticeSummary()
        self.problem_number = 1
        self.is_endless = request.dataset is None or request.update_counts is not None
        seed = random.getrandbits(32) if seed is None else seed
        self._problems = _iter_generated_problems(request, seed)
        problem = next(self._problems) if self.is_endless else _create_source_problem(request, seed)
        is_same_run = problem.dataset is request.dataset and problem.run.config == request.config
        if not is_same_run or step_count >= len(problem.records):
            step_count = 0
        self.practice = Practice(problem, self.summary, step_count)

    def start_next_problem(self) -> None:
        """For a dataset, that is the same problem from its start."""
        problem = next(self._problems) if self.is_endless else self.practice.problem
        self.practice = Practice(problem, self.summary)
        self.problem_number += 1


def _create_source_problem(request: ProblemRequest, seed: int) -> Problem:
    dataset = request.dataset
    assert dataset is not None
    if len(dataset) > MAX_ROWS:
        dataset = select_exercise_rows(dataset, random.Random(seed))
    return Problem(dataset, select_exercise_config(request.config, request.config_changes))


def _iter_generated_problems(request: ProblemRequest, first_seed: int) -> Iterator[Problem]:
    """Start again once the distinct problems are exhausted. Raise InputError only if there are none."""
    has_problem = False
    for seed in count(first_seed):
        try:
            for problem in ProblemGenerator(request, seed):
                has_problem = True
                yield problem
        except InputError:
            if not has_problem:
                raise
