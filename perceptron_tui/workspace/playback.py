"""Plays a run on its own thread: at a given speed or one step at a time, forward or backward."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.learning.backend import listen_for_compilation
from perceptron_tui.core.learning.learner import NO_LIMIT
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.workspace.background_gate import wait_for_gate
from perceptron_tui.workspace.snapshot import TrainingSnapshot
from perceptron_tui.workspace.worker import BackgroundJobError, ErrorCallback, convert_job_error

type _Command = Callable[[], None]

# In steps per second.
PLAYBACK_SPEEDS = (1, 2, 4, 10, 30, 100, 300, 1_000, 10_000, 100_000, math.inf)
_MAX_SMALL_ROWS = 50
_MAX_MEDIUM_ROWS = 10_000
_DEFAULT_EPOCH_SECONDS = 3
_DEFAULT_RUN_SECONDS = 6
_TYPICAL_NETWORK_EPOCHS = 100
_NETWORK_RUN_SECONDS = 20
_SNAPSHOT_INTERVAL_SECONDS = 0.05
# Above this many input values, snapshots are published less often.
_MAX_SMALL_DATA_VALUES = 1_000_000
# After a delay, such as compilation, playback makes up at most this much time.
_MAX_CATCH_UP_SECONDS = 0.25
# At full speed, the steps that are already trained are replayed in about this many jumps.
_REPLAY_JUMP_COUNT = 40
_SPEED_SMOOTHING = 0.8


class StepUnit(StrEnum):
    """The distance of one `PlaybackController.move`."""

    SAMPLE = "sample"
    UPDATE = "update"
    EPOCH = "epoch"


class _TimedStep(NamedTuple):
    time: float
    step: int


def _choose_default_speed(row_count: int, config: TrainingConfig) -> float:
    """Return a speed at which a few samples can be followed, and many take only seconds."""
    if config.hidden_sizes and row_count <= _MAX_MEDIUM_ROWS:
        min_speed = row_count * _TYPICAL_NETWORK_EPOCHS / _NETWORK_RUN_SECONDS
    elif row_count <= _MAX_SMALL_ROWS:
        min_speed = row_count / _DEFAULT_EPOCH_SECONDS
    elif row_count <= _MAX_MEDIUM_ROWS and not config.refine:
        min_speed = row_count * config.max_epochs / _DEFAULT_RUN_SECONDS
    else:
        min_speed = math.inf
    return next(speed for speed in PLAYBACK_SPEEDS if speed >= min_speed)


class PlaybackController:
    """Public methods queue a command for the playback thread, and return at once.

    That thread replaces `snapshot` and calls `on_change`. A failure ends playback and sets `error`; one that
    bad input does not explain also goes to `on_error`. With `is_deferred`, the run is prepared after the
    app's next frame.
    """

    def __init__(
        self,
        dataset: Dataset,
        config: TrainingConfig,
        on_change: Callable[[], None],
        on_error: ErrorCallback,
        is_deferred: bool = False,
    ) -> None:
        self.steps_per_second = _choose_default_speed(len(dataset), config)
        self.snapshot: TrainingSnapshot | None = None
        self.error: InputError | None = None
        self.is_compiling = False
        self._on_change = on_change
        self._on_error = on_error
        self._condition = threading.Condition()
        self._commands: deque[_Command] = deque([lambda: self._start_run(TrainingRun(dataset, config))])
        self._is_deferred = is_deferred
        self._should_play = False
        self._is_closed = False
        self._is_seek_cancelled = False
        self._is_idle = False
        self._step = 0
        self._round_number = 1
        self._earlier_rounds_seconds = 0.0
        self._clock_origin = self._last_published = _TimedStep(time.perf_counter(), 0)
        threading.Thread(target=self._run_thread, name="playback", daemon=True).start()

    @property
    def is_playing(self) -> bool:
        return self._should_play and self.error is None

    @property
    def is_busy(self) -> bool:
        return not self._is_idle and self.error is None

    def play(self) -> None:
        self._should_play = True
        self._queue_command(self._reset_clock)

    def play_at_full_speed(self) -> None:
        self.steps_per_second = PLAYBACK_SPEEDS[-1]
        self.play()

    def pause(self) -> None:
        self._should_play = False
        self._queue_command(lambda: None, cancel_seek=True)

    def change_speed(self, increments: int) -> None:
        """Move `steps_per_second` by `increments` entries of `PLAYBACK_SPEEDS`, stopping at its ends."""
        index = PLAYBACK_SPEEDS.index(self.steps_per_second) + increments
        self.steps_per_second = PLAYBACK_SPEEDS[max(0, min(len(PLAYBACK_SPEEDS) - 1, index))]
        self._queue_command(self._reset_clock)

    def move(self, unit: StepUnit, forward: bool) -> None:
        """Pause, and go to the next or the previous sample, update or end of an epoch."""
        self._should_play = False
        self._queue_command(lambda: self._move_by_unit(unit, forward))

    def seek(self, step: int) -> None:
        """Pause, and go to `step`, or to the end of the run if that comes first."""
        self._should_play = False
        self._queue_command(lambda: self._seek_step(step), cancel_seek=True)

    def close(self) -> None:
        self.pause()
        with self._condition:
            self._is_closed = self._is_idle = True
            self._condition.notify()

    def _queue_command(self, command: _Command, cancel_seek: bool = False) -> None:
        with self._condition:
            if self._is_closed or self.error:
                return
            self._is_seek_cancelled |= cancel_seek
            self._is_idle = False
            self._commands.append(command)
            self._condition.notify()

    def _run_thread(self) -> None:
        if self._is_deferred:
            wait_for_gate()
        with listen_for_compilation(self._report_compiling):
            self._run_commands()

    def _run_commands(self) -> None:
        try:
            while command := self._wait_for_command():
                command()
                is_due = not self.is_playing or self._seconds_since_publish >= self._publish_interval
                if is_due:
                    self._yield_to_frame()
                if is_due and not self._commands:
                    snapshot = self._update_snapshot()
                    with self._condition:
                        self._is_idle = self._is_closed or not (self._commands or snapshot.is_playing)
                    self._on_change()
        except Exception as error:
            self.is_compiling = False
            job_error = convert_job_error("training", error)
            if isinstance(job_error, BackgroundJobError):
                self._on_error(job_error)
            self.error = job_error
            self._on_change()

    def _wait_for_command(self) -> _Command | None:
        """Block until a command is queued or the next step is due. Return None once closed."""
        with self._condition:
            while not self._is_closed:
                if self._commands:
                    self._is_seek_cancelled = False
                    return self._commands.popleft()
                timeout = self._compute_next_step_delay() if self.is_playing else None
                if timeout is not None and timeout <= 0:
                    return self._advance_playback
                self._condition.wait(timeout)
            return None

    def _yield_to_frame(self) -> None:
        """Wait for the frame that answers a key, unless playback is paused and may be that answer."""
        if self.is_playing:
            wait_for_gate()

    def _start_run(self, run: TrainingRun) -> None:
        self._run = run
        self._step = 0

    def _report_compiling(self) -> None:
        self.is_compiling = True
        self._on_change()

    @property
    def _has_large_data(self) -> bool:
        return self._run.data.x.size > _MAX_SMALL_DATA_VALUES

    @property
    def _has_slow_model(self) -> bool:
        """Whether building a model would noticeably delay a key press."""
        return self._has_large_data and self._run.config.uses_kernel

    @property
    def _publish_interval(self) -> float:
        if self._has_slow_model:
            return 10 * _SNAPSHOT_INTERVAL_SECONDS
        return 3 * _SNAPSHOT_INTERVAL_SECONDS if self._has_large_data else _SNAPSHOT_INTERVAL_SECONDS

    @property
    def _seconds_since_publish(self) -> float:
        return time.perf_counter() - self._last_published.time

    def _reset_clock(self) -> None:
        # The origin lies one step in the past, so that the first step is due at once.
        self._clock_origin = _TimedStep(time.perf_counter() - 1 / self.steps_per_second, self._step)

    def _compute_next_step_delay(self) -> float:
        if self.steps_per_second == math.inf:
            return 0
        origin = self._clock_origin
        due_time = origin.time + (self._step + 1 - origin.step) / self.steps_per_second
        return max(due_time, self._last_published.time + _SNAPSHOT_INTERVAL_SECONDS) - time.perf_counter()

    def _advance_playback(self) -> None:
        """Take the steps that are due while playing."""
        self._yield_to_frame()
        if self._commands:
            # A pause or a change of speed was queued during the wait.
            return
        run, speed = self._run, self.steps_per_second
        if speed < math.inf:
            self._seek_step(self._compute_due_step(speed))
        elif self._step < run.step_count:
            jump = max(run.learner.get_slice_length(self._step), run.step_count // _REPLAY_JUMP_COUNT)
            self._step = min(run.step_count, self._step + jump)
        elif not run.stop_reason:
            run.train_slice()
            self._step = run.step_count
        if run.stop_reason and self._step == run.step_count:
            self._finish_round()

    def _compute_due_step(self, speed: float) -> int:
        now, origin = time.perf_counter(), self._clock_origin
        due_step = origin.step + int((now - origin.time) * speed)
        max_step = self._step + math.ceil(speed * _MAX_CATCH_UP_SECONDS)
        if due_step > max_step:
            self._clock_origin = _TimedStep(now, max_step)
            return max_step
        return max(due_step, self._step + 1)

    def _finish_round(self) -> None:
        """Start the next round of refinement if one is due, or else stop playing."""
        result = self._update_snapshot().result
        self._on_change()
        next_run = result.create_next_run()
        if next_run is None:
            self._should_play = False
            return
        self._round_number += 1
        self._earlier_rounds_seconds = result.seconds
        self.steps_per_second = math.inf
        self._start_run(next_run)

    def _seek_step(self, step: int, update_count: int = NO_LIMIT) -> None:
        """Go to `step`, or to the step that makes update number `update_count`, training as far as needed."""
        run = self._run
        while run.step_count < step and run.latest_state.update_count < update_count:
            if run.stop_reason or self._is_seek_cancelled:
                break
            run.train_slice(step, update_count)
            if not self.is_playing and self._seconds_since_publish > 4 * self._publish_interval:
                self._step = run.step_count
                self._update_snapshot()
                self._on_change()
        self._step = (
            min(step, run.step_count) if update_count == NO_LIMIT else run.find_update_step(update_count)
        )

    def _move_by_unit(self, unit: StepUnit, forward: bool) -> None:
        run, step = self._run, self._step
        previous_step = max(0, step - 1)
        if unit == StepUnit.UPDATE and forward:
            self._seek_step(NO_LIMIT, run.get_state(step).update_count + 1)
        elif unit == StepUnit.UPDATE:
            self._step = run.find_update_step(run.get_state(previous_step).update_count)
        else:
            stride = run.steps_per_epoch if unit == StepUnit.EPOCH else 1
            self._seek_step((step // stride + 1) * stride if forward else previous_step // stride * stride)

    def _update_snapshot(self) -> TrainingSnapshot:
        run, snapshot = self._run, self.snapshot
        is_playing, now = self.is_playing, time.perf_counter()
        if (
            is_playing
            and self.steps_per_second == math.inf
            and self._step == run.step_count
            and not run.stop_reason
        ):
            # Training one more step yields the state before a step without replaying the last slice.
            previous_state = run.latest_state
            run.train_slice(run.step_count + 1)
            self._step = run.step_count
        else:
            previous_state = run.get_state(max(0, self._step - 1))
        if snapshot is None or snapshot.run is not run or snapshot.step != self._step:
            snapshot = TrainingSnapshot(
                TrainingResult(
                    run, self._step, self._round_number, self._earlier_rounds_seconds + run.seconds
                ),
                run.get_state(self._step),
                previous_state if self._step else None,
                is_playing,
                self._measure_speed(now) if is_playing else 0.0,
            )
            if self._has_slow_model:
                self._yield_to_frame()
                snapshot.precompute_properties()
        elif snapshot.is_playing != is_playing:
            snapshot = replace(snapshot, is_playing=is_playing)
        self.snapshot = snapshot
        self.is_compiling = False
        self._last_published = _TimedStep(now, self._step)
        return snapshot

    def _measure_speed(self, now: float) -> float:
        """Return the exponential moving average of the steps per second between snapshots."""
        speed = max(0, self._step - self._last_published.step) / (now - self._last_published.time)
        if speed and self.snapshot and self.snapshot.steps_per_second:
            return _SPEED_SMOOTHING * self.snapshot.steps_per_second + (1 - _SPEED_SMOOTHING) * speed
        return speed
