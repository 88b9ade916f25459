"""Generates problems: from random data, or as variants of a dataset."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.serialization import serialize_config
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features
from perceptron_tui.core.enums import Algorithm, Preset, TargetNotation
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.lessons.exercises.kinds import Difficulty, ProblemKind
from perceptron_tui.lessons.exercises.problem import MAX_INPUTS, MAX_STEPS, Problem, check_count

# A larger dataset contributes a few of its rows to each problem.
MAX_UNSAMPLED_ROWS = 12
SAMPLED_ROW_COUNT = 6
MAX_GENERATED_MAGNITUDE = 50
DEFAULT_UPDATE_COUNTS = range(3, 7)
# The search for another variant ends after this many steps of rejected candidates, in about two seconds.
_MAX_SEARCHED_STEPS = 40_000
_STEPS_PER_ATTEMPT = 25
_MIN_TABLE_LENGTH = 24
_MAX_INITIAL_MULTIPLE = 2
_CLASS_NAMES = ("A", "B", "C")


class _Level(NamedTuple):
    values: range
    feature_count: int
    learning_rate: Fraction
    varies_weights: bool


_LEVELS = {
    Difficulty.EASY: _Level(range(-2, 3), 2, Fraction(1), varies_weights=False),
    Difficulty.MEDIUM: _Level(range(-3, 4), 2, Fraction(1), varies_weights=True),
    Difficulty.HARD: _Level(range(-3, 4), 3, Fraction(1, 2), varies_weights=True),
}


@dataclass(frozen=True)
class ProblemRequest:
    """`config` is the source's or the textbook preset, after the user's `config_changes`.

    Without a dataset, `kind` and `difficulty` describe the one to generate.
    """

    config: TrainingConfig
    config_changes: Mapping[str, object] = field(default_factory=dict)
    dataset: Dataset | None = None
    kind: ProblemKind = ProblemKind.POINTS
    difficulty: Difficulty = Difficulty.MEDIUM
    update_counts: range | None = None


def select_exercise_config(config: TrainingConfig, changes: Mapping[str, object]) -> TrainingConfig:
    """Return config for a hand calculation: on every row, and on the textbook preset unless one is given."""
    if config.preset is not Preset.TEXTBOOK:
        config = update_config(config, {"preset": Preset.TEXTBOOK, **changes})
    return replace(config, test_size=Fraction(0), fold_count=None, refine=False)


def select_exercise_rows(dataset: Dataset, generator: random.Random) -> Dataset:
    """Return the labelled rows or, if there are many, a few of each class in a random order."""
    check_count(len(dataset.schema.features), MAX_INPUTS, "features")
    rows = np.flatnonzero(dataset.labelled_mask)
    if len(rows) > MAX_UNSAMPLED_ROWS:
        rows = rows[generator.sample(range(len(rows)), min(len(rows), 100 * SAMPLED_ROW_COUNT))]
        _, first_positions = np.unique(dataset.labels[rows], axis=0, return_index=True)
        positions = list(dict.fromkeys([*first_positions.tolist(), *range(len(rows))]))
        rows = rows[sorted(positions[:SAMPLED_ROW_COUNT])]
    return _select_rows(dataset, rows.tolist())


def _select_rows(dataset: Dataset, rows: list[int]) -> Dataset:
    """Return only what training needs, with the rows numbered from 1."""
    indices = np.array(rows, dtype=np.intp)
    x, labels = to_dense(dataset.x[indices]), dataset.labels[indices]
    return Dataset(dataset.schema, x, labels, decision_list=dataset.decision_list)


class ProblemGenerator:
    """Yields distinct problems. The same request and seed give the same ones."""

    def __init__(self, request: ProblemRequest, seed: int) -> None:
        self._request = request
        self._generator = random.Random(seed)
        self._update_counts = request.update_counts or DEFAULT_UPDATE_COUNTS
        self._level = _LEVELS[request.difficulty]
        self._config = select_exercise_config(request.config, request.config_changes)
        if request.dataset is None and not request.config_changes.keys() & {"rate", "course", "algorithm"}:
            self._config = replace(self._config, learning_rate=self._level.learning_rate)
        self._seen_problems: set[object] = set()
        self._found_count = 0
        self._converged_update_counts: set[int] = set()
        self._max_steps = min(MAX_STEPS, max(_MIN_TABLE_LENGTH, 5 * self._update_counts[-1]))

    def __iter__(self) -> Iterator[Problem]:
        """Raise InputError, with the reason, once no further problem can be found."""
        searched_steps = 0
        while searched_steps < _MAX_SEARCHED_STEPS:
            dataset, config = self._create_candidate()
            identity = (
                to_dense(dataset.x).tobytes(),
                dataset.labels.tobytes(),
                str(serialize_config(config)),
            )
            searched_steps += _STEPS_PER_ATTEMPT
            if identity in self._seen_problems:
                continue
            self._seen_problems.add(identity)
            problem = self._train_candidate(dataset, config)
            searched_steps += problem.run.step_count
            if self._is_suitable(problem):
                searched_steps = 0
                self._found_count += 1
                yield problem
        raise self._describe_failure()

    def _create_candidate(self) -> tuple[Dataset, TrainingConfig]:
        source, config = self._request.dataset, self._config
        if source is None:
            dataset = self._generate_dataset()
            return dataset, self._vary_initial_weights(dataset) if self._level.varies_weights else config
        dataset = select_exercise_rows(source, self._generator)
        if not self._seen_problems:
            return dataset, config
        dataset = _select_rows(dataset, self._generator.sample(range(len(dataset)), len(dataset)))
        return dataset, self._vary_initial_weights(dataset)

    def _generate_dataset(self) -> Dataset:
        request, level, generator = self._request, self._level, self._generator
        initial_weights, feature_count, values = (
            self._config.initial_weights,
            level.feature_count,
            level.values,
        )
        classes: tuple[str, ...] = _CLASS_NAMES
        if request.kind is not ProblemKind.CLASSES:
            classes = ("-1" if self._config.target_notation is TargetNotation.BIPOLAR else "0", "1")
        if request.kind is ProblemKind.BITS:
            feature_count, values = feature_count + 1, range(2)
        if isinstance(initial_weights, tuple) and len(initial_weights) < len(_CLASS_NAMES) * 2:
            feature_count = len(initial_weights)
        points = list(product(values, repeat=feature_count))
        row_count = min(len(points), max(4, min(math.ceil(self._update_counts[0] / 4), MAX_UNSAMPLED_ROWS)))
        if not self._config.is_mistake_driven:
            row_count = min(
                len(points), max(len(classes), generator.choice(self._update_counts)), MAX_UNSAMPLED_ROWS
            )
        x = np.array(generator.sample(points, row_count), dtype=np.float64)
        labels = self._generate_labels(x, len(classes))
        return Dataset(Schema(create_numbered_features(feature_count), classes), x, labels)

    def _generate_labels(self, x: FloatArray, class_count: int) -> Array:
        """Return the predictions of a random linear model or, if they lack a class, random labels."""
        weights = np.array([self._generator.gauss() for _ in range((x.shape[1] + 1) * class_count)])
        weights = weights.reshape(-1, class_count)
        labels = (x @ weights[:-1] + weights[-1]).argmax(axis=1).tolist()
        if len(set(labels)) < class_count:
            labels = [
                *range(class_count),
                *self._generator.choices(range(class_count), k=len(x) - class_count),
            ]
            self._generator.shuffle(labels)
        return np.array(labels, np.int16)

    def _vary_initial_weights(self, dataset: Dataset) -> TrainingConfig:
        """Return the config with small random start values, except where the user gave them."""
        config, changes = self._config, self._request.config_changes
        if config.uses_kernel or config.dual or "init" in changes:
            return config
        data = Problem(dataset, config, max_steps=0).run.data
        step = config.learning_rate if config.algorithm is Algorithm.PERCEPTRON else Fraction(1, 2)
        multiples = range(-_MAX_INITIAL_MULTIPLE, _MAX_INITIAL_MULTIPLE + 1)

        def draw_values(count: int) -> tuple[Fraction, ...]:
            return tuple(
                (step or 1) * Fraction(value) for value in self._generator.choices(multiples, k=count)
            )

        unit_count = data.output_coding.unit_count
        config = replace(config, initial_weights=draw_values(unit_count * data.inputs.column_count))
        if config.fixed_bias or changes.keys() & {"bias", "threshold"}:
            return config
        return replace(config, initial_biases=draw_values(unit_count))

    def _train_candidate(self, dataset: Dataset, config: TrainingConfig) -> Problem:
        if not config.is_mistake_driven and "epochs" not in self._request.config_changes:
            # Such a rule never stops by itself, so the problem is its first epochs.
            epoch_count = math.ceil(self._update_counts[0] / max(1, len(dataset)))
            config = replace(config, max_epochs=max(1, epoch_count))
        return Problem(
            dataset, config, MAX_STEPS if self._is_source() else max(self._max_steps, 3 * len(dataset))
        )

    def _is_source(self) -> bool:
        """Return whether the latest candidate is the first, which keeps the source's order and weights."""
        return self._request.dataset is not None and len(self._seen_problems) == 1

    def _is_suitable(self, problem: Problem) -> bool:
        run = problem.run
        if not run.stop_reason or (
            problem.config.is_mistake_driven and run.stop_reason is not StopReason.CONVERGED
        ):
            return False
        self._converged_update_counts.add(run.latest_state.update_count)
        # The source is a problem as it is, unless the request says how long one must be.
        has_any_length = self._is_source() and not self._request.update_counts
        if run.latest_state.update_count not in self._update_counts and not has_any_length:
            return False
        if len(problem.records) < run.step_count:
            return False
        numbers = (cell for row in problem.key_rows for cell in row if not isinstance(cell, str))
        has_large_numbers = self._request.dataset is not None or problem.config.uses_kernel
        return has_large_numbers or all(abs(float(number)) <= MAX_GENERATED_MAGNITUDE for number in numbers)

    def _describe_failure(self) -> InputError:
        counts, parameter = self._update_counts, Parameter("updates")
        requested = (
            f"{counts[0]} to {counts[-1]} updates" if len(counts) > 1 else format_count(counts[0], "update")
        )
        if self._found_count:
            found = format_count(self._found_count, "variant")
            return InputError(t"found only {found} with {requested}; widen {parameter}, or ask for fewer")
        if not self._converged_update_counts:
            return InputError(
                f"no variant converges within {self._max_steps} steps; the data may not be linearly separable"
            )
        min_count, max_count = min(self._converged_update_counts), max(self._converged_update_counts)
        return InputError(
            t"found no variant with small numbers and {requested}; "
            t"those tried take {min_count} to {max_count}, so change {parameter}"
        )
