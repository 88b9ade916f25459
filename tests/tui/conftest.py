import pytest


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The app's working directory, where it saves and exports."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
