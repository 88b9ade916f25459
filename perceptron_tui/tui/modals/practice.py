"""Starts practice, and ends it with a summary."""

from functools import partial

from perceptron_tui.core.config.fields import OPTIONS, TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.enums import Algorithm
from perceptron_tui.lessons.exercises.generator import ProblemRequest
from perceptron_tui.lessons.exercises.kinds import Difficulty, ProblemKind
from perceptron_tui.lessons.exercises.series import PracticeSeries
from perceptron_tui.tui.modals.fields import ChoiceField, FormValues
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.app import PerceptronApp

_KIND_TITLES = {
    ProblemKind.POINTS: "Points of two classes",
    ProblemKind.BITS: "Binary inputs",
    ProblemKind.CLASSES: "Points of three classes",
}
_DIFFICULTY_TITLES = {
    Difficulty.EASY: "Easy: from zero",
    Difficulty.MEDIUM: "Medium: with start weights",
    Difficulty.HARD: "Hard: another feature, rate 0.5",
}


def open_practice_form(app: PerceptronApp) -> None:
    config = TrainingConfig()
    algorithms = {
        name: title for name, title in OPTIONS["algorithm"].choices.items() if name != Algorithm.LOGISTIC
    }
    fields = [
        ChoiceField("kind", "Problems", ProblemKind.POINTS, choices=dict(_KIND_TITLES.items())),
        ChoiceField("difficulty", "Difficulty", Difficulty.EASY, choices=dict(_DIFFICULTY_TITLES.items())),
        ChoiceField("algorithm", "Algorithm", config.algorithm, choices=algorithms),
        ChoiceField("course", "Course", config.course, choices=OPTIONS["course"].choices),
    ]

    def create_series(values: FormValues) -> PracticeSeries:
        changes = {
            name: values[name]
            for name in ("algorithm", "course")
            if values[name] != config.get_option_value(name)
        }
        kind, difficulty = ProblemKind(values["kind"]), Difficulty(values["difficulty"])
        request = ProblemRequest(update_config(config, changes), changes, kind=kind, difficulty=difficulty)
        return PracticeSeries(request, f"{kind}, {difficulty}")

    app.open_modal(FormModal("Practice", fields, create_series), app.start_practice)


def start_run_practice(app: PerceptronApp) -> None:
    session = app.session
    session.start_playback().pause()
    snapshot = session.training_snapshot
    request = ProblemRequest(session.config, dataset=session.dataset)
    app.start_practice(
        PracticeSeries(request, session.workspace.title, step_count=snapshot.step if snapshot else 0)
    )


def open_practice_summary(app: PerceptronApp) -> None:
    series = app.practice_series
    screen_name = ScreenName.TRAIN if app.has_session and not series.is_endless else ScreenName.HOME
    items = [
        MenuItem("b", f"Back to {screen_name.title()}", partial(app.show_screen, screen_name)),
        MenuItem("c", "Continue practising", lambda: None),
        MenuItem("q", "Quit", partial(app.call_later, app.action_quit)),
    ]
    if series.practice.is_finished:
        items[1] = MenuItem("c", "Practise again", series.start_next_problem)
    app.push_screen(MenuModal("Practice so far", items, series.summary.describe()))
