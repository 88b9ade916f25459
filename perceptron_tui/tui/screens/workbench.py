"""The base class of the data, Train and Results screens, with the actions on the whole workspace."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Preset
from perceptron_tui.core.models.model import Sample
from perceptron_tui.core.training.separability import SeparabilityReport
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.summary import describe_config
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.tui.widgets.header import ConfigSummary, WorkbenchHeader
from perceptron_tui.tui.widgets.lesson import LessonPanel
from perceptron_tui.tui.widgets.lesson_steps import GuideBar
from perceptron_tui.workspace.goals import advance_guide
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.explain.diagnosis import describe_remedy
lazy from perceptron_tui.tui.modals.comparison import open_rule_comparison
lazy from perceptron_tui.tui.modals.export import open_export_menu
lazy from perceptron_tui.tui.modals.generate import open_gate_form
lazy from perceptron_tui.tui.modals.hidden_layers import open_hidden_layer_menu
lazy from perceptron_tui.tui.modals.lesson import LessonModal
lazy from perceptron_tui.tui.modals.runs import open_run_list
lazy from perceptron_tui.tui.modals.save import open_save
lazy from perceptron_tui.tui.modals.separability import check_separability
lazy from perceptron_tui.tui.modals.settings import open_settings
lazy from perceptron_tui.tui.modals.try_input import open_try_input

_PRESET_SUMMARIES = {
    Preset.TEXTBOOK: "the plain rule on every row",
    Preset.PRACTICAL: "shuffled, scaled, averaged, with test rows",
}


class Remedy(NamedTuple):
    """A change of settings that should improve the current result."""

    description: str
    config_changes: Mapping[str, object]


class WorkbenchScreen(BaseScreen):
    DEFAULT_CSS = """
    WorkbenchScreen {
        GuideBar, &.-regular LessonPanel.-has-steps { display: none; }
        &.-guided.-regular GuideBar, &.-guided.-tall GuideBar { display: block; }
        &.-guided.-regular ToastRack, &.-guided.-tall ToastRack { margin-bottom: 3; }
        &.-regular GuideBar { text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """
    BINDINGS = [
        Binding("f", "fix", "fix", id="fix", tooltip="Fix: apply the advice, or refine, and train again"),
        Binding("t", "show_screen('train')", "train", id="show_train", tooltip="Train screen"),
        Binding("r", "show_screen('results')", "results", id="show_results", tooltip="Results screen"),
        Binding("d", "show_screen('data')", "data", id="show_data", tooltip="Data screen"),
        Binding(
            "s", "open_settings", "settings", id="settings", tooltip="Settings: rate, epochs, rule, notation…"
        ),
        Binding("c", "check", "check", id="check", tooltip="Check whether the data is separable, with proof"),
        Binding("g", "choose_gate", "gate", id="gate", tooltip="Gate: choose another, or more inputs"),
        Binding("u,ctrl+underscore", "undo", "undo", id="undo", tooltip="Undo the last edit"),
        Binding("U,ctrl+r", "redo", id="redo", tooltip="Redo"),
        Binding("i", "try_input", id="try_input", tooltip="Try an input of your own"),
        Binding("P", "switch_preset", id="preset", tooltip="Preset: switch between textbook and practical"),
        Binding("F", "toggle_products", id="products", tooltip="Added features: products and squares"),
        Binding("B", "choose_hidden_layers", id="hidden", tooltip="Backpropagation: choose hidden layers"),
        Binding("R", "list_runs", id="runs", tooltip="Runs so far: list and compare them"),
        Binding("A", "compare_rules", id="compare_rules", tooltip="All rules side by side"),
        Binding("w,ctrl+s", "save", "save", id="save", tooltip="Save the workspace to a file"),
        Binding(
            "X", "export", "export", id="export", tooltip="Export: data, predictions, a figure, the model"
        ),
        Binding("I", "show_lesson", id="lesson_text", tooltip="Lesson text, and all its steps"),
        Binding(")", "next_guide_step", id="next_guide_step", tooltip="Guide: skip to the next step"),
        Binding("(", "previous_guide_step", id="previous_guide_step", tooltip="Guide: back one step"),
        Binding("Z", "toggle_guide", id="toggle_guide", tooltip="Guide: hide or show the steps"),
        Binding("escape", "back", id="back", tooltip="Back"),
    ]
    TAB: ClassVar[ScreenName] = ScreenName.DATA

    def __init__(self) -> None:
        super().__init__()
        self.session = self.app.session
        self.view_state = self.app.view_state
        self.set_class(self.session.workspace.guide.is_visible, "-guided", update=False)

    @property
    def dataset(self) -> Dataset:
        return self.session.dataset

    @property
    def conflict_rows(self) -> tuple[int, ...]:
        """The rows that the separability check found to contradict each other."""
        proof = self.session.evaluator.get_separability(self.dataset, self.session.config)
        return proof.conflict_rows if isinstance(proof, SeparabilityReport) else ()

    def describe_missing_model(self) -> str:
        """Return why there is no prediction, with the keys that train a model between backticks."""
        reason = "The model no longer fits this data" if self.session.has_model else "Untrained"
        train_key, play_key = self.format_key("show_train", "t"), self.format_key("play", "space")
        return f"{reason}: {train_key}, then {play_key}, trains it."

    def get_remedy(self) -> Remedy | None:
        session = self.session
        diagnosis = session.evaluator.get_diagnosis(session.result)
        if diagnosis:
            return (
                Remedy(describe_remedy(diagnosis), dict(diagnosis.suggested_change))
                if diagnosis.remedy
                else None
            )
        evaluation = session.model_evaluation
        if evaluation is None or session.is_stale or session.config.refine:
            return None
        has_converged = evaluation.result is None or evaluation.result.stop_reason is StopReason.CONVERGED
        if has_converged and evaluation.verification and evaluation.verification.error_count:
            return Remedy("refine it: add its mistakes to the samples until there are none", {"refine": True})
        return None

    def compose_header(self) -> ComposeResult:
        yield WorkbenchHeader(self.TAB)

    def compose_below_body(self) -> ComposeResult:
        yield GuideBar()

    def get_trial_input(self) -> Sample | None:
        """Return the input that the user has typed or drawn for the model, which a goal may ask about."""
        return self.view_state.trial_input

    def refresh_header(self) -> None:
        session = self.session
        is_exact = None
        if session.training_snapshot:
            is_exact = session.training_snapshot.current_model.weights.is_exact
        elif session.model and not session.is_stale:
            is_exact = session.model.weights.is_exact
        self.query_one(WorkbenchHeader).workspace_title = session.workspace.title
        config_summary = self.query_one(ConfigSummary)
        snapshot = session.training_snapshot
        config = snapshot.run.resolved_config if snapshot else session.config
        config_summary.summary = describe_config(config, is_exact)
        config_summary.is_stale = session.is_stale and self.TAB is not ScreenName.TRAIN
        self._refresh_lesson()

    @cached_property
    def _lesson_panels(self) -> list[LessonPanel]:
        return self.walk_children(LessonPanel)

    def _refresh_lesson(self) -> None:
        session = self.session
        if advance_guide(session, self.get_trial_input):
            self.view_state.trial_input = None
            # The next goal may be met already.
            self.app.request_refresh()
        guide = self.query_one(GuideBar).guide = session.workspace.guide
        self.set_class(guide.is_visible, "-guided")
        for panel in self._lesson_panels:
            panel.text = session.workspace.text
            panel.set_class(bool(guide.steps), "-has-steps")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "fix":
                return self.get_remedy() is not None
            case "choose_gate":
                return self.session.workspace.is_gates_lesson
            case "show_lesson":
                return bool(self.session.workspace.text or self.session.workspace.guide.steps)
            case "next_guide_step" | "previous_guide_step" | "toggle_guide":
                return bool(self.session.workspace.guide.steps)
        return True

    def get_footer_label(self, binding: Binding) -> str:
        if binding.id == f"show_{self.TAB}":
            return ""
        if binding.id == "show_results" and not self.session.has_model:
            return ""
        if binding.id == "undo" and not self.session.can_undo:
            return ""
        return binding.description

    @on(WorkbenchHeader.TabSelected)
    def _show_tab(self, event: WorkbenchHeader.TabSelected) -> None:
        self.app.show_screen(event.name)

    def action_show_screen(self, name: str) -> None:
        self.app.show_screen(ScreenName(name))

    def action_back(self) -> None:
        self.app.show_screen(ScreenName.HOME if self.TAB is ScreenName.DATA else ScreenName.DATA)

    def action_fix(self) -> None:
        if remedy := self.get_remedy():
            self.session.update_config(remedy.config_changes)
            self.app.show_screen(ScreenName.TRAIN)
            self.session.start_playback().play()

    def action_undo(self) -> None:
        description = self.session.undo()
        self.app.notify(f"Undid {description}." if description else "There is nothing to undo.")

    def action_redo(self) -> None:
        description = self.session.redo()
        self.app.notify(f"Redid {description}." if description else "There is nothing to redo.")

    def action_switch_preset(self) -> None:
        preset = get_next_item(list(Preset), self.session.config.preset)
        self.session.update_config({"preset": preset})
        self.app.notify(f"Preset {preset}: {_PRESET_SUMMARIES[preset]}.")

    def action_toggle_products(self) -> None:
        is_enabled = not self.session.config.polynomial_features
        self.session.update_config({"products": is_enabled})
        self.app.notify(f"Products and squares of the features are {'on' if is_enabled else 'off'}.")

    def action_choose_hidden_layers(self) -> None:
        open_hidden_layer_menu(self.app)

    def action_show_lesson(self) -> None:
        self.app.push_screen(LessonModal(self.session.workspace))

    def action_next_guide_step(self) -> None:
        self.session.set_guide(self.session.workspace.guide.skip_step().with_hidden(False))

    def action_previous_guide_step(self) -> None:
        self.session.set_guide(self.session.workspace.guide.return_to_previous_step().with_hidden(False))

    def action_toggle_guide(self) -> None:
        guide = self.session.workspace.guide
        self.session.set_guide(guide.with_hidden(not guide.hidden))

    def action_open_settings(self) -> None:
        open_settings(self.app)

    def action_check(self) -> None:
        check_separability(self.app)

    def action_choose_gate(self) -> None:
        open_gate_form(self.app)

    def action_try_input(self) -> None:
        open_try_input(self.app)

    def action_compare_rules(self) -> None:
        open_rule_comparison(self.app)

    def action_list_runs(self) -> None:
        open_run_list(self.app)

    def action_save(self) -> None:
        open_save(self.app)

    def action_export(self) -> None:
        open_export_menu(self.app)
