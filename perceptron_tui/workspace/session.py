"""An open workspace: its edits, its playback, its background evaluation and its saves."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Unpack

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data import buffer_pool
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.lessons.guide import Guide
from perceptron_tui.workspace.autosave import Autosave
from perceptron_tui.workspace.evaluator import BackgroundEvaluator
from perceptron_tui.workspace.initial_weights import adapt_config_to_edit
from perceptron_tui.workspace.model_evaluation import ModelEvaluation, adapt_model
from perceptron_tui.workspace.playback import PlaybackController
from perceptron_tui.workspace.recent import get_autosave_directory
from perceptron_tui.workspace.run_history import record_changes
from perceptron_tui.workspace.screen_name import ScreenName
from perceptron_tui.workspace.snapshot import TrainingSnapshot
from perceptron_tui.workspace.storage import WorkspaceFile
from perceptron_tui.workspace.table.predictor import RowPredictor
from perceptron_tui.workspace.undo import UndoStack
from perceptron_tui.workspace.worker import ErrorCallback, LatestJobWorker
from perceptron_tui.workspace.workspace import (
    RunRecord,
    Workspace,
    WorkspaceChanges,
    is_replay_different,
    record_result,
)

_PLAYBACK_AUTOSAVE_INTERVAL_SECONDS = 0.5
_UNKNOWN_REVISION = -1


def _apply_cutoff(result: TrainingResult, cutoff: Fraction | None) -> TrainingResult:
    return result if cutoff is None else replace(result, cutoff=cutoff)


class Session:
    """One thread, the app's, calls every method except `build_workspace` and `save`.

    Background threads only publish results and call `on_change`, which the app answers by calling `sync`.
    They report their failures to `on_error`. `path` is the file that the workspace was loaded from.
    """

    def __init__(
        self,
        workspace: Workspace,
        on_change: Callable[[], None],
        on_error: ErrorCallback,
        path: Path | None = None,
    ) -> None:
        is_autosave = path is not None and path.parent == get_autosave_directory()
        self.evaluator = BackgroundEvaluator(on_change, on_error)
        self.autosave = Autosave(self.build_workspace, on_error, path if is_autosave else None)
        self.playback: PlaybackController | None = None
        self._workspace = workspace
        self._on_change = on_change
        self._on_error = on_error
        self._file = WorkspaceFile(None if is_autosave else path)
        self._lock = threading.RLock()
        self._undo_stack = UndoStack()
        self._memory_worker = LatestJobWorker("preparing for the next edit", on_error)
        self._model_revision = _UNKNOWN_REVISION if workspace.is_stale else self._undo_stack.revision
        self._is_autosave_enabled = is_autosave
        self._autosaved_result: TrainingResult | None = None
        self._autosaved_time = 0.0
        # The runs before the one that is open in `playback`.
        self._earlier_runs = workspace.runs
        self._is_resuming = False
        # The saved record of the open run, if that is a replay.
        self._resumed_run: RunRecord | None = None
        self._closed_run_evaluation: ModelEvaluation | None = None
        # The evaluator recognizes a result by its identity.
        self._apply_cutoff = lru_cache(maxsize=2)(_apply_cutoff)
        self._resume_run()
        self._prepare_for_edit()

    @property
    def workspace(self) -> Workspace:
        """The dataset and config. `build_workspace` also includes the open run."""
        return self._workspace

    @property
    def dataset(self) -> Dataset:
        return self._workspace.dataset

    @property
    def config(self) -> TrainingConfig:
        return self._workspace.config

    @property
    def path(self) -> Path | None:
        """The file that the workspace was loaded from or last saved to, unless that is an autosave."""
        return self._file.path

    @property
    def training_snapshot(self) -> TrainingSnapshot | None:
        return self.playback.snapshot if self.playback else None

    @property
    def result(self) -> TrainingResult | None:
        """The result of the open run at the current step, unless that is step 0."""
        snapshot = self.training_snapshot
        if snapshot is None or not snapshot.step or self._is_resuming:
            return None
        return self._apply_cutoff(snapshot.result, self.config.cutoff)

    @property
    def model(self) -> Model | None:
        result = self.result
        return result.model if result else self._workspace.model

    @property
    def has_model(self) -> bool:
        """Unlike `model`, this never builds one."""
        return bool(self.result or self._workspace.model)

    @property
    def compatible_model(self) -> Model | None:
        """The model, if the dataset still has its features and classes."""
        model = self.model
        return adapt_model(model, self.dataset) if model else None

    @property
    def model_evaluation(self) -> ModelEvaluation | None:
        """The evaluation of the current model on the current dataset, once it is computed."""
        latest, result = self.evaluator.model_evaluation, self.result
        if latest is None or latest.dataset is not self.dataset:
            return None
        is_current = latest.result is result if result else latest.model is self._workspace.model
        return latest if is_current else None

    @property
    def row_predictor(self) -> RowPredictor | None:
        """Predicts the dataset's rows, out of fold for as long as the model of those folds is current."""
        model, closed_evaluation = self.compatible_model, self._closed_run_evaluation
        if model is None:
            return None
        is_closed_run_current = (
            closed_evaluation and self.result is None and closed_evaluation.model is self._workspace.model
        )
        return RowPredictor(
            self.dataset, model, closed_evaluation if is_closed_run_current else self.model_evaluation
        )

    @property
    def run_count(self) -> int:
        """The number of runs so far, with the open one."""
        return len(self._earlier_runs) + bool(self._is_resuming or self._get_trained_snapshot())

    @property
    def is_stale(self) -> bool:
        """Whether the dataset or the config changed after the model was trained."""
        has_changed = self._model_revision != self._undo_stack.revision
        return has_changed and self.result is None and self._workspace.model is not None

    @property
    def can_undo(self) -> bool:
        return self._undo_stack.can_undo or self._has_uncommitted_samples

    @property
    def can_redo(self) -> bool:
        return self._undo_stack.can_redo and not self._has_uncommitted_samples

    @property
    def is_busy(self) -> bool:
        return bool(self.playback and self.playback.is_busy) or self.evaluator.is_busy

    @property
    def _has_uncommitted_samples(self) -> bool:
        """Whether refinement has added samples, which become an edit when playback stops."""
        snapshot = self.training_snapshot
        return snapshot is not None and snapshot.run.dataset is not self.dataset

    def build_workspace(self) -> Workspace:
        """Return the workspace with the open run as its model and its last run. Any thread may call this."""
        with self._lock:
            workspace = replace(self._workspace, is_stale=self.is_stale)
            earlier_runs, resumed_run = self._earlier_runs, self._resumed_run
            snapshot = self._get_trained_snapshot()
        if snapshot is None:
            return workspace
        result = self._apply_cutoff(snapshot.result, workspace.config.cutoff)
        if not snapshot.step:
            # Rewinding to step 0 keeps the model that the run has reached.
            result = replace(result, step=snapshot.run.step_count)
        latest = self.evaluator.model_evaluation
        is_evaluated = latest is not None and latest.result is result and not latest.is_cross_validating
        recorded = record_result(replace(workspace, runs=earlier_runs), result, with_accuracy=is_evaluated)
        fingerprint = latest.fingerprint if latest and latest.result is result else None
        recorded = record_changes(recorded, workspace.fingerprint, fingerprint, resumed_run)
        return replace(recorded, is_rewound=not snapshot.step)

    def start_playback(self) -> PlaybackController:
        """Return the playback of the current dataset and config, starting it if necessary."""
        if self.playback is None:
            self.playback = PlaybackController(
                self.dataset, self.config, self._on_change, self._on_error, is_deferred=self._is_resuming
            )
        return self.playback

    def restart_playback(self) -> PlaybackController:
        """Start a new run at step 0. The previous run stays in the list of runs."""
        with self._lock:
            self._finalize_run()
            self._workspace = replace(self._workspace, is_rewound=True)
        self._update_autosave()
        return self.start_playback()

    def apply_edit(self, description: str, **changes: Unpack[WorkspaceChanges]) -> None:
        """Change fields of the workspace, such as `dataset` or `config`, as one step that can be undone."""
        with self._lock:
            self._finalize_run()
            edited = self._workspace.apply_changes(**changes)
            config = adapt_config_to_edit(self._workspace, edited)
            self._push_edit(description, replace(edited, config=config))
        self.request_autosave()

    def replace_data(self, description: str, other: Workspace) -> None:
        """Take the dataset, config and texts of another workspace, as one edit."""
        field_names = (
            "title",
            "dataset",
            "config",
            "text",
            "lesson",
            "guide",
            "is_pretrained",
            "source_arguments",
        )
        self.apply_edit(description, **{name: getattr(other, name) for name in field_names})

    def update_config(self, changes: Mapping[str, object]) -> None:
        self.set_config(update_config(self.config, changes))

    def set_config(self, config: TrainingConfig) -> None:
        if self._workspace.has_other_cutoff_only(config):
            self.set_cutoff(config.cutoff)
        elif config != self.config:
            self.apply_edit("the change of settings", config=config)

    def set_cutoff(self, cutoff: Fraction | None) -> None:
        """Change only the model's decision. The run stays open, and this is not a step of undo."""
        with self._lock:
            self._workspace = self._workspace.with_cutoff(cutoff)
            if self.playback and self.playback.error:
                # The previous cut-off may be what the run rejected.
                self._finalize_run()
        self.request_autosave()

    def undo(self) -> str | None:
        """Undo the last edit. Return its description, or None if there is nothing to undo."""
        return self._restore_revision(self._undo_stack.undo) if self.can_undo else None

    def redo(self) -> str | None:
        """Redo the last undone edit. Return its description, or None if there is nothing to redo."""
        return self._restore_revision(self._undo_stack.redo) if self.can_redo else None

    def set_screen(self, screen: ScreenName) -> None:
        """Record the screen to resume at. This alone does not create an autosave."""
        self._workspace = replace(self._workspace, screen=screen)
        self._update_autosave()

    def set_guide(self, guide: Guide) -> None:
        """Record the progress through the guided steps. This alone does not create an autosave."""
        with self._lock:
            self._workspace = replace(self._workspace, guide=guide)
        self._update_autosave()

    def sync(self) -> None:
        """Collect the results of the background threads, and start the jobs that they make necessary."""
        self._finish_resuming()
        snapshot = self.training_snapshot
        is_playing = snapshot is not None and snapshot.is_playing
        if snapshot and not is_playing:
            self._commit_refined_dataset(snapshot.run.dataset)
        result = self.result
        self._autosave_result(result, is_playing)
        self.evaluator.request_learning_curve(snapshot)
        if result:
            self.evaluator.request_result_evaluation(result, is_playing)
        elif self.dataset.labelled_mask.any() and (model := self.compatible_model):
            training_config = self.config if self._workspace.step and not self.is_stale else None
            self.evaluator.request_model_evaluation(model, self.dataset, training_config)

    def request_autosave(self) -> None:
        self._is_autosave_enabled = True
        self.autosave.request()
        self._prepare_for_edit()

    def flush_autosave(self) -> bool:
        """Autosave now. Return False if that fails and no saved file holds the dataset and config either."""
        if self._is_autosave_enabled or self.result:
            self.autosave.request()
        self.autosave.flush()
        return not self.autosave.has_failed or self._file.contains(self._workspace)

    def save(self, path: Path, overwrite: bool = False) -> None:
        """Write to `path`. Unless `overwrite`, raise `SaveConflictError` if it has content from elsewhere."""
        self._file.save(self.build_workspace(), path, overwrite)

    def close(self) -> None:
        self.evaluator.close()
        self.flush_autosave()
        self.autosave.close()
        if self.playback:
            self.playback.close()

    def _get_trained_snapshot(self) -> TrainingSnapshot | None:
        """Return the snapshot of the open run, once it has taken a step and replaces the saved model."""
        snapshot = self.training_snapshot
        return snapshot if snapshot and snapshot.run.step_count and not self._is_resuming else None

    def _resume_run(self) -> None:
        """Replay the run that produced the model, if it still applies. The model stays in use meanwhile."""
        workspace = self._workspace
        if workspace.step and not workspace.is_rewound and not self.is_stale:
            self._is_resuming = True
            self._earlier_runs = workspace.runs[:-1]
            self._resumed_run = workspace.runs[-1] if workspace.runs else None
            self.start_playback().seek(workspace.step)

    def _finish_resuming(self) -> None:
        playback, workspace = self.playback, self._workspace
        if not (self._is_resuming and playback):
            return
        is_busy, snapshot = playback.is_busy, playback.snapshot
        if snapshot is None or playback.error or (is_busy and snapshot.step < workspace.step):
            return
        if is_replay_different(snapshot.result, workspace):
            # Another release or machine trained the saved model. It stays, as one of unknown training.
            with self._lock:
                self._finalize_run()
                self._workspace = replace(workspace, step=0)
        self._is_resuming = False

    def _finalize_run(self) -> None:
        """Close the open run, and keep its model and its record."""
        with self._lock:
            if self.playback:
                self.playback.close()
            if self._get_trained_snapshot():
                evaluated = self.model_evaluation
                if evaluated and evaluated.evaluation.fold_count:
                    self._closed_run_evaluation = replace(evaluated, result=None, initial_model=None)
                workspace = self.build_workspace()
                self._commit_refined_dataset(workspace.dataset)
                self._workspace = workspace
                self._model_revision = self._undo_stack.revision
            self.playback = self._resumed_run = None
            self._apply_cutoff.cache_clear()
            self._is_resuming = False
            self._earlier_runs = self._workspace.runs

    def _commit_refined_dataset(self, dataset: Dataset) -> None:
        """Record the samples that refinement added as one edit."""
        if dataset is not self.dataset:
            self._push_edit("refining", replace(self._workspace, dataset=dataset, is_refined=True))

    def _push_edit(self, description: str, edited: Workspace) -> None:
        self._undo_stack.push(description, self._workspace, edited)
        self._workspace = edited

    def _restore_revision(self, restore: Callable[[Workspace], tuple[str, Workspace] | None]) -> str | None:
        description = None
        with self._lock:
            # This may commit refined samples, which clears the redo stack.
            self._finalize_run()
            if restored := restore(self._workspace):
                description, self._workspace = restored
            if self._workspace.model and not self.is_stale:
                self._workspace = self._workspace.with_cutoff(self.config.cutoff)
            self._resume_run()
        self.request_autosave()
        return description

    def _autosave_result(self, result: TrainingResult | None, is_playing: bool) -> None:
        now = time.monotonic()
        is_throttled = is_playing and now < self._autosaved_time + _PLAYBACK_AUTOSAVE_INTERVAL_SECONDS
        if result is not self._autosaved_result and not is_throttled:
            self._autosaved_result, self._autosaved_time = result, now
            self.request_autosave()

    def _update_autosave(self) -> None:
        if self._is_autosave_enabled:
            self.autosave.request()

    def _prepare_for_edit(self) -> None:
        """Release the rows from before the last edit, and allocate a buffer for those after the next."""
        byte_count = self.dataset.x.nbytes

        def recycle_memory() -> None:
            self._undo_stack.compact()
            buffer_pool.preallocate_buffer(byte_count)

        if byte_count in buffer_pool.POOLED_BYTE_SIZES and not self.dataset.is_sparse:
            self._memory_worker.submit(recycle_memory)
        else:
            self._undo_stack.compact()
