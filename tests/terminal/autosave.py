"""Reads what the app has autosaved."""

from perceptron_tui.workspace.sources import SourceRequest, open_source


def load_last_workspace():
    return open_source(SourceRequest("last")).workspace
