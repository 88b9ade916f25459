"""The status line of the Train screen: the state of the run, its progress and its main statistics."""

import math

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import ProgressBar, Static

from perceptron_tui.core.enums import WeightSelection
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.compilation import COMPILING_MESSAGE
from perceptron_tui.explain.ending import is_planned_stop
from perceptron_tui.explain.formatting import format_duration, format_percent
from perceptron_tui.plots.axis import format_tick
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui.text import ERROR, KEY, SUCCESS, WARNING
from perceptron_tui.tui.widgets.plot import get_palette
from perceptron_tui.workspace.model_evaluation import ModelEvaluation
from perceptron_tui.workspace.playback import PlaybackController
from perceptron_tui.workspace.snapshot import TrainingSnapshot

# From this length on, the bar shows the epoch's own progress: few runs reach their limit of epochs.
MIN_LONG_EPOCH_STEPS = 1_000
MIN_MEASURED_STEPS_PER_SECOND = 1_000
MAX_COUNTED_SAMPLES = 999
MAX_STATISTIC_COUNT = 3
# The state, the shortest bar and the gaps.
RESERVED_WIDTH = 19
SEPARATOR = "  "


class RunStatus(Horizontal):
    DEFAULT_CSS = """
    RunStatus {
        height: 1;
        padding: 0 1;
        & > Static { text-wrap: nowrap; text-overflow: clip; }
        #run-state { width: 10; }
        #run-epoch { width: auto; margin-right: 1; }
        #run-statistics { width: auto; margin-left: 2; }
        ProgressBar, Bar { width: 1fr; }
        Bar > .bar--bar, Bar > .bar--complete { color: $primary; background: $border-blurred; }
    }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._statistics_width = 0

    def compose(self) -> ComposeResult:
        yield Static(id="run-state")
        yield Static(id="run-epoch")
        # The bar shows its progress by colour alone.
        has_no_color = get_palette(self).color_depth is ColorDepth.NONE
        yield ProgressBar(total=1, show_percentage=has_no_color, show_eta=False)
        yield Static(id="run-statistics")

    def show_playback(self, playback: PlaybackController, evaluation: ModelEvaluation | None) -> None:
        snapshot = playback.snapshot
        self._update_label("#run-state", Content.styled(*_describe_state(playback, snapshot)))
        # Background trials of the same run may compile too, while playback is idle.
        is_compiling = playback.is_compiling and playback.is_busy
        bar = self.query_one(ProgressBar)
        bar.display = snapshot is not None and not is_compiling
        if snapshot is None or is_compiling:
            self._update_label(
                "#run-epoch", Content.styled(f"{COMPILING_MESSAGE}…" if is_compiling else "", WARNING)
            )
            self._update_label("#run-statistics", Content())
            return
        epoch = _describe_epoch(snapshot)
        self._update_label("#run-epoch", Content(epoch))
        bar.progress = _compute_progress(snapshot)

        available_width = self.app.size.width - len(epoch) - RESERVED_WIDTH
        statistics = _list_statistics(playback, snapshot, evaluation)
        while statistics and len(SEPARATOR.join(statistics)) > available_width:
            statistics.pop(0 if len(statistics) > MAX_STATISTIC_COUNT else -1)
        text = SEPARATOR.join(statistics)
        # The label does not shrink while a run plays, because each change of width lays out the screen.
        min_width = min(self._statistics_width, available_width) if snapshot.is_playing else 0
        self._statistics_width = max(len(text), min_width)
        self._update_label("#run-statistics", Content(text.rjust(self._statistics_width)))

    def _update_label(self, selector: str, content: Content) -> None:
        label = self.query_one(selector, Static)
        previous = label.content if isinstance(label.content, Content) else Content()
        if not content.is_same(previous):
            label.update(content, layout=len(content) != len(previous))


def _describe_state(playback: PlaybackController, snapshot: TrainingSnapshot | None) -> tuple[str, str]:
    """Return the state in one word, and its style."""
    if playback.error:
        return "stopped", ERROR
    if playback.is_playing:
        return "running", KEY
    if snapshot is None or snapshot.step == 0:
        return "ready", "bold"
    if not snapshot.is_finished:
        return "paused", "bold"
    if snapshot.result.stop_reason is StopReason.CONVERGED:
        return "converged", f"bold {SUCCESS}"
    if is_planned_stop(snapshot.result):
        return "finished", f"bold {SUCCESS}"
    return snapshot.result.stop_reason.value, WARNING


def _describe_epoch(snapshot: TrainingSnapshot) -> str:
    run, round_count = snapshot.run, snapshot.result.round_count
    text = (
        f"epoch {max(1, math.ceil(snapshot.step / run.steps_per_epoch)):,}/{run.resolved_config.max_epochs:,}"
    )
    return f"round {round_count} {text}" if round_count > 1 else text


def _compute_progress(snapshot: TrainingSnapshot) -> float:
    if snapshot.is_finished:
        return 1.0
    if snapshot.step == 0:
        return 0.0
    run = snapshot.run
    total_steps = run.steps_per_epoch if run.steps_per_epoch >= MIN_LONG_EPOCH_STEPS else run.max_steps
    return round(((snapshot.step - 1) % total_steps + 1) / total_steps, 2)


def _list_statistics(
    playback: PlaybackController, snapshot: TrainingSnapshot, evaluation: ModelEvaluation | None
) -> list[str]:
    statistics = [format_count(snapshot.update_count, "update")]
    result = evaluation.result if evaluation else None
    is_evaluated = result is not None and (result.run, result.step) == (snapshot.run, snapshot.step)
    if evaluation and is_evaluated and not snapshot.is_playing:
        statistics.append(_describe_accuracy(evaluation, snapshot))
    elif snapshot.epoch_accuracy is not None:
        statistics.append(f"epoch {format_percent(snapshot.epoch_accuracy)} right")

    speed = playback.steps_per_second
    if snapshot.is_playing and snapshot.steps_per_second and speed >= MIN_MEASURED_STEPS_PER_SECOND:
        rounded_speed = float(f"{snapshot.steps_per_second:.2g}")
        statistics.append(f"{format_tick(rounded_speed)}/s")
        if snapshot.remaining_seconds:
            statistics.append(f"{format_duration(snapshot.remaining_seconds)} left")
    else:
        statistics.append("full pace" if speed == math.inf else f"pace {format_tick(speed)}/s")
    return statistics


def _describe_accuracy(evaluation: ModelEvaluation, snapshot: TrainingSnapshot) -> str:
    train, test = evaluation.evaluation.train, evaluation.evaluation.test
    if evaluation.is_cross_validating:
        return "testing…"
    if test:
        text = f"test {format_percent(test.accuracy)}"
    elif len(train.rows) > MAX_COUNTED_SAMPLES:
        text = f"train {format_percent(train.accuracy)}"
    else:
        text = f"{train.correct_count} of {len(train.rows)} right"
    # Before the end the panels show the current weights, which need not be the ones that were scored.
    selection = snapshot.result.weight_selection
    if snapshot.is_finished or selection is WeightSelection.LAST:
        return text
    return f"{'averaged' if selection is WeightSelection.AVERAGE else selection}: {text}"
