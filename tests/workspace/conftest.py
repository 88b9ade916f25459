import pytest

from perceptron_tui.workspace.session import Session
from perceptron_tui.workspace.sources import SourceRequest, open_source


@pytest.fixture
def reported_errors():
    """The messages that sessions passed to `on_error`. A test must remove those that it expects."""
    messages = []
    yield messages
    assert messages == []


@pytest.fixture
def open_session(reported_errors):
    """A function that opens a source in a session, as the app does."""
    sessions = []

    def open_source_in_session(source, on_change=lambda: None, **config_changes):
        opened = open_source(SourceRequest(str(source), config_changes=config_changes))
        session = Session(
            opened.workspace, on_change, lambda error: reported_errors.append(str(error)), opened.path
        )
        sessions.append(session)
        return session

    yield open_source_in_session
    for session in sessions:
        session.close()
