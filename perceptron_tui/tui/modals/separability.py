"""Checks whether the data can be separated. It uses notifications, so that the user can go on working."""

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.separability import DEFAULT_TIMEOUT_SECONDS
from perceptron_tui.explain.separability import describe_separability, describe_separability_details
lazy from perceptron_tui.tui.app import PerceptronApp

TITLE = "Can it be separated?"


def check_separability(app: PerceptronApp) -> None:
    session = app.session
    dataset, config = session.dataset, session.config

    def report_result() -> bool:
        """Return whether there is nothing left to wait for."""
        if session.dataset is not dataset or session.config != config:
            return True
        proof = session.evaluator.get_separability(dataset, config)
        if proof is None:
            return False
        app.clear_notifications()
        if isinstance(proof, InputError):
            raise proof
        lines = [
            describe_separability(proof),
            *describe_separability_details(proof, session.result.update_count if session.result else None),
        ]
        if proof.conflict_rows:
            app.view_state.row_index = proof.conflict_rows[0]
            app.view_state.row_view = None
            lines[-1] += " They are marked ! in the data and bracketed on the plot."
        app.notify("\n".join(lines), title=TITLE)
        return True

    session.evaluator.start_separability_check(dataset, config)
    if not report_result():
        app.notify(
            f"Deciding, for up to {DEFAULT_TIMEOUT_SECONDS:.0f} s. You can go on working meanwhile.",
            title=TITLE,
        )
        app.watch_session(report_result)
