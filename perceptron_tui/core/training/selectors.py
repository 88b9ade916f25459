"""The observers that a run needs for the pocket and for the vote, which select from its earlier weights."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.learning.learner import Learner, LearnerState
from perceptron_tui.core.learning.selection import ChangeCounter, PocketSelector, VoteCollector
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.training.prepared_data import PreparedData

# The assumed number of support vectors or hidden units, when estimating the cost of evaluating a model.
_NONLINEAR_COST_FACTOR = 100
MAX_VOTER_WEIGHTS = 100_000


def _create_change_counter(learner: Learner[Any]) -> ChangeCounter:
    hyperparameters = learner.hyperparameters
    return ChangeCounter(
        learner.steps_per_epoch, hyperparameters.batch_size if hyperparameters.uses_batches else None
    )


def create_pocket_selector(
    data: PreparedData, learner: Learner[Any], build_model: Callable[[LearnerState], Model]
) -> PocketSelector:
    # Encoding the rows takes longer than scoring them, so it is done once. It keeps their values exact.
    steps = data.pipeline.steps
    encoding_step_count = steps.index(data.pipeline.get_step(OneHotEncoder)) + 1
    x = Pipeline(steps[:encoding_step_count]).transform(data.select_train_rows(data.dataset.x))
    labels = data.select_train_rows(data.dataset.labels)

    def count_errors(state: LearnerState) -> int:
        model = build_model(state)
        model = replace(model, pipeline=Pipeline(model.pipeline.steps[encoding_step_count:]))
        return int(np.count_nonzero(~compute_correct_mask(model.predict(x), labels)))

    work = learner.steps_per_epoch * data.inputs.column_count * data.output_coding.unit_count
    if data.config.uses_kernel or data.config.hidden_sizes:
        work *= _NONLINEAR_COST_FACTOR
    return PocketSelector(count_errors, _create_change_counter(learner), work)


def create_vote_collector(data: PreparedData, learner: Learner[Any]) -> VoteCollector:
    unit_count = data.output_coding.unit_count
    # A voter has a weight for each input and, in the model, one for each unit that it can vote for.
    weight_count = unit_count * (data.inputs.column_count + unit_count)
    if weight_count > MAX_VOTER_WEIGHTS:
        raise InputError(
            t"{Parameter('keep', 'voted')} stores many copies of the model, and {weight_count:,} values "
            t"for each is past the limit of {MAX_VOTER_WEIGHTS:,}; use {Parameter('keep', 'average')}"
        )
    return VoteCollector(
        lambda state: learner.build_model(state).weights, _create_change_counter(learner), weight_count
    )
