"""Train: run, pause, step and rewind, while every panel follows."""

from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import ContentSwitcher

from perceptron_tui.core.enums import Initializer, Preset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_integer
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.diagnosis import describe_cause
from perceptron_tui.explain.ending import describe_ending, describe_quality, is_planned_stop
from perceptron_tui.explain.summary import describe_refinement
from perceptron_tui.plots.scatter import View
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.plotted import PlottedScreen
from perceptron_tui.tui.text import ERROR, MUTED, format_error, highlight_keys, plain_text
from perceptron_tui.tui.widgets.placeholder import Placeholder
from perceptron_tui.tui.widgets.train.network_panels import NetworkPanels
from perceptron_tui.tui.widgets.train.run_panels import RunPanels
from perceptron_tui.tui.widgets.train.run_status import RunStatus
from perceptron_tui.tui.widgets.train.run_view import RunView
from perceptron_tui.tui.widgets.train.step_panel import StepPanel
from perceptron_tui.tui.widgets.train.trace_view import TraceView
from perceptron_tui.tui.widgets.virtual_table import VirtualTable
from perceptron_tui.workspace.initial_weights import initialize_from_model
from perceptron_tui.workspace.playback import PlaybackController, StepUnit
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.modals.form import PromptModal
lazy from perceptron_tui.tui.modals.practice import start_run_practice
lazy from perceptron_tui.tui.modals.weights import open_weights_form

PAGE_STEP_COUNT = 10
SEED_COUNT = 2**32


class TrainScreen(PlottedScreen):
    TITLE = "Train"
    TAB = ScreenName.TRAIN
    FOOTER_PRIORITY = ("close_trace", "fix", "show_results", "settings")
    DEFAULT_CSS = """
    TrainScreen {
        ToastRack { margin-bottom: 2; }
        &.-guided.-regular ToastRack, &.-guided.-tall ToastRack { margin-bottom: 4; }
        #panels, #trace { height: 1fr; }
        &.-tall #trace { height: 35%; }
    }
    """
    BINDINGS = [
        Binding("space", "play", "run", id="play", tooltip="Run or pause"),
        Binding("n", "step('sample', True)", "step", id="step", tooltip="Next sample"),
        Binding("b", "step('sample', False)", "back", id="step_back", tooltip="Back one sample"),
        Binding("e", "step('epoch', True)", "epoch", id="epoch", tooltip="To the end of this epoch"),
        Binding("E", "step('epoch', False)", id="epoch_back", tooltip="Back one epoch"),
        Binding("m", "step('update', True)", id="update", tooltip="To the next mistake, and its update"),
        Binding("M", "step('update', False)", id="update_back", tooltip="Back to the previous update"),
        *bind_group(
            "pace",
            {"+": 1, "-": -1, "=": 1, "_": -1},
            "Faster or slower",
            "+/-",
            "pace",
            action="change_speed",
        ),
        *bind_group("move", ARROW_STEPS, "Step back or forward; in the trace, ← and → scroll", "arrows"),
        *bind_group("jump", {"pageup": -1, "pagedown": 1}, "Ten samples back or forward", "PgUp PgDn"),
        Binding("$,end", "finish", id="finish", tooltip="Run to the end at full pace"),
        Binding("0,home", "reset", id="reset", tooltip="Reset to the start"),
        Binding("G", "go_to_epoch", id="go_to_epoch", tooltip="Go to the end of any epoch"),
        Binding("T", "toggle_trace", "trace", id="trace", tooltip="Trace: the steps as a table"),
        Binding("v", "next_picture", "view", id="view", tooltip="Another picture: boundary, maps, the unit"),
        Binding("C", "next_chart", "chart", id="chart", tooltip="Another chart: updates, accuracy, weights"),
        Binding("z", "randomize_start", id="random_start", tooltip="Draw a new random start"),
        Binding("W", "set_weights", id="set_weights", tooltip="Set weights by hand, and train on from there"),
        Binding("K", "keep_weights", id="keep_weights", tooltip="Keep these weights as the next run's start"),
        Binding("p", "start_practice", id="practice", tooltip="Practice: work the next steps by hand"),
        Binding("escape", "close_trace", "close", id="close_trace", tooltip="Close the trace"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._is_trace_open = False

    @property
    def playback(self) -> PlaybackController:
        return self.session.start_playback()

    def compose_body(self) -> ComposeResult:
        yield Placeholder(id="placeholder")
        with ContentSwitcher(id="panels", initial="single-layer"):
            yield RunPanels(id="single-layer")
            yield NetworkPanels(id="network")
        yield TraceView(id="trace")
        yield StepPanel(id="step")
        yield RunStatus(id="status")

    def refresh_view(self) -> None:
        playback, view = self.playback, self._build_view()
        self.query_one(RunStatus).show_playback(playback, self.session.evaluator.model_evaluation)
        self._arrange_body(has_run=view is not None)
        if view:
            self._refresh_panels(view)
            if self._is_trace_open:
                self.query_one("#trace", TraceView).show_run(view)
            self._refresh_step_panel(view)
        elif playback.error:
            self.query_one(Placeholder).show_message(
                "Cannot train", plain_text(format_error(playback.error), ERROR)
            )
        else:
            self.query_one(Placeholder).show_message("", plain_text("Preparing…", MUTED))

    def _arrange_body(self, has_run: bool) -> None:
        """A class on the body would restyle all of its descendants, which takes 20 ms."""
        self.query_one("#placeholder").display = not has_run
        self.query_one("#panels").display = has_run and (self.has_class("-tall") or not self._is_trace_open)
        self.query_one("#trace").display = has_run and self._is_trace_open
        self.query_one("#step").display = has_run

    def _get_panels(self, view: RunView) -> RunPanels | NetworkPanels:
        return self.query_one(NetworkPanels) if view.is_network else self.query_one(RunPanels)

    def _refresh_panels(self, view: RunView) -> None:
        self.query_one("#panels", ContentSwitcher).current = "network" if view.is_network else "single-layer"
        if view.is_network:
            self.query_one(NetworkPanels).show_run(view)
        else:
            self.query_one(RunPanels).show_run(view, self._is_trace_open)

    def get_unit_count(self) -> int:
        """Here the hidden units can be selected too."""
        snapshot = self.session.training_snapshot
        return len(snapshot.current_model.unit_addresses) if snapshot else super().get_unit_count()

    def _build_view(self) -> RunView | None:
        snapshot, curve = self.playback.snapshot, self.session.evaluator.learning_curve
        if snapshot is None:
            return None
        if curve and curve.run is not snapshot.run:
            curve = None
        return RunView(
            snapshot,
            steps_per_second=self.playback.steps_per_second,
            selected_unit=self.view_state.get_unit_index(self.get_unit_count()),
            feature_pair=self.view_state.feature_pair,
            conflict_rows=self.conflict_rows,
            curve=curve,
            curve_points=tuple(curve.get_points(snapshot.step)) if curve else (),
        )

    def _require_view(self) -> RunView:
        view = self._build_view()
        if view is None:
            raise self.playback.error or InputError("the run is still being prepared")
        return view

    def _refresh_step_panel(self, view: RunView) -> None:
        panel, snapshot, key = self.query_one(StepPanel), view.snapshot, self.format_key
        if self.playback.error:
            panel.show_summary("Stopped", [plain_text(format_error(self.playback.error), ERROR)])
        elif snapshot.latest_step is None:
            hints = [
                f"{key('play')} runs. {key('step')} takes one sample, and writes out its arithmetic here.",
                f"{key('step_back')} goes back, {key('trace')} lists the steps, {key('pace')} sets the pace.",
                f"{key('view')} changes the picture, and {key('chart')} the chart.",
            ]
            if view.is_network:
                hints[1] = (
                    f"{key('turn_unit')} selects the unit whose forward pass, δ and update are written out."
                )
            panel.show_summary("Start", [highlight_keys(hint) for hint in hints])
        elif snapshot.is_finished and not snapshot.is_playing:
            self._show_final_summary(panel, snapshot.result)
        else:
            panel.show_step(snapshot.run, snapshot.latest_step, view.selected_unit)

    def _show_final_summary(self, panel: StepPanel, result: TrainingResult) -> None:
        key, remedy = self.format_key, self.get_remedy()
        diagnosis = self.session.evaluator.get_diagnosis(result)
        evaluation = self.session.model_evaluation
        key_hints = []
        if evaluation and evaluation.notes:
            key_hints.append(
                f"{key('show_results')} results and {format_count(len(evaluation.notes), 'note')}"
            )
        elif not remedy or is_planned_stop(result):
            key_hints.append(f"{key('show_results')} results")
        key_hints.append(f"{key('fix')} {remedy.description}" if remedy else f"{key('step_back')} step back")
        if diagnosis and diagnosis.alternative:
            key_hints.append(f"{key('hidden')} hidden layer")
        if diagnosis and not result.run.config.hidden_sizes:
            key_hints.append(f"{key('check')} proof")
        if result.stop_reason is StopReason.EPOCH_LIMIT and result.run.config.preset is Preset.TEXTBOOK:
            key_hints.append(f"{key('preset')} practical preset")

        detail = (
            describe_quality(evaluation.evaluation, evaluation.verification) if evaluation else "Scoring…"
        )
        if evaluation and evaluation.is_cross_validating:
            detail += " Cross-validating…"
        note = describe_refinement(result)
        if diagnosis and is_planned_stop(result):
            note = describe_cause(diagnosis)
        elif diagnosis:
            detail, note = describe_cause(diagnosis), detail
        lines = [
            plain_text(describe_ending(result), "bold"),
            plain_text(detail),
            highlight_keys("   ".join(key_hints)),
        ]
        panel.show_summary("End", lines, note)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "close_trace":
            return self._is_trace_open
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        if binding.id == "play" and self.playback.is_playing:
            return "pause"
        return super().get_footer_label(binding)

    @on(VirtualTable.CursorMoved, "TraceView")
    def _seek_to_clicked_step(self, event: VirtualTable.CursorMoved) -> None:
        self.playback.seek(event.row)

    def action_play(self) -> None:
        playback = self.playback
        if playback.is_playing:
            playback.pause()
            return
        if playback.snapshot and playback.snapshot.is_finished:
            playback.seek(0)
        playback.play()

    def action_step(self, unit: str, forward: bool) -> None:
        self.playback.move(StepUnit(unit), forward)

    def action_change_speed(self, increments: int) -> None:
        self.playback.change_speed(increments)

    def action_move(self, dx: int, dy: int) -> None:
        if self._is_trace_open and dx:
            self.query_one("#trace", TraceView).action_move(dx, 0)
        else:
            self.playback.move(StepUnit.SAMPLE, forward=dx + dy > 0)

    def action_jump(self, direction: int) -> None:
        self.playback.seek(max(0, self._require_view().snapshot.step + direction * PAGE_STEP_COUNT))

    def action_finish(self) -> None:
        self.playback.play_at_full_speed()

    def action_reset(self) -> None:
        steps_per_second = self.playback.steps_per_second
        self.session.restart_playback().steps_per_second = steps_per_second

    def action_go_to_epoch(self) -> None:
        run = self._require_view().snapshot.run
        last_epoch = run.epoch_count if run.stop_reason else run.resolved_config.max_epochs

        def seek_to_epoch(text: str) -> None:
            self.playback.seek(parse_integer(text, 0, last_epoch) * run.steps_per_epoch)

        help_text = f"A number from 0, the start, to {last_epoch:,}."
        self.app.push_screen(PromptModal("Go to", "Epoch", seek_to_epoch, help=help_text))

    def action_start_practice(self) -> None:
        start_run_practice(self.app)

    def action_toggle_trace(self) -> None:
        self._is_trace_open = not self._is_trace_open

    def action_close_trace(self) -> None:
        self._is_trace_open = False

    def action_next_picture(self) -> None:
        view = self._require_view()
        picture = self._get_panels(view).select_next_picture(view)
        self.view_state.view = picture if isinstance(picture, View) else None
        self._is_trace_open = False

    def action_next_feature(self, axis: int) -> None:
        super().action_next_feature(axis)
        self._get_panels(self._require_view()).selected_picture = View.FEATURES

    def action_next_chart(self) -> None:
        view = self._require_view()
        self._get_panels(view).select_next_history(view)

    def action_randomize_start(self) -> None:
        config = self.session.config
        changes: dict[str, object] = {"init": Initializer.RANDOM, "seed": (config.seed + 1) % SEED_COUNT}
        if not config.fixed_bias:
            changes["bias"] = ""
        self.session.update_config(changes)

    def action_set_weights(self) -> None:
        view = self._require_view()
        self.playback.pause()
        open_weights_form(self.app, view.model, view.selected_unit)

    def action_keep_weights(self) -> None:
        view = self._require_view()
        config = replace(self.session.config, scaling=view.snapshot.run.resolved_config.scaling)
        self.session.apply_edit("keeping the weights", config=initialize_from_model(config, view.model))
        self.app.notify(
            f"Runs now start from the {view.weights_title.lower()}, whatever changes in the data."
        )
