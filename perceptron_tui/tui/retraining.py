"""Trains to the end behind the current screen, and reports how the run compares with the one before."""

from perceptron_tui.core.errors import InputError
from perceptron_tui.explain.compilation import COMPILING_MESSAGE
from perceptron_tui.explain.ending import describe_quality
from perceptron_tui.explain.run_changes import describe_paired_test
lazy from perceptron_tui.tui.app import PerceptronApp


def retrain(app: PerceptronApp) -> None:
    """Pause instead, if training is under way."""
    session = app.session
    playback = session.start_playback()
    if playback.is_playing:
        playback.pause()
        return
    if playback.snapshot and playback.snapshot.is_finished:
        raise InputError("nothing has changed since the last run")
    playback.play_at_full_speed()
    has_reported_compilation = False

    def report_result() -> bool:
        nonlocal has_reported_compilation
        if session.playback is not playback:
            return True
        if error := playback.error:
            raise error
        if playback.is_compiling and not has_reported_compilation:
            has_reported_compilation = True
            app.notify(COMPILING_MESSAGE)
        snapshot, evaluated = playback.snapshot, session.model_evaluation
        if playback.is_busy or snapshot is None:
            return False
        if not snapshot.is_finished:
            return True
        if evaluated is None or evaluated.is_cross_validating:
            return False
        lines = [describe_quality(evaluated.evaluation, evaluated.verification)]
        runs = session.build_workspace().runs
        if (changes := runs[-1].changes) and changes.paired_test:
            lines.append(describe_paired_test(changes.paired_test, len(runs) - 1))
        app.notify("\n".join(lines), title=f"Run {len(runs)}")
        return True

    app.watch_session(report_result)
