"""The immutable state that a workspace file holds."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from typing import Any, Self, TypedDict

import numpy as np

from perceptron_tui.core.arrays import compute_max_abs
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.defaults import check_cutoff
from perceptron_tui.core.enums import WeightSelection
from perceptron_tui.core.evaluation.run_changes import RunChanges, RunFingerprint
from perceptron_tui.core.evaluation.split import preserve_split
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.lessons.guide import Guide
from perceptron_tui.workspace.screen_name import ScreenName

_MAX_RECORDED_EPOCHS = 120
_MAX_RUNS = 50
# The difference, relative to the largest weight, that rounding on another machine can explain.
_REPLAY_TOLERANCE = 1e-9

_data_ids = count(1)


@dataclass(frozen=True)
class RunRecord:
    """The summary of a run. `updates_by_epoch` holds (epoch, update count) for evenly spaced epochs.

    `config` keeps its automatic values, so that restoring it does not fix them.
    `baseline_accuracy` is that of the test rows or, if there are none, of the training rows.
    `changes` is relative to the run before, if that was on a revision of the same data.
    """

    config: TrainingConfig
    sample_count: int
    stop_reason: StopReason
    epoch_count: int
    update_count: int
    weight_selection: WeightSelection
    updates_by_epoch: tuple[tuple[int, int], ...]
    train_accuracy: float | None = None
    test_accuracy: float | None = None
    baseline_accuracy: float | None = None
    title: str = ""
    changes: RunChanges | None = None


class WorkspaceChanges(TypedDict, total=False):
    """The fields of `Workspace` that an edit may change."""

    title: str
    dataset: Dataset
    config: TrainingConfig
    text: str
    lesson: str
    guide: Guide
    is_pretrained: bool
    source_arguments: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Workspace:
    """A dataset with its config, model and runs.

    Attributes:
        text: The lesson's Markdown, with placeholders for keys.
        lesson: The name of the bundled lesson that the workspace comes from.
        guide: The lesson's guided steps, and the progress through them.
        is_pretrained: Whether the lesson opens with its initial weights as the model.
        source_arguments: The command-line arguments that load `dataset`; empty once it is edited.
        model: The model of the last of `runs` after `step` steps, or a lesson's preset weights.
        is_stale: Whether the dataset or the config changed after `model` was trained.
        is_rewound: Whether playback was reset to step 0 after `model` was trained.
        is_refined: Whether refinement, with this config, added samples to those of `source_arguments`.
        is_edited: Whether the user has ever changed the dataset or the config.
        fingerprint: That of the last of `runs`, if it was evaluated in the app.
        data_id: Identifies the data while it is open. Edits keep it, and other data has another.
        label_dtype: The NumPy dtype of labels that were given in Python as numbers or booleans.
    """

    title: str
    dataset: Dataset
    config: TrainingConfig
    text: str = ""
    lesson: str = ""
    source_arguments: tuple[str, ...] = ()
    model: Model | None = None
    is_stale: bool = False
    step: int = 0
    runs: tuple[RunRecord, ...] = ()
    screen: ScreenName = ScreenName.DATA
    is_refined: bool = False
    is_rewound: bool = False
    is_edited: bool = False
    label_dtype: str | None = None
    fingerprint: RunFingerprint | None = None
    data_id: int = 0
    guide: Guide = field(default_factory=Guide)
    is_pretrained: bool = False

    @property
    def is_gates_lesson(self) -> bool:
        return "gates" in self.lesson

    def apply_changes(self, **changes: Any) -> Self:
        """Return an edited copy, without `source_arguments` if they no longer reproduce its dataset."""
        if "dataset" in changes or self.is_refined:
            changes = {"source_arguments": (), "is_refined": False} | changes
        edited = replace(self, is_edited=True, **changes)
        if edited.dataset is self.dataset:
            return edited
        # A change of title means other data, rather than an edit of this data.
        if "title" in changes:
            return replace(edited, data_id=next(_data_ids), fingerprint=None)
        return replace(edited, dataset=preserve_split(self.dataset, edited.dataset, self.config))

    def has_other_cutoff_only(self, config: TrainingConfig) -> bool:
        """Return whether `config` differs from this workspace's in its cut-off, and in nothing else."""
        return config != self.config and replace(config, cutoff=self.config.cutoff) == self.config

    def with_cutoff(self, cutoff: Fraction | None) -> Self:
        """Set the cut-off of the config and of the model, which does not become stale."""
        config, model = replace(self.config, cutoff=cutoff), self.model
        check_cutoff(config, self.dataset.schema)
        if model and model.output_coding.is_binary:
            model = model.with_cutoff(cutoff)
        return replace(self, config=config, model=model, is_edited=True)


def record_result(workspace: Workspace, result: TrainingResult, with_accuracy: bool = True) -> Workspace:
    """Return the workspace with `result` as its model and its last run.

    `with_accuracy` evaluates the result for the run's record, which takes a pass over the data.
    """
    record = _create_run_record(result, workspace.title)
    if with_accuracy:
        train, test = result.evaluation.train, result.evaluation.test
        record = replace(
            record,
            train_accuracy=train.accuracy,
            test_accuracy=test.accuracy if test else None,
            baseline_accuracy=(test or train).baseline,
        )
    return replace(
        workspace,
        dataset=result.run.dataset,
        config=replace(result.run.config, cutoff=result.cutoff),
        model=result.model,
        step=result.step,
        runs=(*workspace.runs, record)[-_MAX_RUNS:],
        fingerprint=None,
        is_stale=False,
        is_rewound=False,
        is_refined=workspace.is_refined or result.round_count > 1,
    )


def is_replay_different(replayed: TrainingResult, workspace: Workspace) -> bool:
    """Return whether a replay of the workspace's last run ends early, or reaches other weights."""
    if workspace.model is None or replayed.step != workspace.step:
        return replayed.step < workspace.step and replayed.is_finished
    actual, expected = replayed.model.weights.float_values, workspace.model.weights.float_values
    tolerance = _REPLAY_TOLERANCE * compute_max_abs(expected)
    return actual.shape != expected.shape or not np.allclose(actual, expected, atol=tolerance)


def _create_run_record(result: TrainingResult, title: str) -> RunRecord:
    run = result.run
    update_counts, _ = run.get_history(result.epoch_count)
    point_count = min(len(update_counts), _MAX_RECORDED_EPOCHS)
    epoch_indices = np.unique(np.linspace(0, len(update_counts) - 1, point_count).astype(int))
    return RunRecord(
        config=replace(run.config, cutoff=result.cutoff),
        sample_count=run.steps_per_epoch,
        stop_reason=result.stop_reason,
        epoch_count=result.epoch_count,
        update_count=result.update_count,
        weight_selection=run.get_weight_selection(result.step),
        updates_by_epoch=tuple((index + 1, int(update_counts[index])) for index in epoch_indices.tolist()),
        title=title,
    )
