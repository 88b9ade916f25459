import pytest

from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.to_dataset import load_dataset
from tests.formats.builders import CASES_DIRECTORY


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes text or bytes to a file, and returns its path."""

    def write_content(content, name="data"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write_content


@pytest.fixture
def load_content(write_file):
    """Return a function that loads text or bytes as a data file, with ReadOptions as keywords."""
    return lambda content, **options: load_dataset(write_file(content), ReadOptions(**options))


@pytest.fixture
def load_case():
    """Return a function that loads a file in cases/ by name, with ReadOptions as keywords."""
    return lambda name, **options: load_dataset(str(CASES_DIRECTORY / name), ReadOptions(**options))
